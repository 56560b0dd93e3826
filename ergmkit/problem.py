"""What a start or an estimator is handed: the model, the user's settings, and the shared machinery."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ergmkit.annealing import Annealer
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import prepared
from ergmkit.contracts import Proposal, Start, Tuner
from ergmkit.model import Model
from ergmkit.numerics.logistic import LogisticFit
from ergmkit.pseudolikelihood import Design
from ergmkit.sampler import N_CHAINS, Sampler
from ergmkit.scale import Scale
from ergmkit.work import Progress, Work
from ergmkit.workers import Workers


@attrs.frozen(eq=False)
class Problem:
    """Use it from one thread. `derive` makes others for other threads or other models."""

    model: Model
    start: Start
    proposal: Proposal
    seed: int = 0
    threads: int = 1
    precision: float = 0.05
    """The largest Monte Carlo error allowed in a coefficient, in its standard errors."""
    time_limit: float | None = None
    targets: FloatArray | None = None
    """Statistics to match in place of the network's, one for each of the model's names."""
    progress: Callable[[Progress], None] | None = None
    workers: Workers = attrs.field(factory=Workers)
    """Where `replication.replicate` runs."""
    networks: list[IntArray] | None = None
    """Ties from which the chains carry on, left by a similar problem."""
    work: Work = attrs.field()

    @work.default
    def _own_work(self) -> Work:
        return Work(self.threads, self.time_limit, self.progress)

    @property
    def observed(self) -> FloatArray:
        """The values that the free statistics should have on average."""
        return (self.model.observed if self.targets is None else self.targets)[self.model.free]

    @property
    def is_logistic(self) -> bool:
        """Whether the likelihood is that of a logistic regression, so that the MPLE is the MLE."""
        return self.model.dyad_independent and (self.targets is None or self.mple.usable)

    @property
    def excess(self) -> FloatArray:
        """What takes the network's free statistics to the targets, where a regression can use it."""
        return (self.observed - self.model.observed[self.model.free]) * self.model.dyad_independent

    @cached_property
    def rng(self) -> np.random.Generator:
        """The source of all randomness."""
        return np.random.default_rng(self.seed)

    @cached_property
    def design(self) -> Design:
        return Design(self.model, self.work)

    @cached_property
    def mple(self) -> LogisticFit:
        return self.design.fit(self.excess)

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.model)

    @cached_property
    def tuner(self) -> Tuner:
        return prepared(self.proposal, self.model)

    @cached_property
    def sampler(self) -> Sampler:
        """Shared by the start and the estimator, so its chains stay warm."""
        sampler = self.new_sampler()
        sampler.place(self.origins)
        return sampler

    @cached_property
    def origins(self) -> list[IntArray]:
        """Where the sampler's chains start: half at an annealed network, and half at the observed one."""
        return self.networks or [self.annealer.edges, self.model.network.edges] * (N_CHAINS // 2)

    @cached_property
    def annealer(self) -> Annealer:
        """Already cool."""
        return Annealer(self, self.rng).cool()

    @cached_property
    def given_observed(self) -> Problem | None:
        """The problem of the unobserved pairs given the rest, if there are any."""
        model = self.model.given_observed
        return self.derive(model=model) if model else None

    def new_sampler(self, n_chains: int = N_CHAINS) -> Sampler:
        return Sampler(self.scale, self.tuner, self.work, self.rng, n_chains)

    def derive(self, **changes: Any) -> Problem:
        """A problem with these fields changed, its own random numbers, and the same clock and threads."""
        return attrs.evolve(self, **{"seed": int(self.rng.integers(1 << 62)), "networks": None, **changes})
