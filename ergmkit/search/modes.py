"""The search for modes that chains from the data never see, yet that weigh enough to move the mean."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import edges_of
from ergmkit.network.network import tidy_pairs
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway
from ergmkit.search.ascent import Ascent
from ergmkit.search.cliques import complete_network
from ergmkit.search.refinement import Solution
from ergmkit.search.umbrella import log_weight_ratio, most_entropy

MOST_PAIRS_TO_FILL = 2000
MOST_PAIRS_TO_FILL_IN_DOUBT = 50_000
MOST_SPOKES = 2000
STALL = 3.0
"""Correlation times without headway, after which a returning chain is taken to be in a mode."""
CHEAP_STEPS = 2_000_000
MOST_STEPS = 200_000_000


class HiddenMode(Exception):
    """A mode that matters and that no chain can pass in and out of. `statistics` are the free ones."""

    def __init__(self, statistics: FloatArray) -> None:
        super().__init__("the model has a mode unlike the data")
        self.statistics = statistics


@attrs.frozen(eq=False)
class Stall:
    edges: IntArray
    statistics: FloatArray
    distance: float
    """From the data's mode, in standard deviations."""
    steps: float
    """Infinite if the chain never left."""


class Needs(NamedTuple):
    steps: float = 0
    """After which the chains will have visited every mode that matters."""
    precision: bool = False
    """Whether a mode is negligible at the estimate, but not within its Monte Carlo error."""


class Probe:
    """One chain, sent to the extremes and watched as it comes back to `home`, a sample at the estimate."""

    def __init__(self, ascent: Ascent, solution: Solution, home: Sample) -> None:
        self.problem, self.params, self.home = ascent.problem, solution.params, home
        self.error = solution.precision
        self.model, self.patience = ascent.problem.model, ascent.patience
        self.time = home.correlation_time * home.interval
        self.sampler = self.problem.new_sampler(1)
        self.radius = float(np.quantile(self._distances(home.rows), 0.95))

    def needs(self) -> Needs:
        """Raises HiddenMode."""
        found = [Needs(), *(self._needs_for(stall) for _ in self._departures() if (stall := self._return()))]
        return Needs(max(needs.steps for needs in found), any(needs.precision for needs in found))

    def _needs_for(self, stall: Stall) -> Needs:
        # A stay that the chains happened to miss would have moved the mean by steps * distance / all steps.
        precision = self.problem.precision
        steps = 2 * stall.steps * stall.distance / precision
        if steps <= CHEAP_STEPS:
            return Needs(steps)
        negligible = math.log(min(precision / 2 / stall.distance, 0.1 / stall.distance**2))
        weight = log_weight_ratio(
            self.sampler, self.params, self.home, stall.edges, stall.statistics, negligible
        )
        if weight < negligible:
            return Needs(precision=weight + 3 * self.error * stall.distance > negligible)
        steps = min(steps, 10 * stall.steps * (1 + math.exp(-weight)))
        if steps > MOST_STEPS:
            raise HiddenMode(stall.statistics)
        return Needs(steps)

    def _departures(self) -> Iterator[None]:
        """Leaves the chain at one extreme after another."""
        model, space, sampler = self.model, self.model.space, self.sampler
        if model.conserved:
            yield from (self._push(self.params * factor, 0) for factor in (4.0, 2.0))
            return
        if np.isinf(model.columns).any():
            yield from (self._push(self.params, bias) for bias in (1.0, -1.0))
            return
        # The time in a small model's mode is cheap to measure, and one measurement is very rough.
        for _ in range(3 if space.size < 100 else 1):
            yield sampler.place([model.network.edges[:0]])
            if space.size <= MOST_PAIRS_TO_FILL or self._complete_is_in_doubt():
                sampler.most_ties = space.size
                yield sampler.place([space.pairs()])
            else:
                yield self._push(self.params, 1.0)
                yield sampler.place([self._with_hubs()])

    def _with_hubs(self) -> IntArray:
        """The observed ties and more, from the busiest nodes to all others: the seed of a mode of two-paths."""
        network, rng = self.model.network, self.problem.rng
        degrees = np.bincount(network.edges.ravel(), minlength=network.n_nodes)
        modes = np.split(np.arange(network.n_nodes), [network.n_mode1] if network.bipartite else [])
        hubs = np.concatenate([nodes[np.argsort(-degrees[nodes])[: 2 // len(modes)]] for nodes in modes])
        others = rng.permutation(network.n_nodes)[:MOST_SPOKES]
        spokes = np.stack(np.meshgrid(hubs, others), axis=-1).reshape(-1, 2)
        spokes = tidy_pairs(np.vstack([spokes, spokes[:, ::-1]]), network.directed)
        spokes = spokes[(spokes[:, 0] != spokes[:, 1]) & self.model.space.contains(spokes)]
        self.sampler.most_ties += len(spokes)
        return tidy_pairs(np.vstack([network.edges, spokes]), network.directed)

    def _complete_is_in_doubt(self) -> bool:
        """Whether the complete network outweighs the observed one, but perhaps not all those like it."""
        model = self.model
        statistics = complete_network(model, self.params, self.problem.rng)
        if statistics is None:
            return False
        weight = model.full(self.params) @ (statistics - model.observed)
        if weight > most_entropy(model, model.n_free_ties):
            raise HiddenMode(statistics[model.free])
        return bool(weight > 0) and model.space.size <= MOST_PAIRS_TO_FILL_IN_DOUBT

    def _push(self, params: FloatArray, bias: float) -> None:
        """Run at other coefficients, with a growing bias for or against ties, but not past three times as many."""
        sampler, chain = self.sampler, self.sampler.chains[0]
        sampler.place([self.model.network.edges])
        sampler.tune(params)
        chain.most_ties = 3 * self.model.n_free_ties + 100
        for strength in (1, 2, 4):
            chain.bias = bias * strength
            chain.run(1, math.ceil(self.time), self.problem.work.tick, math.ceil(self.time))
        chain.bias = 0.0

    def _return(self) -> Stall | None:
        """The longest halt on the way home, if there was one."""
        sampler, chain = self.sampler, self.sampler.chains[0]
        sampler.tune(self.params)
        statistics = chain.statistics[self.model.free]
        record, since, longest, halt = self._distances(statistics), chain.steps, None, None
        steps = math.ceil(self.time / 2)
        while record > self.radius:
            try:
                draws = sampler.run(4, max(steps // 4, 1))[0]
            except Runaway as runaway:
                statistics = runaway.statistics
                return Stall(edges_of(chain), statistics, float(self._distances(statistics)), math.inf)
            nearest, waited = self._distances(draws).min(), chain.steps - since
            if halt and (longest is None or waited > longest.steps):
                longest = attrs.evolve(halt, steps=waited if waited < self.patience else math.inf)
            if nearest < max(0.75 * record, self.radius):
                record, since, halt, steps = nearest, chain.steps, None, math.ceil(self.time / 2)
            elif waited >= self.patience:
                break
            elif waited > STALL * self.time:
                mean, steps = draws.mean(0), waited // 2
                halt = Stall(edges_of(chain), mean, float(self._distances(mean)), waited)
        return longest if longest and longest.distance > 1.5 * self.radius else None

    def _distances(self, statistics: FloatArray) -> FloatArray:
        return np.asarray(np.linalg.norm((statistics - self.home.mean) @ self.home.metric.whitener, axis=-1))
