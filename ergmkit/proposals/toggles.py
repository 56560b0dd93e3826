"""Proposals that toggle one pair at a time."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Closure, Proposal, Reach, Tuner
from ergmkit.model import Model
from ergmkit.proposals.kernels import Mixture, Sweep
from ergmkit.proposals.rounds import Rounds
from ergmkit.proposals.screening import Screen
from ergmkit.proposals.swaps import IN, OUT, RETURN, needs_swaps, with_swaps
from ergmkit.proposals.weights import Retuned

PAIRS_PER_TIE_FOR_SWEEP = 6
TIES_IN_CACHE = 30_000
LEAST_TIES_TO_SCREEN = 100
SEATS_PER_TIE = 2.6
ANCHORED_SHARE, REVERSE_SHARE = 0.9, 0.2
"""Of the offers that find a tie, those that start from it, and those among them that reverse it."""


def _roles(model: Model, closes: set[Closure]) -> list[tuple[int, int]]:
    """The sides of i and j on which the third node of a triangle lies, when (i, j) closes it."""
    if model.network.bipartite or not closes - {"mutual"}:
        return []
    if not model.network.directed:
        return [(OUT, OUT)]
    return [(OUT, IN), (OUT, OUT), (IN, IN)] * ("transitive" in closes) + [(IN, OUT)] * ("cyclic" in closes)


def _uniform(shares: Sequence[float], roles: Sequence[tuple[int, int]] = ()) -> Tuner:
    return lambda params, count: [Mixture(shares, roles) for _ in range(count)]


@attrs.frozen
class Toggle(Proposal):
    """Toggle a pair drawn uniformly."""

    def prepare(self, model: Model) -> Tuner:
        return with_swaps(model, _uniform([1, 0, 0, 0]))


@attrs.frozen
class TieNoTie(Proposal):
    """Toggle a random pair or, as often, remove a random tie."""

    def prepare(self, model: Model) -> Tuner:
        return with_swaps(model, _uniform([0.5, 0.5, 0, 0]))


@attrs.frozen
class Triadic(Proposal):
    """Toggle a random pair, a random tie or the ends of a random two-path."""

    def prepare(self, model: Model) -> Tuner:
        roles = _roles(model, {"transitive", "cyclic"})
        return with_swaps(
            model, _uniform([1 / 3, 1 / 3, 1 / 3, 0] if roles else [0.5, 0.5, 0, 0], roles), roles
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
        ties, reverse = model.n_free_ties, REVERSE_SHARE * mutual
        path, weights = (ANCHORED_SHARE - reverse) * bool(roles), Retuned(model)
        if needs_swaps(model):
            # Rounds cannot follow what swaps do to the ties.
            shares = (np.array([0.5, 0.5, path, reverse]) / (1 + path + reverse)).tolist()
            return lambda params, count: [Mixture(shares, roles, *draw) for draw in [weights(params)] * count]
        by_degrees = any(term.reach == Reach.DEGREES for term in model.terms)
        screen = Screen(model) if by_degrees and ties >= LEAST_TIES_TO_SCREEN and not path + reverse else None

        def tune(params: FloatArray, count: int) -> list[Rounds]:
            draw = weights(params)
            finder = path, reverse, roles, *draw
            kernels = [Rounds(ties, SEATS_PER_TIE, ties > TIES_IN_CACHE, *finder) for _ in range(count)]
            if screen:
                factors = screen.at(params, *draw[1:])
                for kernel in kernels:
                    kernel.screen(factors)
            return kernels

        return tune
