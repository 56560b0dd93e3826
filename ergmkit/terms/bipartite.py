"""Two-paths and stars of a bipartite network, by the levels of their nodes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, Factor, Levels, mixing_cells, select
from ergmkit.formula.levels import MOST_CELLS, without_base
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.network import PairValues
from ergmkit.network.network import pair_keys
from ergmkit.terms import weights
from ergmkit.terms.base import MODE1, MODE2, MODES, BuiltIn
from ergmkit.terms.combining import filtered, joint_classes
from ergmkit.terms.covariates import independent, stored
from ergmkit.terms.kernels import nodes, operators, pairs, paths
from ergmkit.terms.neighbours import level_counts
from ergmkit.terms.partners import TYPES
from ergmkit.terms.weights import Table

MOST_SPLITS = 100
"""Levels of the other mode beside `alpha`, since each needs a graph of its own."""


@attrs.frozen
class ModeMatch(BuiltIn):
    """Two-paths that join {nodes} of the same level.

    With `alpha` it is the sum over such pairs of their shared partners to that power. With `beta` it is half
    the sum over ties of the number of such two-paths through the tie, to that power.

    A positive coefficient means homophily: {nodes} of one level choose the same partners.
    """

    name = "{prefix}nodematch"
    sides = MODES
    attr: AttributeSpec
    diff: bool = False
    keep: Levels = None
    beta: float = 1
    alpha: float = 1
    by: AttributeSpec | None = attrs.field(
        default=None,
        metadata={
            "help": "An attribute of the other mode, with statistics for each level. "
            "Also spelt byb2attr in b1nodematch and byb1attr in b2nodematch."
        },
    )
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        if not (0 <= self.alpha <= 1 and 0 <= self.beta <= 1) or max(self.alpha, self.beta) < 1:
            raise InputError("alpha and beta lie between 0 and 1, and only one of them can be below 1.")
        factor = context.factor(self.attr, self.keep if self.levels is None else self.levels, self.side.mode)
        by = None if self.by is None else context.factor(self.by, mode=self.side.other_mode)
        names, splits = [f"{self.name}.{factor.name}"], 1 if by is None else len(by)
        check_limit(splits * (len(factor) if self.diff else 1), MAX_STATISTICS, "statistics")
        for part in (factor if self.diff else None, by):
            names = names if part is None else [f"{name}.{level}" for name in names for level in part.labels]
        if self.alpha < 1:
            return self._over_pairs(context, names, factor, by)
        middle = MODE2 if self.side is MODE1 else MODE1
        function = weights.power(self.beta, middle.most_ties(context), times_count=True)
        columns = np.arange(splits)[:, None] + splits * np.arange(len(factor) if self.diff else 1)
        return level_counts(context, middle, names, function, by, factor, columns)

    def _over_pairs(
        self, context: Context, names: Sequence[str], factor: Factor, by: Factor | None
    ) -> BoundTerm:
        table = Table.of(weights.power(self.alpha, self.side.most_ties(context)).steps)
        splits, ends = 1 if by is None else len(by), (self.side.tail, self.side.head)
        kernel = partial(
            paths.PairPartners, TYPES.index("OTP"), table, *ends, factor.codes, splits * self.diff
        )
        term = BoundTerm(names, kernel, classes=factor.classes, lower=0.0)
        if by is None:
            return term
        check_limit(splits, MOST_SPLITS, f"levels of {by.name}")
        # Each level's copy starts one statistic further on, so that the copies interleave.
        copy = attrs.evolve(term, names=names[splits - 1 :])
        marks = [(by.codes == level).astype(float) for level in range(splits)]
        copies = [filtered(context, copy, independent([""], partial(pairs.EndValues, x, x))) for x in marks]
        joined = partial(operators.Joined, copies, range(splits), [1.0] * splits)
        return attrs.evolve(term, kernel=joined, classes=joint_classes(factor.classes, by.classes))


@attrs.frozen
class StarMix(BuiltIn):
    """k-stars centred on {nodes} whose leaves all share a level, by the levels of the centre and the leaves.

    A positive coefficient means that centres of that level gather partners of one level.
    """

    name = "{prefix}starmix"
    sides = MODES
    k: int = attrs.field(metadata={"help": "The number of leaves."})
    attr: AttributeSpec
    base: Levels = attrs.field(default=None, metadata={"help": "The positions of statistics to drop."})
    diff: bool = attrs.field(default=True, metadata={"help": "FALSE pools the levels of the leaves."})

    def declare(self, context: Context) -> BoundTerm:
        centres, leaves = (
            context.factor(self.attr, mode=mode) for mode in (self.side.mode, self.side.other_mode)
        )
        choice = without_base(self.base, None)
        columns: IntArray
        if not self.diff:
            centres = centres.select(choice)
            labels, columns = centres.labels, np.arange(len(centres))[:, None]
        else:  # The level of mode 1 varies fastest.
            flip = 1 if self.side is MODE1 else -1
            first, second = [centres, leaves][::flip]
            cells = mixing_cells(first, second, choice, symmetric=False, joint="\t")
            labels = [".".join(cell.split("\t")[::flip]) for cell in cells.labels]
            columns = cells.columns if self.side is MODE1 else cells.columns.T
        names = [f"{self.name}.{self.k}.{centres.name}.{label}" for label in labels]
        function = weights.stars([self.k], self.side.most_ties(context))
        return level_counts(context, self.side, names, function, centres, leaves, columns)


@attrs.frozen
class TwoStarMix(BuiltIn):
    """Two-stars centred on {nodes}, by the level of the centre and the pair of levels of the leaves.

    A positive coefficient means that centres of that level tend to have partners of both those levels.
    """

    name = "{prefix}twostar"
    sides = MODES
    b1attr: AttributeSpec
    b2attr: AttributeSpec | None = None
    base: Levels = attrs.field(default=None, metadata={"help": "The positions of statistics to drop."})
    b1levels: Levels = None
    b2levels: Levels = None
    levels2: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        first = context.factor(self.b1attr, self.b1levels, 1)
        second = context.factor(self.b2attr or self.b1attr, self.b2levels, 2)
        centres, leaves = (first, second) if self.side is MODE1 else (second, first)
        check_limit(len(centres) * len(leaves) ** 2, MOST_CELLS, "triples of levels")
        couples = mixing_cells(leaves, leaves, None, symmetric=True)
        pairs_of_leaves = Factor(leaves.name, np.array(couples.labels, object), leaves.codes)
        choice = without_base(self.base, self.levels2)
        cells = mixing_cells(centres, pairs_of_leaves, choice, symmetric=False, joint=f".{leaves.name}.")
        columns = np.ascontiguousarray(cells.columns[:, couples.columns])
        return BoundTerm(
            [f"{self.name}.{centres.name}.{label}" for label in cells.labels],
            partial(nodes.TwoStars, self.side.tail, self.side.head, centres.codes, leaves.codes, columns),
            classes=joint_classes(centres.classes, leaves.classes),
            lower=0.0,
        )


@attrs.frozen
class Coincidence(BuiltIn):
    """For each pair of mode-2 nodes, their shared partners.

    A positive coefficient means that mode-1 nodes tend to be tied to both.
    """

    name = "coincidence"
    networks = "B"
    levels: Levels = attrs.field(
        default=None, metadata={"help": "The pairs, in the order 1.2, 1.3, ..., 2.3."}
    )
    active: int = 0

    def declare(self, context: Context) -> BoundTerm:
        n_mode1, size = MODE1.n_nodes(context), MODE2.n_nodes(context)
        check_limit(size * (size - 1) // 2, MOST_CELLS, "pairs of mode-2 nodes")
        couples = np.column_stack(np.triu_indices(size, 1))
        if self.levels is not None:
            labels = [f"{first}.{second}" for first, second in (couples + 1).tolist()]
            couples = couples[select(labels, self.levels, "Mode 2", noun="pair")]
        elif self.active > 0:
            from scipy.sparse import csr_array

            tails, heads = context.network.edges.T
            ties = csr_array((np.ones(len(tails)), (tails, heads - n_mode1)), (n_mode1, size))
            couples = couples[(ties.T @ ties).toarray()[tuple(couples.T)] >= self.active]
        check_limit(len(couples), MAX_STATISTICS, "pairs of mode-2 nodes, each a statistic,")
        keys = pair_keys(couples + n_mode1)
        order = np.argsort(keys)
        kernel = stored(
            context, pairs.Coincidences, PairValues(False, keys=keys[order], values=order.astype(float) + 1)
        )
        names = [f"coincidence.{first}.{second}" for first, second in (couples + 1).tolist()]
        return BoundTerm(names, kernel, lower=0.0, upper=float(n_mode1))
