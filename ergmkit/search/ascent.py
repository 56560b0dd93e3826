"""Newton steps within a trust region, each from a sample just large enough to point the way."""

from __future__ import annotations

import math
from functools import cached_property

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.chains import Taper
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway

NEAR = 1.0
"""Standard deviations between the simulated mean and its target, within which a sample can be reweighted."""
FIRST_RADIUS = 2.0
MIXED = 8
"""Effective draws below which the chains are taken to disagree."""
NEARBY_PATIENCE = 6
MOST_REFUSALS = 5
MOST_STEPS = 60
STEPS_WITHOUT_HEADWAY = 9
MOST_MISSING_INFORMATION = 0.85


@attrs.frozen(eq=False)
class Point:
    """The slope and curvature of the log-likelihood at one place, as samples show them."""

    sample: Sample
    given: Sample | None
    """Draws given the observed pairs, if some are missing (Handcock and Gile 2010)."""
    target: FloatArray

    @property
    def params(self) -> FloatArray:
        return self.sample.params

    @property
    def score(self) -> FloatArray:
        return self.target - self.sample.mean

    @cached_property
    def metric(self) -> Metric:
        missing = self.given.covariance if self.given else None
        return information(self.sample.metric, missing, MOST_MISSING_INFORMATION)

    @cached_property
    def distance(self) -> float:
        return self.metric.distance(self.score)

    @property
    def mixed(self) -> bool:
        return self.sample.agreement >= MIXED

    def step(self, radius: float = math.inf) -> FloatArray:
        """Newton's step, cut to `radius` standard errors."""
        return self.metric.solve(self.score) * (radius / self.distance if self.distance > radius else 1.0)


def information(complete: Metric, missing: FloatArray | None, most: float) -> Metric:
    """The complete covariance less the `missing` one, which may take at most this share in any direction."""
    if missing is None:
        return complete
    shares, directions = np.linalg.eigh(complete.whitener.T @ missing @ complete.whitener)
    root = complete.matrix @ complete.whitener @ directions * np.sqrt(1 - np.minimum(shares, most))
    return Metric(root @ root.T, 1e-14)


def patience_for(time: float) -> float:
    """Steps of a chain with this correlation time, after which a mode that it has not left is closed."""
    return max(300_000, 100 * time)


class Ascent:
    """Moves the problem's chains, and puts them back at the last good place when they go astray."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.sampler = problem, problem.sampler
        self.pilot_size = max(30, 3 * len(problem.model.free))
        self.iterations = 0
        self.shift = np.zeros(len(problem.model.free))
        """How far from the observed statistics the mean should be: the gradient of a penalty."""
        self.mark()

    @property
    def patience(self) -> float:
        return patience_for(min(self._time, self.sampler.quickest_time))

    def _from_the_data(self, statistics: FloatArray) -> float:
        return self.problem.scale.metric.distance(statistics - self.problem.observed)

    def resembles_the_data(self, statistics: FloatArray) -> bool:
        """Whether these statistics are off by less than about half their own size."""
        return self._from_the_data(statistics) < 0.5 * math.sqrt(self.problem.scale.n_toggles) + 3

    def most_steps(self) -> float:
        """For one sample. Chains that all stay near the data may only be slow, and get longer."""
        chains, free = self.sampler.chains, self.problem.model.free
        near = all(self.resembles_the_data(chain.statistics[free]) for chain in chains)
        return self.patience * len(chains) * (NEARBY_PATIENCE if near else 1)

    def mark(self) -> None:
        self._networks, self._time = self.sampler.save(only_free=True), self.sampler.time

    def retreat(self) -> None:
        self.sampler.place(self._networks)
        self.sampler.time = self._time

    def restart(self) -> None:
        self._networks = self.problem.origins
        self.retreat()

    def visit(
        self, params: FloatArray, size: float, taper: Taper | None = None, patience: float = 2.5
    ) -> Point:
        return self.point(self.sampler.draw(params, size, taper, patience))

    def pilot(self, params: FloatArray, size: float, taper: Taper | None) -> Point:
        """A visit that is cut short where the chains mix far worse than they have elsewhere."""
        affordable = self.most_steps() / self.sampler.time
        return self.visit(params, min(size, affordable), taper, min(2.5, affordable / size))

    def point(self, sample: Sample) -> Point:
        problem, given = self.problem, None
        if problem.given_observed:
            given = problem.given_observed.sampler.draw(sample.params, max(sample.effective_size, MIXED))
        point = Point(sample, given, self.shift + (problem.observed if given is None else given.mean))
        self.iterations += 1
        problem.work.report(iteration=self.iterations, distance=point.distance)
        return point

    def mix(self, point: Point) -> Point:
        """The point with enough more draws for its chains to agree. Raises Runaway if they never do."""
        sample = point.sample
        while sample.agreement < MIXED:
            if sample.steps > self.most_steps():
                raise self.astray(sample)
            sample = self.sampler.extend(sample, 2 * sample.steps)
        if sample is point.sample:
            return point
        return self.point(self.sampler.draw(sample.params, MIXED, sample.taper))

    def astray(self, sample: Sample) -> Runaway:
        """The failure of a sample, with the end of the chain that is farthest from the data."""
        return Runaway(max(sample.draws[:, -1], key=self._from_the_data), sample.params)

    def approach(self, params: FloatArray, taper: Taper | None = None, effort: float = 1.0) -> Point:
        """A well-mixed point NEAR the solution. Raises Runaway when steps towards it keep failing."""
        # The larger the network, the farther its statistics stay normal.
        radius = max(FIRST_RADIUS, 0.1 * math.sqrt(self.problem.scale.n_toggles))
        size, refusals = self.pilot_size * effort, list[Runaway]()
        here, anchor, least = self.pilot(params, size, taper), None, [math.inf] * STEPS_WITHOUT_HEADWAY
        least_anchored = math.inf
        if self._unlike_the_data(here):
            raise self.astray(here.sample)
        for _ in range(MOST_STEPS):
            try:
                if here.distance < NEAR and (here := self.mix(here)).distance < NEAR:
                    self.mark()
                    self.problem.work.report(params=self.problem.model.reported(here.params + here.step()))
                    return here
                if here.mixed:
                    anchor, least_anchored = here, min(least_anchored, self._misfit(here))
                    self.mark()
                least.append(min(least[-1], self._misfit(here)))
                if least[-1] > 0.8 * least[-STEPS_WITHOUT_HEADWAY]:
                    break
                # With little headway, noise may be what misleads the steps.
                size *= 1.5 if least[-1] > 0.8 * least[-3] else 1
                here, radius = self._advance(here, radius, size, least_anchored if anchor else least[-1])
            except Runaway as runaway:
                refusals.append(runaway)
                if anchor is None or len(refusals) > MOST_REFUSALS:
                    break
                self.retreat()
                here, radius, size = anchor, self._reach(anchor, radius) / 2.5, 1.3 * size
        refusals.append(self.astray(here.sample))
        raise max(refusals, key=lambda runaway: self._from_the_data(runaway.statistics))

    def _reach(self, here: Point, radius: float) -> float:
        """The length of the next step, which changes the log-odds of a typical toggle by at most 2."""
        scale = self.problem.scale
        change = scale.metric.length(here.step()) / math.sqrt(scale.n_toggles)
        return min(radius, here.distance / max(change / 2, 1))

    def _advance(self, here: Point, radius: float, size: float, least: float) -> tuple[Point, float]:
        """One step, and the radius for the next, by how much of the predicted gain came true.

        The misfit may not grow far past the `least` so far. Its metric is fixed, so the steps cannot wander.
        """
        radius = self._reach(here, radius)
        step = here.step(radius)
        # A point that is sure to be far from the solution only has to show the direction.
        far = here.distance - radius > NEAR or here.distance > 5 * NEAR
        there = self.pilot(here.params + step, size * (0.7 if far else 1), here.sample.taper)
        spread = math.sqrt(np.sum(self.problem.scale.metric.inverse * here.sample.covariance))
        predicted = radius * (here.distance - radius / 2)
        gained = step @ (here.score + there.score) / 2
        if gained < -0.5 * radius or self._misfit(there) > 1.5 * least + spread:
            raise self.astray(there.sample)
        factor = 3.0 if gained > 0.85 * predicted else 1.5 if gained > 0.4 * predicted else 0.6
        return there, radius * factor

    def _misfit(self, point: Point) -> float:
        return self.problem.scale.metric.distance(point.score)

    def _unlike_the_data(self, point: Point) -> bool:
        """Whether the mean is off by more than the statistics' own size, as if every tie were wrong."""
        return (
            self._misfit(point)
            > (3 if point.sample.taper else 1.5) * math.sqrt(self.problem.scale.n_toggles) + 5
        )
