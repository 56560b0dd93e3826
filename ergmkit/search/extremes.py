"""Networks far from the data, in the places where other modes tend to lie."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import edges_of
from ergmkit.network.network import tidy_pairs
from ergmkit.problem import Problem
from ergmkit.sampler import Sampler
from ergmkit.search.cliques import clique, complete_network, crossed, node_modes, shuffled_modes
from ergmkit.search.umbrella import most_entropy

MOST_PAIRS_TO_FILL = 2000
MOST_PAIRS_TO_FILL_IN_DOUBT = 50_000
LEAST_SPOKES = 300
CLIQUE_IN_DOUBT = 300


class HiddenMode(Exception):
    """A mode that matters and that no chain can pass in and out of. `statistics` are the free ones."""

    def __init__(self, statistics: FloatArray) -> None:
        super().__init__("the model has a mode unlike the data")
        self.statistics = statistics


def largest_degree(edges: IntArray) -> int:
    return int(np.bincount(edges.ravel(), minlength=1).max())


@attrs.frozen(eq=False)
class Extremes:
    """Iterating gives the ties of each. It raises HiddenMode if the complete network is sure to be one."""

    problem: Problem
    sampler: Sampler
    params: FloatArray
    time: float
    """The steps for one effective draw."""

    def __iter__(self) -> Iterator[IntArray]:
        model, space, ties = self.problem.model, self.problem.model.space, self.problem.model.network.edges
        small = space.size <= MOST_PAIRS_TO_FILL
        # Only a chain can find its way around within fixed totals, bounds and dyad-dependent pins.
        if model.conserved:
            yield from (self._pushed(self.params * factor, 0) for factor in (4.0, 2.0))
        elif self._walled:
            yield from (self._pushed(self.params, bias) for bias in (3.0 if small else 1.0, -1.0))
        elif small:
            # The time in a small model's mode is cheap to measure, and one measurement is very rough.
            yield from [self._allowed(ties[:0]), self._allowed(space.pairs())] * (
                3 if space.size < 100 else 1
            )
        else:
            yield self._allowed(ties[:0])
            if self._complete_is_in_doubt():
                whole = space.size <= MOST_PAIRS_TO_FILL_IN_DOUBT
                yield self._allowed(
                    space.pairs()
                    if whole
                    else clique(
                        model.network, shuffled_modes(model.network, self.problem.rng), CLIQUE_IN_DOUBT
                    )
                )
            yield self._pushed(self.params, 1.0)
            yield self._with_hubs(2, self._plausible_degree)

    def giant_hub(self) -> IntArray | None:
        """The data with a node tied to all others, if that is far more than any chain or node comes to."""
        model = self.problem.model
        if model.conserved or self._walled or self._plausible_degree >= model.network.n_nodes:
            return None
        edges = self._with_hubs(1, model.network.n_nodes)
        return edges if largest_degree(edges) > self._plausible_degree else None

    @property
    def _walled(self) -> bool:
        model = self.problem.model
        return bool(model.bounds or np.isinf(model.fixed[~model.independent]).any())

    @property
    def _plausible_degree(self) -> int:
        return max(2 * largest_degree(self.problem.model.network.edges), LEAST_SPOKES)

    def _allowed(self, pairs: IntArray) -> IntArray:
        """These ties, except at the pairs that are fixed or that an infinite coefficient holds."""
        model, pinned = self.problem.model, np.isinf(self.problem.model.columns)

        def moves(pairs: IntArray) -> IntArray:
            pairs = pairs[model.space.contains(pairs)]
            return pairs[~model.observed_state.changes(pairs)[:, pinned].any(1)] if pinned.any() else pairs

        pairs = tidy_pairs(pairs[pairs[:, 0] != pairs[:, 1]], model.network.directed)
        held = model.space.without(moves(model.network.edges)) if pinned.any() else None
        ties = model.network.edges
        return np.vstack([moves(pairs), ties[held.contains(ties)] if held else ties[:0]])

    def _with_hubs(self, count: int, reach: int) -> IntArray:
        """The data, with the busiest nodes tied to `reach` more: the seed of a mode full of two-paths."""
        network = self.problem.model.network
        degrees, modes = np.bincount(network.edges.ravel(), minlength=network.n_nodes), node_modes(network)
        hubs = [nodes[np.argsort(-degrees[nodes])[: math.ceil(count / len(modes))]] for nodes in modes]
        spokes = crossed(np.concatenate(hubs), self.problem.rng.permutation(network.n_nodes)[:reach])
        return self._allowed(np.vstack([network.edges, spokes, spokes[:, ::-1]]))

    def _complete_is_in_doubt(self) -> bool:
        """Whether the complete network outweighs the observed one, but perhaps not all those like it."""
        model = self.problem.model
        coefficients = model.finite(self.params)
        statistics = complete_network(model, coefficients, self.problem.rng)
        if statistics is None:
            return False
        weight = coefficients @ (statistics - model.observed)
        if weight > most_entropy(model, model.n_free_ties) and not np.isinf(model.fixed).any():
            raise HiddenMode(statistics[model.free])
        return bool(weight > 0)

    def _pushed(self, params: FloatArray, bias: float) -> IntArray:
        """After a run at other coefficients, with a growing bias for or against ties."""
        model, chain, steps = self.problem.model, self.sampler.chains[0], math.ceil(self.time)
        self.sampler.place([model.network.edges])
        self.sampler.tune(params)
        chain.most_ties = max(3 * model.n_free_ties + 100, MOST_PAIRS_TO_FILL * (bias > 1))
        for strength in (1, 2, 4):
            chain.bias = bias * strength
            chain.run(1, steps, self.problem.work.tick, steps)
        chain.bias = 0.0
        return edges_of(chain)
