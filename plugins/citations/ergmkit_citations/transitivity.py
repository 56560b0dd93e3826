"""Closure across the terms of a court, or the years of a literature."""

from functools import partial

import attrs

from ergmkit import InputError
from ergmkit.arrays import IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Reach, Term
from ergmkit.formula import AttributeSpec
from ergmkit_citations.kernel import Transitivity


@attrs.frozen
class DifferentTermTransitivity(Term):
    """Citations i -> j across terms for which some k, of a term other than i's, has i -> k and k -> j.

    Each citation counts once. A positive coefficient means that a case cites what its precedents cited.
    """

    attr: AttributeSpec = attrs.field(default="term", metadata={"help": "The term or year of each node."})

    def bind(self, context: Context) -> BoundTerm:
        context.require("D")
        terms = context.factor(self.attr)
        if (terms.codes < 0).any():
            raise InputError(f"every node needs a value of {terms.name}.")
        return BoundTerm(
            ["different_term_transitivity"],
            partial(Transitivity, terms.codes),
            reach=Reach.PARTNERS,
            classes=terms.classes,
            lower=0.0,
            closes=frozenset(["transitive"]),
        )

    def count(self, context: Context, ties: IntArray) -> int:
        terms = context.factor(self.attr).codes
        across = ties * (terms[:, None] != terms)
        return int((across * (across @ ties) > 0).sum())
