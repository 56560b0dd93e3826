"""Simulated statistics, with their moments and effective size."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.chains import Taper
from ergmkit.numerics.autocorrelation import autocorrelation_time, slowest_series
from ergmkit.numerics.metric import Metric

FLOOR = 0.1
MOST_LAG = 2.5


@attrs.frozen(eq=False)
class Sample:
    params: FloatArray
    draws: FloatArray
    """The free statistics, by chain, draw and statistic."""
    interval: int
    """Steps between draws."""
    scale: FloatArray
    """A rough covariance, of which a trace stands in where the draws do not vary."""
    taper: Taper | None = None

    @property
    def rows(self) -> FloatArray:
        """The draws of all chains, one after another."""
        return self.draws.reshape(self.size, self.draws.shape[2])

    @property
    def size(self) -> int:
        return int(self.draws.shape[0] * self.draws.shape[1])

    @property
    def steps(self) -> int:
        return self.size * self.interval

    @cached_property
    def mean(self) -> FloatArray:
        return np.asarray(self.rows.mean(0))

    @cached_property
    def covariance(self) -> FloatArray:
        centred = self.rows - self.mean
        return np.asarray(centred.T @ centred / max(self.size - 1, 1))

    @cached_property
    def metric(self) -> Metric:
        """The covariance, kept positive definite."""
        return Metric(self.covariance + self.scale * (FLOOR / self.size), 1e-14)

    @cached_property
    def slow(self) -> FloatArray:
        return slowest_series(self.draws)

    @cached_property
    def _slowest(self) -> FloatArray:
        """The longest correlation time among the coefficients, and that among the statistics."""
        centred = self.draws - self.mean
        influence = centred @ (self.metric.inverse * self.metric.scale)
        times = autocorrelation_time(np.concatenate([influence, centred], axis=2))
        return np.asarray(times.reshape(2, -1).max(1, initial=1.0))

    @property
    def correlation_time(self) -> float:
        """Draws per effective draw, for the slowest coefficient, or more if a statistic is far slower."""
        return float(max(self._slowest[0], self._slowest[1] / MOST_LAG))

    @property
    def agreement(self) -> float:
        """The least effective size of any coefficient or statistic.

        A chain in another mode hardly shows in the coefficients, as it also widens the covariance.
        """
        return self.size / float(self._slowest.max())

    @property
    def effective_size(self) -> float:
        return self.size / self.correlation_time

    def followed_by(self, draws: FloatArray) -> Sample:
        return attrs.evolve(self, draws=np.concatenate([self.draws, draws], axis=1))

    def thinned(self, factor: int) -> Sample:
        """Every `factor`-th draw, ending with the last."""
        kept = self.draws[:, (self.draws.shape[1] - 1) % factor :: factor]
        return attrs.evolve(self, draws=kept, interval=self.interval * factor)
