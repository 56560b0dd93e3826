"""Checks for weight that the path never saw, at coefficients that no search for hidden modes has cleared."""

from __future__ import annotations

import math

import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.likelihood.path import Path
from ergmkit.problem import Problem
from ergmkit.search.cliques import complete_network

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
        return any(_stall_weight(problem, path, edges, len(fixed)) > log_total - 3 for edges in starts)
    extremes = [model.state(fixed).statistics, complete_network(model, params, problem.rng)]
    return any(params @ (found - problem.observed) > log_total + 1 for found in extremes if found is not None)


def _stall_weight(problem: Problem, path: Path, edges: IntArray, n_fixed: int) -> float:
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
    # No phase of this density has more entropy than independent ties.
    density = (chain.n_ties - n_fixed + 0.5) / (size + 1)
    entropy = -size * (density * math.log(density) + (1 - density) * math.log1p(-density))
    return float(path.last.params @ (statistics - problem.observed)) + entropy
