"""A quasi-Newton climb, for likelihoods whose information is only close to their curvature."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.metric import Metric

MOST_STEPS = 300
MOST_HALVINGS = 80
"""In one whole climb."""
LONGEST = 20.0
"""The most that one step may change the log-weight of a typical row of statistics."""
SHORT = 0.3
"""Standard errors over which the information is taken to be constant."""


class Slope(NamedTuple):
    height: float
    gradient: FloatArray
    metric: Metric
    """The information."""


class Summit(NamedTuple):
    params: FloatArray
    slope: Slope
    reached: bool


def climb(
    look: Callable[[FloatArray], Slope],
    params: FloatArray,
    tolerance: float,
    reach: float = math.inf,
    spread: Metric | None = None,
) -> Summit:
    """Go uphill until the top is within `tolerance`, or the start is `reach` behind, in standard errors.

    Long steps are Fisher's scoring. Short ones correct the information by the BFGS update. The
    `spread` of all possible statistics bounds the steps where the information has all but vanished.
    """
    here, origin, radius = look(params), params, min(reach / 2, 2.0)
    first, inverse, halvings = here.metric, here.metric.inverse, iter(range(MOST_HALVINGS))
    for _ in range(MOST_STEPS):
        if here.metric.distance(here.gradient) < tolerance:
            return Summit(params, here, True)
        if first.length(params - origin) > reach:
            break
        step = inverse @ here.gradient
        step *= min(radius / here.metric.length(step), 1.0)
        if spread:
            step /= max(spread.length(step) / LONGEST, 1.0)
        while not _is_higher(here, there := look(params + step), step):
            if next(halvings, None) is None:
                return Summit(params, here, False)
            step /= 2
        length, fall = here.metric.length(step), here.gradient - there.gradient
        if length < SHORT and (bend := step @ fall) > 0.01 * length**2:
            mixer = np.eye(len(step)) - np.outer(step, fall) / bend
            inverse = mixer @ inverse @ mixer.T + np.outer(step, step) / bend
        else:
            inverse = there.metric.inverse
        params, here, radius = params + step, there, min(reach / 2, max(4 * length, 2.0))
    return Summit(params, here, False)


def _is_higher(here: Slope, there: Slope, step: FloatArray) -> bool:
    """Where rounding hides the gain in height, the slopes at the two ends tell."""
    if there.metric.whitener.shape < here.metric.whitener.shape:
        return False
    if abs(there.height - here.height) < 1e-11 * (1 + abs(here.height)):
        return bool(step @ (here.gradient + there.gradient) > 0)
    return there.height > here.height


def log_determinant(metric: Metric) -> float:
    """Over the directions that are not flat."""
    scaled = metric.whitener * metric.scale[:, None]
    return float(2 * np.log(metric.scale).sum() - np.log((scaled**2).sum(0)).sum())
