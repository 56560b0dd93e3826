"""Warm chains that draw to a requested effective size, so that nobody sets burn-in or thinning."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Pins, Taper, new_chain
from ergmkit.contracts import Tuner
from ergmkit.engine.chain import Chain
from ergmkit.model import Model
from ergmkit.network.network import key_pairs
from ergmkit.sample import Sample
from ergmkit.scale import Scale
from ergmkit.work import Work

T = TypeVar("T")

N_CHAINS = 4
DRAWS_PER_EFFECTIVE = 5
MOST_DRAWS_PER_EFFECTIVE = 15
STEPS_WORTH_A_DRAW = 80
"""For each statistic. Where draws are that cheap, more of them average out the statistics' quick parts."""
LEAST_INTERVAL = 15
BURN_IN = 2.5
"""In effective draws: what is left of the start is then about exp(-5). A short move needs less."""
STEPS_WORTH_A_THREAD = 20_000
ATTEMPTS_PER_DRAW = 8
MOST_TIGHTENINGS = 5
LEAST_STEPS = 1500
"""Of one chain in one sample. Fewer would save no time to speak of."""


class Runaway(Exception):
    """At `params`, a chain has gone far from the data. `statistics` are the free ones where it was left."""

    def __init__(self, statistics: FloatArray, params: FloatArray) -> None:
        super().__init__("a chain ran away from the observed network")
        self.statistics, self.params = statistics, params


class Sampler:
    """Chains start at the observed network, and each call carries on from the last."""

    def __init__(
        self, scale: Scale, tuner: Tuner, work: Work, rng: np.random.Generator, n_chains: int = N_CHAINS
    ) -> None:
        self.model: Model = scale.model
        self.scale, self.tuner, self.work = scale, tuner, work
        model, ties = self.model, self.model.n_free_ties
        seeds = rng.spawn(n_chains)
        self.chains = work.map(lambda seed: new_chain(model, seed), seeds, heavy=ties > 20_000)
        self.most_ties = 3 * ties + 300
        """A chain with more free ties than this has run away."""
        self.shortest_time = max(min(model.space.size, 4 * ties) / 4, 2.0)
        self.time = 7 * self.shortest_time
        """The present estimate of the steps that one effective draw takes."""
        self.quickest_time = math.inf
        """The least such estimate from a sample that mixed."""
        self.latest: Sample | None = None
        self._pins = Pins(model)

    @property
    def steps(self) -> int:
        return sum(chain.steps for chain in self.chains)

    @property
    def interval(self) -> int:
        return self._interval_for(self.time)

    def _interval_for(self, time: float) -> int:
        worthwhile = max(STEPS_WORTH_A_DRAW * len(self.model.free), time / MOST_DRAWS_PER_EFFECTIVE)
        return max(math.ceil(min(time / DRAWS_PER_EFFECTIVE, worthwhile)), LEAST_INTERVAL)

    def _draws_for(self, effective_size: float) -> float:
        return effective_size * max(self.time / self.interval, DRAWS_PER_EFFECTIVE)

    def save(self, only_free: bool = False) -> list[IntArray]:
        """The ties of each chain. The free ones are all that `place` needs."""
        return [key_pairs(chain.keys(only_free)) for chain in self.chains]

    def place(self, networks: Sequence[IntArray]) -> None:
        """Move the first chains to the free ties among these."""
        for chain, edges in zip(self.chains, networks, strict=False):
            chain.set_edges(edges[self.model.space.contains(edges)], only_free=True)
        self.latest = None

    def tune(self, params: FloatArray, taper: Taper | None = None) -> None:
        """Set the distribution that `run` draws from."""
        self._params, self._taper, columns = params, taper, self._pins.coefficients(params)
        for chain, kernel in zip(self.chains, self.tuner(params, len(self.chains)), strict=True):
            chain.tune(columns, kernel)
            chain.most_ties = self.most_ties
            self._pins.watch(chain)
            if taper is None:
                chain.taper()
            else:
                taper.apply(self.model, chain)
        self.latest = None

    def each(self, function: Callable[[Chain], T], steps: float) -> list[T]:
        """A result for each chain, on threads if about `steps` steps each are worth it."""
        return self.work.map(function, self.chains, heavy=steps > STEPS_WORTH_A_THREAD)

    def run(self, n_draws: int, interval: int) -> FloatArray:
        """The free statistics by chain, draw and statistic. Raises Runaway."""
        most_steps, free = ATTEMPTS_PER_DRAW * (n_draws + 4) * interval, self.model.free
        runs = {chain: np.empty((0, chain.width)) for chain in self.chains}

        def complete(chain: Chain) -> FloatArray:
            return np.vstack(
                [runs[chain], chain.run(n_draws - len(runs[chain]), interval, self.work.tick, most_steps)]
            )

        for _ in range(MOST_TIGHTENINGS):
            runs = dict(zip(self.chains, self.each(complete, n_draws * interval), strict=True))
            short = [chain for chain in self.chains if len(runs[chain]) < n_draws]
            if not short:
                return np.stack(list(runs.values()))[:, :, free]
            if not len(self._pins.columns):
                break
            # A chain has found something outside the pins that is worth their cost.
            self._pins.tighten()
            self.tune(self._params, self._taper)
            for chain in short:
                chain.most_ties = max(self.most_ties, chain.n_free_ties)
        self.latest = None
        raise Runaway(short[0].statistics[free], self._params)

    def draw(
        self, params: FloatArray, effective_size: float, taper: Taper | None = None, patience: float = 30.0
    ) -> Sample:
        """About this many effective draws, or what `patience` times the expected steps give.

        Raises Runaway, after which `place` should put the chains somewhere sensible.
        """
        latest = self.latest
        if latest is None or latest.taper is not taper or not np.array_equal(latest.params, params):
            burn_in = BURN_IN
            if latest and latest.taper is taper:
                burn_in = min(0.6 * latest.metric.length(params - latest.params), BURN_IN)
            self._settle_pins(params, taper)
            self.tune(params, taper)
            burn, length = round(self._draws_for(burn_in)), self._length(effective_size)
            draws = self.run(burn + length, self.interval)[:, burn:]
            latest = Sample(params, draws, self.interval, self.scale.matrix, taper)
        most_steps = patience * effective_size * self.time
        while latest.effective_size < 0.5 * effective_size and 1.5 * latest.steps < most_steps:
            wanted = latest.steps * min(effective_size / latest.effective_size, 4)
            latest = self.extend(latest, min(wanted, most_steps) - latest.steps)
        self.latest = latest
        self.learn(latest)
        return latest

    def extend(self, sample: Sample, steps: float) -> Sample:
        """The latest sample with about this many more steps."""
        interval = self._interval_for(sample.correlation_time * sample.interval)
        factor = min(interval // sample.interval, sample.draws.shape[1] // 40)
        sample = sample.thinned(factor) if factor > 1 else sample
        length = math.ceil(steps / sample.interval / len(self.chains))
        self.latest = sample.followed_by(self.run(length, sample.interval))
        return self.latest

    def _length(self, effective_size: float) -> int:
        wanted = math.ceil(self._draws_for(effective_size) / len(self.chains))
        return max(wanted, LEAST_STEPS // self.interval, 8)

    def learn(self, sample: Sample) -> None:
        """A short sample says little about its own correlation time, and one that never mixed even less."""
        trust = sample.effective_size / (sample.effective_size + 15)
        self.time *= (sample.correlation_time * sample.interval / self.time) ** trust
        self.time = max(self.time, self.shortest_time)
        if trust > 0.5:
            self.quickest_time = min(self.quickest_time, self.time)

    def _settle_pins(self, params: FloatArray, taper: Taper | None) -> None:
        """Adapt the pins' costs in short runs, until most draws are kept."""
        attempts, interval = 4 * DRAWS_PER_EFFECTIVE, self.interval
        for _ in range(12 * bool(len(self._pins.columns))):
            self.tune(params, taper)
            steps = attempts * interval
            kept = self.each(lambda chain: len(chain.run(attempts, interval, self.work.tick, steps)), steps)  # noqa: B023
            self._pins.adapt(np.sum([chain.misses for chain in self.chains], 0), attempts * len(kept))
            if min(kept) >= attempts / 3:
                return
