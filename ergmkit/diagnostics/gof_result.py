"""Goodness of fit as tables, a figure and a verdict."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.plotting import COLOURS, INK, literal, new_figure
from ergmkit.presentation import Displayed, Formatted, Table, format_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LEVEL = 0.05
MOST_DRAWN = 40
LEAST_EFFECTIVE_SHARE = 0.15
WORDS = {
    "degree": ("Degree", "nodes"),
    "idegree": ("In-degree", "nodes"),
    "odegree": ("Out-degree", "nodes"),
    "b1degree": ("Degree in mode 1", "nodes"),
    "b2degree": ("Degree in mode 2", "nodes"),
    "esp": ("Edgewise shared partners", "ties"),
    "dsp": ("Dyadwise shared partners", "pairs"),
    "b1dsp": ("Shared partners in mode 1", "pairs"),
    "b2dsp": ("Shared partners in mode 2", "pairs"),
    "distance": ("Geodesic distance", "pairs"),
    "triadcensus": ("Triad census", "triads"),
    "model": ("Model statistics", ""),
    "formula": ("Further statistics", ""),
}
"""Each table's title, and what it counts."""
HEADS = ("Observed", "Simulated mean", "2.5%", "97.5%", "Adjusted p")


@attrs.frozen(eq=False)
class Feature:
    """One table. Arrays have an entry for each of `labels`, and `simulated` a row for each network."""

    key: str
    labels: list[str]
    observed: FloatArray
    simulated: FloatArray
    deviations: FloatArray
    p_values: FloatArray
    """Adjusted for every cell of every table."""

    @property
    def title(self) -> str:
        return WORDS[self.key][0]

    @property
    def varies(self) -> BoolArray:
        """Between simulations, by more than the rounding that running sums gather."""
        return np.asarray(
            self.simulated.std(0) > 1e-9 * (np.abs(self.simulated).max(0) + np.abs(self.observed))
        )

    @property
    def misfits(self) -> BoolArray:
        return self.p_values <= LEVEL

    @property
    def worst_cell(self) -> int:
        return int(np.abs(self.deviations).argmax())

    @property
    def worst(self) -> str:
        """The cell that fits least, in words."""
        at = self.worst_cell
        label, unit = self.labels[at], WORDS[self.key][1]
        place = (
            "with no path" if label == "none" else f"of type {label}" if unit == "triads" else f"at {label}"
        )
        observed, mean = _number(self.observed[at]).text, _number(self.simulated[:, at].mean()).text
        return f"{observed} {unit} {place} against {mean}" if unit else f"{label} {observed} against {mean}"

    def columns(self) -> dict[str, Any]:
        low, high = np.quantile(self.simulated, [0.025, 0.975], axis=0, method="nearest")
        mean = self.simulated.mean(0)
        return {"observed": self.observed, "mean": mean, "low": low, "high": high, "p": self.p_values}

    def table(self) -> Table:
        *numbers, p_values = self.columns().values()
        chances = [Formatted(p, f"{p:.3f}") for p in p_values]
        rows = list(zip(self.labels, *map(self._spelt, numbers), chances, strict=True))
        return Table(self.title, ["Value" if WORDS[self.key][1] else "Statistic", *HEADS], rows)

    def _spelt(self, column: FloatArray) -> list[Formatted]:
        if WORDS[self.key][1] and (column % 1).any():
            return [Formatted(value, f"{value:,.2f}") for value in column]
        return [_number(value) for value in column]

    def draw(self, axes: Axes) -> None:
        unit, shown = WORDS[self.key][1], np.sort(np.argsort(-np.abs(self.deviations))[:MOST_DRAWN])
        rows, at = np.vstack([self.observed, self.simulated])[:, shown], np.arange(len(shown))
        if not unit:
            rows = (rows - rows[1:].mean(0)) / np.where(self.varies[shown], rows[1:].std(0), 1)
        for ends, alpha in (([0.025, 0.975], 0.25), ([0.25, 0.75], 0.55)):
            low, high = np.quantile(rows[1:], ends, axis=0)
            axes.bar(at, high - low, 0.7, low, color=COLOURS[0], alpha=alpha, linewidth=0)
        axes.hlines(np.median(rows[1:], axis=0), at - 0.35, at + 0.35, color=COLOURS[0], linewidth=1)
        ordered = (len(at) - (self.key == "distance")) * (unit not in ("", "triads"))
        axes.plot(at[:ordered], rows[0, :ordered], color=INK, linewidth=0.9)
        axes.scatter(
            at,
            rows[0],
            12 + 14 * self.misfits[shown],
            np.where(self.misfits[shown], COLOURS[1], INK),
            zorder=3,
        )
        if unit in ("pairs", "triads"):
            axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        if unit:
            axes.set_ylim(-0.4 if unit in ("pairs", "triads") else -0.03 * rows.max(), None)
        axes.use_sticky_edges = False
        step = math.ceil(len(at) / 10) if ordered else 1
        ticks = [tick for tick in at[:ordered:step] if ordered == len(at) or tick <= ordered - step] + [
            *at[ordered:]
        ]
        labels = [literal(self.labels[index][:24]) for index in shown[ticks]]
        axes.set_xticks(ticks, labels)
        if len(labels) * max(map(len, labels), default=0) > 40:
            axes.set_xticklabels(labels, rotation=50, ha="right", rotation_mode="anchor")
        axes.set_ylabel(unit.capitalize() or "Standard deviations")
        axes.set_title(self.title, size=10, color=INK, loc="left")


@attrs.frozen(eq=False, repr=False)
class GoodnessOfFit(Displayed):
    features: dict[str, Feature]
    n: int
    effective_size: float
    notes: tuple[str, ...] = ()
    failure: str = ""
    """Why no network could be simulated, if none could."""
    title: str = attrs.field(default="Goodness of fit", init=False)

    @property
    def p_value(self) -> float:
        """The chance that a network from the model fits as badly anywhere in the tables."""
        return min((float(feature.p_values.min()) for feature in self.features.values()), default=math.nan)

    @property
    def misfits(self) -> list[str]:
        """The keys of the tables that the model does not reproduce, the worst first."""
        failed = [feature for feature in self.features.values() if feature.misfits.any()]
        return [feature.key for feature in sorted(failed, key=lambda f: -np.abs(f.deviations).max())]

    @property
    def verdict(self) -> str:
        if self.failure:
            return self.failure
        count = sum(len(feature.labels) for feature in self.features.values())
        test = (
            f"p = {self.p_value:.3f}, allowing for {count:,} comparisons with {self.n:,} simulated networks"
        )
        failed = [self.features[key] for key in self.misfits]
        text = f"No sign of misfit ({test})."
        if failed:
            others = ", ".join(feature.title.lower() for feature in failed[1:])
            text = f"Misfit ({test}). The model does not reproduce the {failed[0].title.lower()}: "
            text += f"{failed[0].worst} simulated." + (others and f" It also misses on {others}.")
        if self.effective_size < LEAST_EFFECTIVE_SHARE * self.n:
            text += f" The chains mix slowly, so they count as only {self.effective_size:.0f} networks."
        return " ".join([text, *self.notes])

    def to_document(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "p_value": self.p_value,
            "misfits": self.misfits,
            "n": self.n,
            "effective_size": self.effective_size,
            "tables": {
                key: {"labels": found.labels, **found.columns()} for key, found in self.features.items()
            },
        }

    def tables(self) -> dict[str, Table]:
        return {key: feature.table() for key, feature in self.features.items()}

    def digest(self) -> dict[str, Table]:
        rows = [
            [
                found.title,
                f"{found.misfits.sum()} of {len(found.labels)}",
                *found.table().rows[found.worst_cell],
            ]
            for found in self.features.values()
        ]
        note = "The full tables are in the output of --out DIR and of --json."
        table = Table("The worst cell of each table", ["Table", "Misfits", "Cell", *HEADS], rows, note)
        return {"": table} if rows else {}

    def plot(self) -> Figure:
        columns = 2 if len(self.features) == 4 else 3
        figure, panels = new_figure(len(self.features), columns, (3.2, 2.7))
        for feature, axes in zip(self.features.values(), panels, strict=True):
            feature.draw(axes)
        key = "Points: observed, orange if misfit.\nBars: middle 50% and 95% of simulations."
        figure.supxlabel(key.replace("\n", " " if len(panels) > 1 else "\n"), size=8, color=INK)
        return figure

    def figures(self) -> dict[str, Figure]:
        return {"": self.plot()} if self.features else {}


def _number(value: float) -> Formatted:
    whole = abs(value) < 1e15 and value == round(value)
    return Formatted(value, format_number(int(value) if whole else value, 2))
