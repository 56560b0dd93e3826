"""Moments of an exponential family at any coefficients, from samples drawn at others nearby."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.autocorrelation import variance_in_two_parts


class Draws(Protocol):
    @property
    def params(self) -> FloatArray: ...
    @property
    def draws(self) -> FloatArray: ...
    @property
    def interval(self) -> int: ...
    @property
    def slow(self) -> FloatArray: ...


class Moments(NamedTuple):
    log_constant: float
    """Of the statistics less the pool's `centre`, up to a term that is the same at all coefficients."""
    mean: FloatArray
    covariance: FloatArray
    weights: FloatArray
    """One for each of the pool's rows, with sum 1."""


def _log_sum(logs: FloatArray, axis: int) -> FloatArray:
    top = logs.max(axis, keepdims=True)
    return np.asarray(np.log(np.exp(logs - top).sum(axis, keepdims=True)) + top)


class Family:
    """Rows of statistics, each with the weight exp(`log_base`) at the coefficients 0."""

    def __init__(self, rows: FloatArray, log_base: FloatArray) -> None:
        self.centre: FloatArray = rows.mean(0)
        self.rows: FloatArray = rows - self.centre
        self._origin, self._log_base = np.zeros(rows.shape[1]), log_base

    def at(self, params: FloatArray) -> Moments:
        logs = self.rows @ (params - self._origin) + self._log_base
        top = logs.max()
        weights = np.exp(logs - top)
        total = weights.sum()
        weights /= total
        mean = weights @ self.rows
        centred = self.rows - mean
        covariance = (centred.T * weights) @ centred
        return Moments(float(top + np.log(total)), mean + self.centre, covariance, weights)


class Pool(Family):
    """The samples taken together as one from their mixture (Geyer 1994), each in proportion to its steps."""

    def __init__(self, samples: Sequence[Draws]) -> None:
        self._samples = samples
        sizes = [sample.draws.shape[0] * sample.draws.shape[1] for sample in samples]
        self._ends = np.cumsum(sizes)[:-1]
        rows = np.concatenate(
            [sample.draws.reshape(size, -1) for sample, size in zip(samples, sizes, strict=True)]
        )
        super().__init__(rows, np.zeros(len(rows)))
        self._origin = samples[-1].params
        intervals = np.log([sample.interval for sample in samples])
        stands_for, steps = np.repeat(intervals, sizes), (intervals + np.log(sizes))[:, None]
        tilts = np.array([sample.params - self._origin for sample in samples]) @ self.rows.T
        constants = np.zeros_like(steps)
        for _ in range(100):
            self._log_base = stands_for - _log_sum(tilts + (steps - constants), 0)[0]
            previous, constants = constants, _log_sum(tilts + self._log_base, 1)
            if np.ptp(constants - previous) < 1e-3:
                break

    def variance(self, weights: FloatArray, values: FloatArray) -> FloatArray:
        """The Monte Carlo variance of `weights @ values`, for each column of `values`."""
        parts = np.split((values - weights @ values) * weights[:, None], self._ends)
        variances = [
            len(part) ** 2 * variance_in_two_parts(part.reshape(*sample.draws.shape[:2], -1), sample.slow)
            for part, sample in zip(parts, self._samples, strict=True)
        ]
        return np.asarray(np.sum(variances, axis=0))
