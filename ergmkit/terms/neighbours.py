"""Terms about the degrees and attributes of each node's neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.formula import AttributeSpec, Factor, Levels
from ergmkit.terms import weights
from ergmkit.terms.base import BOTH, EVERY_SIDE, BuiltIn, Side
from ergmkit.terms.combining import joint_classes
from ergmkit.terms.kernels import nodes, paths
from ergmkit.terms.weights import Table, Weights


def level_counts(
    context: Context,
    side: Side,
    names: Sequence[str],
    function: Weights,
    centres: Factor | None,
    leaves: Factor,
    columns: IntArray,
) -> BoundTerm:
    """The sum over the side's nodes and each level of f(neighbours at that level)."""
    codes = context.one_class if centres is None else centres.codes
    cells = np.broadcast_to(columns.astype(np.int32), (1 if centres is None else len(centres), len(leaves)))
    kernel = partial(
        nodes.LevelCounts, side.tail, side.head, Table.of(function.steps), codes, leaves.codes, cells
    )
    return BoundTerm(names, kernel, classes=joint_classes(codes + 1, leaves.classes), lower=0.0)


@attrs.frozen
class CovariateRange(BuiltIn):
    """The sum over {nodes} of the range of a numeric attribute among their {neighbours}.

    A positive coefficient means that nodes have {neighbours} that differ widely.
    """

    name = "{node}covrange"
    sides = EVERY_SIDE
    attr: AttributeSpec

    def declare(self, context: Context) -> BoundTerm:
        covariate = context.covariate(self.attr, self.side.other_mode)
        kernel = partial(nodes.Spread, self.side.tail, self.side.head, covariate.values)
        return BoundTerm([f"{self.name}.{covariate.name}"], kernel, classes=covariate.classes, lower=0.0)


@attrs.frozen
class DistinctLevels(BuiltIn):
    """The sum over {nodes} of the number of levels of an attribute among their {neighbours}.

    A positive coefficient means that nodes have {neighbours} of many levels.
    """

    name = "{node}factordistinct"
    sides = EVERY_SIDE
    attr: AttributeSpec
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        factor = context.factor(self.attr, self.levels, self.side.other_mode)
        function = weights.ranges([1], [math.inf], self.side.most_ties(context))
        names = [f"{self.name}.{factor.name}"]
        term = level_counts(context, self.side, names, function, None, factor, np.zeros(1, np.int32))
        if self.side is BOTH and context.network.directed:
            term = attrs.evolve(term, kernel=partial(nodes.LevelsEitherWay, factor.codes))
        return attrs.evolve(term, upper=float(self.side.n_nodes(context) * len(factor)))


@attrs.frozen
class IsolatedEdges(BuiltIn):
    """Ties whose ends have no other tie.

    A positive coefficient means more exclusive pairs than the other terms account for.
    """

    name = "isolatededges"
    networks = "UB"

    def declare(self, context: Context) -> BoundTerm:
        n, n_mode1 = context.network.n_nodes, context.network.n_mode1
        upper = n // 2 if n_mode1 is None else min(n_mode1, n - n_mode1)
        return BoundTerm([self.name], nodes.IsolatedTies, classes=context.one_class, lower=0.0, upper=upper)


class DegreeCorrelation(IsolatedEdges):
    """The correlation of the degrees at the two ends of a tie, or 0 where it is undefined.

    A positive coefficient means assortativity: nodes are tied to others of like degree.
    """

    name = "degcor"

    def declare(self, context: Context) -> BoundTerm:
        kernel = partial(paths.DegreeProducts, "correlation")
        return BoundTerm([self.name], kernel, classes=context.one_class, lower=-1.0, upper=1.0)


class DegreeCrossProduct(IsolatedEdges):
    """The mean over ties of the product of the degrees at their ends, or 0 without ties.

    A positive coefficient means that nodes with many ties are tied to each other.
    """

    name = "degcrossprod"

    def declare(self, context: Context) -> BoundTerm:
        return BoundTerm(
            [self.name], partial(paths.DegreeProducts, "mean"), classes=context.one_class, lower=0.0
        )
