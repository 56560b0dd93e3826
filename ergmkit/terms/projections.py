"""R's valued terms on one mode of a bipartite network, where a pair's value is its shared partners."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.errors import InputError, located
from ergmkit.formula import Formula, build, label
from ergmkit.terms.base import MODES, Operator, Side
from ergmkit.terms.partners import most_partners, over_pairs
from ergmkit.terms.weights import Weights

Columns = list[tuple[str, FloatArray]]


@attrs.frozen
class Nonzero:
    def of(self, values: IntArray) -> Columns:
        return [("nonzero", (values > 0).astype(float))]


@attrs.frozen
class Total(Nonzero):
    pow: float = 1.0

    def of(self, values: IntArray) -> Columns:
        if not 0 < self.pow < math.inf:
            raise InputError("pow must be a finite number above 0.")
        return [("sum" + label(self.pow) * (self.pow != 1), values.astype(float) ** self.pow)]


@attrs.frozen
class AtLeast(Nonzero):
    threshold: tuple[float, ...] = (0.0,)
    passes = np.greater_equal

    def of(self, values: IntArray) -> Columns:
        name = type(self).__name__.lower()
        return [(f"{name}.{label(each)}", 1.0 * self.passes(values, each)) for each in self.threshold]


class AtMost(AtLeast):
    passes = np.less_equal  # type: ignore[assignment]


class GreaterThan(AtLeast):
    passes = np.greater  # type: ignore[assignment]


class SmallerThan(AtLeast):
    passes = np.less  # type: ignore[assignment]


VALUED: dict[str, type[Nonzero]] = {
    "sum": Total,
    "nonzero": Nonzero,
    "edges": Nonzero,
    **{term.__name__.lower(): term for term in (AtLeast, AtMost, GreaterThan, SmallerThan)},
}


def _projected(context: Context, formula: Formula, side: Side) -> list[BoundTerm]:
    most, terms = most_partners(context, side), []
    for call in formula.calls:
        with located(call.text):
            columns = build(call, VALUED, f"term of a projection, which takes {', '.join(VALUED)}")
            for name, values in columns.of(np.arange(most + 2)):
                function = Weights(np.diff(values)[:, None], most, values[0])
                terms.append(over_pairs(context, "OTP", [f"Proj{side.mode}~{name}"], function, side))
    return terms


@attrs.frozen
class Project(Operator):
    """Valued terms on the pairs of one mode, whose values are their numbers of shared partners.

    The terms are `sum(pow)`, `nonzero`, and `atleast`, `atmost`, `greaterthan` and `smallerthan` with a
    threshold. A positive coefficient favours the numbers of shared partners that the term counts.
    """

    name = "Project"
    networks = "B"
    formula: Formula
    mode: Literal[1, 2] = attrs.field(metadata={"help": "The mode whose pairs are counted."})

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        return _projected(context, self.formula, MODES[self.mode - 1])


@attrs.frozen
class ProjectFirst(Operator):
    """`Project` on mode 1.

    A positive coefficient favours the numbers of shared partners that the term counts.
    """

    name = "Proj1"
    networks = "B"
    formula: Formula

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        return _projected(context, self.formula, MODES[int(self.name[-1]) - 1])


class ProjectSecond(ProjectFirst):
    """`Project` on mode 2.

    A positive coefficient favours the numbers of shared partners that the term counts.
    """

    name = "Proj2"
