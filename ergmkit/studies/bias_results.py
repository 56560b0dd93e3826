"""The tables, boxplots and verdict of a bias study."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.plotting import COLOURS, INK, literal, panel_for_each
from ergmkit.presentation import Displayed, Table
from ergmkit.studies import base
from ergmkit.studies.performance import Performance, performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEASURES = {
    "bias": "Bias",
    "controlled_bias": "Controlled",
    "sd": "SD",
    "rmse": "RMSE",
    "efficiency": "Efficiency",
    "coverage": "Coverage",
}
CLEAR = 3.0
"""Monte Carlo errors from 0, beyond which a bias is taken as shown."""


@attrs.frozen
class Overall:
    """One estimator over all parameters. Biases are the controlled ones, in the reference's spreads."""

    bias: float
    """Their root mean square."""
    noise: float
    """What `bias` would be from Monte Carlo error alone."""
    biased: int
    variance_ratio: float
    efficiency: float
    coverage: float


@attrs.frozen(eq=False)
class Space:
    """All estimates in one parametrisation: by estimator, a row for each replicate."""

    title: str
    names: list[str]
    truths: FloatArray
    """Each replicate's estimate of the truth, or the truth itself."""
    estimates: dict[str, FloatArray]
    bse: dict[str, FloatArray]
    reference: str
    controls: FloatArray

    @property
    def truth(self) -> FloatArray:
        return np.asarray(self.truths[0] + (self.truths - self.truths[0]).mean(0))

    @cached_property
    def performance(self) -> dict[str, list[Performance]]:
        """By estimator, for each of `names`."""
        reference = self.estimates[self.reference]
        return {
            label: [
                performance(own, bse, theirs, truths, self.controls)
                for own, bse, theirs, truths in zip(
                    values.T, self.bse[label].T, reference.T, self.truths.T, strict=True
                )
            ]
            for label, values in self.estimates.items()
        }

    def overall(self, label: str) -> Overall:
        own = self.performance[label]
        units = np.array([found.sd.value or math.nan for found in self.performance[self.reference]])
        bias, error = np.array([found.controlled_bias for found in own]).T / units
        means = np.mean([[p.variance_ratio.value, p.efficiency.value, p.coverage.value] for p in own], axis=0)
        biased = int((np.abs(bias) > CLEAR * error).sum())
        return Overall(math.sqrt(np.mean(bias**2)), math.sqrt(np.mean(error**2)), biased, *means.tolist())

    def to_document(self) -> dict[str, Any]:
        def by_measure(found: list[Performance]) -> dict[str, Any]:
            document: dict[str, Any] = {"finite": [one.finite for one in found]}
            for key in [*MEASURES, "variance_ratio"]:
                document[key], document[f"{key}_error"] = np.array([getattr(one, key) for one in found]).T
            return document

        return {
            "truth": self.truth,
            "estimators": {
                label: by_measure(found)
                | {"overall": self.overall(label), "estimates": self.estimates[label], "bse": self.bse[label]}
                for label, found in self.performance.items()
            },
        }

    def table(self) -> Table:
        rows = [
            [
                name,
                truth,
                label,
                found[column].finite,
                *(x for key in MEASURES for x in getattr(found[column], key)),
            ]
            for column, (name, truth) in enumerate(zip(self.names, self.truth, strict=True))
            for label, found in self.performance.items()
        ]
        heads = [head for title in MEASURES.values() for head in (title, f"± {title}")]
        note = (
            "Each measure is over the finite estimates, with its Monte Carlo error (±). Controlled is the "
            "bias again, with the simulated statistics as control variates. Efficiency is the mean "
            f"squared error of {self.reference} over the estimator's. Coverage is that of 95% Wald "
            "intervals."
        )
        return Table(f"In {self.title}", ["Term", "Truth", "Estimator", "Finite", *heads], rows, note)

    def draw(self, axes: Axes, column: int) -> None:
        """Far outliers would flatten the boxes, so they are counted at the edge."""
        values = {label: estimates[:, column] for label, estimates in self.estimates.items()}
        finite = [own[np.isfinite(own)] for own in values.values()]
        boxes = axes.boxplot(
            finite,
            widths=0.6,
            patch_artist=True,
            showmeans=True,
            medianprops={"color": INK},
            meanprops={"marker": "D", "markersize": 3, "mfc": "white", "mec": INK},
            flierprops={"markersize": 2, "mec": "none", "mfc": INK, "alpha": 0.4},
        )
        boxes["means"][0].set_label("mean")
        for number, box in enumerate(boxes["boxes"]):
            box.set(facecolor=COLOURS[number % len(COLOURS)] + "66", edgecolor=INK, linewidth=0.7)
        axes.axhline(self.truth[column], color=COLOURS[6], linewidth=1, zorder=3, label="truth")
        quartiles = [np.percentile(own, [25, 75]) for own in finite if len(own)] + [[self.truth[column]] * 2]
        low, high = np.min(quartiles), np.max(quartiles)
        if high > low:
            bottom, top = axes.get_ylim()
            axes.set_ylim(max(bottom, low - 4 * (high - low)), min(top, high + 4 * (high - low)))
        bottom, top = axes.get_ylim()
        ticks = []
        for label, own, kept in zip(values, values.values(), finite, strict=True):
            counts = {
                "infinite": np.isinf(own).sum(),
                "failed": np.isnan(own).sum(),
                "off scale": ((kept < bottom) | (kept > top)).sum(),
            }
            ticks.append(
                "\n".join([literal(label[:20]), *(f"{n:,} {why}" for why, n in counts.items() if n)])
            )
        axes.set_xticks(range(1, len(ticks) + 1), ticks, size=6, rotation=45 * (len(ticks) > 4))


@attrs.frozen(eq=False)
class BiasResults(Displayed):
    names: list[str]
    statistics: FloatArray
    """Of each simulated network."""
    fits: dict[str, base.Fits]
    spaces: dict[str, Space]
    """Under "natural" and, unless the model is curved, "mean_value"."""
    title: str = "Bias study"

    @property
    def verdict(self) -> str:
        natural = self.spaces["natural"]
        lines = [f"{len(self.statistics):,} simulated networks, in natural parameters."]
        for label, fits in self.fits.items():
            found, line = natural.overall(label), f"{label}:"
            if not math.isnan(found.bias):
                line += (
                    f" clear bias in {found.biased} of {len(self.names)} coefficients; typical bias "
                    f"{found.bias:.2f} standard deviations (Monte Carlo error alone gives {found.noise:.2f})"
                )
                if label != natural.reference:
                    line += f"; {found.variance_ratio:.2f} times the variance of {natural.reference}"
                line += "."
            if math.isnan(found.bias) or set(fits.status) != {"converged"}:
                line += f" Fits: {base.counted_out(fits.counts)}."
            lines.append(line)
        return "\n".join(lines)

    def to_document(self) -> dict[str, Any]:
        return {
            "kind": "bias",
            "replicates": len(self.statistics),
            "names": self.names,
            "reference": self.spaces["natural"].reference,
            "outcomes": {label: fits.counts for label, fits in self.fits.items()},
            "status": {label: fits.status for label, fits in self.fits.items()},
            "statistics": self.statistics,
            **{key: space.to_document() for key, space in self.spaces.items()},
        }

    def tables(self) -> dict[str, Table]:
        rows = [
            [space.title, label, *attrs.astuple(space.overall(label))]
            for space in self.spaces.values()
            for label in self.fits
        ]
        heads = ["In", "Estimator", "Typical bias", "Noise", "Biased", "Variance", "Efficiency", "Coverage"]
        reference = self.spaces["natural"].reference
        note = (
            "Typical bias is the root mean square of the controlled biases, in standard deviations of "
            f"{reference}, and noise is what Monte Carlo error alone would make it. Biased counts those "
            f"over {CLEAR:g} errors from 0. The rest are means over the terms, with variance and "
            f"efficiency relative to {reference}."
        )
        fits = self.fits.values()
        gaps = {"no_interval": [int((np.isfinite(f.params) & np.isnan(f.bse)).any(1).sum()) for f in fits]}
        if means := self.spaces.get("mean_value"):
            gaps["ran_away_when_simulated"] = [
                int((np.isnan(mean).all(1) & ~np.isnan(f.params).any(1)).sum())
                for f, mean in zip(fits, means.estimates.values(), strict=True)
            ]
        return {
            "outcomes": base.outcomes_table(self.fits, "Estimator", **gaps),
            "overall": Table("Over all terms", heads, rows, note),
            **{key: space.table() for key, space in self.spaces.items()},
        }

    def figures(self) -> dict[str, Figure]:
        figures = {key: panel_for_each(self.names, space.draw) for key, space in self.spaces.items()}
        for key, figure in figures.items():
            figure.supylabel(f"Estimates of the {self.spaces[key].title}", size=9)
        return figures
