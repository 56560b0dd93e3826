"""The stepping algorithm of Hummel, Hunter and Handcock (2012)."""

from __future__ import annotations

import attrs

from ergmkit.contracts import Estimate, StartingPoint
from ergmkit.estimators.mcmle import SimulatedMle
from ergmkit.numerics.hull import hull_reach
from ergmkit.numerics.metric import Metric
from ergmkit.options import positive
from ergmkit.search.ascent import Ascent, Point
from ergmkit.search.conclusion import conclude

LEAST_SIZE = 50
DRAWS_PER_COEFFICIENT = 8


@attrs.frozen
class Stepping(SimulatedMle):
    """Approach the observed statistics through points inside the convex hull of each sample."""

    margin: float = attrs.field(default=0.05, validator=positive)
    """A target must stay inside the hull when it is moved this much further from the sample's mean."""
    iterations: int = attrs.field(default=200, validator=positive)

    def search(self, ascent: Ascent, start: StartingPoint) -> Estimate:
        problem = ascent.problem
        params, size = start.params, max(LEAST_SIZE, DRAWS_PER_COEFFICIENT * len(start.params))
        lengths: list[float] = []
        details = {"step_lengths": lengths}
        problem.work.report(stage="stepping")
        for _ in range(self.iterations):
            point = ascent.pilot(params, size, None)
            lengths.append(self.step_length(point))
            if lengths[-2:] == [1, 1]:
                ascent.mark()
                found = conclude(ascent, ascent.mix(point))
                return attrs.evolve(found, details={**details, **found.details})
            if not any(lengths[-3:]) and len(lengths) >= 3:
                raise ascent.astray(point.sample)
            # The log-normal approximation to the likelihood of the nearer target has its top here.
            spread = Metric(point.sample.covariance)
            metric = spread if spread.singular else point.metric
            params = params + metric.solve(lengths[-1] * point.score)
            problem.work.report(params=problem.model.reported(params))
        message = (
            f"After {self.iterations} steps the observed statistics were not yet well inside the simulated "
            "ones' hull. Allow more iterations, or use the default estimator, mcmle."
        )
        return Estimate(params, status="stopped", message=message, details=details)

    def step_length(self, point: Point) -> float:
        """The share of the way to the target that the sample supports. It is 0 if the chains are stuck."""
        metric = Metric(point.sample.covariance)
        if not metric.whitener.size or point.distance > 1e6:
            return 0.0
        length = min(hull_reach(point.sample.rows, point.target) / (1 + self.margin), 1.0)
        # The hull of draws that never vary in some direction has no inside.
        return 0.0 if metric.singular and length == 1 else length
