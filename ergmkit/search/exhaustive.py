"""The top of an exact likelihood, from a census of the sample space."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate
from ergmkit.enumeration import census
from ergmkit.errors import listing
from ergmkit.numerics.climb import Summit, climb
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.search.surface import Surface, maximum

RADII = (1.0, 3.0, 8.0)
ROWS_FOR_RESTARTS = 500_000


def exact_estimate(problem: Problem, penalised: bool) -> Estimate:
    model, work = problem.model, problem.work
    everything = census(model, work)
    given = model.given_observed and census(model.given_observed, work).family
    surface = Surface(everything.family, given, problem.observed, tick=work.tick)
    work.report(stage="maximising the exact likelihood", seconds_left=None)
    rows, origin = surface.complete.rows, np.zeros(len(model.free))
    spread = Metric(rows.T @ rows / len(rows))
    if spread.singular:
        names = _involved(problem, spread.flat_directions, spread)
        message = f"Over all possible networks, the statistics {names} are constant or collinear."
        return Estimate(origin, status="no-estimate", message=message)
    top, escape = maximum(surface, origin)
    if penalised:
        found = _highest(
            attrs.evolve(surface, penalised=True), top.params if escape is None else origin, spread
        )
        if found is None:
            message = "The observed pairs say too little for the penalised likelihood to have a top."
            return Estimate(origin, status="no-estimate", message=message)
        top = found
    elif escape is not None:
        message = (
            "No finite estimate exists: the observed statistics lie at the edge of what is possible, and "
            f"the likelihood keeps rising along {_involved(problem, escape[None], spread)}. "
            'Try estimator = { name = "exact", penalty = "firth" }.'
        )
        return Estimate(top.params, status="no-estimate", message=message)
    loglik = surface.at(top.params).loglik + (0 if given else everything.offsets @ model.observed)
    details = {"networks": float(everything.counts.sum()), "distinct_statistics": len(rows)}
    return Estimate(top.params, top.slope.metric.inverse, loglik=float(loglik), details=details)


def _highest(surface: Surface, first: FloatArray, spread: Metric) -> Summit | None:
    """The penalty favours a large variance, which can raise a second top where a model has two modes."""
    axes = spread.whitener.T
    starts = [first, first / 2, *(radius * axis for radius in RADII for axis in (*axes, *-axes))]
    affordable = max(ROWS_FOR_RESTARTS // len(surface.complete.rows), 2)
    tops = [climb(surface.look, start, 1e-2) for start in starts[:affordable]]
    sound = [top for top in tops if top.reached and not top.slope.metric.singular]
    if not sound:
        return None
    return climb(surface.look, max(sound, key=lambda top: top.slope.height).params, 1e-9)


def _involved(problem: Problem, directions: FloatArray, spread: Metric) -> str:
    sizes = np.abs(directions * spread.scale).max(0)
    return listing(np.array(problem.model.free_names)[sizes > 1e-3 * sizes.max()])
