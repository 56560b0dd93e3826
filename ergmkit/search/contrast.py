"""Contrastive divergence: coefficients at which k updates leave the observed statistics where they are."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray
from ergmkit.chains import walled_columns
from ergmkit.engine.gibbs import Gibbs
from ergmkit.errors import InputError, located
from ergmkit.limits import MAX_CONTRASTED_PAIRS, check_limit
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem

Order = Literal["sweep", "random"]

N_GROUPS = 4
STEPS_WORTH_THREADS = 50_000
IMPUTING_SWEEPS = 10
MOST_SCORED_SWEEPS = 10
"""In a longer run the path's score is mostly noise, and the run has mostly forgotten its start."""
MOST_DOUBT = 30.0
"""A standard error in the log-odds of a typical toggle, past which the root is taken to be at infinity."""
MOST_ROUNDS = 80
SHORTEST_STEP = 1e-3
"""In standard errors. If a shorter step is refused, the search has come to a halt."""
ROUGH = 0.7
"""A precision that is good enough for a start, whose errors need not be known well."""


class Root(NamedTuple):
    params: FloatArray
    mc_error: FloatArray
    passes: int


class Passes(NamedTuple):
    """Each array has a row for each pass, in the free statistics."""

    starts: FloatArray
    drifts: FloatArray
    """D: T(end) - T(start), summed over the pass's runs."""
    scores: FloatArray
    """S: the gradient of the log-probability of the pass's updates."""
    variance: FloatArray
    """Of one S."""


class Newton(NamedTuple):
    residuals: FloatArray
    """For each pass, an unbiased estimate of -E[D]."""
    inverse: FloatArray
    """Of the slope of E[D]."""
    axes: FloatArray
    """Columns that are one standard error long, were that slope the information."""
    sure: bool
    """Whether the slope stands clear of its own noise."""


class Contrast:
    """A pass is as many runs of `k` updates as make one for each free pair, which is also the default `k`."""

    def __init__(self, problem: Problem, k: int | None = None, order: Order = "sweep") -> None:
        self.problem, self.model = problem, problem.model
        if self.model.conserved:
            raise InputError(
                "contrastive divergence updates one pair at a time, and no such update keeps to the "
                f"constraint {self.model.constraints}. Use the default start and estimator."
            )
        with located("contrastive divergence"):
            check_limit(self.model.space.size, MAX_CONTRASTED_PAIRS, "free pairs")
        self.pairs = np.ascontiguousarray(self.model.space.pairs(), np.int32)
        missing = self.model.network.missing
        self.missing = np.ascontiguousarray(missing[self.model.space.contains(missing)], np.int32)
        self.k, self.order = k or len(self.pairs), order
        self.scored = self.k if self.k <= MOST_SCORED_SWEEPS * len(self.pairs) else len(self.pairs)
        self.toggle = problem.scale.toggle

    def run(self, params: FloatArray, passes: int) -> Passes:
        """Missing pairs are drawn afresh for each pass, given the observed ones."""
        model, network, work = self.model, self.model.network, self.problem.work
        layout = (network.n_nodes, network.directed, network.n_mode1, model.terms + model.bounds)
        columns = walled_columns(model, params)
        length = math.ceil(passes / N_GROUPS)

        def group(seed: NDArray[np.uint64]) -> tuple[FloatArray, FloatArray]:
            gibbs = Gibbs((*layout, model.space.compiled), columns, seed, work.tick)
            gibbs.set_edges(network.edges)
            gibbs.impute(self.missing, 2 * IMPUTING_SWEEPS, False)
            pairs, rows, total = self.pairs.copy(), [], np.zeros((len(columns), len(columns)))
            for _ in range(length):
                gibbs.impute(self.missing, IMPUTING_SWEEPS, self.scored == self.k)
                drift = gibbs.drift(pairs, self.k, self.order == "sweep", self.scored)
                score, variance = gibbs.take_score()
                rows.append([gibbs.statistics, drift, score])
                total += variance
            return np.array(rows), total

        seeds = self.problem.rng.integers(1 << 64, size=(N_GROUPS, 3), dtype=np.uint64)
        groups = work.map(group, list(seeds), passes * max(self.k, len(self.pairs)) > STEPS_WORTH_THREADS)
        starts, drifts, scores = np.concatenate([rows for rows, _ in groups])[..., model.free].swapaxes(0, 1)
        variance = np.sum([total for _, total in groups], axis=0) / len(drifts)
        return Passes(starts, drifts, scores, variance[np.ix_(model.free, model.free)])

    def newton(self, passes: Passes) -> Newton | None:
        """Regress D on S. The fitted part is noise to take out, and Cov(D, S) is the slope of E[D].

        With a sweep and k = 1, D - S is constant: it is minus the pseudo-likelihood's score.
        """
        (count, size), metric = passes.drifts.shape, Metric(passes.variance)
        if metric.singular:
            return None
        white, unit = metric.whitener, np.eye(size)
        drifts, scores = passes.drifts @ white, passes.scores @ white
        centred = scores - scores.mean(0)
        slope = unit + np.linalg.solve(centred.T @ centred + unit, centred.T @ (drifts - scores)).T
        residuals = scores @ slope.T - drifts
        noise = np.cov(residuals.T).reshape(size, size) / count
        if self.scored < self.k:
            slope = (np.cov(drifts.T) - 2 * np.cov((passes.starts @ white).T)).reshape(size, size)
            noise = slope @ slope / count
        left, sizes, right = np.linalg.svd(slope)
        floors = np.sqrt(size * ((noise @ left) * left).sum(0).clip(0)) + 1e-6
        sure, sizes = bool((sizes > 2 * floors).all()), np.maximum(sizes, floors)
        inverse = white @ (right.T / sizes) @ left.T @ white.T
        return Newton(residuals @ white.T @ metric.matrix, inverse, white @ right.T / np.sqrt(sizes), sure)

    def solve(self, params: FloatArray, precision: float) -> Root | None:
        """Newton's method on E[D] = 0, with passes added as it settles. None if there is no root."""
        work, size = self.problem.work, len(params)
        work.report(stage="running contrastive divergence")
        passes, radius, length = 24 + 4 * size, 2.0, 0.0
        last: tuple[FloatArray, FloatArray, float] | None = None
        for iteration in range(MOST_ROUNDS):
            newton = self.newton(self.run(params, passes))
            if last and (newton is None or _overshot(params - last[0], newton, length, *last[1:])):
                # The slope is not symmetric, so a step can point against the residual however short it is.
                if radius < SHORTEST_STEP:
                    return None
                params, radius, last, passes = last[0], length / 3, None, math.ceil(1.3 * passes)
                continue
            if newton is None or self._change(newton.axes.T).max() > MOST_DOUBT:
                return None
            steps = newton.residuals @ newton.inverse.T
            # The regression has used up a degree of freedom for each coefficient.
            step, spread = steps.mean(0), (steps - steps.mean(0)) / (len(steps) - size - 1)
            error, noise = np.linalg.norm(spread, axis=0), _length(newton, spread.T)
            length, reached = _length(newton, step), (error / np.linalg.norm(newton.axes, axis=1)).max()
            work.report(iteration=iteration, distance=length, params=self.model.reported(params))
            if length < 1e-8 and noise < 1e-8:
                return Root(params + step, np.zeros(size), len(steps))
            if precision >= ROUGH and max(length, reached) < precision:
                return Root(params + step, error, len(steps))
            if length < 2.5 * noise:
                if reached <= precision and newton.sure:
                    return Root(params + step, error, len(steps))
                growth = max(1.15 * (reached / precision) ** 2, 1.2 if newton.sure else 2)
                passes = math.ceil(passes * min(growth, 6))
            share = min(1.0, radius / length, 2 / max(float(self._change(step)), 1e-300))
            last = params, newton.residuals.mean(0), noise
            params, length = params + share * step, share * length
            radius = max(radius, 2 * length)
        return None

    def _change(self, steps: FloatArray) -> FloatArray:
        """What a step, or each row of steps, does to the log-odds of a typical toggle."""
        return np.asarray(np.sqrt(((steps @ self.toggle) * steps).sum(-1).clip(0)))


def _length(newton: Newton, steps: FloatArray) -> float:
    """Of a step, or of all columns together, in standard errors."""
    return float(np.linalg.norm(np.linalg.solve(newton.axes, steps)))


def _overshot(step: FloatArray, newton: Newton, length: float, before: FloatArray, noise: float) -> bool:
    """Whether the residual points back along the step much harder than it pointed forward `before`."""
    return bool(step @ (newton.residuals.mean(0) + before) < -length * (length + 4 * noise))
