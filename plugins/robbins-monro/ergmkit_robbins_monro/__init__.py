"""The three-phase Robbins-Monro algorithm of Snijders (2002), as an estimator."""

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import ergmkit as ek
from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate, Estimator
from ergmkit.problem import Problem
from ergmkit.sample import Sample

LONGEST_STEP = 0.5
"""In standard errors. A longer one could throw the chains into a degenerate region."""
CLOSE = 0.25
"""Standard deviations, for each coefficient, within which a Newton step is trusted to finish."""


@attrs.frozen
class RobbinsMonro(Estimator):
    """Move the coefficients a little after every draw, by a gain that halves in each subphase."""

    gain: float = attrs.field(default=0.2, validator=[gt(0), le(1)])
    subphases: int = attrs.field(default=3, validator=[ge(1), le(10)])
    rounds: int = attrs.field(default=8, validator=ge(1))
    """How often to run the three phases before giving up."""

    @property
    def maximises_likelihood(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.given_observed:
            raise ek.InputError("robbins-monro needs every pair to be observed. Use mcmle.")
        start, sampler = problem.start.find(problem), problem.sampler
        params, size = start.params, len(start.params)
        sample = sampler.draw(params, 30 + 6 * size)  # Phase 1: the scale of the steps.
        for round in range(1, self.rounds + 1):
            for subphase in range(self.subphases):
                params = self._subphase(problem, params, sample, subphase)
                problem.work.report(stage="approximating", params=problem.model.reported(params))
            sample = sampler.draw(params, 2 / problem.precision**2)  # Phase 3: is the equation met?
            step = sample.metric.solve(problem.observed - sample.mean)
            mixed = min(sample.effective_size, 2 * sample.agreement) >= problem.precision**-2
            if mixed and sample.metric.length(step) < CLOSE * np.sqrt(size):
                covariance = sample.metric.inverse
                error = np.sqrt(np.diag(covariance) / sample.effective_size)
                details = {"route": start.route, "rounds": round}
                return Estimate(params + step, covariance, error, details=details, sample=sample)
        message = f"The simulated statistics did not match the observed ones in {self.rounds} rounds."
        return Estimate(params, status="stopped", message=message)

    def _subphase(self, problem: Problem, params: FloatArray, scale: Sample, number: int) -> FloatArray:
        """Phase 2: theta <- theta - a D^-1 (T - t). The average of the visited values is the result."""
        sampler, visited = problem.sampler, []
        for _ in range(int(2 ** (4 * number / 3) * (7 + len(params)))):
            sampler.tune(params)
            drawn = sampler.run(1, int(sampler.time)).mean((0, 1))
            step = self.gain / 2**number * scale.metric.solve(problem.observed - drawn)
            params = params + step / max(scale.metric.length(step) / LONGEST_STEP, 1)
            visited.append(params)
        return np.asarray(np.mean(visited, axis=0))


@ek.hookimpl
def ergmkit_estimators() -> dict[str, type[Estimator]]:
    return {"robbins-monro": RobbinsMonro}
