"""Contrastive divergence as a start."""

from __future__ import annotations

import attrs

from ergmkit.contracts import Start, StartingPoint
from ergmkit.options import positive
from ergmkit.problem import Problem
from ergmkit.search import guesses
from ergmkit.search.contrast import Contrast, Order
from ergmkit.starts.pseudolikelihood import or_independent


@attrs.frozen
class Cd(Start):
    """Contrastive divergence with `k` updates, by default one for each pair, in a sweep or at random."""

    k: int | None = attrs.field(default=None, validator=positive)
    order: Order = "sweep"

    def find(self, problem: Problem) -> StartingPoint:
        found = guesses.contrastive(problem, Contrast(problem, self.k, self.order))
        return or_independent(problem, found, "the estimate by contrastive divergence")
