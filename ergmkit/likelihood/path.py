"""Path sampling (Gelman and Meng 1998) of a ratio of normalising constants.

At position u from 0 to 1 a network weighs exp(params(u) . (T - observed) - penalty(u, T)). The log of the
total weight changes at the mean rate of that exponent. The penalty, if any, is zero at both ends, and in
between holds the chains near the line that joins the two ends' means.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Taper
from ergmkit.likelihood import quadrature
from ergmkit.likelihood.station import Station
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway

FIRMNESS = (0.0, 1.0, 6.0)
"""The penalties tried in turn, as the stiffness half-way, in units of the ends' inverse covariance."""
FIRST_GAPS = 8
SHORTEST_GAP = 2.0**-14
END_SIZE = 25
SLOWDOWN = 6.0
"""Chains this much slower than at either end, times one plus the firmness, are between two phases."""
MOST_MISSES = 0.3
MOST_COST_RISES = 40


class Impassable(Exception):
    """No path joins the two ends along which the chains mix."""


class End(NamedTuple):
    params: FloatArray
    sample: Sample
    networks: Sequence[IntArray]
    time: float


class Path:
    """`value` is the log of the total weight at `fitted` over that at `origin`. Raises Impassable.

    An infinite coefficient is reached as a finite cost, and then the chance that nothing pays it.
    """

    def __init__(self, problem: Problem, origin: FloatArray, fitted: FloatArray, most_ties: int) -> None:
        self.sampler, self._observed = problem.new_sampler(), problem.observed
        self.sampler.most_ties = max(self.sampler.most_ties, most_ties)
        self._pinned, self._firmnesses = np.isinf(fitted), iter(FIRMNESS)
        try:
            self.last = self._costed_end(fitted)
            self.first = self._end(origin)
            self._arrival = [self._station_of_arrival()] if self._pinned.any() else []
        except Runaway:
            raise Impassable from None
        self._longest_time = max(self.first.time, self.last.time)
        self._stiffness = Metric(
            (self.first.sample.metric.matrix + self.last.sample.metric.matrix) / 2
        ).inverse
        self._bends = np.array([self._bend(end.sample) for end in (self.first, self.last)])
        self._reroute()

    @property
    def stations(self) -> list[Station]:
        return [self._line[position] for position in sorted(self._line)] + self._arrival

    def refine(self, steps: FloatArray, gap_variance: float) -> None:
        """Add these steps to the `stations`, then halve gaps whose squared error passes `gap_variance`."""
        try:
            for station, more in zip(self.stations, steps, strict=True):
                if more > 0.05 * station.steps:
                    station.extend(more)
                    self._check(station)
            self._update()
            points = np.array(sorted(self._line))
            for gap in np.flatnonzero(
                (self._gap_variances > gap_variance) & (np.diff(points) > SHORTEST_GAP)
            ):
                self._halve(points[gap], points[gap + 1])
            self._update()
        except (Runaway, Impassable):
            self._reroute()

    def _update(self) -> None:
        points, stations = np.array(sorted(self._line)), self.stations
        means, variances = np.array([(station.mean, station.squared_error) for station in stations]).T
        slopes, chances = np.split(means, [len(points)])
        weights = quadrature.weights(points)
        self._gap_variances = quadrature.squared_errors(points, slopes, variances[: len(points)])
        self.value = float(weights @ slopes + np.log(chances).sum())
        self.variances: FloatArray = np.append(weights, 1 / chances) ** 2 * variances
        """What each station adds to the variance of `value`."""
        self.quadrature_variance = float(self._gap_variances.sum())

    def _reroute(self) -> None:
        for self._firmness in self._firmnesses:  # noqa: B020
            self._line: dict[float, Station] = {}
            try:
                for position, end in enumerate((self.first, self.last)):
                    self._line[position] = self._station(position, end.networks, end.time)
                while len(points := sorted(self._line)) <= FIRST_GAPS:
                    for low, high in itertools.pairwise(points):
                        self._halve(low, high)
            except (Runaway, Impassable):
                continue
            return self._update()
        raise Impassable

    def _halve(self, low: float, high: float) -> None:
        """Chains come from both sides, so that they disagree if a phase transition lies between.

        Neighbouring gaps are kept within a factor of two, which keeps the cubics stable.
        """
        points = sorted(self._line)
        at = points.index(low)
        for side in (points[max(at - 1, 0) : at + 1], points[at + 1 : at + 3]):
            if side[-1] - side[0] > high - low:
                self._halve(*side)
        if (middle := (low + high) / 2) not in self._line:
            below, above = self._line[low], self._line[high]
            starts = [(below, above)[index % 2].networks[index] for index in range(len(below.networks))]
            time = min((below.time + above.time) / 2, self._longest_time)
            self._line[middle] = self._check(self._station(middle, starts, time))

    @property
    def _slowest_allowed(self) -> float:
        return SLOWDOWN * (1 + self._firmness) * self._longest_time

    def _check(self, station: Station) -> Station:
        """The ends are what they are, but a slow stretch between them is a reason to go another way."""
        if station in (self._line[0], self._line[1], *self._arrival):
            self._longest_time = max(self._longest_time, station.time)
        elif station.time > self._slowest_allowed:
            raise Impassable
        return station

    def _station(self, position: float, starts: Sequence[IntArray], time: float) -> Station:
        params, turn = self._curve(position)
        shift = self.last.sample.mean - self.first.sample.mean
        centre = self.first.sample.mean + position * shift
        firmness, rate = 4 * self._firmness * np.array([position * (1 - position), 1 - 2 * position])

        def slope(draws: FloatArray) -> FloatArray:
            slopes: FloatArray = (draws - self._observed) @ turn
            if self._firmness:
                gaps = draws - centre
                slopes += ((gaps @ self._stiffness) * (firmness * shift - rate * gaps / 2)).sum(-1)
            return slopes

        taper = Taper(centre, firmness * self._stiffness) if firmness else None
        time = max(time, self.sampler.shortest_time)
        return Station(self.sampler, params, taper, slope, starts, time, self._slowest_allowed)

    def _curve(self, u: float) -> tuple[FloatArray, FloatArray]:
        """The coefficients and their derivative: on a line under a penalty, else on a Hermite cubic."""
        turn, (leaving, arriving) = self.last.params - self.first.params, self._bends * (not self._firmness)
        params = self.first.params + u * turn + u * (1 - u) * ((1 - u) * leaving - u * arriving)
        return params, turn + (1 - u) * (1 - 3 * u) * leaving - u * (2 - 3 * u) * arriving

    def _bend(self, sample: Sample) -> FloatArray:
        """The change of direction that keeps the means of the dyad-independent statistics still.

        It takes their variance, which mixes most slowly, out of the slope.
        """
        model, covariance = self.sampler.model, sample.metric.matrix
        steady, bend = model.independent[model.free] & ~self._pinned, np.zeros(len(covariance))
        if not model.conserved:
            block = covariance[np.ix_(steady, steady)]
            # The ridge keeps a regression on many statistics from fitting the noise of a short sample.
            block = block + np.diag(block.diagonal()) * (steady.sum() - 1) / (2 * sample.effective_size)
            bend[steady] = -Metric(block).solve((covariance @ (self.last.params - self.first.params))[steady])
        return bend

    def _end(self, params: FloatArray) -> End:
        """The first sample shows how fast the chains mix, and is their burn-in."""
        sampler = self.sampler
        sampler.place([sampler.model.network.edges] * len(sampler.chains))
        for size in (END_SIZE / 2, END_SIZE):
            sampler.tune(params)
            sample = sampler.draw(params, size, patience=10)
        return End(params, sample, sampler.save(), sampler.time)

    def _misses(self, draws: FloatArray) -> FloatArray:
        return np.asarray(np.abs(draws - self._observed)[..., self._pinned] > 1e-7, float)

    def _costed_end(self, fitted: FloatArray) -> End:
        costs = np.full(self._pinned.sum(), math.log(self.sampler.model.network.n_nodes) + 2)
        end: End | None
        for _ in range(MOST_COST_RISES):
            params = fitted.copy()
            params[self._pinned] = np.sign(fitted[self._pinned]) * costs
            try:
                end = self._end(params)
                rows = end.sample.rows
            except Runaway as runaway:
                end, rows = None, runaway.statistics[None]
            # A statistic passes its pin only by breaking another pin or a bound, whose cost alone must rise.
            short = ((self._observed - rows) * np.sign(fitted))[:, self._pinned] > 1e-7
            missed = short.mean(0) * len(costs) > MOST_MISSES
            if not missed.any():
                if end is None:
                    break
                return end
            costs[missed] *= 1.5
        raise Impassable

    def _station_of_arrival(self) -> Station:
        def arrived(draws: FloatArray) -> FloatArray:
            return np.asarray(1 - self._misses(draws).max(-1))

        end = self.last
        station = Station(
            self.sampler, end.params, None, arrived, end.networks, end.time, SLOWDOWN * end.time
        )
        if not station.mean:
            raise Impassable
        return station
