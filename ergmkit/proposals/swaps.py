"""The moves for a sample space that single toggles leave or cannot cross."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Tuner
from ergmkit.engine.pairs import PairDraw
from ergmkit.model import Model
from ergmkit.network.network import key_pairs
from ergmkit.proposals.exchanges import Blend, Confined, Cycle, Relocate, Shift, Swap
from ergmkit.proposals.kernels import Mixture
from ergmkit.proposals.partners import Partners
from ergmkit.proposals.weights import Retuned
from ergmkit.space import joint_labels

if TYPE_CHECKING:
    from ergmkit.abi import ProposalKernel

OUT, IN = 0, 1
RETURN = (-1, -1)
"""The role of a tie that a new one would make mutual."""
PATH_SHARE = 0.55
PATH_SHARE_IN_SWAPS = 0.3
"""Lower, since a path to one new partner often leads back to the ties that the swap removes."""
UNOBSERVED_SHARE = 0.3


class Guide(NamedTuple):
    """How new partners are found; see `exchanges.Guided`."""

    roles: Sequence[tuple[int, int]]
    path_share: float
    partners: tuple[Partners, Partners]
    labels: IntArray
    weights: FloatArray


def needs_swaps(model: Model) -> bool:
    return bool(model.conserved) or not model.bounds_connected


def with_swaps(
    model: Model, toggles: Tuner, roles: Sequence[tuple[int, int]] = (), weighted: bool = False
) -> Tuner:
    """The tuner of single toggles, if they serve the model's sample space, and otherwise one that does."""
    if not (model.conserved and model.given_observed):
        return Swaps(model, toggles, roles, weighted) if needs_swaps(model) else toggles
    # The observed pairs keep the totals, and the unobserved ones move on their own.
    seen = attrs.evolve(model.without_quota(), space=model.observed_space)
    parts = [
        Swaps(seen, toggles, roles, weighted),
        Swaps(model.given_observed, _tie_no_tie, roles, weighted),
    ]

    def tune(params: FloatArray, count: int) -> list[ProposalKernel]:
        kernels = [[Confined(kernel, part.model.space) for kernel in part(params, count)] for part in parts]
        shares = [1 - UNOBSERVED_SHARE, UNOBSERVED_SHARE]
        return [Blend(both, shares, model.conserved) for both in zip(*kernels, strict=True)]

    return tune


def _tie_no_tie(params: FloatArray, count: int) -> list[ProposalKernel]:
    return [Mixture([0.5, 0.5, 0, 0], ()) for _ in range(count)]


class Swaps:
    """A tuner. `toggles` join in where nothing is conserved, and `weighted` favours the likelier pairs."""

    def __init__(
        self, model: Model, toggles: Tuner, roles: Sequence[tuple[int, int]], weighted: bool
    ) -> None:
        self.model, self.toggles, self.roles = model, toggles, roles
        self._weights = Retuned(model) if weighted else None

    def __call__(self, params: FloatArray, count: int) -> list[ProposalKernel]:
        guide, draw = self._guide(params)
        conserved = self.model.conserved
        moves = [self._moves(guide, draw) for _ in range(count)]
        if not conserved:
            for shares, toggle in zip(moves, self.toggles(params, count), strict=True):
                shares[toggle] = 1.0
        return [Blend(list(shares), list(shares.values()), conserved) for shares in moves]

    def _moves(self, guide: Guide, draw: PairDraw | None) -> dict[ProposalKernel, float]:
        """Kernels and their shares. Those that join the whole space are the last."""
        conserved = self.model.conserved
        if {"out", "in"} <= conserved:
            cycles = 0.25 if self.model.space.only_listed else 0.04
            return {Swap(guide): 1 - cycles, Cycle(self._plain.partners[OUT], self._room): cycles}
        # Where bounds are tight, only the moves that keep more degrees are accepted.
        moves: dict[ProposalKernel, float] = {Swap(guide): 0.5} if self.model.bounds else {}
        if conserved & {"out", "in"}:
            return moves | {Shift(guide, float("out" in conserved)): 1.0}
        moves[Shift(guide, 0.5)] = 0.5 if self.model.bounds else 0.15
        counted = conserved or self.model.quota
        return moves | {Relocate(guide, self._anchors, draw): 1.0} if counted else moves

    def _guide(self, params: FloatArray) -> tuple[Guide, PairDraw | None]:
        found = self._weights(params) if self._weights else ()
        if not found:
            return self._plain, None
        return self._weighted_by(*found[1:]), found[0]

    def _weighted_by(self, labels: IntArray, weights: FloatArray) -> Guide:
        space = self.model.space
        blocks = space.blocks(labels) if labels.any() else space.plain_blocks
        each = weights[tuple(labels[blocks.corners].T)]
        heads = Partners(space, blocks, OUT, each)
        tails = Partners(space, blocks, IN, each) if space.directed else heads
        share = PATH_SHARE_IN_SWAPS if {"out", "in"} <= self.model.conserved else PATH_SHARE
        return Guide(self.roles, share, (heads, tails), labels, weights)

    @cached_property
    def _plain(self) -> Guide:
        return self._weighted_by(np.zeros(self.model.network.n_nodes, np.int32), np.ones((1, 1)))

    @cached_property
    def _anchors(self) -> IntArray:
        """The nodes of the free pairs."""
        heads, tails = self._plain.partners
        return np.flatnonzero(heads.totals() + tails.totals()).astype(np.int32)

    @cached_property
    def _room(self) -> FloatArray:
        """The free non-ties that each node sends."""
        space = self.model.space
        room, taken = self._plain.partners[OUT].totals(), self.model.free_ties
        if not space.only_listed:
            # A node's blocks hold its listed pairs too, and the node itself if it may meet others like it.
            cells = joint_labels(space.group, space.kind)
            room -= space.allowed[space.kind, space.kind] & (np.bincount(cells)[cells] > 1)
            taken = np.vstack([taken, key_pairs(space.listed)])
        return room - np.bincount(taken[:, 0] if space.directed else taken.ravel(), minlength=len(room))
