"""Dyad-independent terms that count ties by the levels of their ends."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm
from ergmkit.errors import InputError, listing
from ergmkit.formula import AttributeSpec, Factor, Formula, Levels, label, mixing_cells, select
from ergmkit.formula.arguments import value_of
from ergmkit.formula.attributes import in_mode
from ergmkit.formula.levels import MOST_CELLS, Labels, numbering, without_base
from ergmkit.formula.syntax import Constant, Name, Node
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.terms.base import EVERY_SIDE, IN, MODES, OUT, BuiltIn, Side
from ergmkit.terms.combining import joint_classes, product
from ergmkit.terms.covariates import independent
from ergmkit.terms.kernels import pairs

counting = partial(independent, lower=0.0)


def reference_note(noun: str, omitted: Sequence[str]) -> str:
    if not len(omitted):
        return ""
    shown = listing(omitted[place] for place in range(min(len(omitted), 10))) + ", ..." * (len(omitted) > 10)
    return f"the reference {noun}{'s are' if len(omitted) > 1 else ' is'} {shown}."


def level_sizes(context: Context, factor: Factor) -> tuple[IntArray, IntArray]:
    """How many tails and how many heads each level has."""
    n_mode1, classes = context.network.n_mode1, factor.classes
    tails, heads = (
        np.bincount(part, minlength=len(factor) + 1) for part in (classes[:n_mode1], classes[n_mode1:])
    )
    return tails[1:], heads[1:]


def tie_ends(context: Context, side: Side, factor: Factor, names: Sequence[str], noun: str) -> BoundTerm:
    nowhere = np.full_like(factor.codes, -1)
    ends = [factor.codes if counted else nowhere for counted in (side.tail, side.head)]
    upper = factor.sizes * float(side.most_ties(context))
    if context.network.n_mode1 is not None:
        tails, heads = level_sizes(context, factor)
        upper = (
            tails * float(context.network.n_nodes - context.network.n_mode1) + heads * context.network.n_mode1
        )
    note = reference_note(noun, factor.omitted)
    return counting(names, partial(pairs.EndColumns, *ends), classes=factor.classes, upper=upper, note=note)


def matches(context: Context, factor: Factor, stem: str, by_level: bool) -> BoundTerm:
    tails, heads = level_sizes(context, factor)
    upper: FloatArray = tails * (heads - float(context.kind != "B")) / (2 if context.kind == "U" else 1)
    names = [f"{stem}.{factor.name}"]
    if by_level:
        names = [f"{names[0]}.{level}" for level in factor.labels]
    kernel = partial(pairs.Match, factor.codes, by_level)
    return counting(names, kernel, classes=factor.classes, upper=upper if by_level else upper.sum())


@attrs.frozen
class NodeFactor(BuiltIn):
    """For each level of an attribute but the first, the ties with that level at {ends}.

    A positive coefficient means that {nodes} of the level have a higher {degree} than those of the reference
    level.
    """

    name = "{node}factor"
    sides = EVERY_SIDE
    attr: AttributeSpec
    base: Levels = None
    levels: Levels = -1
    reference: str | float | bool | None = None

    def declare(self, context: Context) -> BoundTerm:
        factor = context.factor(self.attr, mode=self.side.mode)
        if self.reference is None:
            factor = factor.select(without_base(self.base, self.levels, -1))
        elif self.base is None and np.array_equal(self.levels, -1):
            factor = factor.against(self.reference)
        else:
            raise InputError("give reference= or levels=, not both.")
        names = [f"{self.name}.{factor.name}.{level}" for level in factor.labels]
        return tie_ends(context, self.side, factor, names, "level")


@attrs.frozen
class NodeMatch(BuiltIn):
    """The ties whose ends have the same level of an attribute.

    A positive coefficient means homophily: ties are more likely inside a level than between levels.
    """

    name = "nodematch"
    aliases = ("match",)
    attr: AttributeSpec
    diff: bool = False
    keep: Levels = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        factor = context.factor(self.attr, self.keep if self.levels is None else self.levels)
        return matches(context, factor, self.name, self.diff)


def mixing(
    context: Context, rows: Factor, columns: Factor, choice: Levels, template: str, joint: str = "."
) -> BoundTerm:
    """Undirected ties fill a triangle if `rows is columns`, and otherwise count from both ends."""
    symmetric = context.kind == "U" and rows is columns
    cells = mixing_cells(rows, columns, choice, symmetric, joint)
    kernel = partial(
        pairs.Mixing, rows.codes, columns.codes, cells.columns, context.kind == "U" and not symmetric
    )
    room = np.outer(level_sizes(context, rows)[0], level_sizes(context, columns)[1]) / (1 + symmetric)
    if context.kind != "B":  # No node is tied to itself.
        both = (rows.codes >= 0) & (columns.codes >= 0)
        np.subtract.at(room, (rows.codes[both], columns.codes[both]), 1 / (1 + symmetric))
    return counting(
        [template.replace("\0", cell) for cell in cells.labels],
        kernel,
        classes=rows.classes if rows is columns else joint_classes(rows.classes, columns.classes),
        upper=np.bincount(cells.columns.ravel() + 1, room.ravel(), len(cells.labels) + 1)[1:],
        note=reference_note("cell", cells.omitted),
    )


@attrs.frozen
class NodeMix(BuiltIn):
    """The ties in each cell but the first of an attribute's mixing matrix, with senders or mode 1 as rows.

    A positive coefficient means that ties in that cell are more likely than in the reference cell.
    """

    name = "nodemix"
    attr: AttributeSpec
    base: Levels = None
    b1levels: Levels = None
    b2levels: Levels = None
    levels: Levels = None
    levels2: Levels = -1

    def declare(self, context: Context) -> BoundTerm:
        if context.network.bipartite:
            rows = context.factor(self.attr, self.levels if self.b1levels is None else self.b1levels, 1)
            columns = context.factor(self.attr, self.levels if self.b2levels is None else self.b2levels, 2)
        elif self.b1levels is None and self.b2levels is None:
            rows = columns = context.factor(self.attr, self.levels)
        else:
            raise InputError("b1levels and b2levels are for bipartite networks. Use levels.")
        # As in R, base=0 leaves the choice to levels2.
        choice = without_base(self.base, self.levels2, -1)
        return mixing(
            context, rows, columns, self.levels2 if choice is None else choice, f"mix.{rows.name}.\0"
        )


@attrs.frozen
class MixingMatrix(BuiltIn):
    """As `nodemix`, and also for two attributes, `A ~ B`, or one margin, `A ~ .` or `. ~ B`.

    The left attribute is the sender's or mode 1's. With two attributes, an undirected tie counts once from
    each end. A positive coefficient means that ties in that cell are more likely than in the reference cell.
    """

    name = "mm"
    attrs: AttributeSpec
    levels: Levels = None
    levels2: Levels = -1

    def declare(self, context: Context) -> BoundTerm:
        specs, levels = _two_sides(self.attrs), (self.levels, self.levels)
        if isinstance(self.levels, Formula):
            levels = _two_choices(self.levels)
        sides = []
        for spec, choice, side in zip(specs, levels, MODES, strict=True):
            if spec is None:
                sides.append(Factor(".", np.array(["."]), context.one_class))
            else:
                factor = context.factor(spec, choice, side.mode if context.network.bipartite else None)
                values = np.array([f"{factor.name}={level}" for level in factor.labels])
                sides.append(Factor(factor.name, values, factor.codes))
        rows, columns = sides
        same = context.kind == "U" and rows.labels == columns.labels
        return mixing(context, rows, rows if same else columns, self.levels2, "mm[\0]", ",")


def _two_sides(spec: AttributeSpec) -> list[AttributeSpec | None]:
    def one(node: Node) -> AttributeSpec | None:
        if isinstance(node, Constant) and isinstance(node.value, str):
            return node.value
        return None if isinstance(node, Name) and node.name == "." else Formula(None, node, node.text)

    return [one(spec.left or spec.right), one(spec.right)] if isinstance(spec, Formula) else [spec, spec]


def _two_choices(levels: Formula) -> tuple[Levels, Levels]:
    first, second = (value_of(node) for node in (levels.left or levels.right, levels.right))
    return None if first == "." else first, None if second == "." else second


@attrs.frozen
class DifferenceCategories(BuiltIn):
    """For each non-zero difference in a numeric attribute between any two nodes, the ties that span it.

    A positive coefficient means that ties across that difference are more likely than between equal nodes.
    """

    name = "absdiffcat"
    attr: AttributeSpec
    base: Levels = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        covariate = context.covariate(self.attr)
        values, codes = np.unique(covariate.values, return_inverse=True)
        check_limit(len(values) ** 2, MOST_CELLS, f"pairs of values of {covariate.name}")
        gaps, cells = np.unique(np.abs(values[:, None] - values), return_inverse=True)
        chosen = (
            select(Labels(gaps[1:]), without_base(self.base, self.levels), covariate.name, noun="gap") + 1
        )
        check_limit(len(chosen), MAX_STATISTICS, f"differences in {covariate.name}, each a statistic,")
        columns = numbering(chosen, len(gaps))[cells].reshape(len(values), -1)
        classes = codes.astype(np.int32)
        names = [f"absdiff.{covariate.name}.{label(gap)}" for gap in gaps[chosen]]
        return counting(names, partial(pairs.Mixing, classes, classes, columns), classes=classes)


def node_effects(context: Context, side: Side, stem: str, choice: Levels) -> BoundTerm:
    """Numbers choose by position in the mode, and text by id. Names have network-wide positions."""
    inside = np.flatnonzero(in_mode(context.network, side.mode))
    ids = np.array(context.network.ids, object)[inside]
    factor = Factor("The network", ids, numbering(inside, context.network.n_nodes)[:-1]).select(
        choice, "node"
    )
    check_limit(len(factor), MAX_STATISTICS, "nodes, each a statistic,")
    nodes = np.argsort(factor.codes)[-len(factor) :]
    return tie_ends(context, side, factor, [f"{stem}{node + 1}" for node in nodes.tolist()], "node")


@attrs.frozen
class Sociality(BuiltIn):
    """The degree of each node but the first. With `attr`, only ties inside the node's level count.

    A positive coefficient means that the node has more ties than the reference node.
    """

    name = "sociality"
    networks = "UB"
    attr: AttributeSpec | None = None
    base: Levels = None
    levels: Levels = None
    nodes: Levels = -1

    def declare(self, context: Context) -> BoundTerm:
        term = node_effects(context, self.side, self.name, without_base(self.base, self.nodes, -1))
        if self.attr is None:
            return term
        factor = context.factor(self.attr, self.levels)
        names = [f"{name}.{factor.name}" for name in term.names]
        return product(term, matches(context, factor, "", False), names)


@attrs.frozen
class Sender(BuiltIn):
    """The out-degree of each node but the first.

    A positive coefficient means that the node sends more ties than the reference node.
    """

    name = "sender"
    networks = "D"
    side = OUT
    base: Levels = None
    nodes: Levels = -1

    def declare(self, context: Context) -> BoundTerm:
        return node_effects(context, self.side, self.name, without_base(self.base, self.nodes, -1))


class Receiver(Sender):
    """The in-degree of each node but the first.

    A positive coefficient means that the node receives more ties than the reference node.
    """

    name = "receiver"
    side = IN


@attrs.frozen
class ModeSociality(BuiltIn):
    """The degree of each of the {nodes} but the first.

    A positive coefficient means that the node has more ties than the reference node.
    """

    name = "{prefix}sociality"
    sides = MODES
    nodes: Levels = -1

    def declare(self, context: Context) -> BoundTerm:
        return node_effects(context, self.side, self.name, self.nodes)
