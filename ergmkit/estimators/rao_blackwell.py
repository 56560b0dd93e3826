"""The MPLE averaged over networks with the observed statistics (Schmid and Hunter 2024, section 3.2)."""

from __future__ import annotations

import math

import attrs
import numpy as np

from ergmkit.annealing import Origin
from ergmkit.contracts import Estimate, Estimator
from ergmkit.errors import InputError
from ergmkit.estimators.covariance import Untrustworthy, pilot, refuse_fixed_degrees
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.options import at_least
from ergmkit.problem import Problem
from ergmkit.replication.cloud import Schedule, mple_cloud
from ergmkit.sampler import Runaway

EFFECTIVE_DRAWS = 400
MOST_DISTANCE = 1.0


@attrs.frozen
class RaoBlackwellMple(Estimator):
    """The mean MPLE of networks annealed to the observed statistics, which are no uniform sample."""

    replicates: int | None = attrs.field(default=None, validator=at_least(2))
    """By default 1 / precision^2, as annealed MPLEs spread by less than a standard error."""
    origin: Origin = "erdos-renyi"

    def fit(self, problem: Problem) -> Estimate:
        if problem.is_logistic:
            return logistic_estimate(problem)
        refuse_fixed_degrees(problem)
        if problem.given_observed:
            raise InputError("rao-blackwell-mple needs the statistics of a network without unobserved pairs.")
        count = self.replicates or max(math.ceil(problem.precision**-2), 10)
        cloud = mple_cloud(problem, Schedule(self.origin), count)
        finite = cloud.params[cloud.finite]
        infinite = count - len(finite)
        details = {"infinite": infinite, "largest_annealing_distance": cloud.distances.max()}
        counted = f"{infinite:,} of the {count:,} annealed networks have an infinite MPLE"
        if len(finite) < max(count / 2, 2):
            message = f'{counted}. Try estimator = "firth".'
            return Estimate(cloud.params.mean(0), status="no-estimate", message=message, details=details)
        params, error = finite.mean(0), finite.std(0, ddof=1) / math.sqrt(len(finite))
        notes = [f"{counted}, and are left out of the mean."] * bool(infinite)
        try:
            sample = pilot(problem, params).draw(params, EFFECTIVE_DRAWS)
            details["distance_from_mle"] = distance = sample.metric.distance(sample.mean - problem.observed)
        except (Runaway, Untrustworthy):
            distance = math.inf
        # Close to the MLE it varies as the MLE does. Elsewhere nothing is known of its spread.
        if distance > MOST_DISTANCE + math.sqrt(len(params) / EFFECTIVE_DRAWS):
            notes.append("It does not reproduce the observed statistics, so there are no standard errors.")
            return Estimate(params, None, error, message=" ".join(notes), details=details)
        notes.append(
            f"It is about {distance:.1f} standard errors from the MLE, whose covariance it is given."
        )
        return Estimate(
            params, np.asarray(sample.metric.inverse), error, message=" ".join(notes), details=details
        )
