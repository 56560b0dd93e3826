"""Maximum likelihood by enumeration of the sample space."""

from __future__ import annotations

from typing import Literal

import attrs

from ergmkit.contracts import Estimate, Estimator
from ergmkit.estimators.firth import Firth
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.problem import Problem
from ergmkit.search.exhaustive import exact_estimate


@attrs.frozen
class Exact(Estimator):
    """The exact MLE of a small network, from all the networks on its nodes. `penalty` adds Firth's."""

    penalty: Literal["none", "firth"] = "none"

    @property
    def always_finite(self) -> bool:
        return self.penalty == "firth"

    @property
    def maximises_likelihood(self) -> bool:
        return self.penalty == "none"

    @property
    def exhaustive(self) -> bool:
        return True

    def fit(self, problem: Problem) -> Estimate:
        if problem.model.dyad_independent and self.always_finite:
            return Firth().fit(problem)
        if problem.is_logistic:
            return logistic_estimate(problem)
        return exact_estimate(problem, self.always_finite)
