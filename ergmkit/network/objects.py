"""Graphs, frames and arrays of other libraries. None is imported here: each is known by its module."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.errors import InputError, located
from ergmkit.network.cells import attribute_of, text_of, tidy
from ergmkit.network.draft import UNOBSERVED, Draft, attributes_of, graph_draft, name_nodes
from ergmkit.network.edge_lists import named_ends
from ergmkit.network.grid import Grid, grid_of
from ergmkit.network.matrices import Matrix, SparseMatrix, labelled
from ergmkit.network.network import Attribute
from ergmkit.network.node_tables import NodeTable, has_id_column
from ergmkit.network.reading import Reading


def comes_from(item: object, library: str) -> bool:
    return any(f"{kind.__module__}.".startswith(f"{library}.") for kind in type(item).__mro__)


def is_frame(item: object) -> bool:
    return comes_from(item, "pandas") and hasattr(item, "columns")


def open_object(item: Any, reading: Reading) -> Draft | Grid | Matrix | SparseMatrix:
    if comes_from(item, "networkx") and hasattr(item, "is_directed"):
        keys, records = list(item.nodes), [record for _, record in item.nodes(data=True)]
        ties, unobserved = list(item.edges(data=True)), item.graph.get(UNOBSERVED, ())
        draft = graph_draft(keys, records, ties, item.is_directed(), reading, _pairs_in(unobserved))
        draft.node_keys = keys
        return draft
    if comes_from(item, "igraph") and hasattr(item, "vs"):
        return _igraph_draft(item, reading)
    if comes_from(item, "scipy.sparse") and item.ndim == 2:
        cells = item.tocoo(copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        return SparseMatrix(cells.shape, np.column_stack([cells.row, cells.col]), cells.data.astype(float))
    if comes_from(item, "pandas") and not is_frame(item) and _has_pair_index(item):
        item = item.rename_axis(["source", "target"]).rename("weight").reset_index()
    if is_frame(item):
        return _open_frame(item, reading)
    if isinstance(item, np.ndarray) and item.ndim == 2 and item.dtype.kind in "biuf":
        if reading.format == "matrix" or not (reading.format == "edges" or _lists_pairs(item)):
            return _array_matrix(item)
        item = list(map(tuple, item.tolist()))
    return _open_rows(item, reading)


def _has_pair_index(series: Any) -> bool:
    """As `stack` and `groupby` give."""
    return hasattr(series, "index") and series.index.nlevels == 2


def _lists_pairs(array: Any) -> bool:
    """Whether an array has two columns of node numbers, and perhaps one of weights."""
    height, width = array.shape
    if width not in (2, 3) or (height == width and (width == 3 or not array.diagonal().any())):
        return False
    ends = array[:, :2]
    return bool(height < 2 or (ends.max() > 1 and (ends == np.floor(ends)).all()))


def _pairs_in(unobserved: Any) -> list[tuple[Any, Any]]:
    """GraphML keeps the list as JSON."""
    try:
        listed = json.loads(unobserved) if isinstance(unobserved, str) else unobserved
        return [(tail, head) for tail, head in listed]
    except (TypeError, ValueError):
        raise InputError(f"the graph's attribute {UNOBSERVED!r} must be a list of pairs.") from None


def _igraph_draft(graph: Any, reading: Reading) -> Draft:
    records = [vertex.attributes() for vertex in graph.vs]
    ties = [(*edge.tuple, edge.attributes()) for edge in graph.es]
    unobserved = _pairs_in(graph[UNOBSERVED]) if UNOBSERVED in graph.attributes() else []
    draft = graph_draft(range(graph.vcount()), records, ties, graph.is_directed(), reading, unobserved)
    return name_nodes(draft, ("name",))


def _array_matrix(array: Any) -> Matrix:
    limits.check_limit(array.size, limits.MAX_MATRIX_CELLS, "cells")
    if not array.size:
        raise InputError("the matrix has no cells.")
    return Matrix(np.array(np.ma.filled(array.astype(float), np.nan)), first_id=0)


def _open_rows(item: Any, reading: Reading) -> Grid | Matrix:
    """Pairs as tuples or as keys with a value each, or a matrix as a list of lists."""
    if isinstance(item, list) or (comes_from(item, "networkx") and isinstance(item, Iterable)):
        item = [  # networkx gives each tie a dict of attributes.
            (*tie[:2], tie[-1].get("weight", 1))
            if isinstance(tie, tuple) and len(tie) > 2 and isinstance(tie[-1], dict)
            else tie
            for tie in item
        ]
    if isinstance(item, Mapping) and all(isinstance(key, tuple) for key in item):
        item = [(*pair, value) for pair, value in item.items()]
    iterable = (
        isinstance(item, Iterable) and not isinstance(item, Mapping | bytes) and getattr(item, "ndim", 1) > 0
    )
    rows = list(item) if iterable else [item]
    if not all(isinstance(row, list | tuple | np.ndarray) and getattr(row, "ndim", 1) == 1 for row in rows):
        raise InputError(
            "expected a path, a networkx or igraph graph, a pandas frame, a matrix or a list of pairs, "
            f"not this {type(item).__name__}."
        )
    square = len(rows) > 2 and all(not isinstance(row, tuple) and len(row) == len(rows) for row in rows)
    if reading.format == "matrix" or (square and reading.format is None):
        try:
            return _array_matrix(np.array(rows, dtype=float).reshape(len(rows), -1))
        except (TypeError, ValueError):
            raise InputError("a matrix needs rows of numbers, all of one length.") from None
    header = ["source", "target", "weight"][: max([2, *map(len, rows)])]
    return grid_of([header, *([text_of(cell) for cell in row[:3]] for row in rows)], reading)


def _values(column: Any) -> list[Any]:
    """A pandas column or index as plain values, with None for each kind of missing one."""
    pairs = zip(column.tolist(), np.asarray(column.isna()).tolist(), strict=True)
    return [None if absent else value for value, absent in pairs]


def _texts(column: Any, missing: str = "") -> list[str]:
    codes, distinct = column.factorize()
    words = np.array([*(tidy(text_of(value)) for value in distinct.tolist()), missing], dtype=object)
    return list(words[codes])


def _is_counted(index: Any) -> bool:
    """Whether an index is the one that pandas makes up."""
    return index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


def _open_frame(frame: Any, reading: Reading) -> Grid | Matrix:
    if frame.index.nlevels > 1:
        frame = frame.reset_index()
    header = _texts(frame.columns)
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes) and frame.size
    is_list = reading.format == "edges" or reading.source is not None or named_ends(header, reading)
    if numeric and not is_list:
        rows = _texts(frame.index)
        counted = _is_counted(frame.index), _is_counted(frame.columns)
        labels_say = set(rows) == set(header) or frame.index.dtype.kind not in "iu" or frame.columns.name
        if (
            reading.format == "matrix"
            or labels_say
            or (len(header) > 3 and (counted[1] or len(rows) == len(header)))
        ):
            matrix = _array_matrix(frame.to_numpy(dtype=float, na_value=np.nan))
            if all(counted) and len(rows) != len(header):
                return matrix
            if not counted[0] or len(rows) == len(header) or frame.columns.name:
                labels = None if counted[0] and set(rows) != set(header) else rows
                return attrs.evolve(labelled(matrix.values, labels, header), first_id=0)
    if _is_counted(frame.columns) and len(header) <= 3:
        header = ["source", "target", "weight"][: len(header)]
    columns = [_texts(frame.iloc[:, place], "NA") for place in range(len(header))]
    if frame.index.dtype.kind not in "iu" and not is_list:
        header, columns = ["", *header], [_texts(frame.index), *columns]
    grid = grid_of([header, *zip(*columns, strict=True)], attrs.evolve(reading, decimal="."))
    return attrs.evolve(grid, has_header=True)


def object_node_table(item: Any, reading: Reading) -> NodeTable:
    """A frame, a mapping from column names to values or from ids to records, or a list of ids."""
    if is_frame(item):
        header, columns = _texts(item.columns), [item.iloc[:, place] for place in range(item.shape[1])]
        if item.index.nlevels == 1 and not (_is_counted(item.index) and has_id_column(header, reading)):
            name = text_of(item.index.name)
            header, columns = ["" if name in header else name, *header], [item.index, *columns]

        def attribute(place: int) -> Attribute:
            kind = columns[place].dtype
            with located(f"column {header[place]!r}"):
                return attribute_of(
                    _values(columns[place]), kind.categories if getattr(kind, "ordered", 0) else None
                )

        if header:
            return NodeTable(header, lambda place: _texts(columns[place]), attribute, reading.id)
    if isinstance(item, Mapping) and item and all(isinstance(record, Mapping) for record in item.values()):
        found = attributes_of(list(item.values()))
        item = {**{name: attribute.tolist() for name, attribute in found.items()}, "id": list(item)}
    table = item if isinstance(item, Mapping) else {"id": item}
    if not table or not all(
        isinstance(x, Iterable) and not isinstance(x, str | bytes) for x in table.values()
    ):
        raise InputError("expected a path, a pandas frame, a mapping of columns or a list of ids.")
    lists = [_values(column) if hasattr(column, "isna") else list(column) for column in table.values()]
    if len(set(map(len, lists))) > 1:
        raise InputError("its columns differ in length.")
    return NodeTable(
        list(map(str, table)),
        lambda place: [tidy(text_of(value)) for value in lists[place]],
        lambda place: attribute_of(lists[place]),
        reading.id,
    )
