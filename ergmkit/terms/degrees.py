"""Sums over nodes of a function of their degree."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Curve, Reach
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, Factor, Levels, label
from ergmkit.formula.attributes import in_mode
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.terms import weights
from ergmkit.terms.base import BOTH, EVERY_SIDE, IN, MODES, OUT, BuiltIn, Side, optional_factor
from ergmkit.terms.combining import within_levels
from ergmkit.terms.kernels import nodes
from ergmkit.terms.weights import Spellings, Table, Weights


def degree_sum(
    context: Context, side: Side, names: Sequence[str], function: Weights, by: Factor | None = None
) -> BoundTerm:
    """With `by`, each name is a stem that gets each level appended."""
    width, shifts = len(names), None
    if by is not None:
        check_limit(width * len(by), MAX_STATISTICS, f"statistics, for the levels of {by.name},")
        names = [name + level for level in by.labels for name in names]
        shifts = np.maximum(by.codes * width, -1)
    totals = function.totals(side.n_nodes(context) if by is None else by.sizes)
    return BoundTerm(
        names,
        partial(nodes.Degrees, Table.of(function.steps), side.tail, side.head, shifts),
        totals["empty"],
        Reach.DEGREES,
        context.one_class if by is None else by.classes,
        totals["lower"],
        totals["upper"],
        curves=function.curves,
    )


def split_degrees(
    context: Context, term: Degree | DegreeRange, stems: list[str], function: Weights, joint: str
) -> BoundTerm:
    """The `by`, `homophily` and `levels` arguments."""
    if term.by is None:
        if term.homophily or term.levels is not None:
            raise InputError("homophily and levels need an attribute in by=.")
        return degree_sum(context, term.side, stems, function)
    if term.homophily:
        factor = context.factor(term.by, term.levels)
        # The nodes of the chosen levels, as one level without a name.
        counted = (factor.codes >= 0) & in_mode(context.network, term.side.mode)
        pooled = (
            None
            if factor.codes.min(initial=0) >= 0
            else Factor("", np.array([""]), counted.astype(np.int32) - 1)
        )
        plain = degree_sum(context, term.side, [f"{stem}.homophily" for stem in stems], function, pooled)
        return within_levels(context, plain, factor)
    factor = context.factor(term.by, term.levels, term.side.mode)
    return degree_sum(
        context, term.side, [f"{stem}.{factor.name}{joint}" for stem in stems], function, factor
    )


@attrs.frozen
class Degree(BuiltIn):
    """{nodes} whose {degree} is exactly d.

    A positive coefficient means more nodes with that {degree} than the other terms account for.
    """

    name = "{prefix}degree"
    networks = "UB"
    sides = EVERY_SIDE
    d: tuple[int, ...]
    by: AttributeSpec | None = None
    homophily: bool = False
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        function = weights.exactly(self.d, self.side.most_ties(context))
        stem = self.name if self.by is None else f"{self.side.prefix}deg"
        return split_degrees(context, self, [f"{stem}{d}" for d in self.d], function, ".")


@attrs.frozen
class DegreeRange(BuiltIn):
    """{nodes} whose {degree} is at least `from` and less than `to`.

    A positive coefficient means more nodes in that range than the other terms account for.
    """

    name = "{prefix}degrange"
    networks = "UB"
    sides = EVERY_SIDE
    from_: tuple[int, ...]
    to: tuple[float, ...] = (math.inf,)
    by: AttributeSpec | None = None
    homophily: bool = False
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        if len({len(self.from_), len(self.to)} - {1}) > 1:
            raise InputError("from and to must be equally long, unless one of them is a single number.")
        starts, ends = (part.tolist() for part in np.broadcast_arrays(self.from_, self.to))
        weights.at_least("from", starts, 0)
        if (np.array(starts) >= ends).any() or (np.floor(ends) != ends).any():
            raise InputError("to must be a whole number above from, or Inf.")
        function = weights.ranges(starts, ends, self.side.most_ties(context))
        tails = ["+" if end == math.inf else f"to{label(end)}" for end in ends]
        stems = [f"{self.side.prefix}deg{start}{tail}" for start, tail in zip(starts, tails, strict=True)]
        return split_degrees(context, self, stems, function, "")


@attrs.frozen
class MinimumDegree(BuiltIn):
    """{nodes} whose degree is at least d.

    A positive coefficient means more such nodes than the other terms account for.
    """

    name = "{prefix}mindegree"
    sides = MODES
    d: tuple[int, ...]

    def declare(self, context: Context) -> BoundTerm:
        weights.at_least("d", self.d, 0)
        function = weights.ranges(self.d, [math.inf] * len(self.d), self.side.most_ties(context))
        return degree_sum(context, self.side, [f"{self.side.prefix}mindeg{d}" for d in self.d], function)


@attrs.frozen
class Isolates(BuiltIn):
    """Nodes without ties.

    A positive coefficient means more isolates than the other terms account for.
    """

    name = "isolates"

    def declare(self, context: Context) -> BoundTerm:
        return degree_sum(context, BOTH, [self.name], weights.exactly([0], BOTH.most_ties(context)))


class DegreeToThreeHalves(Isolates):
    """The sum over nodes of their {degree} to the power 1.5.

    A positive coefficient means that ties gather on nodes that have many already.
    """

    name = "{prefix}degree1.5"
    networks = "UB"
    sides = (BOTH, IN, OUT)

    def declare(self, context: Context) -> BoundTerm:
        term = degree_sum(context, self.side, [self.name], weights.power(1.5, self.side.most_ties(context)))
        return attrs.evolve(term, replacement=gentler_than_stars(context, self.side))


@attrs.frozen
class Concurrent(BuiltIn):
    """{nodes} with two ties or more.

    A positive coefficient means more nodes with several partners than the other terms account for.
    """

    name = "{prefix}concurrent"
    networks = "UB"
    sides: ClassVar[tuple[Side, ...]] = (BOTH, *MODES)
    by: AttributeSpec | None = None
    levels: Levels = None

    def function(self, most: int) -> Weights:
        return weights.ranges([2], [math.inf], most)

    def declare(self, context: Context) -> BoundTerm:
        factor = optional_factor(context, self.by, self.levels, self.side.mode)
        name = self.name if factor is None else f"{self.name}.{factor.name}"
        return degree_sum(context, self.side, [name], self.function(self.side.most_ties(context)), factor)


class ConcurrentTies(Concurrent):
    """The sum over nodes of their ties beyond the first.

    Beside `edges`, a positive coefficient means that ties go to nodes that have one already, leaving more
    isolates.
    """

    name = "concurrentties"
    sides = ()

    def function(self, most: int) -> Weights:
        return Weights(np.array([[0.0], [1.0]]), most)


def gentler_than_stars(context: Context, side: Side) -> str:
    prefix = "b1" if side is BOTH and context.network.bipartite else side.prefix
    return f"gw{prefix}degree(0.5, fixed=TRUE)"


@attrs.frozen
class Stars(BuiltIn):
    """k-stars: the sum over {nodes} of choose({degree}, k). With `attr`, all of a star's nodes share a level.

    A positive coefficient means that ties gather on nodes that have many already. It often makes a model
    degenerate, which the geometrically weighted degree avoids.
    """

    name = "{star}star"
    networks = "UB"
    sides = EVERY_SIDE
    k: tuple[int, ...]
    attr: AttributeSpec | None = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        function = weights.stars(self.k, self.side.most_ties(context))
        term = degree_sum(context, self.side, [f"{self.name}{k}" for k in self.k], function)
        term = attrs.evolve(term, replacement=gentler_than_stars(context, self.side))
        factor = optional_factor(context, self.attr, self.levels)
        return term if factor is None else within_levels(context, term, factor)


@attrs.frozen
class AlternatingStars(BuiltIn):
    """The sum over k from 2 of (-1 / lambda)^(k - 2) times the k-stars.

    A positive coefficient means that ties gather on nodes that have many already. Beside `edges` it is
    `gwdegree` with decay log(lambda) and the opposite sign.
    """

    name = "altkstar"
    networks = "UB"
    lambda_: float | None = None
    fixed: bool | None = None

    def declare(self, context: Context) -> BoundTerm:
        fixed, most = weights.is_fixed(self.name, "lambda", self.lambda_, self.fixed), BOTH.most_ties(context)
        if not fixed and context.counts:
            return degree_sum(context, BOTH, *weights.counts_up_to(self.name, max(most, 1), most))
        value = math.exp(weights.FIRST_DECAY) if self.lambda_ is None else self.lambda_
        if value == 0:
            raise InputError("lambda must be above 0.")
        value = value if fixed else context.decay(value)
        # One more tie at degree k adds the geometric weight w(k).
        steps = Weights(weights.geometric(1 - 1 / value, most, None if fixed else value**-2), most).values
        if fixed:
            return degree_sum(context, BOTH, [f"altkstar.{label(value)}"], Weights(steps, most))
        function = Weights(steps, most, curves=(Curve(0, 1, value, 1.0),))
        return degree_sum(context, BOTH, ["altkstar", "altkstar.lambda"], function)


@attrs.frozen
class GeometricDegree(BuiltIn):
    """Geometrically weighted {degree}: each further tie adds less for a node (Hunter 2007).

    It is the sum over {nodes} of e^t (1 - (1 - e^-t)^k), where k is the {degree} and t the decay.

    A positive coefficient means that ties are spread evenly, since a tie to a node with few adds the most.
    Hubs, centralisation and preferential attachment show as a negative coefficient.
    """

    name = "gw{prefix}degree"
    networks = "U"
    sides = EVERY_SIDE
    decay: float | None = None
    fixed: bool | None = None
    attr: AttributeSpec | None = None
    cutoff: int = 30
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        fixed, stem = weights.is_fixed(self.name, "decay", self.decay, self.fixed), self.name[: -len("ree")]
        stems, most = Spellings(stem, self.name, self.name), self.side.most_ties(context)
        names, function = weights.weighted(context, stems, self.decay, fixed, self.cutoff, most)
        factor = optional_factor(context, self.attr, self.levels, self.side.mode)
        if factor is not None:
            if not fixed:
                raise InputError("with attr, the decay must be given, with fixed=TRUE.")
            names = [f"{stem}{label(self.decay)}.{factor.name}."]
        return degree_sum(context, self.side, names, function, factor)
