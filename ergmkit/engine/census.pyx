"""Counts networks by their statistics. A network is a mask, with one bit for each free pair."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from ergmkit.abi cimport lowest_bit, popcount
from ergmkit.engine.state cimport State

cdef enum:
    MOST_PAIRS = 63
    MOST_NODES = 2 * MOST_PAIRS


cdef inline uint64_t scramble(uint64_t code) noexcept nogil:
    code = (code ^ code >> 31) * 0x9E3779B97F4A7C15ULL
    return code ^ code >> 29


cdef class RowCounts:
    """Distinct rows and their counts. Values that round to the same multiple of `quanta` are the same."""

    cdef double[::1] resolution, counts
    cdef double[:, ::1] values
    cdef uint64_t[::1] hashes
    cdef int32_t[::1] slots
    cdef readonly Py_ssize_t size

    def __init__(self, quanta):
        self.resolution = 1 / quanta
        self.values, self.counts = np.zeros((0, len(quanta))), np.zeros(0)
        self.hashes = np.zeros(0, np.uint64)
        self.grow()

    cdef int grow(self) except -1:
        cdef Py_ssize_t row, slot, room = max(2 * self.size, 256)
        self.values = np.concatenate([self.values, np.empty((room - self.size, self.values.shape[1]))])
        self.counts = np.concatenate([self.counts, np.zeros(room - self.size)])
        self.hashes = np.concatenate([self.hashes, np.empty(room - self.size, np.uint64)])
        self.slots = np.zeros(2 * room, np.int32)
        for row in range(self.size):
            slot = self.hashes[row] & (2 * room - 1)
            while self.slots[slot]:
                slot = (slot + 1) & (2 * room - 1)
            self.slots[slot] = row + 1
        return 0

    cdef inline int64_t rounded(self, const double* row, Py_ssize_t column) noexcept nogil:
        cdef double scaled = row[column] * self.resolution[column]
        return <int64_t> (scaled + (0.5 if scaled >= 0 else -0.5))

    cdef inline bint holds(self, Py_ssize_t place, const double* row) noexcept nogil:
        cdef Py_ssize_t column
        for column in range(self.values.shape[1]):
            if self.rounded(&self.values[place, 0], column) != self.rounded(row, column):
                return False
        return True

    cdef inline int add(self, const double* row, double count) except -1 nogil:
        cdef Py_ssize_t column, slot, place
        cdef uint64_t code = 0
        if self.size == self.counts.shape[0]:
            with gil:
                self.grow()
        for column in range(self.values.shape[1]):
            code = scramble(code + <uint64_t> self.rounded(row, column) + 1)
        code = scramble(code)
        slot = code & (self.slots.shape[0] - 1)
        while self.slots[slot]:
            place = self.slots[slot] - 1
            if self.hashes[place] == code and self.holds(place, row):
                self.counts[place] += count
                return 0
            slot = (slot + 1) & (self.slots.shape[0] - 1)
        for column in range(self.values.shape[1]):
            self.values[self.size, column] = row[column]
        self.counts[self.size], self.hashes[self.size] = count, code
        self.size += 1
        self.slots[slot] = self.size
        return 0

    def merge(self, RowCounts other not None):
        cdef Py_ssize_t row
        with nogil:
            for row in range(other.size):
                self.add(&other.values[row, 0], other.counts[row])

    def rows(self):
        return np.array(self.values[:self.size]), np.array(self.counts[:self.size])

    def walk(
        self,
        State state not None,
        const int32_t[:, ::1] pairs,
        const uint64_t[::1] seeds,
        const double[::1] weights,
        int open_bits,
        const uint64_t[:, ::1] quotas,
        uint64_t first,
        uint64_t last,
    ):
        """Add networks first:last of the list in which each seed takes every value of the last `open_bits`.

        `state` starts without free ties. A network must have, in each quota's mask, its number of ties.
        """
        cdef uint64_t index, wanted, low, now = 0
        cdef Py_ssize_t quota
        cdef int bit
        with nogil:
            for index in range(first, last):
                # In Gray's code each number is one toggle from the last.
                low = index & ((1ULL << open_bits) - 1)
                wanted = seeds[index >> open_bits] | (low ^ low >> 1) << (pairs.shape[0] - open_bits)
                for quota in range(quotas.shape[0]):
                    if <uint64_t> popcount(wanted & quotas[quota, 0]) != quotas[quota, 1]:
                        break
                else:
                    while now != wanted:
                        bit = lowest_bit(now ^ wanted)
                        state.flip(pairs[bit, 0], pairs[bit, 1])
                        now ^= 1ULL << bit
                    self.add(&state.running[0], weights[index >> open_bits])
        state.check()


cdef struct Shape:
    int n_nodes, n_ties
    bint directed
    int32_t tails[MOST_PAIRS]
    int32_t heads[MOST_PAIRS]
    uint64_t colours[MOST_NODES]


cdef void refine(Shape* shape) noexcept nogil:
    """Mix into each node's colour those of its neighbours, and then of theirs."""
    cdef uint64_t[MOST_NODES] seen
    cdef int _, node, tie
    for _ in range(2):
        for node in range(shape.n_nodes):
            seen[node] = 5 * shape.colours[node] + 1
        for tie in range(shape.n_ties):
            seen[shape.tails[tie]] += shape.colours[shape.heads[tie]]
            seen[shape.heads[tie]] += shape.colours[shape.tails[tie]] << shape.directed
        for node in range(shape.n_nodes):
            shape.colours[node] = scramble(scramble(seen[node]))


cdef int first_twin(const Shape* shape) noexcept nogil:
    """A node with the least colour that two nodes share, or -1."""
    cdef int node, other, found = -1
    for node in range(shape.n_nodes):
        for other in range(node):
            if shape.colours[node] == shape.colours[other]:
                if found < 0 or shape.colours[node] < shape.colours[found]:
                    found = node
    return found


def relabel(uint64_t[::1] masks, const int32_t[:, ::1] ends, const int32_t[::1] firsts, bint directed):
    """Reorder each network's nodes within their classes, so that isomorphic ones nearly always become equal.

    `ends` has the two nodes of each bit. A class is a run of nodes, and `firsts` gives each node's first.
    A missed isomorphism costs time alone.
    """
    cdef Shape shape
    cdef int32_t[MOST_NODES] places
    cdef int _, node, other, tie, bit
    cdef uint64_t mask
    cdef Py_ssize_t at
    shape.n_nodes, shape.directed = firsts.shape[0], directed
    if shape.n_nodes > MOST_NODES or ends.shape[0] > MOST_PAIRS:
        raise ValueError("too many pairs for a mask")
    cdef uint64_t[:, ::1] bits = np.zeros((shape.n_nodes, shape.n_nodes), np.uint64)
    for bit in range(ends.shape[0]):
        bits[ends[bit, 0], ends[bit, 1]] = 1ULL << bit
        if not directed:
            bits[ends[bit, 1], ends[bit, 0]] = 1ULL << bit
    with nogil:
        for at in range(masks.shape[0]):
            mask, shape.n_ties = masks[at], 0
            while mask:
                bit = lowest_bit(mask)
                shape.tails[shape.n_ties], shape.heads[shape.n_ties] = ends[bit, 0], ends[bit, 1]
                shape.n_ties += 1
                mask &= mask - 1
            for node in range(shape.n_nodes):
                shape.colours[node] = scramble(firsts[node] + 1)
            for _ in range(shape.n_nodes):
                refine(&shape)
                node = first_twin(&shape)
                if node < 0:
                    break
                shape.colours[node] = scramble(shape.colours[node] + 7)
            for node in range(shape.n_nodes):
                places[node] = firsts[node]
                for other in range(shape.n_nodes):
                    if firsts[other] == firsts[node]:
                        if shape.colours[other] != shape.colours[node]:
                            places[node] += shape.colours[other] < shape.colours[node]
                        else:
                            places[node] += other < node
            for tie in range(shape.n_ties):
                mask |= bits[places[shape.tails[tie]], places[shape.heads[tie]]]
            masks[at] = mask
