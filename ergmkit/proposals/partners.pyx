"""Draws of the other end of a free pair, given one end."""

import numpy as np

from ergmkit.abi cimport random_below, random_uniform


cdef class Partners:
    """The blocks of a space, seen from their rows (the side OUT) or columns (IN), with a weight a pair."""

    def __init__(self, space, blocks, int side, weights):
        spans, members = blocks.spans, blocks.members
        if not space.directed:
            apart = spans[:, 0] != spans[:, 2]
            spans = np.vstack([spans, np.roll(spans[apart], 2, 1)])
            weights = np.append(weights, weights[apart])
        elif side != OUT:
            spans = np.roll(spans, 2, 1)
        # A run of members is known by its first node, and shares that node's range of blocks.
        n, owners = len(space.kind), members[spans[:, 0]]
        order = np.argsort(owners, kind="stable")
        spans, owners = spans[order], owners[order]
        leaders = np.arange(n)
        if not space.only_listed:
            starts = np.zeros(n, np.int64)
            starts[spans[:, 0]] = spans[:, 0]
            starts = np.maximum.accumulate(starts)
            lengths = np.zeros(n, np.int64)
            lengths[spans[:, 0]] = spans[:, 1]
            leaders[members] = np.where(np.arange(n) < starts + lengths[starts], members[starts], members)
        limits = np.append(0, np.cumsum(np.bincount(owners, minlength=n)))
        self.rows = np.column_stack([limits[leaders], limits[leaders + 1]]).astype(np.int32)
        self.spans, self.members = np.ascontiguousarray(spans[:, 2:]), members
        self.ends = np.append(0.0, np.cumsum(weights[order] * spans[:, 3]))

    cdef double total(self, int32_t node) noexcept nogil:
        return self.ends[self.rows[node, 1]] - self.ends[self.rows[node, 0]]

    cdef int32_t draw(self, int32_t node, Rng* rng) noexcept nogil:
        cdef int32_t middle, low = self.rows[node, 0], high = self.rows[node, 1]
        if low == high:
            return -1
        cdef double mark = self.ends[low] + random_uniform(rng) * self.total(node) if high - low > 1 else 0
        while high - low > 1:
            middle = (low + high) >> 1
            if self.ends[middle] <= mark:
                low = middle
            else:
                high = middle
        return self.members[self.spans[low, 0] + random_below(rng, self.spans[low, 1])]

    def totals(self):
        rows, ends = np.asarray(self.rows), np.asarray(self.ends)
        return ends[rows[:, 1]] - ends[rows[:, 0]]
