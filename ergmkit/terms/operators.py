"""Terms that fix, rename, multiply or add up other terms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.errors import InputError
from ergmkit.formula import Formula, Levels, label, select
from ergmkit.formula.arguments import value_of
from ergmkit.formula.levels import AsIs
from ergmkit.formula.syntax import INTERACTION
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.terms.base import BuiltIn, Operator
from ergmkit.terms.combining import added, mapped, nonlinear, product, renamed, side_by_side


def with_fixed_decays(terms: Sequence[BoundTerm]) -> Sequence[BoundTerm]:
    for term in terms:
        if term.curves:
            raise InputError(f"the decay of {term.source} cannot be estimated here. Give it with fixed=TRUE.")
    return terms


def joined(context: Context, formula: Formula) -> BoundTerm:
    return side_by_side(with_fixed_decays(attrs.evolve(context, counts=False).bind(formula)))


@attrs.frozen
class Offset(Operator):
    """A term whose coefficients are given in `offset_coef`, not estimated.

    A coefficient of -Inf forbids any tie that would raise the statistic. A positive one favours them.
    """

    name = "offset"
    formula: Formula
    which: Levels = None

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        terms = with_fixed_decays(attrs.evolve(context, counts=False).bind(self.formula))
        if self.which is None:
            return [_offset(term) for term in terms]
        term = side_by_side(terms)
        held = np.isin(
            np.arange(len(term.names)), select(term.names, self.which, "The term", noun="statistic")
        )
        parts = []
        for run in np.split(np.arange(len(held)), np.flatnonzero(np.diff(held)) + 1):
            part = mapped(term, np.eye(len(held), len(run), -run[0]), [term.names[place] for place in run])
            parts.append(_offset(part) if held[run[0]] else part)
        return parts


def _offset(term: BoundTerm) -> BoundTerm:
    return term if term.offset else attrs.evolve(renamed(term, "offset(", ")"), offset=True)


@attrs.frozen
class Interaction(BuiltIn):
    """`a:b`: the sum over ties of the product of two dyad-independent terms' changes. `a*b` is `a + b + a:b`.

    A positive coefficient means that the effect of each grows with the other.
    """

    name = INTERACTION
    a: Formula
    b: Formula

    def declare(self, context: Context) -> BoundTerm:
        parts = [context.bind(formula) for formula in (self.a, self.b)]
        for term in (*parts[0], *parts[1]):
            if term.reach != Reach.PAIR:
                raise InputError(
                    f"only dyad-independent terms can be multiplied, and {term.source} is not one. "
                    "To count it on some of the ties, use F()."
                )
        fast, slow = map(side_by_side, parts)
        check_limit(len(fast.names) * len(slow.names), MAX_STATISTICS, "statistics")
        return product(fast, slow, [f"{first}:{second}" for second in slow.names for first in fast.names])


@attrs.frozen
class Label(Operator):
    """The terms of a formula under other names.

    A positive coefficient means what it means for the term itself.
    """

    name = "Label"
    formula: Formula
    label: tuple[str, ...]
    pos: Literal["(", "prepend", "append", "replace"] = "("

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        terms = context.bind(self.formula)
        width = sum(len(term.names) for term in terms)
        if len(self.label) not in (1, width):
            raise InputError(f"{len(self.label)} labels were given for {width} statistics.")
        words = iter(self.label * width)
        template = {"(": "{0}({1})", "prepend": "{0}{1}", "append": "{1}{0}", "replace": "{0}"}[self.pos]
        return [
            attrs.evolve(term, names=[template.format(next(words), name) for name in term.names])
            for term in terms
        ]


@attrs.frozen
class AsTheyAre(Operator):
    """The terms of a formula as they are.

    A positive coefficient means what it means for the term itself.
    """

    name = "I"
    formula: Formula

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        return context.bind(self.formula)


@attrs.frozen
class Sum(BuiltIn):
    """Formulas of one length, added statistic by statistic, so that they share coefficients.

    Left of a formula's `~` may stand weights, a matrix with a column for each statistic, 'sum' or 'mean'.

    A positive coefficient means that networks with a higher sum are more likely.
    """

    name = "Sum"
    formulas: tuple[Formula, ...]
    label: Any

    def operand(self, term: BoundTerm) -> BoundTerm:
        return term

    def declare(self, context: Context) -> BoundTerm:
        terms, scales = [], []
        for formula in self.formulas:
            term = self.operand(joined(context, formula))
            weight = 1 if formula.left is None else value_of(formula.left)
            if type(weight) not in (int, float) or not math.isfinite(weight):
                matrix = _matrix(weight, len(term.names))
                term, weight = mapped(term, matrix, (term.names * matrix.shape[1])[: matrix.shape[1]]), 1
            terms.append(term)
            scales.append(weight)
        widths = sorted({len(term.names) for term in terms})
        if len(widths) > 1:
            raise InputError(
                f"the formulas must be equally long, but have {widths[0]} and {widths[1]} statistics."
            )
        return added(terms, scales, self._names(terms[0].names))

    def _names(self, own: Sequence[str]) -> Sequence[str]:
        if isinstance(self.label, str) and self.label in ("I", "identity"):
            return own
        given = self.label.values if isinstance(self.label, AsIs) else self.label
        words = given if isinstance(given, tuple) else (given,)
        if len(words) not in (1, len(own)) or not all(isinstance(word, str | int | float) for word in words):
            raise InputError(f"label must be one name in quotes, or one for each of {len(own)} statistics.")
        if len(words) < len(own):
            words = tuple(f"{label(words[0])}{number + 1}" for number in range(len(own)))
        return [f"{self.name}~" * (given is self.label) + label(word) for word in words]


def _matrix(weight: Any, width: int) -> FloatArray:
    """Weights as a matrix with a row for each statistic."""
    if isinstance(weight, str) and weight in ("sum", "mean"):
        return np.full((width, 1), 1 if weight == "sum" else 1 / width)
    numbers = np.asarray(weight)
    if numbers.dtype.kind not in "biuf" or numbers.shape[-1:] != (width,) or not np.isfinite(numbers).all():
        raise InputError(
            f"left of ~, write a number, {width} numbers, a matrix of {width} columns, 'sum' or 'mean'."
        )
    check_limit(len(numbers), MAX_STATISTICS, "statistics")
    return (np.diag(numbers) if numbers.ndim == 1 else numbers.T).astype(float)


class Product(Sum):
    """Formulas of one length, multiplied statistic by statistic. As `Sum`, with weights as powers.

    The statistics must not be negative. A positive coefficient means that a higher product is more likely.
    """

    name = "Prod"

    def operand(self, term: BoundTerm) -> BoundTerm:
        return nonlinear(term, "log", term.names, -math.inf, math.inf)

    def declare(self, context: Context) -> BoundTerm:
        logs = super().declare(context)
        return nonlinear(logs, "exp", logs.names, 0.0, math.inf)


@attrs.frozen
class Exponential(BuiltIn):
    """e to the power of each statistic of a formula.

    A positive coefficient favours a higher statistic, and ever more as it grows.
    """

    name = "Exp"
    formula: Formula

    def declare(self, context: Context) -> BoundTerm:
        term, function = joined(context, self.formula), self.name.lower()
        lower = 0.0 if function == "exp" else -math.inf
        return nonlinear(term, function, [f"{self.name}~{name}" for name in term.names], lower, math.inf)


class Logarithm(Exponential):
    """The logarithm of each statistic of a formula. As in R, that of 0 is -2^26.

    A positive coefficient favours a higher statistic, and ever less as it grows.
    """

    name = "Log"
