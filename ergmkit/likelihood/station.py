"""The mean of one quantity under one distribution, to which more steps can be added at any time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Taper
from ergmkit.numerics.autocorrelation import variance_of_mean
from ergmkit.sampler import Sampler

DRAWS_PER_EFFECTIVE = 10
BURN_IN, PILOT = 35, 75
"""Draws of each chain."""
MOST_BLOCKS = 256
MOST_CELLS_IN_A_RUN = 500_000


class Station:
    """Making one runs a pilot from `starts`, again and again until it mixes or `time` passes `longest_time`.

    `measure` maps the free statistics, along the last axis, to the quantity. Raises Runaway.
    """

    def __init__(
        self,
        sampler: Sampler,
        params: FloatArray,
        taper: Taper | None,
        measure: Callable[[FloatArray], FloatArray],
        starts: Sequence[IntArray],
        time: float,
        longest_time: float,
    ) -> None:
        self._sampler, self._params, self._taper, self._measure = sampler, params, taper, measure
        self.networks = starts
        self._resume()
        while True:
            self._interval = math.ceil(max(time, sampler.shortest_time) / DRAWS_PER_EFFECTIVE)
            self._blocks = self._run(BURN_IN + PILOT)[:, BURN_IN:]
            self._block_size, self._variance = 1, float(self._blocks.var())
            self._update()
            if self.time < 2 * DRAWS_PER_EFFECTIVE * self._interval or self.time > longest_time:
                break
            time = min(self.time, 4 * time)
        self.networks = sampler.save()

    @property
    def steps(self) -> int:
        return self._blocks.size * self._block_size * self._interval

    @property
    def time(self) -> float:
        """Steps per effective draw."""
        return self.squared_error * self.steps / self._variance if self._variance else 0.0

    def extend(self, steps: float) -> None:
        """Past MOST_BLOCKS, neighbouring draws are averaged, so memory does not grow with the steps."""
        self._resume()
        chains, per_run = len(self._blocks), MOST_CELLS_IN_A_RUN // max(len(self._params), 1)
        left = math.ceil(steps / self._interval / chains)
        while left > 0:
            length = self._blocks.shape[1]
            if length + left / self._block_size > MOST_BLOCKS and length >= 16:
                self._blocks = self._blocks[:, length % 2 :].reshape(chains, -1, 2).mean(2)
                self._block_size *= 2
                continue
            count = min(math.ceil(left / self._block_size), max(per_run // self._block_size, 1), MOST_BLOCKS)
            values = self._run(count * self._block_size)
            share = count / (length + count)
            self._variance += share * (float(((values - self.mean) ** 2).mean()) - self._variance)
            self._blocks = np.hstack([self._blocks, values.reshape(chains, count, -1).mean(2)])
            left -= values.shape[1]
        self._update()
        self.networks = self._sampler.save()

    def _resume(self) -> None:
        self._sampler.place(self.networks)
        self._sampler.tune(self._params, self._taper)

    def _run(self, n_draws: int) -> FloatArray:
        return self._measure(self._sampler.run(n_draws, self._interval))

    def _update(self) -> None:
        self.mean = float(self._blocks.mean())
        # Running sums gather rounding, which must not pass for slow mixing.
        if self._variance < 1e-14 * (1 + self.mean**2):
            self._variance = 0.0
        self.squared_error = float(variance_of_mean(self._blocks[:, :, None])[0]) * bool(self._variance)
