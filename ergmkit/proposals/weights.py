"""Draws of pairs in rough proportion to their dyad-independent odds. The Hastings ratio corrects the rest."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Reach
from ergmkit.engine.pairs import PairDraw
from ergmkit.engine.state import State
from ergmkit.model import Model
from ergmkit.space import Blocks, joint_labels, pairs_in

UNIFORM_SHARE = 0.05
LEAST_SPREAD = 0.1
"""A term whose log-odds vary less than this between pairs is not worth classes of its own."""
PINNED_LOG_ODDS = -30.0
MOST_CELLS = 4_000_000
"""Change statistics kept for the blocks."""


class PairWeights:
    """The classes are chosen at the first coefficients, and weighted afresh at each later ones."""

    def __init__(self, model: Model, params: FloatArray) -> None:
        self.model = model
        self._rng = np.random.default_rng(0)
        self._terms = [term for term in model.terms if term.reach == Reach.PAIR]
        self.labels, self._exact = self._choose_labels(self._coefficients(params))

    def at(self, params: FloatArray) -> tuple[PairDraw, IntArray, FloatArray] | tuple[()]:
        """The last arguments of a `Mixture`, or none if a uniform draw is as good."""
        if not self.labels.any():
            return ()
        blocks, count = self._blocks, int(self.labels.max()) + 1
        scores = self._rows @ self._coefficients(params)
        odds = np.exp(scores - scores.max()).mean(0)
        # Blocks of different groups may share their labels, and must then share a chance.
        ends = self.labels[blocks.corners]
        rows, columns = (ends if self.model.space.directed else np.sort(ends, axis=1)).T
        cells = rows * count + columns
        odds = np.bincount(cells, odds)[cells] / np.bincount(cells)[cells]
        density = self.model.density
        odds = np.minimum(odds * (density * blocks.sizes.sum() / (odds @ blocks.sizes)), 1)
        odds += UNIFORM_SHARE * density
        chances = np.zeros((count, count))
        chances.flat[cells] = odds / (odds @ blocks.sizes)
        if not self.model.space.directed:
            chances = np.maximum(chances, chances.T)
        return PairDraw(blocks.spans, blocks.members, odds * blocks.sizes), self.labels, chances

    def _coefficients(self, params: FloatArray) -> FloatArray:
        coefficients = self.model.full(params)[self.model.independent]
        return np.where(np.isinf(coefficients), PINNED_LOG_ODDS, coefficients)

    @cached_property
    def _state(self) -> State:
        network = self.model.network
        return State(network.n_nodes, network.directed, network.n_mode1, self._terms)

    @cached_property
    def _blocks(self) -> Blocks:
        return self.model.space.blocks(self.labels)

    @cached_property
    def _rows(self) -> FloatArray:
        """The change statistics of a few pairs from each block."""
        spans, members, _ = self._blocks
        repeats = 1 if self._exact else 4
        return np.stack([self._state.changes(pairs_in(spans, members, self._rng)) for _ in range(repeats)])

    def _choose_labels(self, coefficients: FloatArray) -> tuple[IntArray, bool]:
        """The terms that matter most get their classes first, merged into runs when there are too many."""
        model, space = self.model, self.model.space
        labels: IntArray = np.zeros(len(space.kind), np.int32)
        exact = True
        if space.only_listed or not any(
            term.classes is not None and term.classes.any() for term in self._terms
        ):
            return labels, exact
        ties = model.network.edges[:: max(model.network.n_edges // 200, 1)]
        scores = self._state.changes(np.vstack([space.random_pairs(200, self._rng), ties])) * coefficients
        firsts = np.cumsum([0] + [len(term.names) for term in self._terms[:-1]])
        spreads = np.add.reduceat(scores, firsts, axis=1).std(0)
        most_blocks = min(max(20 * model.n_free_ties, 1000), 250_000, MOST_CELLS // len(coefficients))
        room = math.isqrt(most_blocks // len(space.plain_blocks.sizes))
        for index in np.argsort(-spreads):
            classes, share = self._terms[index].classes, room // (int(labels.max()) + 1)
            if classes is None or spreads[index] < LEAST_SPREAD or share < 2:
                exact &= bool(spreads[index] < LEAST_SPREAD)
                continue
            if joint_labels(labels, classes).max() >= room:
                rivals = int((spreads > spreads[index] / 2).sum() - (spreads > spreads[index]).sum())
                runs, counts = max(round(share ** (1 / rivals)), 2), np.bincount(classes)
                classes, exact = ((np.cumsum(counts) - counts) * runs // len(classes))[classes], False
            labels = joint_labels(labels, classes)
        return labels, exact


class Retuned:
    """`PairWeights.at`, with the classes chosen at the first coefficients that tell any apart."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._weights: PairWeights | None = None

    def __call__(self, params: FloatArray) -> tuple[PairDraw, IntArray, FloatArray] | tuple[()]:
        if not (self._weights and self._weights.labels.any()):
            self._weights = PairWeights(self.model, params)
        return self._weights.at(params)
