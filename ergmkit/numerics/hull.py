"""How far a ray from the mean of some points stays within their convex hull."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.metric import Metric


def hull_reach(rows: FloatArray, target: FloatArray) -> float:
    """The largest g with mean + g (target - mean) in the hull, ignoring directions in which no row varies.

    Each z with rows . z <= 1 is a supporting plane of the centred rows, which the ray meets at 1 / (gap . z).
    """
    from scipy.optimize import linprog

    mean = rows.mean(0)
    centred = np.unique(rows, axis=0) - mean
    varies = np.ptp(rows, axis=0) > 1e-9 * np.abs(mean)
    whitener = Metric(centred.T @ centred * np.outer(varies, varies)).whitener * np.sqrt(len(centred))
    gap = (target - mean) @ whitener
    if not gap.any():
        return np.inf
    found = linprog(-gap, A_ub=centred @ whitener, b_ub=np.ones(len(centred)), bounds=(None, None))
    return -1 / found.fun if found.fun else 0.0
