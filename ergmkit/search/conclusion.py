"""From a point near the solution to an estimate that can be trusted, or to the reason why there is none."""

from __future__ import annotations

from ergmkit.contracts import Estimate
from ergmkit.search.ascent import Ascent, Point
from ergmkit.search.degeneracy import degenerate
from ergmkit.search.extremes import HiddenMode
from ergmkit.search.modes import Probe
from ergmkit.search.refinement import Refinement, Solver, maximise

MOST_PROBES = 3


def conclude(ascent: Ascent, point: Point, solve: Solver = maximise) -> Estimate:
    """Raises Runaway if the chains do not stay with the data."""
    problem, refinement = ascent.problem, Refinement(ascent, point, solve)
    solution = refinement.run()
    for _ in range(MOST_PROBES):
        problem.work.report(stage="looking for other modes", precision=solution.precision, seconds_left=None)
        try:
            probe = Probe(problem, solution.params, refinement.largest.sample, ascent.patience)
            needs = probe.needs(solution.precision)
        except HiddenMode as mode:
            return degenerate(problem, solution.params, mode.statistics, hidden=True)
        if (steps := max(needs.steps, refinement.steps * (4 if needs.precision else 1))) > refinement.steps:
            solution = refinement.run(steps)
        if not needs.precision:
            break
    details = {"steps": ascent.sampler.steps, "precision": solution.precision}
    return Estimate(
        solution.params,
        solution.metric.inverse,
        solution.mc_error,
        message=probe.caveat(),
        details=details,
        sample=refinement.largest.sample,
        vetted=True,
    )
