"""Rows of change statistics for the pseudo-likelihood, with equal rows merged as they arrive."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ergmkit.abi cimport (
    IN,
    OUT,
    Change,
    Graph,
    List,
    count_common,
    has_tie,
    is_free,
    merge_changes,
    neighbours,
)
from ergmkit.engine.state cimport State, add_changes, clear_changes


cdef inline bint are_near(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    """Whether a tie or a two-path, in any direction, joins the pair."""
    cdef int near, far
    if has_tie(graph, i, j) or has_tie(graph, j, i):
        return True
    for near in range(1 + graph.directed):
        for far in range(1 + graph.directed):
            if count_common(graph, near, i, far, j):
                return True
    return False


cdef class RowCollector:
    """Gathers sparse rows from free pairs of `state`. A row that changes a `pinned` statistic is left out."""

    cdef State state
    cdef const uint8_t[::1] pinned
    cdef int64_t[::1] starts
    cdef int32_t[::1] columns, slots
    cdef double[::1] values, ties, totals
    cdef uint64_t[::1] hashes
    cdef int64_t size

    def __init__(self, State state not None, pinned):
        if len(pinned) != state.width:
            raise ValueError("one flag is needed for each statistic")
        self.state, self.pinned = state, pinned
        self.starts, self.hashes = np.zeros(1, np.int64), np.zeros(0, np.uint64)
        self.columns, self.values = np.zeros(0, np.int32), np.zeros(0)
        self.ties, self.totals = np.zeros(0), np.zeros(0)
        self.grow()

    cdef int grow(self) except -1:
        cdef int64_t row, slot, room = max(4 * self.size, 512)
        cdef int64_t entries = 4 * self.starts[self.size] + 4096 + self.state.width
        self.starts, self.hashes = longer(self.starts, room + 1), longer(self.hashes, room)
        self.ties, self.totals = longer(self.ties, room), longer(self.totals, room)
        self.columns, self.values = longer(self.columns, entries), longer(self.values, entries)
        self.slots = np.zeros(1 << int(2 * self.ties.shape[0] - 1).bit_length(), np.int32)
        for row in range(self.size):
            slot = self.hashes[row] & (self.slots.shape[0] - 1)
            while self.slots[slot]:
                slot = (slot + 1) & (self.slots.shape[0] - 1)
            self.slots[slot] = row + 1
        return 0

    cdef inline bint holds(self, int64_t row, const Change* entries, int32_t size) noexcept nogil:
        cdef int64_t at, start = self.starts[row]
        cdef bint same = self.starts[row + 1] - start == size
        for at in range(size if same else 0):
            same &= self.columns[start + at] == entries[at].column
            same &= self.values[start + at] == entries[at].value
        return same

    cdef int add(self, int32_t i, int32_t j, double count) except -1 nogil:
        """Count the pair's row `count` times."""
        cdef Graph* graph = &self.state.graph
        if not graph.directed:
            i, j = min(i, j), max(i, j)
        cdef bint present = has_tie(graph, i, j)
        clear_changes(&self.state.tally)
        add_changes(&self.state.tally, graph, i, j, present, 1)
        merge_changes(&self.state.tally.changes)
        cdef const Change* entries = self.state.tally.changes.entries
        cdef int32_t at, size = self.state.tally.changes.size
        cdef uint64_t bits, code = 0
        for at in range(size):
            if self.pinned[entries[at].column]:
                return 0
            memcpy(&bits, &entries[at].value, 8)
            code = (code ^ bits ^ bits >> 32 ^ <uint64_t> entries[at].column << 8) * 0x9E3779B97F4A7C15ULL
            code ^= code >> 29
        if self.size == self.ties.shape[0] or self.starts[self.size] + size > self.values.shape[0]:
            with gil:
                self.grow()
        cdef int64_t slot = code & (self.slots.shape[0] - 1), row = self.slots[slot] - 1
        while row >= 0 and not (self.hashes[row] == code and self.holds(row, entries, size)):
            slot = (slot + 1) & (self.slots.shape[0] - 1)
            row = self.slots[slot] - 1
        if row < 0:
            row = self.size
            self.size += 1
            self.slots[slot], self.hashes[row], self.starts[row + 1] = row + 1, code, self.starts[row] + size
            for at in range(size):
                self.columns[self.starts[row] + at] = entries[at].column
                self.values[self.starts[row] + at] = entries[at].value
        self.totals[row] += count
        self.ties[row] += present
        return 0

    cdef int visit_block(self, const int32_t* block, const int32_t* members, double far) except -1 nogil:
        """Add every free pair or, if `far` is not 0, the first far pair as that many."""
        cdef const Graph* graph = &self.state.graph
        cdef int32_t row, column, i, j
        # A block of an undirected graph that meets the diagonal stands for the part above it.
        cdef bint above = not graph.directed and block[2] <= block[0] < block[2] + block[3]
        for row in range(block[0], block[0] + block[1]):
            for column in range(row + 1 if above else block[2], block[2] + block[3]):
                i, j = members[row], members[column]
                if i == j or not is_free(graph, i, j):
                    continue
                if not far:
                    self.add(i, j, 1)
                elif not are_near(graph, i, j):
                    return self.add(i, j, far)
        return 0

    def add_blocks(
        self, const int32_t[:, ::1] blocks, const int32_t[::1] members, const double[::1] far=None
    ):
        """Add each free pair of the blocks or, given how many `far` pairs each has, one pair for them all."""
        cdef Py_ssize_t at
        cdef bint grouped = far is not None
        with nogil:
            for at in range(blocks.shape[0]):
                if not grouped or far[at]:
                    self.visit_block(&blocks[at, 0], &members[0], far[at] if grouped else 0)
        self.state.check()

    def add_near(self, int32_t first, int32_t last, const int32_t[::1] cell, int64_t[:, ::1] counts):
        """Add the free near pairs whose tail is in first:last, and count them by the cells of their ends."""
        cdef const Graph* graph = &self.state.graph
        cdef int32_t[::1] seen = np.full(graph.n, -1, np.int32), found = np.empty(graph.n + 1, np.int32)
        cdef const List* middles
        cdef const List* ends
        cdef int32_t i, j, at, end, side, onward, size
        with nogil:
            for i in range(first, last):
                size, seen[i] = 0, i
                for side in range(OUT, IN + graph.directed):
                    middles = neighbours(graph, side, i)
                    for at in range(middles.size):
                        for onward in range(OUT, IN + graph.directed):
                            ends = neighbours(graph, onward, middles.items[at])
                            for end in range(-1, ends.size):
                                j = ends.items[end] if end >= 0 else middles.items[at]
                                found[size] = j
                                size += (seen[j] != i) & (graph.directed | (j > i))
                                seen[j] = i
                for at in range(size):
                    j = found[at]
                    if is_free(graph, i, j):
                        self.add(i, j, 1)
                        counts[cell[i], cell[j]] += 1
        self.state.check()

    def rows(self):
        """Row starts, columns and values in compressed form, then the ties and the pairs of each row."""
        entries = self.starts[self.size]
        parts = (
            self.starts[:self.size + 1], self.columns[:entries], self.values[:entries],
            self.ties[:self.size], self.totals[:self.size],
        )
        return tuple([np.array(part) for part in parts])


cdef longer(view, Py_ssize_t size):
    """The array behind the view, filled up with zeros to at least `size`."""
    old = np.asarray(view)
    if len(old) >= size:
        return old
    new = np.zeros(size, old.dtype)
    new[:len(old)] = old
    return new
