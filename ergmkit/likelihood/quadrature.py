"""Integration of noisy values at uneven points, as matrices that act on the values."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray, IntArray

JUMP_SHARE = 0.4
"""A jump J somewhere in a gap h leaves residuals of J / 2 at both ends, and an error of h J / sqrt(12)."""
NOISE_ALLOWED = 4.0
"""Squared standard errors of a residual that are put down to chance."""


def _lagrange(points: FloatArray, near: IntArray, at: FloatArray) -> FloatArray:
    """Row k gives the value at `at[k]` of the polynomial through the points `near[k]`."""
    nodes, own = points[near], np.eye(near.shape[1], dtype=bool)
    above = np.where(own, 1, (at[:, None] - nodes)[:, None, :]).prod(2)
    below = np.where(own, 1, nodes[:, :, None] - nodes[:, None, :]).prod(2)
    matrix = np.zeros((len(at), len(points)))
    np.put_along_axis(matrix, near, above / below, 1)
    return matrix


def weights(points: FloatArray) -> FloatArray:
    """Each gap is integrated under the cubic through its four nearest points."""
    gaps = np.diff(points)
    near = (np.arange(len(gaps)) - 1).clip(0, len(points) - 4)[:, None] + np.arange(4)
    gauss = [points[:-1] + gaps * (0.5 + side / np.sqrt(12)) for side in (-1, 1)]
    return np.asarray(gaps / 2 @ sum(_lagrange(points, near, at) for at in gauss))


def squared_errors(points: FloatArray, values: FloatArray, variances: FloatArray) -> FloatArray:
    """The error in each gap, from how badly the cubics through their neighbours predict its two ends."""
    inner = np.arange(1, len(points) - 1)
    window = (inner - 2).clip(0, len(points) - 5)[:, None] + np.arange(5)
    near = window[window != inner[:, None]].reshape(-1, 4)
    contrasts = np.eye(len(points))[inner] - _lagrange(points, near, points[inner])
    excess = ((contrasts @ values) ** 2 - NOISE_ALLOWED * contrasts**2 @ variances).clip(0)
    excess = np.pad(excess, 1, "edge")
    return np.asarray((JUMP_SHARE * np.diff(points)) ** 2 * (excess[1:] + excess[:-1]) / 2)
