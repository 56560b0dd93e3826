"""The search for modes that chains from the data never see, yet that weigh enough to move the mean."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import edges_of
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway
from ergmkit.search.extremes import MOST_PAIRS_TO_FILL_IN_DOUBT, Extremes, HiddenMode, largest_degree
from ergmkit.search.umbrella import log_weight_ratio

STALL = 3.0
"""Correlation times without headway, after which a returning chain is taken to be in a mode."""
CHEAP_STEPS = 2_000_000
MOST_STEPS = 200_000_000
MOST_GROWTH = 20
"""Times the observed ties, past which a growing chain is not followed."""
HUB_ROUNDS = 8
GIANT_HUB = (
    "The results hold among networks in which no node is tied to a large share of the others. Such a hub "
    "would last under this model, but no chain comes near to building one."
)


@attrs.frozen(eq=False)
class Stall:
    edges: IntArray
    statistics: FloatArray
    distance: float
    """From the data's mode, in standard deviations."""
    steps: float
    """Infinite if the chain never left."""
    growing: bool = False
    """Whether the chain was stopped while it was still gaining ties."""


class Needs(NamedTuple):
    steps: float = 0
    """After which the chains will have visited every mode that matters."""
    precision: bool = False
    """Whether a mode is negligible at the estimate, but not within its Monte Carlo error."""


class Probe:
    """One chain, sent to the extremes and watched as it comes back to `home`, a sample at `params`.

    The problem's network must be like those of `home`. Every method may raise HiddenMode.
    """

    def __init__(self, problem: Problem, params: FloatArray, home: Sample, patience: float) -> None:
        self.problem, self.params, self.home = problem, params, home
        self.model, self.patience = problem.model, patience
        self.time = home.correlation_time * home.interval
        self.sampler = self.problem.new_sampler(1)
        self.radius = float(np.quantile(self._distances(home.rows), 0.95))
        self.extremes = Extremes(problem, self.sampler, params, self.time)

    def stalls(self) -> Iterator[Stall]:
        return (stall for edges in self.extremes if (stall := self._return(edges)))

    def caveat(self) -> str:
        """What to say if a hub that no chain could build would last once it was there."""
        edges, chain = self.extremes.giant_hub(), self.sampler.chains[0]
        if edges is None:
            return ""
        self.sampler.place([edges])
        self.sampler.tune(self.params)
        ties, usual, giant = (
            chain.n_free_ties,
            largest_degree(self.model.network.edges),
            largest_degree(edges),
        )
        chain.most_ties = 2 * ties
        for _ in range(HUB_ROUNDS):
            chain.run(1, 3 * ties, self.problem.work.tick)
            if largest_degree(edges_of(chain)) < usual + (giant - usual) / 3:
                return ""
            if chain.ran_away:
                break
        return GIANT_HUB

    def weight(self, stall: Stall, threshold: float) -> float:
        """The log of its mode's weight over that of `home`, precise enough to compare to `threshold`."""
        while True:
            weight = log_weight_ratio(
                self.sampler, self.params, self.home, stall.edges, stall.statistics, threshold
            )
            # A chain that was stopped on its way has only shown a lower bound.
            most_ties = MOST_GROWTH * self.model.network.n_edges + MOST_PAIRS_TO_FILL_IN_DOUBT
            if weight > threshold or not stall.growing or len(stall.edges) > most_ties:
                return weight
            if not (further := self._return(stall.edges)):
                return weight
            stall = further

    def needs(self, error: float) -> Needs:
        """For an estimate whose Monte Carlo error is this many standard errors."""
        found = [Needs(), *(self._needs_for(stall, error) for stall in self.stalls())]
        return Needs(max(needs.steps for needs in found), any(needs.precision for needs in found))

    def _needs_for(self, stall: Stall, error: float) -> Needs:
        # A stay that the chains happened to miss would have moved the mean by steps * distance / all steps.
        precision = self.problem.precision
        steps = 2 * stall.steps * stall.distance / precision
        if steps <= CHEAP_STEPS:
            return Needs(steps)
        negligible = math.log(min(precision / 2 / stall.distance, 0.1 / stall.distance**2))
        weight = self.weight(stall, negligible)
        if weight < negligible:
            return Needs(precision=weight + 3 * error * stall.distance > negligible)
        steps = min(steps, 10 * stall.steps * (1 + math.exp(-weight)))
        if steps > MOST_STEPS:
            raise HiddenMode(stall.statistics)
        return Needs(steps)

    def _return(self, edges: IntArray) -> Stall | None:
        """The longest halt on the way home from these ties, if there was one."""
        sampler, chain = self.sampler, self.sampler.chains[0]
        sampler.place([edges])
        sampler.most_ties = max(sampler.most_ties, 2 * (chain.n_free_ties + self.model.n_free_ties))
        sampler.tune(self.params)
        statistics = chain.statistics[self.model.free]
        record, since, longest, halt = self._distances(statistics), chain.steps, None, None
        steps = math.ceil(self.time / 2)
        while record > self.radius:
            try:
                draws = sampler.run(4, max(steps // 4, 1))[0]
            except Runaway as runaway:
                statistics = runaway.statistics
                distance = float(self._distances(statistics))
                return Stall(edges_of(chain), statistics, distance, math.inf, growing=chain.ran_away)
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
