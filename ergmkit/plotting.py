"""The house style of figures. matplotlib is imported only when one is made."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from ergmkit.errors import require
from ergmkit.presentation import CONTROLS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = ("#1f5f9e", "#d1600f", "#2a8a6b", "#9a4d9e", "#b89b12", "#56a8d8", "#b23a48", "#6b7280")
INK, GRID = "#374151", "#e5e7eb"
MOST_PANELS = 24


def literal(name: object) -> str:
    """A user's name as matplotlib must be given it, lest it be read as mathematics."""
    return CONTROLS.sub(" ", str(name)).replace("$", r"\$")


def new_figure(
    panels: int = 1, columns: int = 3, panel_size: tuple[float, float] = (3.2, 2.4)
) -> tuple[Figure, list[Axes]]:
    """A figure in the house style, made without pyplot, and its panels row by row. Sizes are in inches."""
    columns = max(min(columns, panels), 1)
    rows = max(math.ceil(panels / columns), 1)
    figure: Figure = require("matplotlib.figure", "plot", "A figure").Figure(
        figsize=(panel_size[0] * columns, panel_size[1] * rows), layout="constrained"
    )
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
        panel.spines[["left", "bottom"]].set_color("#9ca3af")
        panel.tick_params(color="#9ca3af", labelcolor=INK, labelsize=8)
        for label in (panel.xaxis.label, panel.yaxis.label):
            label.set(color=INK, fontsize=9)
        panel.grid(axis="y", color=GRID, linewidth=0.6)
        panel.set_axisbelow(True)
    return figure, axes


def panel_for_each(names: Sequence[str], draw: Callable[[Axes, int], None]) -> Figure:
    """A panel for each of the first coefficients. Whatever the first panel labels goes in the legend."""
    shown = names[:MOST_PANELS]
    figure, panels = new_figure(len(shown), 3 if len(shown) in (5, 6, 9) else 4, (2.7, 2.3))
    for column, (axes, name) in enumerate(zip(panels, shown, strict=True)):
        draw(axes, column)
        axes.set_title(literal(name[:40]), size=9)
    if len(names) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(names):,} coefficients", size=9)
    add_legend(figure, panels)
    return figure


def add_legend(figure: Figure, panels: Iterable[Axes]) -> None:
    entries = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(
            entries.values(),
            entries,
            loc="outside lower center",
            ncols=min(len(entries), 5),
            frameon=False,
            fontsize=8,
        )
