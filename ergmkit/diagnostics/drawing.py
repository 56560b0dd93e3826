"""Draws from a fit, for the steps that must report a runaway chain instead of following it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import edges_of
from ergmkit.engine.chain import Chain
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway, Sampler
from ergmkit.sampling import settled

T = TypeVar("T")

RAN_AWAY = "Networks simulated from these coefficients run away from the data, to several times its ties"
ATTEMPTS_PER_DRAW = 100


def imputer(problem: Problem, params: FloatArray) -> Sampler | None:
    """Chains over the unobserved pairs given the rest, if there are any. Raises Runaway."""
    if problem.given_observed is None:
        return None
    sampler = problem.given_observed.new_sampler()
    sampler.most_ties += 4 * problem.model.n_free_ties
    return settled(sampler, params)


def measurements(
    sampler: Sampler, n: int, new_measure: Callable[[], Callable[[IntArray, FloatArray], T]]
) -> list[T]:
    """A measure of the ties and statistics of `n` or so networks, one effective draw apart, chain by chain.

    Each chain has its own measure, and no network is kept. Raises Runaway.
    """
    length, steps, work = math.ceil(n / len(sampler.chains)), math.ceil(sampler.time), sampler.work
    started, done = work.elapsed, 0

    def follow(chain: Chain) -> list[T]:
        nonlocal done
        measure, found = new_measure(), []
        for _ in range(length):
            draws = chain.run(1, steps, work.tick, ATTEMPTS_PER_DRAW * steps)
            if not len(draws):
                raise Runaway(chain.statistics[sampler.model.free], np.empty(0))
            found.append(measure(edges_of(chain), draws[0, : len(sampler.model.names)]))
            done += 1
            if done % 20 == 0:
                work.report(seconds_left=(work.elapsed - started) * max(n / done - 1, 0))
            work.tick()
        return found

    return [found for chain in sampler.each(follow, length * steps) for found in chain]
