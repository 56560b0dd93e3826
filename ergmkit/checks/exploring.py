"""Chains pushed along a direction, in search of a network whose statistics lie beyond the observed ones."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Pins, Taper, edges_of, new_chain
from ergmkit.network.network import tidy_pairs
from ergmkit.problem import Problem

# Pulls are in nats for a typical toggle: cold, to try the neighbourhood, then melted and cooled again.
PULLS = (8.0, 2.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 512.0)
STEPS_PER_TIE = 8
DRAWS_PER_STAGE = 400
STEPS_FOR_A_SEARCH = 250_000
MOST_PAIRS_TO_FILL = 2000
FEW_PAIRS = 100
PATCH = 45
TWINS = 6


class Explorer:
    """Keeps to the sample space and the pins. Statistics are the free ones, less the problem's `observed`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, problem.model
        # Its own random numbers, so that a verdict does not depend on the fit's seed.
        self.chain = new_chain(self.model, np.random.default_rng(0))
        self.chain.most_ties = 4 * self.model.n_free_ties + 2000
        self.stage_steps = STEPS_PER_TIE * min(self.model.n_free_ties + 50, 2 * self.model.space.size)
        self.toggle = problem.scale.toggle
        self._pins = Pins(self.model)

    def beyond(self, direction: FloatArray, briefly: bool = False) -> FloatArray:
        """Some networks that pass the observed one along `direction`, or none if the search finds none."""
        home = self._given.farthest(direction)[1] if self._given else np.zeros(len(direction))
        for gaps in self._climb(direction, 0 if briefly else STEPS_FOR_A_SEARCH):
            gaps = self._rounded(gaps - home)
            heights = gaps @ direction
            passing = np.flatnonzero(heights > 1e-7 * (np.abs(gaps) @ np.abs(direction)))
            if len(passing):
                return gaps[passing[:: math.ceil(len(passing) / 20)]]
        return np.empty((0, len(direction)))

    def farthest(self, direction: FloatArray) -> tuple[IntArray, FloatArray]:
        """The ties and statistics of the farthest network that a short search finds along `direction`."""
        edges, best = self.model.network.edges, np.zeros(len(direction))
        # The network itself does not count if its unobserved pairs must hold some ties.
        height = -math.inf if self.model.quota else 0.0
        for _ in self._climb(direction, STEPS_FOR_A_SEARCH // 8):
            gap = self._here()
            if len(gap) and gap[0] @ direction > height:
                edges, best, height = edges_of(self.chain), gap[0], gap[0] @ direction
        return edges, best

    def around(self, params: FloatArray) -> FloatArray:
        """Networks that a taper holds within a few toggles of the observed statistics."""
        problem, count = self.problem, 100 + 20 * len(params)
        self.chain.set_edges(self.model.network.edges)
        self._tune(params, params, 1.0)
        stiffness = problem.scale.metric.inverse * problem.scale.n_toggles / 8
        Taper(problem.observed, stiffness).apply(self.model, self.chain)
        gaps = self._run(count, 10 + 2 * len(params))
        self.chain.taper()
        return gaps

    @cached_property
    def _given(self) -> Explorer | None:
        """With unobserved pairs, the data go as far as the best way of filling them in."""
        given = self.model.given_observed
        return Explorer(attrs.evolve(self.problem, model=given)) if given else None

    def _climb(self, direction: FloatArray, steps: int) -> Iterator[FloatArray]:
        """The draws of each stage of several annealing runs. The chain is left where the stage ended."""
        model, chain = self.model, self.chain
        unit = direction / math.sqrt(direction @ self.toggle @ direction)
        interval = math.ceil(self.stage_steps / DRAWS_PER_STAGE)
        sparse = 0.0 if model.conserved else math.log(model.density / (1 - model.density))
        origins = self._origins()
        for edges in self._landmarks():
            chain.set_edges(edges)
            yield self._here()
        for cycle in range(min(max(steps // (len(PULLS) * self.stage_steps), len(origins)), 30)):
            chain.set_edges(origins[cycle % len(origins)])
            yield self._here()
            for pull in PULLS:
                # Every other run melts the pins too, as the way between two networks on them may be long.
                self._tune(pull * unit, min(pull, 2.0) * unit, pull if cycle % 2 else max(pull, 1.0))
                chain.bias = 0.0 if cycle % 2 and model.space.size <= MOST_PAIRS_TO_FILL else sparse
                yield np.vstack([self._run(self.stage_steps // interval, interval), self._here()])
                if chain.ran_away:
                    chain.set_edges(model.network.edges)

    def _origins(self) -> list[IntArray]:
        model, edges = self.model, self.model.network.edges
        if model.conserved or np.isinf(model.columns).any() or model.space.size > MOST_PAIRS_TO_FILL:
            return [edges]
        fixed = model.fixed_ties
        return [edges, fixed, np.vstack([fixed, model.space.pairs()])]

    def _landmarks(self) -> Iterator[IntArray]:
        """Networks rich in rare structures, such as a high degree, towards which a chain feels no pull."""
        model, network, space = self.model, self.model.network, self.model.space
        if model.conserved or space.size < FEW_PAIRS:
            return
        rng, n, edges = np.random.default_rng(0), network.n_nodes, network.edges

        def with_ties(base: IntArray, pairs: IntArray) -> IntArray:
            pairs = tidy_pairs(pairs[pairs[:, 0] != pairs[:, 1]], network.directed)
            return tidy_pairs(np.vstack([base, pairs[space.contains(pairs)]]), network.directed)

        members = np.unique(np.linspace(0, n - 1, PATCH).astype(np.int32))
        patch = np.column_stack([np.repeat(members, len(members)), np.tile(members, len(members))])
        fixed = model.fixed_ties
        for share in (0.0, 0.03, 0.08, 0.15, 0.25, 0.4, 0.6, 1.0):
            yield with_ties(fixed, patch[rng.random(len(patch)) < share])
        # One of the least connected nodes becomes the twin of a hub.
        free = space.contains(edges)
        order = np.argsort(np.bincount(edges.ravel(), minlength=n), kind="stable")
        for twin, hub in zip(order[:TWINS], order[::-1], strict=False):
            others = edges[~free | (edges != twin).all(axis=1)]
            copied = edges[(edges == hub).any(axis=1)]
            yield with_ties(others, np.where(copied == hub, twin, copied))

    def _tune(self, params: FloatArray, aim: FloatArray, firmness: float) -> None:
        columns = self._pins.coefficients(params)
        columns[self._pins.columns] *= firmness
        self.chain.tune(columns, self.problem.tuner(aim, 1)[0])
        self._pins.watch(self.chain)

    def _run(self, count: int, interval: int) -> FloatArray:
        return self._gaps(self.chain.run(count, interval, self.problem.work.tick, count * interval))

    def _here(self) -> FloatArray:
        """The chain's network as one row, or as none if it is off the pins."""
        statistics, pinned = self.chain.statistics, np.isinf(self.model.columns)
        off = np.abs(statistics - self.model.observed_columns)[pinned].max(initial=0) > 1e-7
        return self._gaps(statistics[None])[int(off) :]

    def _gaps(self, statistics: FloatArray) -> FloatArray:
        return self._rounded(statistics[:, self.model.free] - self.problem.observed)

    def _rounded(self, gaps: FloatArray) -> FloatArray:
        """Without the rounding that a running sum gathers."""
        noise = 1e-11 * np.abs(self.problem.observed) + 1e-8 * np.sqrt(self.toggle.diagonal())
        return np.where(np.abs(gaps) > noise, gaps, 0.0)
