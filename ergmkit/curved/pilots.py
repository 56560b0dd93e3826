"""Cheap looks at which way the decays should go: one Newton step from the best fit with them held.

The chains only ever run at slopes of 0. A linear model with other slopes is not one of the curved family,
and may be degenerate where that is not.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Estimate, NoEstimate, Start, StartingPoint
from ergmkit.model import Model
from ergmkit.numerics.logistic import fit_logistic
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway
from ergmkit.search.ascent import MOST_MISSING_INFORMATION, Ascent, Point, information
from ergmkit.search.degeneracy import degenerate
from ergmkit.search.ladder import Ladder

MOST_STEPS = 8
NEAR_ENOUGH = 2.5
"""Standard deviations from the best fit at the present decays, within which one step finds that too."""


@attrs.frozen(eq=False)
class Warm(Start):
    """Where the last round ended: all coefficients of the linear model, and the chains if there were any."""

    coefficients: FloatArray
    route: str
    networks: list[IntArray] | None = None
    time: float = 0.0

    def find(self, problem: Problem) -> StartingPoint:
        return StartingPoint(self.coefficients[problem.model.free], self.route)

    def problem(self, parent: Problem, model: Model) -> Problem:
        problem = parent.derive(model=model, start=self, networks=self.networks)
        if self.time:
            problem.sampler.time = self.time
        return problem


def pseudolikelihood_step(problem: Problem, slopes: IntArray) -> Estimate:
    model, design = problem.model, problem.design
    coefficients = design.coefficients()
    varied = np.flatnonzero(np.isnan(coefficients))
    coefficients[slopes] = 0.0
    fit = fit_logistic(design.sums, coefficients, model.density)
    coefficients[np.isnan(coefficients)] = fit.params
    sums, count = design.sums(coefficients), len(model.free)
    metric = Metric(sums.information[np.ix_(varied, varied)], 1e-14)
    params = (coefficients[varied] + metric.solve(sums.score[varied]))[:count]
    if metric.singular or not fit.usable:
        raise NoEstimate(Estimate(params, status="no-estimate"))
    return Estimate(params, metric.inverse[:count, :count])


def likelihood_step(
    problem: Problem, slopes: IntArray, hasty: bool, size: float = 0
) -> tuple[Estimate, Warm]:
    """Raises NoEstimate if the fit with the decays held fails or, if `hasty`, at the first runaway chain."""
    start = problem.start
    if not isinstance(start, Warm):
        start = _held(problem, slopes, lambda held: held.start.find(held))
        problem = start.problem(problem, problem.model)
    try:
        point = _settle(problem, start, slopes, size)
    except NoEstimate:
        if hasty:
            raise
        start = _held(problem, slopes, _climb)
        problem = start.problem(problem, problem.model)
        point = _settle(problem, start, slopes, size)
    warm = attrs.evolve(start, networks=problem.sampler.save(), time=problem.sampler.time)
    return _newton(point), warm


def fit_then_step(problem: Problem, slopes: IntArray, fit: Callable[[Problem], Estimate]) -> Estimate:
    """The estimator's own fit with the decays held, and one Newton step from it at full precision."""
    fits: list[Estimate] = []

    def solve(held: Problem) -> StartingPoint:
        fits.append(fit(held))
        if fits[0].status != "converged":
            raise NoEstimate(fits[0])
        return StartingPoint(fits[0].params, fits[0].details.get("route", "the last round"))

    start = _held(problem, slopes, solve)
    problem, sample = start.problem(problem, problem.model), fits[0].sample
    size = max(1.2 / problem.precision**2, sample.effective_size if sample else 0)
    try:
        point = Ascent(problem).visit(start.find(problem).params, size, patience=10)
    except Runaway as runaway:
        raise NoEstimate(degenerate(problem, runaway.params, runaway.statistics)) from None
    return attrs.evolve(_newton(point), details=fits[0].details)


def _newton(point: Point) -> Estimate:
    # At a large decay the statistics are so nearly collinear that the usual floor would hide the step.
    plain = Metric(point.sample.covariance, 1e-14)
    metric = information(plain, point.given.covariance if point.given else None, MOST_MISSING_INFORMATION)
    metric = point.metric if plain.singular else metric
    noise = np.sqrt(metric.inverse.diagonal() / point.sample.effective_size)
    return Estimate(point.params + metric.solve(point.score), metric.inverse, noise)


def _settle(problem: Problem, start: Warm, slopes: IntArray, size: float) -> Point:
    """A well-mixed sample near the best fit with the slopes at 0, by cautious Newton steps."""
    ascent, others = Ascent(problem), ~np.isin(problem.model.free, slopes)
    params = start.find(problem).params
    try:
        for steps in range(MOST_STEPS):
            point = ascent.visit(params, ascent.pilot_size)
            held = Metric(point.metric.matrix[others][:, others], 1e-14)
            distance = held.distance(point.score[others])
            if distance < NEAR_ENOUGH:
                return ascent.mix(ascent.visit(params, max(2 * ascent.pilot_size, size)))
            params = params.copy()
            params[others] += held.solve(point.score[others]) * min((2 + steps) / distance, 1.0)
        raise ascent.astray(point.sample)
    except Runaway as runaway:
        raise NoEstimate(degenerate(problem, runaway.params, runaway.statistics)) from None


def _climb(held: Problem) -> StartingPoint:
    arrival = Ladder(Ascent(held), lambda point: point.params + point.step()).climb(held.start.find(held))
    return StartingPoint(arrival.result, arrival.route)


def _held(problem: Problem, slopes: IntArray, solve: Callable[[Problem], StartingPoint]) -> Warm:
    """Where `solve` gets in the model whose decays are fixed."""
    fixed = problem.model.fixed.copy()
    fixed[slopes] = 0.0
    model, start = attrs.evolve(problem.model, fixed=fixed), problem.start
    held = start.problem(problem, model) if isinstance(start, Warm) else problem.derive(model=model)
    try:
        found = solve(held)
    except NoEstimate as failure:
        params = held.model.full(failure.estimate.params)[problem.model.free]
        raise NoEstimate(attrs.evolve(failure.estimate, params=params)) from None
    return Warm(held.model.full(found.params), found.route, held.sampler.save(), held.sampler.time)
