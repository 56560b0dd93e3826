"""Contrastive divergence from k = 1, the MPLE, towards the MLE (Hummel and Hunter 2010)."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimator
from ergmkit.errors import InputError, located
from ergmkit.plotting import COLOURS, INK, literal, panel_for_each
from ergmkit.presentation import Displayed, Table
from ergmkit.problem import Problem
from ergmkit.registry import default_registry
from ergmkit.replication import Record, replicate
from ergmkit.results import Fit
from ergmkit.studies import base

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STEPS_PER_TIE = 30


@attrs.frozen
class CdSpectrum(base.Study):
    k: list[int] | None = None
    """By default 1, 4, 16 and so on, up to about STEPS_PER_TIE steps for each tie."""
    cd: dict[str, Any] = attrs.field(factory=dict)
    """The other options of the estimator `cd`."""

    def __attrs_post_init__(self) -> None:
        if self.k == []:
            raise InputError("k must list at least one number of steps.")
        self._estimators(self.k or [1])

    def _estimators(self, steps: list[int]) -> list[Estimator]:
        with located("k and cd"):
            return [default_registry().estimators.create(self.cd | {"name": "cd", "k": k}) for k in steps]

    def run(self, setting: base.Setting) -> SpectrumResults:
        fit, most = setting.finite_reference(), STEPS_PER_TIE * (setting.problem.model.n_free_ties + 1)
        steps = sorted(set(self.k or [4**power for power in range(most.bit_length() // 2 + 1)]))
        records = replicate(setting.problem, _fit, self._estimators(steps), "values of k")
        return SpectrumResults(fit, steps, base.Fits.of(records))


def _fit(problem: Problem, estimator: Estimator) -> Record:
    return base.try_fit(problem, estimator)[0]


@attrs.frozen(eq=False)
class SpectrumResults(Displayed):
    fit: Fit
    k: list[int]
    fits: base.Fits
    title: str = "Contrastive divergence"

    @property
    def names(self) -> list[str]:
        return self.fit.model.free_names

    @property
    def distances(self) -> FloatArray:
        """For each k, the largest gap from the model's own fit, in its standard errors."""
        free = self.fit.model.free
        return np.asarray((np.abs(self.fits.params - self.fit.params[free]) / self.fit.bse[free]).max(1))

    @property
    def verdict(self) -> str:
        known = [(k, gap) for k, gap in zip(self.k, self.distances, strict=True) if np.isfinite(gap)]
        ends = " and ".join(f"{gap:.2f} at k = {k:,}" for k, gap in dict(known[:1] + known[-1:]).items())
        text = f"The largest gap from the {self.fit.estimator} fit, in standard errors, is {ends}." * bool(
            known
        )
        if len(known) < len(self.k):
            text += f" Fits: {base.counted_out(Counter(self.fits.status))}."
        return text.strip()

    def to_document(self) -> dict[str, Any]:
        found = attrs.asdict(self.fits, recurse=False)
        return {"kind": "cd-spectrum", "names": self.names, "k": self.k, "distance": self.distances, **found}

    def tables(self) -> dict[str, Table]:
        fits = self.fits
        rows = [
            [f"{k:,}", status, gap, *params]
            for k, status, gap, params in zip(self.k, fits.status, self.distances, fits.params, strict=True)
        ]
        rows.append([self.fit.estimator, self.fit.status, None, *self.fit.params[self.fit.model.free]])
        notes = ["The gap is the largest from the last row, in its standard errors."]
        notes += [
            f"k = {k:,}: {why}"
            for k, why, gap in zip(self.k, fits.message, self.distances, strict=True)
            if np.isnan(gap)
        ]
        return {"": Table("Estimates by k", ["k", "Status", "Gap", *self.names], rows, "\n".join(notes))}

    def figures(self) -> dict[str, Figure]:
        return {"": panel_for_each(self.names, self._draw)}

    def _draw(self, axes: Axes, column: int) -> None:
        own = self.fit.model.free[column]
        centre, error, name = self.fit.params[own], self.fit.bse[own], literal(self.fit.estimator)
        axes.axhspan(centre - error, centre + error, color=INK, alpha=0.1, lw=0, label="± 1 standard error")
        axes.axhline(centre, color=INK, linewidth=1, label=name)
        params = np.where(np.isfinite(self.fits.params[:, column]), self.fits.params[:, column], np.nan)
        errors = 2 * np.nan_to_num(self.fits.mc_error[:, column])
        label = "CD-k, ± 2 Monte Carlo errors"
        axes.errorbar(self.k, params, errors, marker="o", ms=3.5, color=COLOURS[0], label=label)
        axes.set(xscale="log", xlabel="k")
