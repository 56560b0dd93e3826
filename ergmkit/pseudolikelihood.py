"""The logistic regression of each free, observed pair on its change statistics."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import add
from typing import TypeVar

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Reach
from ergmkit.engine.design import RowCollector
from ergmkit.model import Model
from ergmkit.network.network import key_pairs
from ergmkit.numerics.logistic import LogisticFit, Rows, Sums, fit_logistic
from ergmkit.space import Blocks, joint_labels
from ergmkit.work import Work

T = TypeVar("T")
Piece = Callable[[RowCollector], None]

PAIRS_IN_A_PIECE = 1 << 20
PAIRS_WORTH_GROUPING = 4000
MOST_CELLS = 3000
MOST_ENTRIES_KEPT = 100_000_000
"""Rows past this many non-zero entries, about 1.5 GB, are computed again for each pass."""


class Design:
    """The rows of the observed network, or of the complete network `edges`, in pieces of bounded size.

    The pieces do not depend on the threads, so neither does any sum over them.
    """

    def __init__(self, model: Model, work: Work | None = None, edges: IntArray | None = None) -> None:
        self.model, self.work = model, work or Work()
        self.edges = model.network.edges if edges is None else edges
        self.space = model.observed_space if edges is None else model.space
        self._local = threading.local()
        self._kept: dict[int, Rows] = {}
        self._pieces: list[Piece] = []
        self.visits = float(self.space.size)
        """About how many pairs had their change statistics computed."""
        cells = self._cells()
        if cells is None:
            self._collect(list(_block_pieces(self.space.plain_blocks)))
        else:
            self._collect_by_cells(cells)
        if len(self._kept) == len(self._pieces):
            self._local = threading.local()

    def map(self, function: Callable[[Rows], T]) -> list[T]:
        """A result for each piece. Columns are those of `model.columns`."""

        def apply(index: int) -> T:
            self.work.tick()
            return function(self._kept.get(index) or self._rows(self._pieces[index]))

        return self.work.map(apply, range(len(self._pieces)), heavy=len(self._pieces) > 2)

    def sums(self, coefficients: FloatArray) -> Sums:
        """At a finite coefficient for every column, and then one for an intercept."""
        return _total(self.map(lambda rows: rows.sums(coefficients)))

    def at(self, params: FloatArray) -> Sums:
        """The pseudo-log-likelihood, its score and its information, in the free coefficients."""
        free = self.model.free
        coefficients = self.coefficients()
        coefficients[free] = params
        loglik, score, information = self.sums(np.nan_to_num(coefficients))
        return Sums(loglik, score[free], information[np.ix_(free, free)])

    def coefficients(self) -> FloatArray:
        """For `sums`, with NaN where free. An intercept stands in for a constraint on the number of ties."""
        fixed = np.where(np.isinf(self.model.columns), 0.0, self.model.columns)
        return np.append(fixed, np.nan if self.model.conserved else 0.0)

    def fit(self, excess: FloatArray | float = 0.0, others: Sequence[Design] = ()) -> LogisticFit:
        """The MPLE, with the free statistics raised by `excess` and the rows of `others` added."""
        fixed, free = self.coefficients(), self.model.free
        raised = np.zeros(len(fixed))
        raised[free] = excess

        def sums(coefficients: FloatArray) -> Sums:
            loglik, score, information = _total(design.sums(coefficients) for design in (self, *others))
            return Sums(loglik + float(raised @ coefficients), score + raised, information)

        return fit_logistic(sums, fixed, self.model.density).first(len(free))

    def _rows(self, piece: Piece) -> Rows:
        if not hasattr(self._local, "state"):
            self._local.state = self.model.state(self.edges, self.space)
        collector = RowCollector(self._local.state, np.isinf(self.model.columns).view(np.uint8))
        piece(collector)
        return Rows(*collector.rows())

    def _collect(self, pieces: list[Piece]) -> None:
        def keep(index: int) -> None:
            self.work.tick()
            rows = self._rows(self._pieces[index])
            if sum(len(kept.values) for kept in list(self._kept.values())) < MOST_ENTRIES_KEPT:
                self._kept[index] = rows

        self._pieces += pieces
        self.work.map(keep, range(len(self._pieces) - len(pieces), len(self._pieces)))

    def _cells(self) -> IntArray | None:
        """Node labels that decide the row of a far pair: one joined by no tie and no two-path."""
        terms, space = self.model.terms + self.model.bounds, self.space
        classes = [term.classes for term in terms if term.classes is not None]
        reach = max((term.reach for term in terms), default=Reach.NETWORK)
        if space.only_listed or space.size < PAIRS_WORTH_GROUPING:
            return None
        if reach == Reach.NETWORK or len(classes) < len(terms):
            return None
        if reach == Reach.DEGREES:
            ends = self.edges.T if space.directed else [self.edges.ravel()]
            classes += [np.bincount(end, minlength=len(space.kind)) for end in ends]
        cells = joint_labels(space.group, space.kind, *(labels for labels in classes if labels.any()))
        count = int(cells.max()) + 1
        return cells if count <= MOST_CELLS and 4 * count**2 < space.size else None

    def _collect_by_cells(self, cells: IntArray) -> None:
        """Visit the near pairs, and count the far ones by the cells of their ends."""
        count, lock = int(cells.max()) + 1, threading.Lock()
        taken = np.zeros((count, count), np.int64)

        def near(first: int, last: int, collector: RowCollector) -> None:
            counts = np.zeros_like(taken)
            collector.add_near(first, last, cells, counts)
            with lock:
                np.add(taken, counts, out=taken)

        degrees = np.bincount(self.edges.ravel(), minlength=len(cells))
        paths = np.bincount(self.edges.ravel(), degrees[self.edges[:, ::-1].ravel()], len(cells))
        costs = np.minimum(paths, len(cells), dtype=float)
        self.visits = (costs.sum() + count**2) / (2 - self.space.directed)
        self._collect([partial(near, first, last) for first, last in _runs(costs)])
        np.add.at(taken, tuple(cells[key_pairs(self.space.listed)].T), 1)
        both = taken if self.space.directed else taken + np.tril(taken, -1).T + np.triu(taken, 1).T
        blocks = self.space.blocks(cells)
        far = blocks.sizes - both[tuple(cells[blocks.corners].T)]
        self._collect([lambda collector: collector.add_blocks(blocks.spans, blocks.members, far)])


def _total(parts: Iterable[Sums]) -> Sums:
    return reduce(lambda first, second: Sums(*map(add, first, second)), parts)


def _runs(costs: FloatArray) -> list[tuple[int, int]]:
    """Consecutive runs of items, each costing about PAIRS_IN_A_PIECE."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // PAIRS_IN_A_PIECE)) + 1
    ends = [0, *cuts.tolist(), len(costs)]
    return list(pairwise(ends))


def _block_pieces(blocks: Blocks) -> Iterator[Piece]:
    """Small blocks are gathered, and large ones cut into bands of rows."""
    large = blocks.sizes > PAIRS_IN_A_PIECE
    small = blocks.spans[~large]
    parts = [small[first:last] for first, last in _runs(blocks.sizes[~large])]
    for row, rows, column, columns in blocks.spans[large].tolist():
        band = math.ceil(PAIRS_IN_A_PIECE / columns)
        tops = range(row, row + rows, band)
        parts += [np.array([[top, min(band, row + rows - top), column, columns]], np.int32) for top in tops]
    for spans in parts:
        yield partial(RowCollector.add_blocks, blocks=spans, members=blocks.members)
