"""Whether chains at the estimate mix, and reproduce the observed statistics."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.diagnostics.drawing import RAN_AWAY, imputer
from ergmkit.limits import MAX_MATRIX_CELLS, check_limit
from ergmkit.numerics import autocorrelation
from ergmkit.options import checked_count
from ergmkit.plotting import COLOURS, INK, literal, new_figure
from ergmkit.presentation import Displayed, Formatted, Table
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import DRAWS_PER_EFFECTIVE, Runaway, Sampler
from ergmkit.sampling import settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALLEST_SIZE = 50
MOST_DOUBLINGS = 3
SLACK = 4.0
"""Standard errors of a gap that are put down to Monte Carlo error."""
MOST_DRAWN, MOST_POINTS = 12, 500


def diagnose(problem: Problem, params: FloatArray, effective_size: int, is_mle: bool) -> Diagnostics:
    """Fresh chains at `params`, half from the observed network and half from an annealed one."""
    checked_count("effective_size", effective_size, SMALLEST_SIZE)
    check_limit(effective_size * DRAWS_PER_EFFECTIVE * len(params), MAX_MATRIX_CELLS, "statistics drawn")
    problem.work.report(stage="diagnostics")
    nothing = Diagnostics([], np.empty(0), np.empty((0, 0, 0)), 0, 0.0, is_mle, effective_size)
    if not len(params):
        return attrs.evolve(nothing, failure="No estimate is finite: nothing to check.")
    observed, variance = problem.observed, problem.precision**2
    try:
        sample = _sample(settled(problem.sampler, params), params, effective_size)
        if imputing := imputer(problem, params):
            imputed = imputing.draw(params, effective_size, patience=10)
            observed, variance = imputed.mean, variance + 1 / imputed.effective_size
    except Runaway:
        advice = "Do not rely on this fit." if is_mle else 'Try estimator = "mcmle".'
        return attrs.evolve(nothing, failure=f"{RAN_AWAY}. {advice}")
    names = problem.model.free_names
    return Diagnostics(names, observed, sample.draws, sample.interval, variance, is_mle, effective_size)


def _sample(sampler: Sampler, params: FloatArray, effective_size: int) -> Sample:
    """The sampler aims at the slowest coefficient, and the slowest statistic can be slower still."""
    sample = sampler.draw(params, effective_size, patience=3)
    for _ in range(MOST_DOUBLINGS):
        if autocorrelation.effective_size(sample.draws).min() > 0.6 * effective_size:
            break
        sample = sampler.extend(sample, sample.steps)
    return sample


@attrs.frozen(eq=False, repr=False, slots=False)
class Diagnostics(Displayed):
    """Arrays have an entry for each of `names`, the statistics with a finite, estimated coefficient."""

    names: list[str]
    observed: FloatArray
    """With unobserved pairs, the mean over imputations."""
    draws: FloatArray
    """By chain, draw and statistic."""
    interval: int
    _allowed_variance: float
    """Of a gap, from the error of the estimate and of the imputations."""
    _is_mle: bool
    _wanted_size: int
    failure: str = ""
    title: str = attrs.field(default="Diagnostics", init=False)

    @cached_property
    def _columns(self) -> dict[str, FloatArray]:
        if self.failure:
            return dict.fromkeys(("observed", "mean", "sd", "gap", "effective_size", "r_hat"), np.empty(0))
        # Running sums gather rounding, which must not pass for movement.
        rounding = 1e-9 * (np.abs(self.draws).max((0, 1)) + np.abs(self.observed)) + 1e-300
        mean, spread = self.draws.mean((0, 1)), self.draws.std((0, 1))
        moving, gaps = (self.draws - mean) * (spread > rounding), mean - self.observed
        stuck = np.where(np.abs(gaps) > rounding, np.copysign(np.inf, gaps), 0.0)
        return {
            "observed": self.observed,
            "mean": mean,
            "sd": spread * (spread > rounding),
            "gap": np.divide(gaps, spread, out=stuck, where=spread > rounding),
            "effective_size": autocorrelation.effective_size(moving),
            "r_hat": autocorrelation.r_hat(moving),
        }

    @property
    def gaps(self) -> FloatArray:
        """Simulated mean less observed, in standard deviations."""
        return self._columns["gap"]

    @property
    def effective_size(self) -> FloatArray:
        return self._columns["effective_size"]

    @property
    def r_hat(self) -> FloatArray:
        return self._columns["r_hat"]

    @property
    def mixed(self) -> bool:
        """Among half-chains that mix, R-hat exceeds 1 by about 4 over the effective size."""
        if self.failure:
            return False
        agree = self.r_hat.max() < 1 + max(0.05, 30 / self._wanted_size)
        return bool(agree and self.effective_size.min() > self._wanted_size / 4)

    @property
    def matched(self) -> bool:
        """Whether the simulated means equal the observed statistics, to within Monte Carlo error."""
        limits = SLACK * np.sqrt(self._allowed_variance + 1 / self.effective_size)
        return not self.failure and bool((np.abs(self.gaps) < limits).all())

    @property
    def verdict(self) -> str:
        if self.failure:
            return self.failure
        figures = f"R-hat up to {self.r_hat.max():.2f}, effective size from {self.effective_size.min():,.0f}"
        if not self.mixed:
            slowest = self.names[self.effective_size.argmin()]
            return f"The chains do not mix, above all in {slowest} ({figures}). Do not rely on this fit."
        worst = int(np.abs(self.gaps).argmax())
        gap = abs(self.gaps[worst])
        if self.matched:
            return f"The chains mix ({figures}) and match the observed statistics (largest gap {gap:.2f} SD)."
        size = f"by {gap:,.2f} SD" if math.isfinite(gap) else "and stay there"
        advice = (
            "Do not rely on this fit." if self._is_mle else "Only a maximum likelihood estimate must match."
        )
        return f"The chains mix ({figures}), but miss the observed {self.names[worst]} {size}. {advice}"

    def to_document(self) -> dict[str, Any]:
        flags = {"mixed": self.mixed, "matched": self.matched}
        return {
            "verdict": self.verdict,
            **flags,
            "interval": self.interval,
            "names": self.names,
            **self._columns,
        }

    def tables(self) -> dict[str, Table]:
        *moments, gaps, sizes, r_hats = self._columns.values()
        columns = [self.names, *moments, [Formatted(gap, f"{gap:.2f}") for gap in gaps]]
        columns += [[round(size) for size in sizes.tolist()], r_hats]
        heads = ["Statistic", "Observed", "Simulated mean", "SD", "Gap in SDs", "Effective size", "R-hat"]
        note = f"{len(self.draws)} chains of {self.draws.shape[1]:,} draws, {self.interval:,} steps apart."
        table = Table("Simulated against observed", heads, list(zip(*columns, strict=True)), note)
        return {} if self.failure else {"": table}

    def plot(self) -> Figure:
        """The trace and density of each statistic, or of the dozen that mix most slowly."""
        shown = np.sort(np.argsort(self.effective_size, kind="stable")[:MOST_DRAWN])
        figure, panels = new_figure(2 * len(shown), 2, (4.0, 1.35))
        stride = math.ceil(self.draws.shape[1] / MOST_POINTS) or 1
        for index, trace, density in zip(shown, panels[::2], panels[1::2], strict=True):
            draws = self.draws[:, :, index]
            trace.get_gridspec().set_width_ratios([4, 1])  # type: ignore[union-attr]
            trace.plot(np.arange(0, draws.shape[1], stride), draws[:, ::stride].T, linewidth=0.5, alpha=0.8)
            trace.set_title(literal(self.names[index][:60]), size=9, color=INK, loc="left")
            trace.margins(x=0)
            levels, heights = _densities(draws)
            for chain, height in enumerate(heights):
                density.plot(height, levels, color=COLOURS[chain], linewidth=1)
            density.sharey(trace)
            density.set(xticks=[], xlim=(0, None))
            density.tick_params(labelleft=False)
            density.yaxis.offsetText.set_visible(False)
            for axes in (trace, density):
                axes.axhline(self.observed[index], color=INK, linewidth=1, linestyle=(0, (4, 3)))
        for axes, label in zip(
            panels[-2:], ("Draw of each chain. Dashed: observed", "Density"), strict=False
        ):
            axes.set_xlabel(label)
        return figure

    def figures(self) -> dict[str, Figure]:
        return {} if self.failure else {"": self.plot()}


def _densities(draws: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Levels, and each chain's Gaussian kernel density at them, up to a factor."""
    levels = np.linspace(draws.min(), draws.max(), 80)
    width = 0.3 * draws.std() + 1e-300
    kept = draws[:, :: math.ceil(draws.shape[1] / 2000), None]
    return levels, np.exp(-(((kept - levels) / width) ** 2) / 2).mean(1)
