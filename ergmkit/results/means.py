"""Mean-value parameters beside the observed statistics, which they equal at the MLE."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.errors import listing
from ergmkit.limits import MAX_MATRIX_CELLS, check_limit
from ergmkit.means import Method, expected_statistics
from ergmkit.options import build, positive
from ergmkit.presentation import Displayed, Table
from ergmkit.problem import Problem

ALLOWED_ERRORS = 4


@attrs.frozen
class MeanOptions:
    method: Method = "auto"
    precision: float = attrs.field(default=0.03, validator=positive)


@attrs.frozen(eq=False, repr=False)
class MeanValues(Displayed):
    """Arrays have an entry for each of `names`."""

    names: Sequence[str]
    mean: FloatArray
    sd: FloatArray
    mc_error: FloatArray
    observed: FloatArray
    """Where pairs are missing, the mean given the observed ones."""
    differs: BoolArray
    """Which means are off by more than Monte Carlo error, that of the fit included. Never an offset's."""
    draws: int
    """0 if the values are exact."""
    precise: bool
    title: str = "Mean values"

    @property
    def matches(self) -> bool:
        """Whether the coefficients meet the equation that defines the MLE."""
        return self.precise and not self.differs.any()

    @property
    def verdict(self) -> str:
        if not self.precise:
            return "The chains mix too slowly for the precision asked for. The model may be degenerate here."
        if self.matches:
            return "The means equal the observed statistics, as they do at the MLE."
        names = listing(np.array(self.names)[self.differs])
        return f"The means of {names} differ from the observed values, so these coefficients are not the MLE."

    def to_document(self) -> dict[str, Any]:
        keys = ("names", "mean", "sd", "mc_error", "observed", "draws", "matches")
        return {key: getattr(self, key) for key in keys}

    def tables(self) -> dict[str, Table]:
        gaps = (self.mean - self.observed) / np.where(self.sd > 0, self.sd, np.nan)
        columns = (self.names, self.observed, self.mean, self.mc_error, self.sd, gaps.round(3) + 0.0)
        heads = ["Statistic", "Observed", "Mean", "MC error", "Std. deviation", "Gap / s.d."]
        note = f"From {self.draws:,} simulated networks." if self.draws else "Exact."
        return {"": Table("Mean-value parameters", heads, list(zip(*columns, strict=True)), note)}


def mean_values_at(problem: Problem, params: FloatArray, slack: float, **given: Any) -> MeanValues:
    """`slack` is the Monte Carlo error of `params`, in standard errors."""
    options, model = build(MeanOptions, given), problem.model
    size = len(model.names) / max(options.precision, 1e-9) ** 2
    check_limit(int(size), MAX_MATRIX_CELLS, "simulated statistics")
    found = expected_statistics(problem, params, options.method, options.precision)
    observed, error = model.observed if problem.targets is None else problem.targets, found.mc_error
    if problem.targets is None and problem.given_observed:
        imputed = expected_statistics(problem.given_observed, params, options.method, options.precision)
        observed, error = imputed.mean, np.hypot(error, imputed.mc_error)
    allowed = ALLOWED_ERRORS * np.hypot(error, slack * found.sd) + 1e-9 * (1 + np.abs(observed))
    differs = (np.abs(found.mean - observed) > allowed) & ~np.isfinite(model.fixed)
    precise = found.precision <= 2 * options.precision
    return MeanValues(model.names, *found[:3], observed, differs, found.draws, precise)
