"""Simulated annealing to a network with given statistics (Schmid and Hunter 2024, section 5).

The annealer is a chain whose penalty on the distance from the targets grows. Beside it, coefficients take up
the steady pull of the many networks that miss the targets on one side, as in an augmented Lagrangian, so the
targets are reached while the chain still moves.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Taper, edges_of, new_chain, prepared, walled_columns
from ergmkit.engine.chain import Chain
from ergmkit.network.network import Network, key_pairs, pair_keys

if TYPE_CHECKING:
    from ergmkit.problem import Problem

Origin = Literal["erdos-renyi", "observed"]

# Stiffness is in nats for one typical toggle away from the targets.
COOLING = [2.0**power for power in range(-7, 1)]
FREEZING = [1.0, 3.0, 10.0, 30.0]
STEPS_PER_TIE = 8
MOST_CYCLES = 25
MOST_POLISHES = 2
CLOSE_ENOUGH = 0.1


@attrs.frozen(eq=False)
class Annealed:
    network: Network
    statistics: FloatArray
    distance: float
    """From the targets, in typical toggles: 0 is an exact match, and 1 is about one tie out of place."""


def anneal(problem: Problem, origin: Origin = "erdos-renyi", temperature: float = math.inf) -> Annealed:
    """Whole-valued statistics are met exactly if the search can do it, and the others as nearly."""
    problem.work.report(stage="annealing")
    model = problem.model
    annealer = Annealer(problem, problem.rng, origin)
    annealer.cool(temperature)
    network = model.network.with_edges(annealer.freeze())
    statistics = model.state(network.edges).statistics[: len(model.names)]
    gap = statistics[model.free] - problem.observed
    gap[np.abs(gap) <= 1e-12 * np.abs(problem.observed)] = 0
    return Annealed(network, statistics, annealer.distance(gap))


class Annealer:
    """One search. Several may run on threads, once the problem's `scale.metric` exists."""

    def __init__(self, problem: Problem, rng: np.random.Generator, origin: Origin = "erdos-renyi") -> None:
        self.problem, self.model, self.targets = problem, problem.model, problem.observed
        self.unit = problem.scale.metric.inverse * problem.scale.n_toggles
        self.params = np.zeros(len(self.targets))
        self.tuner = prepared(problem.proposal, self.model)
        self._walled = bool(self.model.conserved) or bool(np.isinf(self.model.columns).any())
        self.chain = self._origin(origin, rng)
        # Whether a whole-valued target is missed, and then the distance: the lower ranks better.
        self._best, self._best_edges = (True, math.inf), self.model.network.edges

    @property
    def stage_steps(self) -> int:
        return STEPS_PER_TIE * (max(self.chain.n_free_ties, self.model.n_free_ties) + 50)

    def distance(self, gap: FloatArray) -> float:
        return math.sqrt(max(float(gap @ self.unit @ gap), 0))

    @property
    def edges(self) -> IntArray:
        return edges_of(self.chain)

    def cool(self, temperature: float = math.inf) -> Annealer:
        """Come within a few toggles of the targets, never above this 1 / stiffness."""
        for stiffness in [level for level in COOLING if level * temperature >= 1] or [1 / temperature]:
            self._stage(stiffness)
        # Targets far from the origin take longer, and get it while the distance keeps falling.
        previous = math.inf
        while len(self.targets) + 3 < (now := self.distance(self._gap())) < 0.98 * previous:
            previous = now
            self._stage(COOLING[-1])
        return self

    def wander(self) -> Annealer:
        """Go on from a cool network to another."""
        for stiffness in COOLING[3::3]:
            self._stage(stiffness)
        return self

    def freeze(self, most_cycles: int = MOST_CYCLES) -> IntArray:
        """Freeze and thaw in turn, and return the ties of the best network passed on the way."""
        polished = 0
        for cycle in range(most_cycles):
            for stiffness in FREEZING:
                self._search(stiffness, self.stage_steps * (1 + cycle) // 2)
            missed, distance = self._best
            polished += not missed
            far = distance > 3 * (len(self.targets) + 3)
            if polished > MOST_POLISHES or (polished and distance < CLOSE_ENOUGH) or (far and cycle > 2):
                break
            # Some structures, such as an isolate among dense ties, are easy to keep but hard to make.
            if missed and (far or cycle % 8 == 7) and not self._walled:
                self.chain.set_edges(self.model.network.edges[:0], only_free=True)
                self.cool()
            for _ in range(1 + cycle // 2):
                self._stage(COOLING[-1 - cycle % 4])
        return self._best_edges

    def _search(self, stiffness: float, steps: int) -> None:
        """Run on, stopping at each network that may be the best yet."""
        chain, last_step = self.chain, self.chain.steps + steps
        whole = self.problem.scale.whole & (self.targets == np.round(self.targets))
        self._tune(stiffness)
        chain.watch(self.model.free[whole].astype(np.int64), self.targets[whole])
        while self._best > (False, 1e-9) and chain.steps < last_step:
            chain.ceiling = math.inf if self._best[0] else stiffness * self._best[1] ** 2 / 4
            chain.run(1, 1, self.problem.work.tick, last_step - chain.steps)
            gap = self._gap()
            rank = (bool(np.abs(gap[whole]).max(initial=0) > 1e-7), self.distance(gap))
            if rank < self._best:
                self._best, self._best_edges = rank, edges_of(chain)
        chain.watch(np.empty(0, np.int64), np.empty(0))
        chain.ceiling = math.inf

    def _gap(self) -> FloatArray:
        return self.chain.statistics[self.model.free] - self.targets

    def _tune(self, stiffness: float) -> None:
        self.chain.tune(walled_columns(self.model, self.params), self.tuner(self.params, 1)[0])
        Taper(self.targets, stiffness * self.unit).apply(self.model, self.chain)

    def _stage(self, stiffness: float) -> None:
        self._tune(stiffness)
        draws = self.chain.run(16, self.stage_steps // 16, self.problem.work.tick)[8:, self.model.free]
        gap = draws.mean(0) - self.targets
        # The pull is cut to about one nat a toggle, since the chain may only be lagging.
        self.params = self.params - self.unit @ gap * min(0.7 * stiffness, 1 / (self.distance(gap) + 1e-9))

    def _origin(self, origin: Origin, rng: np.random.Generator) -> Chain:
        model, space = self.model, self.model.space
        direct = origin == "erdos-renyi" and not self._walled
        edges = None
        if direct:
            fixed = model.fixed_ties
            # Each pair is hit with the observed density.
            hits = rng.poisson(-math.log1p(-model.density) * space.plain_blocks.sizes.sum())
            edges = key_pairs(np.unique(pair_keys(np.vstack([fixed, space.random_pairs(hits, rng)]))))
        self.chain = chain = new_chain(model, rng, edges)
        chain.bias = math.log(model.density / (1 - model.density))
        if origin == "erdos-renyi" and not direct:
            self._tune(0.0)
            chain.run(1, 3 * self.stage_steps, self.problem.work.tick)
        return chain
