"""The MPLEs of many networks that share the observed statistics (Schmid and Hunter 2024)."""

from __future__ import annotations

import math
from functools import partial

import attrs
import numpy as np

from ergmkit.annealing import Annealed, Origin, anneal
from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.options import positive
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.replication.ledger import Record
from ergmkit.replication.running import replicate


@attrs.frozen
class Schedule:
    origin: Origin
    temperature: float = attrs.field(default=math.inf, validator=positive)
    """The highest allowed. Below about 1, a search keeps much of its origin."""

    def __str__(self) -> str:
        return self.origin + f" at temperature {self.temperature:g}" * math.isfinite(self.temperature)

    def anneal(self, problem: Problem) -> Annealed:
        return anneal(problem, self.origin, self.temperature)


@attrs.frozen(eq=False)
class Cloud:
    """A row for each annealed network."""

    params: FloatArray
    """The free coefficients, or NaN where the MPLE is infinite."""
    distances: FloatArray
    """From the observed statistics, as in `Annealed`."""
    seeds: list[int]
    """With one as its seed, the problem anneals to that network again."""

    @property
    def finite(self) -> BoolArray:
        return np.asarray(np.isfinite(self.params).all(1))


def mple_cloud(problem: Problem, schedule: Schedule, size: int) -> Cloud:
    records = replicate(problem, partial(_member, schedule), size, f"annealing from {schedule}")
    return Cloud(
        np.array([record["params"] for record in records]),
        np.array([record["distance"] for record in records]),
        [int(record["seed"]) for record in records],
    )


def _member(schedule: Schedule, problem: Problem, number: int) -> Record:
    found = schedule.anneal(problem)
    fit = Design(problem.model, problem.work, found.network.edges).fit()
    params = fit.params if fit.usable else np.full(len(fit.params), np.nan)
    return {"params": params, "distance": found.distance, "seed": str(problem.seed)}
