"""Monte Carlo maximum likelihood."""

from __future__ import annotations

from functools import partial

import attrs

from ergmkit.contracts import Estimate, Estimator
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.problem import Problem
from ergmkit.search.ascent import Ascent
from ergmkit.search.conclusion import conclude
from ergmkit.search.ladder import Ladder


@attrs.frozen
class Mcmle(Estimator):
    """Monte Carlo maximum likelihood, which recovers from a poor start. Exact if pairs are independent."""

    @property
    def maximises_likelihood(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.model.dyad_independent and problem.targets is None:
            return logistic_estimate(problem)
        start, ascent = problem.start.find(problem), Ascent(problem)
        arrival = Ladder(ascent, partial(conclude, ascent)).climb(start)
        return attrs.evolve(arrival.result, details={"route": arrival.route, **arrival.result.details})
