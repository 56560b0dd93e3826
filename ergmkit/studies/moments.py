"""Mean-value parameters of a replicate's estimate, from a short simulation of their own."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.estimation import Outcome
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway
from ergmkit.studies.base import estimated

EFFECTIVE_DRAWS = 80


def simulated_mean(problem: Problem, outcome: Outcome | None, time: float) -> tuple[FloatArray, FloatArray]:
    """The mean statistics at the estimate, and their standard errors by the delta method.

    The fit's own draws would flatter it. NaN where there is no estimate, or the chains run away.
    `time` is a first guess at the sampler's.
    """
    shown = estimated(problem.model)
    mean, errors = np.full((2, len(problem.model.names)), np.nan)
    if outcome is None or np.isnan(outcome.params).any():
        return mean[shown], errors[shown]
    model, params = outcome.model.at(outcome.params)
    if not len(params):
        return model.observed[shown], errors[shown]
    sampler = problem.derive(model=model).new_sampler(2)
    sampler.time = time
    try:
        sample = sampler.draw(params, EFFECTIVE_DRAWS, patience=3)
    except Runaway:
        return mean[shown], errors[shown]
    mean[:] = model.observed
    mean[model.free] = sample.mean
    # The slope is the statistics' covariance. Taking it from one chain on each side keeps its noise out.
    left, right = (deviations.T @ deviations / len(deviations) for deviations in sample.draws - sample.mean)
    if outcome.sample is not None and outcome.sample.covariance.shape == left.shape:
        left = right = outcome.sample.covariance  # The covariance is its inverse, so their noise cancels.
    variances = (left @ outcome.covariance[np.ix_(model.free, model.free)] @ right).diagonal()
    errors[model.free] = np.sqrt(np.where(variances > 0, variances, np.nan))
    return mean[shown], errors[shown]
