"""The figures that every report has."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ergmkit.network import Network
from ergmkit.plotting import COLOURS, GRID, INK, literal, new_figure
from ergmkit.report.drawing import can_colour, draw_network
from ergmkit.results import Fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_COEFFICIENTS = 60


def network_figure(network: Network, formulas: Iterable[str]) -> Figure:
    """Coloured by an attribute of a few levels that a model names, and if it can, by one of homophily."""
    text = " ".join(formulas)
    used = [name for name in network.attributes if any(f"{mark}{name}" in text for mark in "'\"~")]
    used.sort(key=lambda name: (not re.search(rf"(match|mix)\(\W{re.escape(name)}", text), text.find(name)))
    figure, (axes,) = new_figure(panel_size=(7.0, 4.0 if network.n_nodes < 100 else 5.6))
    draw_network(axes, network, next((name for name in used if can_colour(network, name)), None))
    return figure


def coefficient_figure(fits: Mapping[str, Fit]) -> Figure | None:
    """Estimates with their 95% intervals. None if there is none, or too many to read."""
    shown = {name: np.flatnonzero(np.isfinite(fit.bse)) for name, fit in list(fits.items())[: len(COLOURS)]}
    terms = list(dict.fromkeys(fits[name].model.names[i] for name, kept in shown.items() for i in kept))
    if not 0 < len(terms) <= MOST_COEFFICIENTS:
        return None
    figure, (axes,) = new_figure(panel_size=(7.0, 0.8 + len(terms) * (0.2 + 0.08 * len(shown))))
    handles = []
    for number, (name, kept) in enumerate(shown.items()):
        fit = fits[name]
        rows = np.array([terms.index(fit.model.names[i]) for i in kept]) + 0.7 * (
            (number + 0.5) / len(shown) - 0.5
        )
        axes.hlines(rows, *fit.conf_int()[kept].T, color=COLOURS[number], linewidth=1.6)
        handles += axes.plot(fit.params[kept], rows, "o", color=COLOURS[number], markersize=4.5)
    axes.axvline(0, color=INK, linewidth=0.8, linestyle=(0, (4, 3)))
    axes.set_yticks(range(len(terms)), [literal(term[:50]) for term in terms], size=9)
    axes.set(ylim=(len(terms) - 0.5, -0.5), xlabel="Estimate, with its 95% interval")
    axes.grid(axis="x", color=GRID, linewidth=0.6)
    if len(shown) > 1:
        names = [literal(name[:30]) for name in shown]
        axes.legend(handles, names, frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
