"""The log-likelihood as a known value and one or two paths, with the steps spent where they help most."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.likelihood.extremes import missed_weight
from ergmkit.likelihood.path import Impassable, Path
from ergmkit.likelihood.reference import reference, released
from ergmkit.problem import Problem

DEFAULT_ERROR = 0.1
EFFORT = 3
"""By default, the steps allowed for each step of the fit."""
USUAL_FIT_SIZE = 600
"""The effective draws that stand in for a fit that made none."""
GROWTH = 5
"""The most that one round multiplies the steps by, so that the next is planned on good variances."""
QUADRATURE_SHARE = 0.2
MOST_ROUNDS = 60


def loglik(
    problem: Problem, params: FloatArray, error: float | None = None, steps: int | None = None
) -> tuple[float, float]:
    """The log-likelihood at the free coefficients `params`, and its Monte Carlo standard error.

    Without an `error` to reach, it stops at DEFAULT_ERROR or at EFFORT times `steps`, the fit's own sampling.
    Both are NaN if networks simulated at `params` leave for a phase that no path can follow them into.
    Without `steps`, no fit has searched for hidden modes, so the extremes are looked at too.
    """
    if problem.model.dyad_independent:
        return problem.design.at(params).loglik, 0.0
    problem.work.report(stage="log-likelihood")
    whole, fitted = released(problem, params)
    origin, known = reference(whole.model, problem.work)
    try:
        paths = [Path(whole, origin, fitted, 0)]
        if whole.given_observed:
            paths.append(Path(whole.given_observed, origin, fitted, paths[0].sampler.most_ties))
        budget = math.inf if error else EFFORT * (steps or USUAL_FIT_SIZE * paths[0].last.time)
        reached = _refine(problem, paths, error or DEFAULT_ERROR, budget)
    except Impassable:
        return math.nan, math.nan
    if steps is None and missed_weight(problem, params, paths[0]):
        return math.nan, math.nan
    return known - paths[0].value + sum(path.value for path in paths[1:]), reached


def _refine(problem: Problem, paths: Sequence[Path], error: float, budget: float) -> float:
    """A station that adds the variance c / steps should get steps in proportion to the root of c."""
    for _ in range(MOST_ROUNDS):
        variances = np.concatenate([path.variances for path in paths])
        noise, bends = float(variances.sum()), sum(path.quadrature_variance for path in paths)
        spent = sum(path.sampler.steps for path in paths)
        if noise + bends <= error**2 or (spent > 0.9 * budget and (bends < noise or spent > 3 * budget)):
            break
        made = np.array([station.steps for path in paths for station in path.stations], float)
        # A short run that missed a rare excursion looks precise, so no station is left far behind.
        needs = np.sqrt(variances * made)
        needs = np.maximum(needs, 0.25 * needs.mean()) + 1e-300
        wanted = 1.1 * needs.sum() ** 2 / max(error**2 - bends, error**2 / 2)
        problem.work.report(seconds_left=problem.work.elapsed * max(min(wanted, budget) / spent - 1, 0))
        total = min(max(wanted, 1.1 * made.sum()), GROWTH * made.sum(), made.sum() + max(budget - spent, 0))
        more = (total * needs / needs.sum() - made).clip(0)
        more *= (total - made.sum()) / max(more.sum(), 1)
        gap_variance = QUADRATURE_SHARE * max(error**2, noise * made.sum() / total) / len(made)
        for path, share in zip(paths, np.split(more, [len(paths[0].stations)]), strict=False):
            path.refine(share, gap_variance)
    return math.sqrt(sum(path.variances.sum() + path.quadrature_variance for path in paths))
