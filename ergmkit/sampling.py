"""Draws from a model at given coefficients, wherever they lead."""

from __future__ import annotations

import math
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.chains import edges_of, new_chain, walled_columns
from ergmkit.engine.chain import Chain
from ergmkit.errors import InputError
from ergmkit.limits import MAX_TIES, check_limit
from ergmkit.problem import Problem
from ergmkit.sampler import N_CHAINS, Runaway, Sampler

PILOT_SIZE = 40
BURN_IN_SIZE = 16
MOST_DOUBLINGS = 6
MOST_SLOWING = 30
"""Chains that sit in different modes never agree, and are not waited for."""
INDEPENDENT = 1.5
"""Correlation times between draws, after which their correlation is about 0.1."""
MOST_FREE_TIES = 5_000_000


def settled(sampler: Sampler, params: FloatArray, size: float = PILOT_SIZE) -> Sampler:
    """The sampler, once its chains have forgotten their start in a pilot of this effective size.

    Its `time` is then that of the slowest statistic, which can be several times that of any coefficient.
    Raises Runaway.
    """
    pilot = sampler.draw(params, size, patience=1)
    for _ in range(MOST_DOUBLINGS):
        if pilot.agreement > size / 2:
            break
        # The earlier draws are dropped, in case the chains were still on their way.
        draws = sampler.run(pilot.draws.shape[1], 2 * pilot.interval)
        pilot = attrs.evolve(pilot, draws=draws, interval=2 * pilot.interval)
    sampler.time, sampler.latest = min(pilot.steps / pilot.agreement, MOST_SLOWING * sampler.time), None
    return sampler


def warm_sampler(
    problem: Problem, params: FloatArray, n_chains: int = N_CHAINS, size: float = PILOT_SIZE
) -> Sampler:
    """Settled chains that go wherever `params` lead, however far from the data."""
    sampler = within_walls(problem, params).new_sampler(n_chains)
    sampler.most_ties = max(sampler.most_ties, MOST_FREE_TIES)
    try:
        return settled(sampler, params, size)
    except Runaway as error:
        raise _lost(sampler) from error


def simulate(
    problem: Problem,
    params: FloatArray,
    n: int,
    interval: int | None = None,
    chains: int | None = None,
    output: Literal["statistics", "networks"] = "statistics",
) -> Any:
    """`n` rows of all the model's statistics, or `n` networks, one chain after another."""
    problem.work.report(stage="simulating")
    sampler = warm_sampler(
        problem, params, min(chains or N_CHAINS, n), PILOT_SIZE if interval is None else BURN_IN_SIZE
    )
    steps = interval or math.ceil(INDEPENDENT * sampler.time)
    length, model = math.ceil(n / len(sampler.chains)), problem.model
    if output == "networks":
        check_limit(n * sampler.chains[0].n_ties, MAX_TIES, "simulated ties")

    def advance(chain: Chain, count: int) -> FloatArray:
        draws = chain.run(count, steps, problem.work.tick, 100 * count * max(steps, sampler.interval))
        if len(draws) < count:
            raise _lost(sampler)
        return draws[:, : len(model.names)]

    if output == "statistics":
        return np.concatenate(sampler.each(lambda chain: advance(chain, length), length * steps))[:n]

    def networks(chain: Chain) -> list[Any]:
        return [model.network.with_edges(edges_of(chain)) for _ in range(length) if len(advance(chain, 1))]

    return [network for drawn in sampler.each(networks, length * steps) for network in drawn][:n]


def _lost(sampler: Sampler) -> InputError:
    if any(chain.ran_away for chain in sampler.chains):
        return InputError(
            f"at these coefficients the simulated networks grow past {sampler.most_ties:,} ties. "
            "The model may be degenerate."
        )
    return InputError("at these coefficients no simulated network keeps to the constraints.")


def within_walls(problem: Problem, params: FloatArray) -> Problem:
    """The problem from a network whose statistics are as extreme as its infinite coefficients make them."""
    model = problem.model
    walls = np.flatnonzero(np.isinf(model.fixed))
    if not len(walls):
        return problem
    chain = new_chain(model, problem.rng)
    chain.tune(walled_columns(model, params), problem.tuner(params, 1)[0])
    steps = 40 * (model.n_free_ties + 50)
    while True:
        before = chain.statistics[walls]
        chain.run(1, steps, problem.work.tick)
        if np.allclose(before, chain.statistics[walls], rtol=1e-12, atol=0):
            return problem.derive(model=model.with_edges(edges_of(chain)))
