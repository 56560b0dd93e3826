"""Monte Carlo maximum likelihood."""

from __future__ import annotations

from functools import partial
from typing import Literal

import attrs

from ergmkit.contracts import Estimate, Estimator
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.problem import Problem
from ergmkit.search.ascent import Ascent
from ergmkit.search.conclusion import conclude
from ergmkit.search.ladder import Ladder
from ergmkit.search.plain import iterate_plainly


@attrs.frozen
class Mcmle(Estimator):
    """Monte Carlo maximum likelihood, which recovers from a poor start. Exact if pairs are independent."""

    method: Literal["robust", "geyer-thompson"] = "robust"
    """The plain "geyer-thompson" iteration takes its start as given, and does not recover."""

    @property
    def maximises_likelihood(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.model.dyad_independent and problem.targets is None:
            return logistic_estimate(problem)
        start, ascent = problem.start.find(problem), Ascent(problem)
        if self.method == "geyer-thompson":
            return iterate_plainly(ascent, start)
        arrival = Ladder(ascent, partial(conclude, ascent)).climb(start)
        return attrs.evolve(arrival.result, details={"route": arrival.story, **arrival.result.details})
