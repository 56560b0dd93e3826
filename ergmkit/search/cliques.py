"""The statistics of the complete network, from small cliques where it is too large to build."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.model import Model
from ergmkit.network import Network

LARGEST_CLIQUE = 512
MOST_PAIRS_TO_COUNT = 20_000


def node_modes(network: Network) -> list[IntArray]:
    """The nodes of each mode."""
    return np.split(np.arange(network.n_nodes), [network.n_mode1] if network.n_mode1 else [])


def shuffled_modes(network: Network, rng: np.random.Generator) -> list[IntArray]:
    return [rng.permutation(nodes) for nodes in node_modes(network)]


def crossed(tails: IntArray, heads: IntArray) -> IntArray:
    return np.stack(np.meshgrid(tails, heads), axis=-1).reshape(-1, 2)


def clique(network: Network, orders: list[IntArray], size: int) -> IntArray:
    """All pairs among the first `size` nodes of each mode."""
    pairs = crossed(orders[0][:size], orders[-1][:size])
    return pairs[pairs[:, 0] != pairs[:, 1] if network.directed else pairs[:, 0] < pairs[:, 1]]


def complete_network(model: Model, coefficients: FloatArray, rng: np.random.Generator) -> FloatArray | None:
    """The statistics with every free pair tied, or None if that network is sure to weigh little.

    The statistics per tie of a clique are extended along a straight line in its size. That is exact for
    triangles and two-stars; terms that level off, as the geometrically weighted ones do, are followed until
    they have.
    """
    network, space = model.network, model.space
    if space.size < network.n_pairs:
        if space.size > MOST_PAIRS_TO_COUNT:
            return None
        return model.state(np.vstack([model.fixed_ties, space.pairs()])).statistics
    orders = shuffled_modes(network, rng)
    state, longest = model.state(network.edges[:0]), max(map(len, orders))
    empty, independent = state.statistics, state.changes(space.random_pairs(200, rng)).mean(0)
    size, per_tie, rise = 0, np.zeros(len(empty)), np.inf
    while size < min(longest, LARGEST_CLIQUE):
        smaller, size = size, min(max(2 * size, 8), longest)
        pairs = clique(network, orders, size)
        state.set_edges(pairs)
        before, per_tie = (
            per_tie,
            np.where(model.independent, independent, (state.statistics - empty) / len(pairs)),
        )
        slope = (per_tie - before) / (size - smaller)
        complete = empty + space.size * (per_tie + slope * (longest - size))
        if smaller < 16:
            continue
        if coefficients @ (complete - model.observed) < 0:
            return None
        if 0 < 0.99 * rise <= coefficients @ slope or size == longest:
            return complete
        rise = float(coefficients @ slope)
    return None
