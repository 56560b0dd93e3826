"""Operators that repeat a formula, or tie its coefficients to numbers or to each other."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.errors import InputError
from ergmkit.formula import Call, Formula, Levels, label
from ergmkit.formula.arguments import value_of
from ergmkit.formula.parser import substituted
from ergmkit.formula.syntax import Node
from ergmkit.terms.base import BuiltIn, Operator
from ergmkit.terms.combining import mapped
from ergmkit.terms.operators import Offset, joined


@attrs.frozen
class For(Operator):
    """A formula repeated for each value of some variables, as in `For(~nodecov(a), a=c('age', 'income'))`.

    A positive coefficient means what it means for the term itself.
    """

    name = "For"
    formula: Formula
    variables: dict[str, Node] = attrs.field(
        factory=dict, metadata={"help": "Each variable with its values. The first varies slowest."}
    )

    @classmethod
    def of_call(cls, call: Call) -> For:
        unnamed = [node for word, node in call.arguments if word is None]
        if len(unnamed) != 1 or not isinstance(unnamed[0], Formula):
            raise InputError("write one formula and then its variables, as in For(~degree(k), k=1:3).")
        return cls(unnamed[0], {word: node for word, node in call.arguments if word})

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        choices = [_spellings(node) for node in self.variables.values()]
        return context.bind_each(
            substituted(self.formula, dict(zip(self.variables, values, strict=True)))
            for values in itertools.product(*choices)
        )


def _spellings(node: Node) -> list[str]:
    """Each value as a formula writes it. Those of a list() may be vectors or formulas themselves."""
    if isinstance(node, Call) and node.name == "list" and node.arguments:
        return [f"({operand.text})" for operand in node.operands]
    value = value_of(node)
    values = value if isinstance(value, tuple) else (value,)
    if not values or not all(isinstance(each, str | int | float) for each in values):
        raise InputError(f"{node.text} must be numbers or names in c(), or other values in list().")
    return [repr(each) if isinstance(each, str) else label(each) for each in values]


@attrs.frozen
class GivenOffset(Operator):
    """As `offset`, with the coefficients in the formula.

    A coefficient of -Inf forbids any tie that would raise the statistic. A positive one favours them.
    """

    name = "Offset"
    formula: Formula
    coef: tuple[float, ...] = attrs.field(
        default=(0.0,), metadata={"help": "One coefficient, or one for each statistic that is held."}
    )
    which: Levels = None

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        terms = Offset(self.formula, self.which).expand(context)
        width = sum(len(term.names) for term in terms if term.offset)
        if len(self.coef) not in (1, width):
            raise InputError(f"{len(self.coef)} coefficients were given for {width} statistics.")
        values = itertools.cycle(self.coef)
        return [
            attrs.evolve(term, coefficients=tuple(itertools.islice(values, len(term.names))))
            if term.offset
            else term
            for term in terms
        ]


@attrs.frozen
class Parametrize(BuiltIn):
    """A formula whose coefficients are linear functions of fewer parameters.

    A positive coefficient favours the statistics to which `map` gives it a positive weight.
    """

    name = "Parametrize"
    aliases = ("Parametrise", "Curve")
    formula: Formula
    params: Formula = attrs.field(metadata={"help": "The parameters' names, as c('a') or list(a=0)."})
    map: Any = attrs.field(
        metadata={"help": "'rep' repeats the parameters in turn. A matrix has a row for each statistic."}
    )

    def declare(self, context: Context) -> BoundTerm:
        term, node = joined(context, self.formula), self.params.right
        given = node.arguments if isinstance(node, Call) else [(None, node)]
        names = [word or label(value_of(value)) for word, value in given]
        shape = (len(term.names), len(names))
        if isinstance(self.map, str) and self.map == "rep" and 0 < shape[1] <= shape[0]:
            return mapped(term, np.eye(shape[1])[np.arange(shape[0]) % shape[1]], names)
        matrix = np.asarray(self.map)
        if matrix.shape != shape or matrix.dtype.kind not in "biuf" or not np.isfinite(matrix).all():
            raise InputError(
                f"map must be 'rep' or a matrix of {shape[0]} rows and {shape[1]} columns, since a formula "
                "runs no code. For given coefficients, use Offset()."
            )
        return mapped(term, matrix.astype(float), names)
