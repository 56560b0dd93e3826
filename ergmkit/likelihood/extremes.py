"""Checks for weight that the path never saw, at coefficients that no search for hidden modes has cleared."""

from __future__ import annotations

import math

import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.likelihood.path import Path
from ergmkit.problem import Problem
from ergmkit.search.cliques import complete_network
from ergmkit.search.umbrella import most_entropy

MOST_PAIRS_TO_FILL = 5000
RETURN_DRAWS = 100
NEAR = 4.0
"""Standard deviations beyond the usual distance, within which a chain has come back."""


def missed_weight(problem: Problem, path: Path, log_total: float) -> bool:
    """Whether networks near the empty or the complete one may weigh as much as all that the path found.

    `log_total` is the log of that, in units of the observed network's weight.
    """
    model, params = problem.model, path.last.params
    if len(model.free) < len(model.names):
        return False
    fixed = model.network.edges[~model.space.contains(model.network.edges)]
    if model.space.size <= MOST_PAIRS_TO_FILL:
        starts = (fixed, np.vstack([fixed, model.space.pairs()]))
        return any(_stall_weight(problem, path, edges) > log_total - 3 for edges in starts)
    extremes = [model.state(fixed).statistics, complete_network(model, params, problem.rng)]
    return any(params @ (found - problem.observed) > log_total + 1 for found in extremes if found is not None)


def _stall_weight(problem: Problem, path: Path, edges: IntArray) -> float:
    """At most the log-weight of the phase in which a chain from `edges` stays, or -inf if it comes back."""
    sampler, home, size = path.sampler, path.last.sample, problem.model.space.size
    sampler.place([edges])
    sampler.tune(path.last.params)
    chain = sampler.chains[0]
    chain.most_ties = size
    for _ in range(RETURN_DRAWS):
        statistics = chain.run(1, max(math.ceil(path.last.time), size), problem.work.tick)[0]
        if home.metric.distance(statistics - home.mean) < math.sqrt(len(statistics)) + NEAR:
            return -math.inf
    entropy = most_entropy(problem.model, chain.n_free_ties)
    return float(path.last.params @ (statistics - problem.observed)) + entropy
