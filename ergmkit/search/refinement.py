"""The Monte Carlo likelihood of Geyer and Thompson (1992), with samples added until it is precise enough."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.autocorrelation import r_hat
from ergmkit.numerics.importance import Moments, Pool
from ergmkit.numerics.metric import Metric
from ergmkit.search.ascent import MIXED, NEAR, Ascent, Point, information

CLOSE = 0.3
"""Standard errors from the estimate within which a sample is as good as one drawn at it."""
SHORT = 100
LEAST_SIZE = 100
"""Effective draws for standard errors that are good to about 7%."""
MOST_SIZE = 10_000
VARIANCE_SLACK = 4.0
"""Variances may be this many times less precise than coefficients. Normal draws need 1.4."""
MOST_R_HAT = 1.1
MOST_ROUNDS = 60
MOST_HALVINGS = 3
SAMPLES_FOR_SLOW_CHAINS = 10


@attrs.frozen(eq=False)
class Solution:
    params: FloatArray
    metric: Metric
    """The information."""
    mc_error: FloatArray
    solved: bool
    """False if the samples do not reach the solution, so that `params` is only a step towards it."""
    variance_error: float = 0.0
    """The largest relative Monte Carlo error of a variance. It is large if a few rare draws decide one."""

    @property
    def precision(self) -> float:
        """The largest Monte Carlo error, in standard errors."""
        if self.metric.singular:
            return math.inf
        return float((self.mc_error / np.sqrt(self.metric.inverse.diagonal())).max(initial=0.0))


Solver = Callable[[Sequence[Point]], Solution]


def maximise(points: Sequence[Point]) -> Solution:
    """Solve E[T] = observed, or E[T] = E[T | observed pairs], under importance weights."""
    last = points[-1]
    pool = Pool([point.sample for point in points])
    given_pool = Pool([point.given for point in points if point.given]) if last.given else None

    def look(params: FloatArray) -> tuple[Moments, Moments | None, FloatArray]:
        moments, given = pool.at(params), given_pool.at(params) if given_pool else None
        return moments, given, (given.mean if given else last.target) - moments.mean

    params, solved = last.params, False
    moments, given, score = look(params)
    for _ in range(30):
        metric = information(Metric(moments.covariance), given.covariance if given else None, 0.999)
        distance = metric.distance(score)
        solved = distance < 1e-3 and not metric.singular
        if solved or last.metric.length(params - last.params) > NEAR:
            break
        step = metric.solve(score) if not metric.singular else last.step()
        step *= min(0.6 / max(last.metric.length(step), 1e-9), 1.0)
        # A rare, far draw can take over the weights: halve a step that overshoots the maximum on its line.
        for _ in range(8):
            moments, given, further = look(params + step)
            if step @ (score + further) >= 0:
                break
            step /= 2
        params, score = params + step, further
    influence = (pool.rows + pool.centre - moments.mean) @ metric.inverse
    squares = influence**2 / np.maximum(moments.weights @ influence**2, 1e-300)
    variance, of_squares = np.split(pool.variance(moments.weights, np.hstack([influence, squares])), 2)
    if given and given_pool:
        variance += given_pool.variance(given.weights, given_pool.rows @ metric.inverse)
    return Solution(params, metric, np.sqrt(variance), solved, math.sqrt(of_squares.max()))


class Refinement:
    """The samples near the solution, and what they give. `solve` says which equation is meant."""

    def __init__(self, ascent: Ascent, first: Point, solve: Solver = maximise) -> None:
        self.ascent, self.solve = ascent, solve
        self.points, self._halvings = [first], 0
        self.solution = solve(self.points)

    @property
    def steps(self) -> int:
        return sum(point.sample.steps for point in self.points)

    @property
    def largest(self) -> Point:
        return max(self.points, key=lambda point: point.sample.steps)

    def run(self, least_steps: float = 0) -> Solution:
        """Raises Runaway if the chains leave the data's mode, or the estimate never settles."""
        problem = self.ascent.problem
        aim = min(problem.precision, LEAST_SIZE**-0.5)
        problem.work.report(stage="refining")
        for _ in range(MOST_ROUNDS):
            solution = self.solution
            error = min(max(solution.precision, solution.variance_error / VARIANCE_SLACK), 1.0)
            growth = max((error / aim) ** 2, least_steps / self.steps)
            if growth <= 1 and self._discordant():
                self.points, self.ascent.sampler.latest = [self.largest], None
                self.solution = self.solve(self.points)
                self._add(2 * self.steps)
                continue
            if growth <= 1 and self._settled():
                return solution
            slow = self.ascent.sampler.time > self.ascent.patience / 2
            if slow and growth > 2 and self.steps > SAMPLES_FOR_SLOW_CHAINS * self.ascent.most_steps():
                break
            self._report(growth)
            # Most of the steps are kept for when the estimate has stopped moving.
            share = min(0.4 * growth, 4) if growth > 4 else max(1.02 * growth - 1, 0.08)
            # An error that is still too large after this many draws is often due to one rare excursion.
            self._add(self.steps * (min(share, 1) if self.largest.sample.effective_size > aim**-2 else share))
        raise self.ascent.astray(self.points[-1].sample)

    def _discordant(self) -> bool:
        """Whether the smaller samples pull the estimate from where the largest puts it, beyond chance."""
        sample = self.largest.sample
        if len(self.points) == 1:
            return False
        alone = self.solve([self.largest])
        noise = (math.sqrt(len(sample.params)) + 2) / math.sqrt(sample.effective_size)
        return self.largest.metric.length(alone.params - self.solution.params) > noise

    def _settled(self) -> bool:
        """An equivalence test: the draws that carry the estimate were made at it, by chains that agree."""
        sample = self.largest.sample
        noise = math.sqrt(len(sample.params) / sample.effective_size)
        return (
            self.solution.solved
            and self._offset(self.largest) < 2 * CLOSE + noise
            and sample.agreement > 3 * MIXED
            and bool((r_hat(sample.draws) < MOST_R_HAT).all())
        )

    def _offset(self, point: Point) -> float:
        return self.solution.metric.length(self.solution.params - point.params)

    def _add(self, steps: float) -> None:
        ascent, last = self.ascent, self.points[-1]
        # A few more steps are added to the last sample, as a short one says little about its own error.
        short = steps < SHORT * ascent.sampler.time and self._offset(last) < CLOSE
        if self.solution.solved and short and ascent.sampler.latest is last.sample:
            self.points.pop()
            point = ascent.point(ascent.sampler.extend(last.sample, steps))
        else:
            # Steps that wait for rare networks need no more draws, and so no more memory.
            most_size = max(MOST_SIZE, 2 * ascent.problem.precision**-2)
            ascent.sampler.time = max(ascent.sampler.time, steps / most_size)
            size = max(steps / ascent.sampler.time, ascent.pilot_size)
            point = ascent.visit(self.solution.params, size, patience=1)
        point = ascent.mix(point)
        # A step can overshoot into a mode that no sample has shown yet. Halfway, both may be seen.
        while (
            point.distance > 4 * NEAR
            and self._halvings < MOST_HALVINGS
            and (point.params != last.params).any()
        ):
            self._halvings += 1
            ascent.retreat()
            point = ascent.mix(ascent.pilot((last.params + point.params) / 2, 4 * ascent.pilot_size, None))
        if point.distance > 4 * NEAR:
            raise ascent.astray(point.sample)
        near = [old for old in self.points if point.metric.length(old.params - point.params) < 1.5 * NEAR]
        self.points = [*near, point]
        ascent.sampler.learn(point.sample)
        self.solution = self.solve(self.points)

    def _report(self, growth: float) -> None:
        problem, sampler = self.ascent.problem, self.ascent.sampler
        problem.work.report(
            precision=self.solution.precision,
            seconds_left=(growth - 1) * self.steps * problem.work.elapsed / sampler.steps,
            params=problem.model.reported(self.solution.params),
        )
