"""Tables as grids of cells, without their titles, comments and empty rows."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, islice
from typing import Literal

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.errors import InputError, listing, located, suggestion
from ergmkit.network.cells import Notation, is_number, tidy
from ergmkit.network.network import Attribute
from ergmkit.network.reading import Reading
from ergmkit.network.vocabulary import Vocabulary

HeaderTest = Callable[[list[str]], bool]
TOP_ROWS = 20
"""A header is looked for among this many rows."""
_TOTALS = ("total", "totals", "sum", "all", "grandtotal")


def plain_name(name: str) -> str:
    """A heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@attrs.frozen(eq=False)
class Grid:
    """The cell in row i and column j is `words[codes[i, j]]`, so each distinct word is parsed only once."""

    words: list[str]
    """Distinct and tidy. The first is the empty one."""
    codes: IntArray
    lines: IntArray
    """Where each row stands in the file."""
    widths: IntArray
    """The cells that each row had, counting empty ones."""
    notation: Notation
    has_header: bool | None = None
    """Whether the first row names the columns, where that is known."""
    comments: str = ""
    notes: tuple[str, ...] = ()

    def row(self, index: int) -> list[str]:
        return [self.words[code] for code in self.codes[index].tolist()]

    def column(self, index: int) -> list[str]:
        return list(map(self.words.__getitem__, self.codes[:, index].tolist()))

    def take(self, rows: slice | IntArray, columns: slice = slice(None)) -> Grid:
        codes = self.codes[rows, columns]
        return attrs.evolve(self, codes=codes, lines=self.lines[rows], widths=self.widths[rows])

    def below_header(self) -> Grid:
        """The other rows. Files that were joined end to end repeat their header."""
        body = self.take(np.flatnonzero((self.codes != self.codes[0]).any(axis=1)))
        beyond = np.flatnonzero(body.codes[:, self.widths[0] :].any(axis=1))
        if len(beyond):
            raise InputError(
                f"line {body.lines[beyond[0]]} has more cells than the header. A value that holds the "
                "delimiter, such as a number with a decimal comma, must be in quotes."
            )
        return body

    def distinct(self, codes: IntArray) -> tuple[list[str], IntArray]:
        """The words among `codes`, and the codes renumbered to index them."""
        used = np.zeros(len(self.words), dtype=bool)
        used[codes] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return list(compress(self.words, used.tolist())), renumbered[codes]

    def are_values(self, codes: IntArray) -> bool:
        return all(map(self.notation.is_value, self.distinct(codes)[0]))

    def numbers(self) -> FloatArray:
        """Every cell as a number, with NaN for a missing one."""
        words, codes = self.distinct(self.codes)
        values = self.notation.numbers(words)
        if values is not None:
            return values[codes]
        odd = np.array([not self.notation.is_value(word) for word in words])
        if not odd.any():
            raise InputError(
                'its numbers are not all written with one decimal mark (see decimal="." or ",").'
            )
        row, column = np.argwhere(odd[codes])[0]
        raise InputError(f"line {self.lines[row]}: {words[codes[row, column]]!r} is not a number.")

    def column_numbers(self, column: int) -> FloatArray:
        return self.take(slice(None), slice(column, column + 1)).numbers()[:, 0]

    def attribute(self, column: int, name: str) -> Attribute:
        with located(f"column {name!r}"):
            return self.notation.attribute(*self.distinct(self.codes[:, column]))


def find_column(header: Sequence[str], name: str, option: str) -> int:
    """The column that an option names, in any letter case."""
    for spell in (str, plain_name):
        if spell(name) in (headings := [spell(heading) for heading in header]):
            return headings.index(spell(name))
    raise InputError(
        f"{option}={name!r}: there is no such column among {listing(header, 20)}.{suggestion(name, header)}"
    )


def grid_of(
    rows: Iterable[Sequence[str]],
    reading: Reading,
    is_header: HeaderTest | None = None,
    delimiter: str = "",
) -> Grid:
    """Rows of cells as a grid. With `is_header`, they may have titles above and remarks below."""
    words, cells, widths = _coded(rows)
    filled = np.flatnonzero(cells)
    if not len(filled):
        raise InputError("it is empty.")
    row_of = np.repeat(np.arange(len(widths), dtype=np.int32), widths)[filled]
    column_of = (filled - (np.cumsum(widths) - widths)[row_of]).astype(np.int32)
    counts = np.bincount(row_of, minlength=len(widths))
    kept = np.flatnonzero(counts)
    width = int(column_of.max()) + 1
    if len(kept) * width > 20 * len(cells) + 10**6:
        raise InputError(
            f"line {row_of[column_of.argmax()] + 1} has {width:,} cells, far more than the others."
        )
    codes = np.zeros((len(kept), width), dtype=np.int32)
    codes[(np.cumsum(counts > 0) - 1)[row_of], column_of] = cells[filled]
    grid = Grid(words, codes, kept + 1, widths[kept], Notation(reading.decimal, reading.na, delimiter, words))
    return grid if is_header is None else _table_in(grid, is_header)


def _coded(rows: Iterable[Sequence[str]]) -> tuple[list[str], IntArray, IntArray]:
    """The distinct words, all cells end to end, and each row's length."""
    seen, widths, remaining, count = Vocabulary(), array("i"), iter(rows), 0
    parts = [seen.codes([])]
    while batch := list(islice(remaining, 256)):
        parts.append(seen.codes(list(chain.from_iterable(batch))))
        widths.extend(map(len, batch))
        count += len(parts[-1])
        limits.check_limit(count, limits.MAX_MATRIX_CELLS, "cells")
    words, cells, joined = seen.words, np.concatenate(parts), "".join(seen.words)
    if joined.isascii() and "'" not in joined and list(map(str.strip, words)) == words:
        return words, cells, np.asarray(widths)
    tidied = Vocabulary()
    merged = tidied.codes(list(map(tidy, words)))
    return tidied.words, merged[cells], np.asarray(widths)


def _table_in(grid: Grid, is_header: HeaderTest) -> Grid:
    filled = np.count_nonzero(grid.codes, axis=1)
    first = _title_rows(grid, filled, is_header)
    last = len(filled) - _remark_rows(grid.take(slice(first, None)), filled[first:])
    skipped = [" ".join(filter(None, grid.row(row))) for row in (*range(first), *range(last, len(filled)))]
    table = grid.take(slice(first, last))
    used = np.flatnonzero(table.codes.any(axis=0))
    left, right = int(used[0]), int(used[-1]) + 1
    table = attrs.evolve(table.take(slice(None), slice(left, right)), widths=table.widths - left)
    if skipped:
        shown = listing((repr(text[:60]) for text in skipped), 3)
        table = attrs.evolve(table, notes=(f"Text around the table was skipped: {shown}.",))
    return without_totals(_with_corner(table), "row")


def without_totals(grid: Grid, side: Literal["row", "column"]) -> Grid:
    """Leave out a last row or column of totals."""
    codes = grid.codes if side == "row" else grid.codes.T
    if (
        min(codes.shape) < 2
        or plain_name(grid.words[codes[-1, 0]]) not in _TOTALS
        or not _is_sum(grid, codes)
    ):
        return grid
    kept = (slice(-1), slice(None)) if side == "row" else (slice(None), slice(-1))
    return attrs.evolve(grid.take(*kept), notes=(*grid.notes, f"The {side} of totals was skipped."))


def _is_sum(grid: Grid, codes: IntArray) -> bool:
    """Whether the last row sums those above it. A node may be called Total too."""
    if not grid.are_values(codes[-1, 1:]):
        return False
    sums = []
    for column in codes.T[1:]:
        words, places = grid.distinct(column[1:])
        values = grid.notation.numbers(words) if column[-1] else None
        if values is not None:
            sums.append(np.isclose(np.nansum(values[places[:-1]]), values[places[-1]], rtol=1e-3))
    return 2 * sum(sums) > len(sums) > 0


def _title_rows(grid: Grid, filled: IntArray, is_header: HeaderTest) -> int:
    top = [grid.row(row) for row in range(min(len(filled), TOP_ROWS))]
    usual = int(np.median(filled))
    for row, cells in enumerate(top):
        if is_header(cells) and filled[row] >= usual - 1:
            return row
    lone = [filled[row] == 1 and not is_number(max(cells)) for row, cells in enumerate(top)]
    titles = lone.index(False) if False in lone else 0
    for row in range(titles + 1, len(top)):
        if filled[row - 1] >= usual - 1:
            break
        if grid.lines[row] > grid.lines[row - 1] + 1 and not is_number(top[0][0]):
            return row  # Short rows above an empty one are a title, even if they hold the delimiter.
    return titles


def _remark_rows(grid: Grid, filled: IntArray) -> int:
    """The sentences that follow the table after an empty row."""
    for row in range(len(filled) - 1, max(len(filled) - TOP_ROWS, 0), -1):
        if filled[row] > 1 or filled.max() == 1 or " " not in max(grid.row(row)):
            break
        if grid.lines[row] > grid.lines[row - 1] + 1:
            return len(filled) - row
    return 0


def _with_corner(grid: Grid) -> Grid:
    """R's write.table gives the column of row names no heading, which leaves the header one cell short."""
    width = grid.codes.shape[1]
    short = width > 2 and grid.widths[0] == width - 1 and (grid.widths[1:] == width).all()
    if not short or not grid.codes[0, 0] or len(np.unique(grid.codes[1:, 0])) < len(grid.codes) - 1:
        return grid
    numbered = grid.column(0)[1:] == [str(row) for row in range(1, len(grid.codes))]
    if grid.notation.delimiter == "," and not numbered and len(grid.codes) != width:
        return grid  # More likely a decimal comma without quotes.
    codes = grid.codes.copy()
    codes[0] = np.roll(codes[0], 1)
    return attrs.evolve(grid, codes=codes, widths=np.full_like(grid.widths, width))
