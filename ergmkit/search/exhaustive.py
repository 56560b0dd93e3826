"""The top of an exact likelihood, from a census of the sample space."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate
from ergmkit.enumeration import census
from ergmkit.errors import listing
from ergmkit.numerics.climb import Summit
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.search.surface import Surface, maximum

RADII = (1.0, 3.0, 8.0)
ROWS_FOR_RESTARTS = 500_000


def exact_estimate(problem: Problem, penalised: bool) -> Estimate:
    model, work = problem.model, problem.work
    everything = census(model, work)
    given = census(model.given_observed, work).family if model.given_observed else None
    surface = Surface(everything.family, given, problem.observed, tick=work.tick)
    work.report(stage="maximising the exact likelihood", seconds_left=None)
    rows, origin = surface.complete.rows, np.zeros(len(model.free))
    spread = surface.spread
    if spread.singular:
        names = _involved(problem, spread.flat_directions, spread)
        message = f"Over all possible networks, the statistics {names} are constant or collinear."
        return Estimate(origin, status="no-estimate", message=message)
    # With missing pairs the likelihood need not be concave.
    starts = _starts(origin, spread, len(rows)) if given else [origin]
    top, escape = max((maximum(surface, start) for start in starts), key=lambda end: end[0].slope.height)
    message = ""
    if penalised:
        starts = _starts(top.params if escape is None else origin, spread, len(rows))
        tops = _tops(attrs.evolve(surface, penalised=True), starts)
        if not tops:
            message = "The observed pairs say too little for the penalised likelihood to have a top."
            return Estimate(origin, status="no-estimate", message=message)
        top = tops[0]
        if len(tops) > 1:
            others = listing(f"{value:.3g}" for value in model.reported(tops[1].params))
            drop = top.slope.height - tops[1].slope.height
            message = f"The penalised likelihood has another top, lower by {drop:.2g}, at ({others})."
    elif escape is not None:
        message = (
            "No finite estimate exists: the observed statistics lie at the edge of what is possible, and "
            f"the likelihood keeps rising along {_involved(problem, escape[None], spread)}. "
            'Try estimator = { name = "exact", penalty = "firth" }.'
        )
        return Estimate(top.params, status="no-estimate", message=message)
    loglik = surface.at(top.params).loglik + (0 if given else everything.offsets @ model.observed)
    details = {"networks": float(everything.counts.sum()), "distinct_statistics": len(rows)}
    covariance = top.slope.metric.inverse
    return Estimate(top.params, covariance, message=message, loglik=float(loglik), details=details)


def _starts(first: FloatArray, spread: Metric, n_rows: int) -> list[FloatArray]:
    """Points in all directions, but fewer of them where each climb is costly."""
    axes = spread.whitener.T
    around = (radius * axis for radius in RADII for axis in (*axes, *-axes))
    starts = [first, *[0 * first] * bool(first.any()), *around]
    return starts[: max(ROWS_FOR_RESTARTS // n_rows, 2)]


def _tops(surface: Surface, starts: list[FloatArray]) -> list[Summit]:
    """Highest first. The penalty favours a large variance, so it raises a top where two modes balance."""
    tops: list[Summit] = []
    for start in starts:
        found = surface.climb(start, 1e-3)
        metric = found.slope.metric
        new = all(metric.length(found.params - top.params) > 0.3 for top in tops)
        if found.reached and new and not metric.singular:
            tops.append(surface.climb(found.params, 1e-9))
    return sorted(tops, key=lambda top: -top.slope.height)


def _involved(problem: Problem, directions: FloatArray, spread: Metric) -> str:
    sizes = np.abs(directions * spread.scale).max(0)
    return listing(np.array(problem.model.free_names)[sizes > 1e-3 * sizes.max()])
