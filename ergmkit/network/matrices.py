"""Adjacency, incidence and covariate matrices, with or without labels."""

from __future__ import annotations

import re
from collections.abc import Callable

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing, located
from ergmkit.network.cells import as_ids, is_number
from ergmkit.network.draft import Draft, index_of, numbered, places_in, two_mode_ids
from ergmkit.network.edge_lists import konect_kind, named_ends
from ergmkit.network.grid import Grid, plain_name, without_totals
from ergmkit.network.reading import Reading

ShapeTest = Callable[[tuple[int, ...]], bool]
_BINARY = {"0", "1", "0.0", "1.0", "true", "false"}


@attrs.frozen(eq=False)
class Matrix:
    values: FloatArray
    """NaN where a cell is missing."""
    rows: list[str] | None = None
    columns: list[str] | None = None
    blank: BoolArray | None = None
    """The missing cells that were left empty."""
    notes: tuple[str, ...] = ()
    first_id: int = 1


@attrs.frozen(eq=False)
class SparseMatrix:
    """The cells of a matrix that are not zero."""

    shape: tuple[int, int]
    cells: IntArray
    values: FloatArray
    first_id: int = 0


def is_matrix(grid: Grid, reading: Reading, fits: ShapeTest | None) -> bool:
    """Whether a grid is a matrix rather than a list of pairs. A covariate is one if its shape `fits`."""
    if reading.format is not None:
        return reading.format == "matrix"
    height, width = map(int, grid.codes.shape)
    top = grid.row(0)
    if height == width > 2 and not is_number(top[0]) and set(top[1:]) == set(grid.column(0)[1:]):
        return True
    if reading.source is not None or named_ends(top, reading) or konect_kind(grid) or min(height, width) < 2:
        return False
    if fits is not None and fits((height, width)) and grid.are_values(grid.codes):
        return True
    inner = grid.codes[1:, 1:]
    binary = all(
        word.lower() in _BINARY or grid.notation.is_gap(word) for word in grid.distinct(inner[:1000])[0]
    )
    if width <= 3:
        hollow = re.fullmatch(r"[0.,]*(e\+00)?", top[0]) and len(set(np.diagonal(grid.codes))) == 1
        if height == width and hollow and grid.are_values(grid.codes):
            return True
        ends_meet = not set(grid.column(0)[1:]).isdisjoint(grid.column(1)[1:])
        return width == 3 and height > 2 and binary and (not ends_meet or grid.are_values(grid.codes))
    if binary or (not top[0] and grid.are_values(inner)):
        return True
    if not grid.are_values(inner[:, :1]):
        return False
    if grid.are_values(
        grid.codes[1:, 0]
    ):  # Weights without row labels, or numbered ties with further columns.
        return abs(height - width) <= 1 or (width > 5 and grid.are_values(grid.codes))
    return len(np.unique(grid.codes[:, 0])) == height


def matrix_of(grid: Grid, reading: Reading) -> Matrix:
    grid = without_totals(grid, "column")
    has_rows, has_columns = _labelled(grid)
    if reading.header is not None:
        has_columns = reading.header
        has_rows = has_rows or (has_columns and len(grid.codes) == grid.codes.shape[1])
    body = grid.take(slice(int(has_columns), None), slice(int(has_rows), None))
    if not body.codes.size:
        raise InputError("the matrix has no cells.")
    short = np.flatnonzero(body.widths < grid.codes.shape[1])
    steps = np.diff(body.widths)
    if len(short) and grid.notation.delimiter and not ((steps == 1).all() and has_rows == has_columns):
        raise InputError(
            f"line {body.lines[short[0]]} has {body.widths[short[0]]} cells, "
            f"but the matrix is {grid.codes.shape[1]} wide."
        )
    rows = as_ids(grid.column(0)[has_columns:]) if has_rows else None
    columns = as_ids(grid.row(0)[has_rows:]) if has_columns else None
    return labelled(body.numbers(), rows, columns, blank=body.codes == 0, notes=grid.notes)


def _labelled(grid: Grid) -> tuple[bool, bool]:
    """Whether the first column and the first row hold labels."""
    height, width = grid.codes.shape
    top, side = grid.row(0), grid.column(0)
    rows, columns = not grid.are_values(grid.codes[1:, 0]), not grid.are_values(grid.codes[0, 1:])
    # Labels that are numbers all differ, which rows of values seldom do.
    top_differs, side_differs = (
        all(cells[1:]) and len(set(cells[1:])) == len(cells) - 1 for cells in (top, side)
    )
    if rows and columns:
        return True, True
    if rows:
        return True, not top[0] or (top_differs and height != width - 1)
    if columns:
        return not top[0] or (side_differs and height - 1 != width), True
    if top_differs and side_differs and not is_number(top[0]):
        diagonal_is_blank = height == width and not np.diagonal(grid.codes).any() and set(top) != set(side)
        return not diagonal_is_blank, not diagonal_is_blank
    counting = (numbered(width, 0), numbered(width))
    return False, height == width + 1 and width > 2 and top in counting


def labelled(
    values: FloatArray,
    rows: list[str] | None,
    columns: list[str] | None,
    blank: BoolArray | None = None,
    notes: tuple[str, ...] = (),
) -> Matrix:
    """A matrix whose columns, if they are the same nodes as its rows, are in the same order."""
    for side, labels in (("row", rows), ("column", columns)):
        if labels is not None:
            if "" in labels:
                raise InputError(f"{side} {labels.index('') + 1} of the matrix has no label.")
            with located(f"its {side} labels"):
                index_of(labels)
    height, width = values.shape
    if columns is not None and columns == [f"V{place}" for place in numbered(width)]:
        # R's names for a matrix that has none.
        columns = None if rows in (None, numbered(height)) else columns
        rows = None if columns is None else rows
    if height == width and (rows is None or columns is None):
        rows = columns = rows or columns
    elif height == width and rows is not None and columns is not None:
        for spell in (str, _unmangled):
            spelt = [spell(label) for label in columns]
            order = places_in(dict(zip(spelt, range(width), strict=True)), [spell(label) for label in rows])
            if len(set(order.tolist()) - {-1}) == width:
                if (order != np.arange(width)).any():
                    values, blank = values[:, order], None if blank is None else blank[:, order]
                columns = rows
                break
    return Matrix(values, rows, columns, blank, notes)


def _unmangled(label: str) -> str:
    """R turns the headings "Mary Ann" and 7 into Mary.Ann and X7."""
    return re.sub(r"^x(?=\d)", "", plain_name(label))


def empty_triangle(empty: BoolArray) -> BoolArray | None:
    """The triangle of a square matrix that is wholly `empty`, unless both are."""
    upper = ~np.tri(len(empty), dtype=bool)
    halves = [half for half in (upper, upper.T) if empty[half].all()]
    return halves[0] if len(halves) == 1 else None


def matrix_draft(matrix: Matrix, two_mode: bool | None, directed: bool | None = None) -> Draft:
    """The network of an adjacency or incidence matrix."""
    asked, two_mode = two_mode, _is_two_mode(matrix, two_mode)
    if two_mode and directed and not asked:
        raise InputError(
            "the matrix has {} rows and {} columns, which makes it two-mode: leave out directed=true. "
            'If it lists ties, give each a row and say format="edges".'.format(*matrix.values.shape)
        )
    values, blank, notes = matrix.values, matrix.blank, list(matrix.notes)
    paired = np.ones(values.shape, dtype=bool) if two_mode else ~np.eye(len(values), dtype=bool)
    if blank is not None and (blank & paired).any():
        has_zeros = ((values == 0) & paired).any()
        half = None if two_mode or (directed and not has_zeros) else empty_triangle(blank)
        if half is not None:
            values, blank = np.where(half, values.T, values), np.where(half, blank.T, blank)
            notes.append("One triangle of the matrix is empty, so it was read as symmetric.")
        if (blank & paired).any():
            meaning = "unobserved pairs, since it has zeros too" if has_zeros else "no tie"
            notes.append(f"Empty cells of the matrix were read as {meaning}.")
            values = values if has_zeros else np.where(blank, 0.0, values)
    listed = (values != 0) & (paired | ~np.isnan(values))
    sparse = SparseMatrix((len(values), values.shape[1]), np.argwhere(listed), values[listed])
    return sparse_draft(sparse, two_mode, attrs.evolve(matrix, notes=tuple(notes)))


def sparse_draft(matrix: SparseMatrix, two_mode: bool, labels: Matrix) -> Draft:
    height, width = matrix.shape
    draft = Draft(labels.rows or numbered(height, labels.first_id), matrix.cells, "matrix", matrix.values)
    draft.notes = list(labels.notes)
    if labels.rows is None or (two_mode and labels.columns is None):
        draft.nodes_from = "positions"
    if two_mode:
        columns = labels.columns or numbered(width, labels.first_id + height)
        draft.ids, draft.second_mode = two_mode_ids(draft.ids, columns, draft.notes)
        draft.pairs, draft.direction = matrix.cells + np.array([0, height]), "undirected"
        draft.notes.append(f"The matrix was read as two-mode: {height:,} rows and {width:,} columns.")
    return draft


def _is_two_mode(matrix: Matrix, asked: bool | None) -> bool:
    height, width = map(int, matrix.values.shape)
    rows, columns = matrix.rows or [], matrix.columns or []
    if rows and rows == columns:
        return bool(asked) and all(map(str.isdigit, rows))
    if asked:
        return True
    option = "If rows and columns are different kinds of node, say bipartite=true."
    if not set(rows).isdisjoint(columns):
        unmatched = sorted(set(rows) ^ set(columns))
        raise InputError(f"these labels are not both a row and a column: {listing(unmatched)}. {option}")
    if height == width and rows and asked is None:
        raise InputError(
            f"the matrix is square, but its rows and columns have different labels. {option} "
            "If they are the same nodes in the same order, say bipartite=false."
        )
    if height != width and (asked is False or (abs(height - width) == 1 and not (rows and columns))):
        raise InputError(f"the matrix is not square: it has {height} rows and {width} columns. {option}")
    return height != width
