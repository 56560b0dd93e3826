"""Values for pairs of nodes."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.errors import InputError
from ergmkit.network.cells import text_of
from ergmkit.network.draft import SECOND_MODE, absent_ids, ids_for, index_of, places_in
from ergmkit.network.matrices import empty_triangle
from ergmkit.network.network import Network, pair_keys


@attrs.frozen(eq=False)
class PairValues:
    """A value for each pair in node order: all in `dense`, or those not zero in `keys` and `values`."""

    directed: bool
    dense: FloatArray | None = None
    keys: NDArray[np.int64] = attrs.field(factory=lambda: np.empty(0, np.int64))
    values: FloatArray = attrs.field(factory=lambda: np.empty(0))
    first_column: int = 0
    """The node of the first column of `dense`. With two modes, rows are of mode 1 and columns of mode 2."""

    def at(self, pairs: IntArray) -> FloatArray:
        """The value of each (tail, head) row."""
        if self.dense is not None:
            if not self.first_column:
                return self.dense[pairs[:, 0], pairs[:, 1]]
            rows, columns = pairs.min(axis=1), pairs.max(axis=1) - self.first_column
            across = (rows < self.first_column) & (columns >= 0)
            return np.where(across, self.dense[rows * across, columns * across], 0.0)
        if not len(self.keys):
            return np.zeros(len(pairs))
        wanted = pair_keys(pairs if self.directed else np.sort(pairs, axis=1))
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, self.values[places], 0.0)


@attrs.frozen(eq=False)
class DyadCovariate:
    """Values as the user gave them, matched to nodes or levels when a term asks.

    Without `pairs`, `matrix` has a cell for each row and column label. With them it is a vector: the value
    of each listed (row, column), all others being zero.
    """

    matrix: FloatArray
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    pairs: IntArray | None = None
    by_position: bool = False
    """Whether the labels were taken from the order of the nodes."""

    def with_labels(self, ids: Sequence[str], n_mode1: int | None) -> DyadCovariate:
        """Pin a matrix without labels to these nodes, if it has their shape."""
        if self.rows is None or self.columns is None:
            shapes = [(ids, ids)] if n_mode1 is None else [(ids, ids), (ids[:n_mode1], ids[n_mode1:])]
            for rows, columns in shapes:
                if self.matrix.shape == (len(rows), len(columns)):
                    by_position = self.rows is None and self.columns is None
                    rows, columns = self.rows or rows, self.columns or columns
                    return DyadCovariate(self.matrix, rows, columns, by_position=by_position)
        return self

    def aligned(self, network: Network) -> PairValues:
        pinned = self.with_labels(network.ids, network.n_mode1)
        if pinned.rows is None or pinned.columns is None:
            height = network.n_mode1 or network.n_nodes
            raise InputError(
                f"it has {len(self.matrix)} rows, {self.matrix.shape[1]} columns and no labels, but the "
                f"network needs {height} rows and {network.n_nodes - (network.n_mode1 or 0)} columns."
            )
        ids = ids_for([*pinned.rows, *pinned.columns], network.ids, network.attributes)
        if self.pairs is not None:
            index = index_of(ids)
            tails, heads = places_in(index, pinned.rows), places_in(index, pinned.columns)
            pairs = np.column_stack([tails[self.pairs[:, 0]], heads[self.pairs[:, 1]]])
            return _listed_values(network, pairs, self.matrix)
        matrix, first = self.matrix, network.n_mode1
        # Two modes that share their ids have equal labels too, but no symmetry.
        if pinned.rows == pinned.columns and (first is None or ids[-1] in pinned.rows):
            matrix = _completed(matrix, zeros_are_blank=not network.directed)
        if first is not None:
            block = _two_mode_cells(matrix, pinned.rows, pinned.columns, ids, first)
            if not np.isfinite(block).all():
                raise _no_value(network, np.argwhere(~np.isfinite(block))[0] + np.array([0, first]))
            return PairValues(network.directed, block, first_column=first)
        dense = _cells(matrix, pinned.rows, pinned.columns, ids, ids)
        np.fill_diagonal(dense, 0)
        if not np.isfinite(dense).all():
            raise _no_value(network, np.argwhere(~np.isfinite(dense))[0])
        if not network.directed and not np.array_equal(dense, dense.T):
            unequal = np.argwhere(~np.isclose(dense, dense.T, rtol=1e-9, atol=0))
            if len(unequal):
                tail, head = unequal[0]
                raise _two_values(network, unequal[0], dense[tail, head], dense[head, tail])
            dense = (dense + dense.T) / 2
        return PairValues(network.directed, dense)

    def by_levels(self, levels: Sequence[str]) -> FloatArray:
        if self.pairs is not None:
            raise InputError("it must be a matrix with a row and a column for each level.")
        names = [text_of(level) for level in levels]
        matrix = _completed(self.matrix) if self.rows == self.columns else self.matrix
        if self.rows is not None and self.columns is not None and not self.by_position:
            matrix = _cells(matrix, self.rows, self.columns, names, names)
        if matrix.shape != (len(names), len(names)):
            raise InputError(
                f"it has {len(matrix)} rows and {matrix.shape[1]} columns, but there are {len(names)} levels."
            )
        if not np.isfinite(matrix).all():
            row, column = np.argwhere(~np.isfinite(matrix))[0]
            raise InputError(f"the levels {names[row]}, {names[column]} have no finite value.")
        return matrix


def _completed(matrix: FloatArray, zeros_are_blank: bool = False) -> FloatArray:
    """The symmetric matrix, if only one triangle is filled."""
    if len(matrix) != matrix.shape[1]:
        return matrix
    half = empty_triangle(np.isnan(matrix))
    if half is None and zeros_are_blank:
        half = empty_triangle(matrix == 0)
    return matrix if half is None else np.where(half, matrix.T, matrix)


def _cells(
    matrix: FloatArray,
    rows: Sequence[str],
    columns: Sequence[str],
    tails: Sequence[str],
    heads: Sequence[str],
) -> FloatArray:
    found = []
    for side, labels, wanted in (("row", rows, tails), ("column", columns, heads)):
        found.append(places_in(index_of(labels), wanted))
        if (found[-1] < 0).any():
            raise InputError(f"it has no {side} for {absent_ids(wanted, found[-1], labels)}")
    return np.asarray(matrix[np.ix_(*found)], dtype=float)


def _two_mode_cells(
    matrix: FloatArray, rows: Sequence[str], columns: Sequence[str], ids: Sequence[str], n_mode1: int
) -> FloatArray:
    first, second = ids[:n_mode1], ids[n_mode1:]
    if set(second).isdisjoint([*rows, *columns]):
        second = [id.removeprefix(SECOND_MODE) for id in second]
    if set(first).isdisjoint(rows):
        matrix, rows, columns = matrix.T, columns, rows
    return _cells(matrix, rows, columns, first, second)


def _listed_values(network: Network, pairs: IntArray, values: FloatArray) -> PairValues:
    inside = (pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])
    if network.n_mode1 is not None:
        inside &= (pairs < network.n_mode1).sum(axis=1) == 1
    pairs, values = pairs[inside], values[inside]
    if not np.isfinite(values).all():
        raise _no_value(network, pairs[~np.isfinite(values)][0])
    keys, first, same = np.unique(
        pair_keys(pairs if network.directed else np.sort(pairs, axis=1)),
        return_index=True,
        return_inverse=True,
    )
    unequal = np.flatnonzero(~np.isclose(values, values[first][same], rtol=1e-9, atol=0))
    if len(unequal):
        row = unequal[0]
        raise _two_values(network, pairs[row], values[first[same[row]]], values[row])
    kept = values[first] != 0
    return PairValues(network.directed, None, keys[kept], values[first][kept])


def _no_value(network: Network, pair: IntArray) -> InputError:
    return InputError(f"the pair {network.ids[pair[0]]}, {network.ids[pair[1]]} has no finite value.")


def _two_values(network: Network, pair: IntArray, first: float, second: float) -> InputError:
    rule = "" if network.directed else " An undirected network needs symmetric values."
    tail, head = (network.ids[node] for node in pair)
    return InputError(f"the pair {tail}, {head} has two values, {first:.10g} and {second:.10g}.{rule}")
