"""The tests that the built-in MLE passes, for an estimate that another estimator calls converged."""

from __future__ import annotations

import math

import attrs

from ergmkit.contracts import Estimate
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway
from ergmkit.search.ascent import Ascent
from ergmkit.search.conclusion import conclude
from ergmkit.search.degeneracy import degenerate, departure
from ergmkit.search.extremes import HiddenMode
from ergmkit.search.modes import Probe
from ergmkit.search.refinement import LEAST_SIZE


def vet(problem: Problem, found: Estimate) -> Estimate:
    """The estimate with its numbers unchanged, or the reason why it is not the MLE."""
    problem.work.report(stage="looking for other modes", seconds_left=None)
    ascent, params = Ascent(problem), found.params
    try:
        point = ascent.mix(ascent.visit(params, LEAST_SIZE))
        if point.distance > _chance(found, problem.precision, point.sample.effective_size**-0.5):
            return _refused(found, f"a fresh sample puts the MLE {point.distance:.2g} standard errors away")
        probe = Probe(problem, params, point.sample, ascent.patience)
        needs = probe.needs(problem.precision)
        if needs.precision or needs.steps > point.sample.steps:
            # A mode that a short sample can miss may matter, and only the full search can tell.
            full = conclude(ascent, point)
            if full.status != "converged":
                return full
            gap = point.metric.length(full.params - params)
            if gap > _chance(found, problem.precision, problem.precision):
                return _refused(found, f"a rarely visited mode puts the MLE {gap:.2g} standard errors away")
    except HiddenMode as mode:
        return degenerate(problem, params, mode.statistics, hidden=True)
    except Runaway as runaway:
        return _refused(found, departure(problem, runaway))
    return attrs.evolve(found, message=f"{found.message} {probe.caveat()}".strip(), vetted=True)


def _chance(found: Estimate, *errors: float) -> float:
    """A distance in standard errors that these Monte Carlo errors in each coefficient hardly ever make."""
    return (math.sqrt(len(found.params)) + 4) * math.hypot(*errors)


def _refused(found: Estimate, evidence: str) -> Estimate:
    message = f"The estimator reported convergence, but at its estimate {evidence}. Try the default, mcmle."
    return Estimate(found.params, status="stopped", message=message, details=found.details)
