"""Dyad covariates and unobserved pairs, joined to a network's nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing
from ergmkit.network.covariates import DyadCovariate
from ergmkit.network.draft import (
    SECOND_MODE,
    Draft,
    absent_ids,
    counted,
    ids_for,
    index_of,
    places_in,
    split_ends,
)
from ergmkit.network.edge_lists import pair_table
from ergmkit.network.grid import Grid
from ergmkit.network.matrices import Matrix, SparseMatrix
from ergmkit.network.network import Network, pairs_among, tidy_pairs
from ergmkit.network.reading import Reading
from ergmkit.network.sources import Opened, as_draft, open_pairs


@attrs.frozen(eq=False)
class Nodes:
    """The nodes as the user listed them, before any are sorted or left out."""

    network: Network
    modes: BoolArray | None
    ordered: bool

    def sides(self, shape: tuple[int, ...]) -> tuple[Sequence[str], Sequence[str]] | None:
        """The ids along a matrix without labels, if it has the shape of the network."""
        ids = self.network.ids
        shapes = [(ids, ids)]
        if self.modes is not None:
            first, second = (
                [ids[node] for node in np.flatnonzero(self.modes == mode).tolist()] for mode in (0, 1)
            )
            shapes += [(first, second), (second, first)]
        found = next((sides for sides in shapes if shape == tuple(map(len, sides))), None)
        if found and not self.ordered:
            raise InputError(
                "it has no labels, and the nodes have no one order for it to follow. Label its rows and "
                "columns with the ids, or give a node table in the order of its rows."
            )
        return found

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether a matrix of this shape can be a covariate of the nodes, or of an attribute's levels."""
        return len(shape) == 2 and (shape[0] == shape[1] or self.sides(shape) is not None)

    def lack_marks(self, labels: Sequence[str]) -> bool:
        """Whether the modes share ids, and these labels are without the mark that tells them apart."""
        shared = self.modes is not None and self.network.ids[int(self.modes.argmax())].startswith(SECOND_MODE)
        return shared and not any(label.startswith(SECOND_MODE) for label in labels)

    def marked(self, labels: list[str], pairs: IntArray) -> tuple[list[str], IntArray]:
        """A list of pairs in the network's ids. Where they are shared, the second column is of mode 2."""
        if not self.lack_marks(labels):
            return labels, pairs
        first, second, pairs = split_ends(labels, pairs)
        return [*first, *(SECOND_MODE + label for label in second)], pairs

    def places(self, labels: Sequence[str]) -> IntArray:
        return places_in(index_of(ids_for(labels, self.network.ids, self.network.attributes)), labels)

    def unknown(self, labels: Sequence[str], places: IntArray) -> InputError:
        return InputError(f"the network lacks these nodes: {absent_ids(labels, places, self.network.ids)}")


def _graph(opened: Opened, reading: Reading, nodes: Nodes) -> Draft:
    """A source as a graph whose ids are those of the nodes."""
    if isinstance(opened, SparseMatrix) or (isinstance(opened, Matrix) and opened.rows is None):
        shape = opened.shape if isinstance(opened, SparseMatrix) else opened.values.shape
        sides = nodes.sides(shape)
        if sides is None:
            raise InputError(f"a matrix of {shape[0]} rows and {shape[1]} columns does not fit the nodes.")
        draft = as_draft(opened, reading, two_mode=sides[0] is not sides[1])
        draft.ids = list(sides[0]) if sides[0] is sides[1] else [*sides[0], *sides[1]]
        return draft
    if (
        isinstance(opened, Matrix)
        and opened.columns
        and nodes.lack_marks([*opened.columns, *(opened.rows or ())])
    ):
        columns = [SECOND_MODE + label for label in opened.columns]
        return as_draft(attrs.evolve(opened, columns=columns), reading, two_mode=True)
    draft = as_draft(opened, reading, set(nodes.network.ids))
    if isinstance(opened, Grid):
        draft.ids, draft.pairs = nodes.marked(draft.ids, draft.pairs)
    return draft


def with_unobserved(source: Any, reading: Reading, nodes: Nodes) -> Network:
    """The network with the pairs that `source` lists, or has as ties, made unobserved."""
    network = nodes.network
    listed = _graph(open_pairs(source, reading), reading, nodes)
    places = nodes.places(listed.ids)
    if (places < 0).any():
        raise nodes.unknown(listed.ids, places)
    pairs = places[listed.pairs if listed.weights is None else listed.pairs[listed.weights != 0]]
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if listed.direction == "undirected":
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
    missing = tidy_pairs(np.concatenate([network.missing, pairs]), network.directed)
    hidden = pairs_among(network.edges, missing)
    notes = [f"{counted(hidden.sum(), 'tie')} also listed as missing, and so unobserved."] * bool(
        hidden.any()
    )
    return attrs.evolve(
        network, edges=network.edges[~hidden], missing=missing, notes=(*network.notes, *notes)
    )


def read_covariate(source: Any, reading: Reading, nodes: Nodes, notes: list[str]) -> DyadCovariate:
    """`notes` receives what was assumed, each as the end of a sentence."""
    opened = source if isinstance(source, DyadCovariate) else open_pairs(source, reading, nodes.fits)
    if isinstance(opened, Matrix):
        opened = DyadCovariate(opened.values, opened.rows, opened.columns)
    if isinstance(opened, DyadCovariate):
        if opened.rows is None and opened.columns is None and (sides := nodes.sides(opened.matrix.shape)):
            notes.append("has no labels, so it follows the order of the nodes")
            return DyadCovariate(opened.matrix, *sides, by_position=True)
        return opened
    if isinstance(opened, Grid):
        return _long_table(opened, reading, nodes, notes)
    graph = _graph(opened, reading, nodes)
    pairs, values = graph.pairs, graph.values
    if graph.direction == "undirected":
        pairs, values = _mirrored(pairs, values)
    elif graph.direction == "matrix" and not nodes.network.directed and nodes.modes is None:
        _check_symmetric(graph)
    places = nodes.places(graph.ids)
    if (places < 0).any() and (places >= 0).sum() < nodes.network.n_nodes:
        raise nodes.unknown(graph.ids, places)
    return DyadCovariate(values, graph.ids, graph.ids, pairs)


def _mirrored(pairs: IntArray, values: FloatArray) -> tuple[IntArray, FloatArray]:
    return np.concatenate([pairs, pairs[:, ::-1]]), np.tile(values, 2)


def _check_symmetric(graph: Draft) -> None:
    """A sparse matrix leaves out its zeros, which must mirror each other unless it is one triangle."""
    tails, heads = graph.pairs.T
    lone = graph.pairs[~pairs_among(graph.pairs, graph.pairs[:, ::-1])]
    if len(lone) and (tails < heads).any() and (tails > heads).any():
        tail, head = (graph.ids[node] for node in lone[0])
        raise InputError(f"it is not symmetric: {tail}, {head} has a value, and the reverse has none.")


def _long_table(grid: Grid, reading: Reading, nodes: Nodes, notes: list[str]) -> DyadCovariate:
    network = nodes.network
    table = pair_table(grid, reading, set(network.ids), valued=True)
    name = table.value_column(reading.weight)
    if name is None and table.columns and reading.weight is None:
        numeric = [
            key for key, place in table.columns.items() if grid.are_values(table.others.codes[:, place])
        ]
        if len(numeric) > 1:
            raise InputError(
                f"which column holds the values: {listing(numeric)}? "
                'Name it, as in { file = "pairs.csv", weight = "distance" }.'
            )
        name = [*numeric, *table.columns][0]
    values = np.ones(len(table.pairs)) if name is None else table.values(name)
    pairs = table.pairs
    if (pairs < 0).any():
        raise InputError(f"line {table.others.lines[(pairs < 0).any(axis=1).argmax()]} names only one node.")
    ids, pairs = nodes.marked(table.ids, pairs)
    places = nodes.places(ids)
    ends = places[pairs]
    sides = ends if nodes.modes is None else nodes.modes[ends]
    ends = ends[(ends >= 0).all(axis=1) & (sides[:, 0] != sides[:, 1])]
    listed = len(tidy_pairs(ends, network.directed))
    total = network.n_pairs if nodes.modes is None else int(nodes.modes.sum()) * int((~nodes.modes).sum())
    if network.directed and name is not None and 2 * listed == total == 2 * len(tidy_pairs(ends, False)):
        pairs, values = _mirrored(pairs, values)
        notes.append("lists each pair once, so it was read as symmetric")
    elif listed < total:
        # A table of a larger population is fine if it is complete. Otherwise an unknown id may be a slip.
        if (places < 0).any():
            raise nodes.unknown(ids, places)
        notes.append(f"is 0 for the {counted(total - listed, 'pair')} that it does not list")
    return DyadCovariate(values, ids, ids, pairs)
