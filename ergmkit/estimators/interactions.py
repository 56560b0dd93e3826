"""The sandwich covariance of an MPLE from the observed network alone, in time that hardly grows with it.

The pseudo-score is U = sum_a x_a (y_a - p_a). Each pair's conditional law gives, with q = 1 - p,

    Var U = E sum_{ties a} q_a x_a (U(y) - U(y without a))' = H + E sum_{ties a != b} C_ab,

where a non-tie b is traded for a tie by the odds of the two. Only ties that change each other's rows have a
C_ab, and a sample of them is summed. Coeurjolly and Rubak (2013) do the same for Gibbs point processes.
"""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem

ROUND, MOST_ROUNDS = 200, 25
MOST_CANDIDATES = 50_000
MOST_PARTNERS = 200
"""Ties sampled among those that touch a tie, and again among those one step further."""
FAR_PARTNERS = 20


def interaction_sandwich(problem: Problem, params: FloatArray) -> FloatArray | None:
    """None if the sum does not settle on a positive definite matrix."""
    ties, rng = _Ties(problem, params), problem.rng
    bread = Metric(problem.design.at(params).information, 1e-14).inverse
    pool = rng.permutation(len(ties.pairs))[:MOST_CANDIDATES]
    # Sampling by leverage finds the few ties that a rare statistic rests on.
    scores = np.vstack([ties.scores(ties.rows(part)) for part in np.array_split(pool, len(pool) // 1000 + 1)])
    leverage = ((scores @ bread) * scores).sum(1)
    if not leverage.sum() > 0:
        return None
    chances = (leverage / leverage.sum() + 1 / len(pool)) / 2
    total, diagonals = np.zeros_like(bread), []
    for _ in range(MOST_ROUNDS):
        problem.work.tick()
        for drawn in rng.choice(len(pool), ROUND, p=chances):
            left, right = ties.interactions(pool[drawn])
            part = (left @ bread).T @ (right @ bread) * (len(ties.pairs) / len(pool) / chances[drawn])
            total += part
            diagonals.append(part.diagonal().copy())
        covariance = bread + (total + total.T) / (2 * len(diagonals))
        # The relative error of a standard error is half that of its variance.
        error = np.std(diagonals, axis=0) / np.sqrt(len(diagonals)) / 2
        variances = covariance.diagonal()
        if (error < problem.precision * variances).all() or (variances < -6 * error).any():
            break
    settled = (error < max(problem.precision, 0.15) * variances).all()
    return covariance if settled and not Metric(covariance).singular else None


class _Ties:
    """The free ties of the observed network, which can be taken out one at a time."""

    def __init__(self, problem: Problem, params: FloatArray) -> None:
        model, self.rng = problem.model, problem.rng
        self.edges, self.free, self.state = model.network.edges, model.free, model.state()
        is_free = model.observed_space.contains(self.edges)
        self.pairs = self.edges[is_free]
        self.numbers = np.where(is_free, np.cumsum(is_free) - 1, -1)
        self.walls = np.isinf(model.columns)
        self.coefficients = np.where(self.walls, 0.0, model.full(params))
        ends = self.edges.ravel()
        self.incident = np.argsort(ends, kind="stable") // 2
        self.starts = np.append(0, np.cumsum(np.bincount(ends, minlength=model.network.n_nodes)))

    def rows(self, ties: IntArray) -> FloatArray:
        return self.state.changes(np.ascontiguousarray(self.pairs[ties]))

    def scores(self, rows: FloatArray) -> FloatArray:
        """q x, for ties with these rows. One that an infinite coefficient decides has none."""
        q = np.exp(-np.logaddexp(0, rows @ self.coefficients)) * ~rows[:, self.walls].any(1)
        return np.asarray(q[:, None] * rows[:, self.free])

    def interactions(self, tie: int) -> tuple[FloatArray, FloatArray]:
        """L and R, where L'R estimates the sum of C_ab over the other ties b."""
        partners, weights = self._partners(tie)
        rows, pair = self.rows(np.append(tie, partners)), self.pairs[tie : tie + 1]
        self.state.toggle_pairs(pair)
        without = self.rows(partners)
        self.state.toggle_pairs(pair)
        changed = (np.abs(rows[1:] - without) > 1e-9 * np.abs(without)).any(1)
        own, present, absent, weights = rows[:1], rows[1:][changed], without[changed], weights[changed, None]
        gap = present - absent  # What either tie adds to the other's row.
        odds = np.exp(np.minimum(-gap @ self.coefficients, 50))[:, None]
        before, after = self.scores(present), self.scores(absent)
        left = np.vstack([weights * self.scores(own), weights * self.scores(own - gap)])
        return left, np.vstack([before - after, odds * after - before])

    def _partners(self, tie: int) -> tuple[IntArray, FloatArray]:
        """A stratified sample of the other ties, with the number that each stands for."""
        touching = self._at(self.pairs[tie])
        around = self.numbers[self._at(np.unique(self.edges[touching]))]
        touching = self.numbers[touching]
        strata = [touching, np.setdiff1d(around, touching)]
        far = self.rng.integers(len(self.pairs), size=FAR_PARTNERS)
        chosen = [far[~(far[:, None] == around).any(1)]]
        weights = [np.full(len(chosen[0]), len(self.pairs) / FAR_PARTNERS)]
        for stratum in strata:
            others = stratum[(stratum >= 0) & (stratum != tie)]
            many = len(others) > MOST_PARTNERS
            chosen.append(self.rng.choice(others, MOST_PARTNERS, replace=False) if many else others)
            weights.append(np.full(len(chosen[-1]), max(len(others) / MOST_PARTNERS, 1.0)))
        return np.concatenate(chosen), np.concatenate(weights)

    def _at(self, nodes: IntArray) -> IntArray:
        """The places in `edges` of the ties at these nodes."""
        firsts, counts = self.starts[nodes], self.starts[nodes + 1] - self.starts[nodes]
        places = np.repeat(firsts + counts - np.cumsum(counts), counts) + np.arange(counts.sum())
        return np.unique(self.incident[places])
