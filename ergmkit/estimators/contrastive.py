"""Contrastive divergence as an estimator."""

from __future__ import annotations

import attrs

from ergmkit.contracts import Estimate, Estimator
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.options import positive
from ergmkit.problem import Problem
from ergmkit.search import guesses
from ergmkit.search.contrast import Contrast, Order
from ergmkit.starts.auto import Auto


@attrs.frozen
class Cd(Estimator):
    """Contrastive divergence: the MPLE at `k` = 1, and the MLE as `k` grows. It has no standard errors."""

    k: int | None = attrs.field(default=None, validator=positive)
    """Updates in a run. By default, one for each free pair."""
    order: Order = "sweep"

    def fit(self, problem: Problem) -> Estimate:
        if problem.is_logistic:
            return logistic_estimate(problem)
        contrast = Contrast(problem, self.k, self.order)
        automatic = isinstance(problem.start, Auto)
        start = guesses.penalised(problem)[0].params if automatic else problem.start.find(problem).params
        root = contrast.solve(start, problem.precision)
        if root is None:
            message = (
                f"Contrastive divergence with k = {contrast.k:,} found no finite estimate. "
                'Try a larger k, or estimator = "mcmle".'
            )
            return Estimate(start, status="no-estimate", message=message)
        message = "Contrastive divergence gives no standard errors. The default estimator, mcmle, does."
        details = {"k": contrast.k, "order": self.order, "passes": root.passes}
        return Estimate(root.params, mc_error=root.mc_error, message=message, details=details)
