"""The MPLEs of many networks that share the observed statistics (Schmid and Hunter 2024)."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np

from ergmkit.annealing import Annealed, Origin, anneal
from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.replication.ledger import Record
from ergmkit.replication.running import replicate


@attrs.frozen(eq=False)
class Cloud:
    """A row for each annealed network."""

    params: FloatArray
    """The free coefficients, or NaN where the MPLE is infinite."""
    distances: FloatArray
    """From the observed statistics, as in `Annealed`."""
    seeds: list[int]
    """With which `annealed` finds each network again."""

    @property
    def finite(self) -> BoolArray:
        return np.asarray(np.isfinite(self.params).all(1))


def mple_cloud(problem: Problem, origin: Origin, size: int) -> Cloud:
    records = replicate(problem, partial(_member, origin), size, f"annealing from {origin}")
    return Cloud(
        np.array([record["params"] for record in records]),
        np.array([record["distance"] for record in records]),
        [int(record["seed"]) for record in records],
    )


def annealed(problem: Problem, origin: Origin, seed: int) -> Annealed:
    return anneal(attrs.evolve(problem, seed=seed), origin)


def _member(origin: Origin, problem: Problem, number: int) -> Record:
    found = anneal(problem, origin)
    fit = Design(problem.model, problem.work, found.network.edges).fit()
    params = fit.params if fit.usable else np.full(len(fit.params), np.nan)
    return {"params": params, "distance": found.distance, "seed": str(problem.seed)}
