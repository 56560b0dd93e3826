"""Operators that count a formula on some of the ties, some of the nodes or the undirected network."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, Call, Formula, select
from ergmkit.formula.arguments import value_of
from ergmkit.formula.attributes import read_column
from ergmkit.formula.expressions import names_in
from ergmkit.formula.levels import numbering
from ergmkit.formula.syntax import Constant, Name, Node, deparse
from ergmkit.network import Network, PairValues
from ergmkit.network.network import key_pairs, pair_keys, pairs_among, tidy_pairs
from ergmkit.terms.base import Operator
from ergmkit.terms.combining import (
    COMPARISONS,
    filtered,
    joint_classes,
    on_subgraph,
    renamed,
    side_by_side,
    symmetrized,
)
from ergmkit.terms.factors import matches
from ergmkit.terms.kernels import operators


def runs(context: Context, formula: Formula, name: str, shown: str, typed: str) -> list[BoundTerm]:
    """Dependent terms in a row share one derived graph. Dyad-independent ones need none, and stay apart.

    The operator's second argument is `shown` in the names, and `typed` in a formula.
    """
    found = []
    for _, terms in itertools.groupby(context.bind(formula), lambda term: term.reach == Reach.PAIR):
        term = renamed(side_by_side(list(terms)), f"{name}({shown})~")
        found.append(
            attrs.evolve(term, replacement=term.replacement and f"{name}(~{term.replacement}, {typed})")
        )
    return found


@attrs.frozen
class Filter(Operator):
    """A formula on the ties at which a filter is not zero.

    The filter is one dyad-independent statistic. It may be negated with `!` or compared with a number, as in
    `F(~triangle, ~absdiff('age') < 5)`.

    A positive coefficient means what it means for the term itself, among those ties.
    """

    name = "F"
    formula: Formula
    filter: Formula

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        node, comparison, threshold = self.filter.right, "!=", 0.0
        if isinstance(node, Call) and node.name == "!":
            node, comparison = node.operands[0], "=="
        elif isinstance(node, Call) and node.name in COMPARISONS:
            comparison, threshold = node.name, value_of(node.operands[1])
            node = node.operands[0]
        test = side_by_side(context.bind(Formula(None, node, node.text)))
        if len(test.names) != 1 or test.reach != Reach.PAIR or not isinstance(threshold, int | float):
            raise InputError(
                "the filter must be one dyad-independent statistic, alone or compared with a number."
            )
        terms = runs(context, self.formula, self.name, deparse(self.filter.right), self.filter.text)
        return [filtered(context, term, test, comparison, threshold) for term in terms]


@attrs.frozen
class NodeMatchFilter(Operator):
    """A formula on the ties whose ends have the same level of an attribute.

    A positive coefficient means what it means for the term itself, among those ties.
    """

    name = "NodematchFilter"
    formula: Formula
    attr: AttributeSpec

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        factor = context.factor(self.attr)
        spelt = self.attr.text if isinstance(self.attr, Formula) else str(np.ravel(self.attr).tolist())
        terms = runs(context, self.formula, self.name, factor.name, spelt)
        return [filtered(context, term, matches(context, factor, "", False)) for term in terms]


@attrs.frozen(eq=False, kw_only=True)
class InducedContext(Context):
    """Dyad covariates are aligned with the whole network, and then cut down."""

    whole: Context
    nodes: IntArray

    def dyad_values(self, name: str) -> PairValues:
        values, directed = self.whole.dyad_values(name), self.network.directed
        if values.dense is not None:
            first = self.network.n_mode1
            block = np.ix_(self.nodes[:first], self.nodes[first:] - values.first_column)
            return PairValues(directed, values.dense[block], first_column=first or 0)
        ends, kept = _renumbered(key_pairs(values.keys), self.whole.network, self.nodes, self.network.n_mode1)
        order = np.argsort(keys := pair_keys(ends))
        return PairValues(directed, keys=keys[order], values=values.values[kept][order])


def _renumbered(
    pairs: IntArray, whole: Network, nodes: IntArray, n_mode1: int | None
) -> tuple[IntArray, IntArray]:
    """The pairs that lie in the subgraph, under its numbers, and their places among `pairs`."""
    ends = numbering(nodes, whole.n_nodes)[pairs]
    ends = ends if whole.directed else np.sort(ends, axis=1)
    inside = (ends >= 0).all(axis=1)
    if n_mode1 is not None:
        inside &= (ends[:, 0] < n_mode1) & (ends[:, 1] >= n_mode1)
    return ends[inside], np.flatnonzero(inside)


def _induced(context: Context, nodes: IntArray, n_mode1: int | None) -> Context:
    whole = context.network
    directed = whole.directed and n_mode1 is None
    attributes = {name: column.at(nodes) for name, column in whole.attributes.items()}
    edges = tidy_pairs(_renumbered(whole.edges, whole, nodes, n_mode1)[0], directed)
    ids = [whole.ids[node] for node in nodes.tolist()]
    network = Network(ids, edges, directed, n_mode1, attributes, whole.dyad_covariates)
    return InducedContext(
        network, context.terms, context.counts, context.progress, whole=context, nodes=nodes
    )


def _node_set(network: Network, node: Node) -> IntArray:
    if isinstance(node, Constant) and isinstance(node.value, str):
        node = Name(node.value, node.text)
    if not any(names_in(node)):
        return np.sort(select(network.ids, value_of(node), "The network", noun="node"))
    flags = read_column(network, node).values
    if flags.dtype.kind not in "biuf" or not np.isin(flags, (0, 1)).all():
        raise InputError(f"{node.text} must be TRUE or FALSE for each node, as in ~group == 'a'.")
    if not flags.any():
        raise InputError(f"{node.text} holds for no node.")
    return np.flatnonzero(flags)


@attrs.frozen
class Subgraph(Operator):
    """A formula on the subgraph of some nodes, given by a condition or by their positions.

    Two sets without a node in common, `senders ~ receivers`, give the bipartite graph of the ties from the
    first to the second.

    A positive coefficient means what it means for the term itself, in that subgraph.
    """

    name = "S"
    formula: Formula
    attrs: Formula = attrs.field(metadata={"help": "The nodes, as in ~group == 'a' or ~1:10."})

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        network, sides = context.network, [side for side in (self.attrs.left, self.attrs.right) if side]
        sets = [_node_set(network, side) for side in sides]
        tails, heads = sets[0], sets[-1]
        if network.n_mode1 is not None:
            tails, heads = tails[tails < network.n_mode1], heads[heads >= network.n_mode1]
            if not (len(tails) and len(heads)):
                raise InputError("the subgraph needs nodes of both modes, with mode 1 to the left of ~.")
        if np.array_equal(tails, heads):
            inner = _induced(context, tails, None)
        elif np.intersect1d(tails, heads).size:
            raise InputError("the two sets of nodes must be equal or have no node in common.")
        else:
            inner = _induced(context, np.concatenate([tails, heads]), len(tails))
        shift, size = inner.network.n_mode1 or 0, network.n_nodes
        rows, columns = numbering(tails, size)[:-1], numbering(heads, size)[:-1]
        columns[heads] += shift
        found = []
        for term in runs(inner, self.formula, self.name, ",".join(map(deparse, sides)), self.attrs.text):
            # Every node takes the class that it has in the subgraph, split by the set that it is in.
            classes = (
                None if term.classes is None else np.append(term.classes + 1, 0)[np.maximum(rows, columns)]
            )
            kernel = partial(operators.Induced, term, inner.network, rows, columns)
            whole = attrs.evolve(term, classes=joint_classes(classes, (rows >= 0).astype(np.int32)))
            found.append(on_subgraph(whole, kernel, context.one_class))
        return found


@attrs.frozen
class Symmetrize(Operator):
    """A formula on the undirected network that a directed one gives by a rule.

    A positive coefficient means what it means for the term itself, in that network.
    """

    name = "Symmetrize"
    networks = "D"
    formula: Formula
    rule: Literal["weak", "strong", "upper", "lower"] = "weak"

    def expand(self, context: Context) -> Sequence[BoundTerm]:
        edges = context.network.edges
        rising, returned = edges[:, 0] < edges[:, 1], pairs_among(edges[:, ::-1], edges)
        kept = {"weak": rising | ~rising, "strong": returned, "upper": rising, "lower": ~rising}[self.rule]
        network = attrs.evolve(context.network, directed=False).with_edges(edges[kept])
        inner = Context(network, context.terms, context.counts, context.progress)
        terms = runs(inner, self.formula, self.name, self.rule, repr(self.rule))
        return [symmetrized(context, term, self.rule) for term in terms]
