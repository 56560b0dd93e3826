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
from ergmkit.problem import Problem

Order = Literal["sweep", "random"]
Seeds = NDArray[np.uint64]

N_GROUPS = 4
LEAST_PASSES, LEAST_FINAL_PASSES = 8, 32
CHEAP_STEPS = 50_000
IMPUTING_SWEEPS = 10
NUDGE = 0.2
"""Standard errors between the two ends of a finite difference."""
MOST_DOUBT = 30.0
"""A standard error in the log-odds of a typical toggle, past which the root is taken to be at infinity."""
MOST_ROUNDS = 80


class Root(NamedTuple):
    params: FloatArray
    mc_error: FloatArray
    passes: int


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
        self.toggle = problem.scale.matrix / problem.scale.n_toggles

    def new_seeds(self) -> Seeds:
        return self.problem.rng.integers(1 << 64, size=(N_GROUPS, 3), dtype=np.uint64)

    def scores(self, params: FloatArray, passes: int, seeds: Seeds) -> FloatArray:
        """For at least this many passes, a row of T(start) - T(end), summed over the pass's runs."""
        model, network, work = self.model, self.model.network, self.problem.work
        layout = (network.n_nodes, network.directed, network.n_mode1)
        terms, columns = model.terms + model.bounds, walled_columns(model, params)

        def group(seed: Seeds) -> list[FloatArray]:
            gibbs = Gibbs(*layout, terms, model.space.compiled, columns, seed, work.tick)
            gibbs.set_edges(network.edges)
            gibbs.impute(self.missing, 2 * IMPUTING_SWEEPS)
            pairs, drifts = self.pairs.copy(), []
            for _ in range(math.ceil(passes / N_GROUPS)):
                gibbs.impute(self.missing, IMPUTING_SWEEPS)
                drifts.append(gibbs.drift(pairs, self.k, self.order == "sweep"))
            return drifts

        heavy = passes * max(self.k, len(self.pairs)) > CHEAP_STEPS
        return -np.concatenate(work.map(group, list(seeds), heavy))[:, model.free]

    def solve(self, params: FloatArray, precision: float) -> Root | None:
        """Newton's method on the mean score, with passes added as it settles. None if there is no root."""
        work, cheap = self.problem.work, CHEAP_STEPS // max(self.k, len(self.pairs))
        work.report(stage="running contrastive divergence")
        passes = least = min(max(cheap, LEAST_PASSES), 128)
        axes, known, radius, length = self.problem.scale.metric.whitener, 0, 2.0, math.inf
        last: tuple[FloatArray, FloatArray, float] | None = None
        for iteration in range(MOST_ROUNDS):
            scores = self.scores(params, passes, self.new_seeds())
            score = scores.mean(0)
            if last and (params - last[0]) @ (score + last[1]) < -length * (length + 4 * last[2]):
                params, radius, last = last[0], length / 3, None
                continue
            wanted = max(least, passes // len(params))
            if wanted > 2 * known or length > 0.5 or self._change(axes.T).max() > MOST_DOUBT / 10:
                known = wanted
                inverse, axes = self._linearise(params, axes, known)
            if self._change(axes.T).max() > MOST_DOUBT:
                return None
            steps = scores @ inverse.T
            step, white = steps.mean(0), np.linalg.solve(axes, steps.T)
            error = steps.std(0, ddof=1) / math.sqrt(len(steps))
            length, noise = math.hypot(*white.mean(1)), math.sqrt(white.var(1).sum() / (len(steps) - 1))
            reached = float((error / np.linalg.norm(axes, axis=1)).max())
            work.report(iteration=iteration, distance=length, params=self.model.reported(params))
            if length < 2 * noise + 1e-8:
                if reached < 1e-8 or (reached <= precision and passes >= LEAST_FINAL_PASSES):
                    return Root(params + step, np.where(reached < 1e-8, 0.0, error), len(steps))
                growth = min(max(1.15 * (reached / precision) ** 2, 1.2), 8)
                passes = max(math.ceil(passes * growth), LEAST_FINAL_PASSES)
            share = min(1.0, radius / max(length, 1e-300), 2 / max(self._change(step), 1e-300))
            last, params, length = (params, score, noise), params + share * step, share * length
            radius = max(radius, 2 * length)
        return None

    def _linearise(self, params: FloatArray, axes: FloatArray, passes: int) -> tuple[FloatArray, FloatArray]:
        """The inverse of the score's slope, and new `axes`: columns that are one standard error long."""
        seeds, nudges = self.new_seeds(), np.minimum(NUDGE, 0.5 / self._change(axes.T))
        here = self.scores(params, passes, seeds).mean(0)
        falls = [here - self.scores(params + move, passes, seeds).mean(0) for move in (axes * nudges).T]
        left, sizes, right = np.linalg.svd(axes.T @ np.transpose(falls) / nudges)
        sizes = np.maximum(sizes, 0.01)
        return axes @ (right.T / sizes) @ left.T @ axes.T, axes @ right.T / np.sqrt(sizes)

    def _change(self, steps: FloatArray) -> FloatArray:
        """What a step, or each row of steps, does to the log-odds of a typical toggle."""
        return np.asarray(np.sqrt(((steps @ self.toggle) * steps).sum(-1).clip(0)))
