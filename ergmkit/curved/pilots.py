"""Cheap looks at which way the decays should go: one Newton step from the best fit with them held.

The chains only ever run at slopes of 0. A linear model with other slopes is not one of the curved family,
and may be degenerate where that is not.
"""

from __future__ import annotations

import math

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Estimate, NoEstimate, Start, StartingPoint
from ergmkit.model import Model
from ergmkit.numerics.logistic import fit_logistic
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway
from ergmkit.search.ascent import Ascent, Point
from ergmkit.search.degeneracy import degenerate
from ergmkit.search.ladder import Ladder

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


def likelihood_step(problem: Problem, slopes: IntArray) -> tuple[Estimate, Warm]:
    """Raises NoEstimate if the model cannot be fitted with the decays held where they are."""
    start, others = problem.start, ~np.isin(problem.model.free, slopes)
    point = None
    if isinstance(start, Warm):
        try:
            point = _look(problem, start)
            held = Metric(point.metric.matrix[others][:, others], 1e-14)
            if held.distance(point.score[others]) > NEAR_ENOUGH:
                point = None
        except Runaway:
            point = None
    if point is None or not isinstance(start, Warm):
        start = _solve_held(problem, slopes)
        problem = start.problem(problem, problem.model)
        try:
            point = _look(problem, start)
        except Runaway as runaway:
            raise NoEstimate(degenerate(problem, runaway.params, runaway.statistics)) from None
    covariance = point.metric.inverse
    noise = np.sqrt(covariance.diagonal()) / math.sqrt(point.sample.effective_size)
    warm = attrs.evolve(start, networks=problem.sampler.save(), time=problem.sampler.time)
    return Estimate(point.params + point.step(), covariance, noise), warm


def _look(problem: Problem, start: Warm) -> Point:
    ascent = Ascent(problem)
    return ascent.mix(ascent.visit(start.find(problem).params, 2 * ascent.pilot_size))


def _solve_held(problem: Problem, slopes: IntArray) -> Warm:
    fixed = problem.model.fixed.copy()
    fixed[slopes] = 0.0
    held = problem.derive(model=attrs.evolve(problem.model, fixed=fixed))
    try:
        start = held.start.find(held)
        arrival = Ladder(Ascent(held), lambda point: point.params + point.step()).climb(start)
    except NoEstimate as failure:
        params = held.model.full(failure.estimate.params)[problem.model.free]
        raise NoEstimate(attrs.evolve(failure.estimate, params=params)) from None
    return Warm(held.model.full(arrival.result), arrival.route, held.sampler.save(), held.sampler.time)
