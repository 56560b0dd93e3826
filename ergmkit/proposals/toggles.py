"""Proposals that toggle one pair at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Closure, Proposal, Tuner
from ergmkit.model import Model
from ergmkit.proposals.kernels import Foresight, Mixture, Sweep
from ergmkit.proposals.swaps import IN, OUT, RETURN, with_swaps
from ergmkit.proposals.weights import PairWeights

if TYPE_CHECKING:
    from ergmkit.abi import ProposalKernel

PAIRS_PER_TIE_FOR_SWEEP = 15
TIES_IN_CACHE = 15_000


def _roles(model: Model, closes: set[Closure]) -> list[tuple[int, int]]:
    """The sides of i and j on which the third node of a triangle lies, when (i, j) closes it."""
    if model.network.bipartite or not closes - {"mutual"}:
        return []
    if not model.network.directed:
        return [(OUT, OUT)]
    return [(OUT, IN), (OUT, OUT), (IN, IN)] * ("transitive" in closes) + [(IN, OUT)] * ("cyclic" in closes)


def _mixtures(model: Model, count: int, *arguments: Any) -> list[ProposalKernel]:
    if model.n_free_ties <= TIES_IN_CACHE:
        return [Mixture(*arguments) for _ in range(count)]
    grain = 1 << max(model.n_free_ties.bit_length() - 7, 1)
    return [Foresight(grain, *arguments) for _ in range(count)]


def _uniform(model: Model, shares: Sequence[float], roles: Sequence[tuple[int, int]] = ()) -> Tuner:
    return lambda params, count: _mixtures(model, count, shares, roles)


@attrs.frozen
class Toggle(Proposal):
    """Toggle a pair drawn uniformly."""

    def prepare(self, model: Model) -> Tuner:
        return with_swaps(model, _uniform(model, [1, 0, 0, 0]))


@attrs.frozen
class TieNoTie(Proposal):
    """Toggle a random pair or, as often, remove a random tie."""

    def prepare(self, model: Model) -> Tuner:
        return with_swaps(model, _uniform(model, [0.5, 0.5, 0, 0]))


@attrs.frozen
class Triadic(Proposal):
    """Toggle a random pair, a random tie or the ends of a random two-path."""

    def prepare(self, model: Model) -> Tuner:
        roles = _roles(model, {"transitive", "cyclic"})
        return with_swaps(
            model, _uniform(model, [1 / 3, 1 / 3, 1 / 3, 0] if roles else [0.5, 0.5, 0, 0], roles), roles
        )


@attrs.frozen
class Auto(Proposal):
    """Moves chosen from the model's terms, with pairs weighted by their dyad-independent odds.

    A dense network is swept pair by pair instead.
    """

    def prepare(self, model: Model) -> Tuner:
        moving = (term for term, fixed in zip(model.owners, model.fixed, strict=True) if not np.isinf(fixed))
        closes = {closure for term in moving for closure in term.closes}
        roles, mutual = _roles(model, closes), "mutual" in closes and model.network.directed
        return with_swaps(
            model, self._toggles(model, roles, mutual), roles + [RETURN] * mutual, weighted=True
        )

    def _toggles(self, model: Model, roles: Sequence[tuple[int, int]], mutual: bool) -> Tuner:
        if model.space.size <= PAIRS_PER_TIE_FOR_SWEEP * (model.n_free_ties + 1):
            pairs = np.random.default_rng(0).permutation(model.space.pairs()).astype(np.int32)
            return lambda params, count: [Sweep(pairs) for _ in range(count)]
        shares = np.array([1, 1, 1.5 * bool(roles), 0.4 * mutual])
        weights: list[PairWeights] = []

        def tune(params: FloatArray, count: int) -> list[ProposalKernel]:
            if not (weights and weights[0].labels.any()):
                weights[:] = [PairWeights(model, params)]
            draw = weights[0].at(params)
            return _mixtures(model, count, (shares / shares.sum()).tolist(), roles, *draw)

        return tune
