"""Geyer and Thompson's iteration with no safeguards (Schmid and Hunter 2024, equation 5)."""

from __future__ import annotations

import math

import attrs

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate
from ergmkit.numerics.hull import hull_reach
from ergmkit.numerics.importance import Pool
from ergmkit.search.ascent import Ascent
from ergmkit.search.conclusion import conclude
from ergmkit.search.degeneracy import departure
from ergmkit.search.refinement import CLOSE
from ergmkit.search.surface import Surface, maximum

MOST_ITERATIONS = 20


def iterate_plainly(ascent: Ascent, params: FloatArray) -> Estimate:
    """Sample, go to the top of the approximate likelihood wherever that is, and repeat. Raises Runaway."""
    problem = ascent.problem
    size = max(problem.precision**-2, ascent.pilot_size)
    problem.work.report(stage="iterating")
    cause = f"the estimate had not settled after {MOST_ITERATIONS} iterations"
    for iteration in range(1, MOST_ITERATIONS + 1):
        point = ascent.pilot(params, size, None)
        given = Pool([point.given]) if point.given else None
        surface = Surface(Pool([point.sample]), given, point.target, tick=problem.work.tick)
        inside = not surface.at(params).metric.singular and hull_reach(point.sample.rows, point.target) > 1
        top, escape = maximum(surface, params) if inside else (None, None)
        if top is None or escape is not None:
            cause = (
                f"in iteration {iteration} the observed statistics lay outside the hull of the simulated "
                "ones, so the approximate likelihood has no maximum: "
                + departure(problem, ascent.astray(point.sample))
            )
            break
        noise = math.sqrt(len(params) / point.sample.effective_size)
        if point.mixed and point.metric.length(top.params - params) < CLOSE + noise:
            ascent.mark()
            found = conclude(ascent, point)
            return attrs.evolve(found, details={"iterations": iteration, **found.details})
        params = top.params
    message = f"The plain iteration failed: {cause}. The default method recovers from this."
    details = {"iterations": iteration}
    return Estimate(params, status="stopped", message=message, details=details)
