"""Terms that take formulas."""

from __future__ import annotations

import attrs

from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.formula import Formula
from ergmkit.terms.base import BuiltIn
from ergmkit.terms.combining import side_by_side


@attrs.frozen
class Offset(BuiltIn):
    """A term whose coefficients are given in `offset_coef`, not estimated."""

    name = "offset"
    formula: Formula

    def declare(self, context: Context) -> BoundTerm:
        term = side_by_side(context.bind(self.formula))
        return attrs.evolve(term, names=[f"offset({name})" for name in term.names], offset=True)
