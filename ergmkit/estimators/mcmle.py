"""Monte Carlo maximum likelihood."""

from __future__ import annotations

from abc import abstractmethod
from functools import partial
from typing import Literal

import attrs

from ergmkit.contracts import Estimate, Estimator, StartingPoint
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.problem import Problem
from ergmkit.search.ascent import Ascent
from ergmkit.search.conclusion import conclude
from ergmkit.search.ladder import Ladder
from ergmkit.search.plain import iterate_plainly


class SimulatedMle(Estimator):
    """A way to reach the MLE by simulation, which independent pairs make unnecessary."""

    __slots__ = ()

    @property
    def maximises_likelihood(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.is_logistic:
            return logistic_estimate(problem)
        start = problem.start.find(problem)
        found = self.search(Ascent(problem), start)
        route = "; ".join([*start.abandoned, start.route])
        return attrs.evolve(found, details={"route": route, **found.details})

    @abstractmethod
    def search(self, ascent: Ascent, start: StartingPoint) -> Estimate: ...


@attrs.frozen
class Mcmle(SimulatedMle):
    """Monte Carlo maximum likelihood, which recovers from a poor start. Exact if pairs are independent."""

    method: Literal["robust", "geyer-thompson"] = "robust"
    """The plain "geyer-thompson" iteration takes its start as given, and does not recover."""

    def search(self, ascent: Ascent, start: StartingPoint) -> Estimate:
        if self.method == "geyer-thompson":
            return iterate_plainly(ascent, start.params)
        arrival = Ladder(ascent, partial(conclude, ascent)).climb(start)
        return attrs.evolve(arrival.result, details={"route": arrival.story, **arrival.result.details})
