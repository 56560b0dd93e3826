"""Maximum pseudo-likelihood."""

from __future__ import annotations

import attrs

from ergmkit.contracts import Estimate
from ergmkit.estimators.covariance import PseudoEstimator
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem


def logistic_estimate(problem: Problem) -> Estimate:
    """The MPLE with its naive covariance. For a dyad-independent model this is the exact MLE."""
    fit = problem.mple
    if not fit.usable:
        message = 'The maximum pseudo-likelihood estimate is infinite. Try estimator = "firth-mple".'
        return Estimate(fit.params, status="no-estimate", message=message)
    loglik = fit.loglik if problem.model.dyad_independent else None
    return Estimate(fit.params, Metric(fit.information, 1e-14).inverse, loglik=loglik)


@attrs.frozen
class Mple(PseudoEstimator):
    """Maximum pseudo-likelihood: a logistic regression of each pair on its change statistics."""

    def naive(self, problem: Problem) -> Estimate:
        return logistic_estimate(problem)
