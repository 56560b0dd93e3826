"""Bias-adjusted estimates: the likelihood or pseudo-likelihood with Firth's (1993) penalty log|I| / 2."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.checks.limit import declared_bounds
from ergmkit.contracts import Estimate, Estimator, StartingPoint
from ergmkit.enumeration import is_quick
from ergmkit.errors import listing
from ergmkit.estimators.covariance import PseudoEstimator
from ergmkit.numerics.importance import Pool
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.search import guesses
from ergmkit.search.ascent import NEAR, Ascent, Point
from ergmkit.search.conclusion import conclude
from ergmkit.search.exhaustive import exact_estimate
from ergmkit.search.ladder import Ladder
from ergmkit.search.refinement import Solution
from ergmkit.search.surface import Surface
from ergmkit.starts.auto import Auto


@attrs.frozen
class FirthMple(PseudoEstimator):
    """Maximum pseudo-likelihood with Firth's penalty (the MBLE). Finite even where the MPLE is not."""

    @property
    def always_finite(self) -> bool:
        return True

    def naive(self, problem: Problem) -> Estimate:
        return _logistic_estimate(problem)


@attrs.frozen
class Firth(Estimator):
    """Monte Carlo maximum likelihood with Firth's penalty (the pMLE). Finite even where the MLE is not."""

    method: Literal["auto", "simulation"] = "auto"
    """With "auto", a network so small that enumeration is quick gets the exact answer."""

    @property
    def always_finite(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.model.dyad_independent:
            return _logistic_estimate(problem)
        if self.method == "auto" and is_quick(problem.model):
            return exact_estimate(problem, penalised=True)
        fit, shift = guesses.penalised(problem)
        # The usual automatic start would chase an MLE that need not exist.
        automatic = isinstance(problem.start, Auto)
        start = StartingPoint(fit.params, "the penalised MPLE") if automatic else problem.start.find(problem)
        ascent = Ascent(problem)
        ascent.shift = _off_the_bounds(problem, shift)
        arrival = Ladder(ascent, partial(conclude, ascent, solve=partial(_solve, ascent))).climb(start)
        return attrs.evolve(arrival.result, details={"route": arrival.story, **arrival.result.details})


def _logistic_estimate(problem: Problem) -> Estimate:
    model, fit = problem.model, guesses.penalised(problem)[0]
    metric = Metric(fit.information, 1e-14)
    if not fit.usable:
        lost = np.abs(metric.flat_directions * metric.scale).max(0, initial=0) > 1e-6
        names = listing(np.array(model.free_names)[lost if lost.any() else ~lost])
        message = f"The observed pairs' change statistics do not determine the coefficients of {names}."
        advice = "" if model.dyad_independent else ' Try estimator = "firth".'
        return Estimate(fit.params, status="no-estimate", message=message + advice)
    return Estimate(fit.params, metric.inverse, loglik=fit.loglik if model.dyad_independent else None)


def _off_the_bounds(problem: Problem, shift: FloatArray) -> FloatArray:
    """A count at its bound has the mean 1/2 under the penalty, though no single toggle may show it."""
    model = problem.model
    lower, upper = declared_bounds(model)
    inward = 1.0 * (problem.observed <= lower[model.free]) - (problem.observed >= upper[model.free])
    return np.where((inward != 0) & (inward * shift < 1e-6), inward / 2, shift)


def _solve(ascent: Ascent, points: Sequence[Point]) -> Solution:
    """Maximise the penalised Monte Carlo likelihood, and tell the ascent where the mean should now be."""
    last = points[-1]
    pools = [Pool([point.sample for point in points])]
    if last.given:
        pools.append(Pool([point.given for point in points if point.given]))
    surface = Surface(pools[0], pools[1] if last.given else None, ascent.problem.observed, penalised=True)
    metric = surface.at(last.params).metric
    if metric.singular:
        return _towards_variation(last, metric.flat_directions)
    params, _, solved = surface.climb(last.params, 1e-3, NEAR)
    place = surface.at(params)
    if solved:
        ascent.shift = place.shift
    variances = [
        pool.variance(moments.weights, influence)
        for pool, (_, _, moments), influence in zip(pools, place.parts, place.influences(), strict=True)
    ]
    return Solution(params, place.metric, np.sqrt(np.sum(variances, axis=0)), solved)


def _towards_variation(point: Point, flat: FloatArray) -> Solution:
    """Where the draws never vary, the penalty has no slope: step towards the target, or else towards 0."""
    across = Metric(flat @ point.sample.scale @ flat.T)
    step = across.solve(flat @ point.score) @ flat
    if across.distance(flat @ point.score) > 1e-9:
        # One nat for each unit by which the target is off, counting half a unit as one.
        step *= len(flat) / (2 * step @ point.score)
    else:
        step = -0.3 * across.solve(flat @ point.sample.scale @ point.params) @ flat
    error = np.sqrt(point.metric.inverse.diagonal() / point.sample.effective_size)
    return Solution(point.params + step, point.metric, error, solved=False)
