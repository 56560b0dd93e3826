"""The unobserved pairs of a network whose totals are fixed.

The totals are known only over the observed pairs. They stand in for the terms that set the density, so no
coefficient sets that of the unobserved pairs: left alone, half of them would be ties, or any other share if a
covariate were shifted. So those pairs hold as many ties as the observed ones lead us to expect, and the model
decides where they lie.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.constraints.base import Conserved
from ergmkit.constraints.quota import Quota
from ergmkit.contracts import BoundTerm
from ergmkit.engine.state import State
from ergmkit.network import Network
from ergmkit.space import PairSpace

QUOTA = "unobserved ties"
PAIRS_TO_SAMPLE = 200_000


def quota_term(unobserved: PairSpace, quota: int) -> BoundTerm:
    """A hidden statistic that is 0 if these pairs hold that many ties."""
    return BoundTerm([QUOTA], partial(Quota, unobserved, quota), float(quota), lower=0.0, source=QUOTA)


def expected_ties(
    network: Network, observed: PairSpace, unobserved: PairSpace, conserved: frozenset[Conserved]
) -> int:
    """From the density of the observed pairs and, where degrees are fixed, each node's shrunken rate."""
    ties, pairs = network.edges[observed.contains(network.edges)], unobserved.pairs()
    if not len(ties):
        return 0
    rng, density = np.random.default_rng(0), len(ties) / observed.size
    seen = (
        observed.pairs() if observed.size < PAIRS_TO_SAMPLE else observed.random_pairs(PAIRS_TO_SAMPLE, rng)
    )
    chances = np.full(len(pairs), density)
    for end, side in enumerate(("out", "in")):
        if side in conserved:
            ends = [end] if network.directed else [0, 1]
            degrees, room = (
                np.bincount(of[:, ends].ravel(), minlength=network.n_nodes) for of in (ties, seen)
            )
            chances *= ((degrees + 1) / (room * len(ties) / len(seen) + 1))[pairs[:, end]]
    return round(float(chances.clip(max=1).sum()))


def attainable_ties(state: State, walls: FloatArray, unobserved: PairSpace, wanted: int) -> int:
    """The number nearest to `wanted` that a greedy filling of `state` reaches within the walls.

    `walls` has 1 for each column that must be as large as it can, -1 for as small, and otherwise 0.
    """
    if not walls.any():
        return wanted
    pairs, count = np.random.default_rng(0).permutation(unobserved.pairs())[:, None], 0
    open_pairs = []
    for pair in pairs:
        pull = state.changes(pair)[0] * walls
        if (pull >= 0).all() and pull.any():
            state.toggle_pairs(pair)
            count += 1
        else:
            open_pairs.append(pair)
    for pair in open_pairs:
        if count < wanted and (state.changes(pair)[0] * walls >= 0).all():
            state.toggle_pairs(pair)
            count += 1
    return count
