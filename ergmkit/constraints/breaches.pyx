"""How far the degrees on one side lie outside their bounds."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

from ergmkit.abi cimport Changes, Graph, TermKernel, emit


cdef class Breaches(TermKernel):
    """Bounds have a row for each node and a column for each set of partners, as has `members`.

    `tail` and `head` say at which ends a tie is counted.
    """

    cdef const int32_t[:, ::1] least, most
    cdef const uint8_t[:, ::1] members
    cdef int32_t[:, ::1] counts
    cdef bint tail, head

    def __init__(self, least, most, members, tail, head):
        self.least, self.most, self.members, self.tail, self.head = least, most, members, tail, head
        self.counts, self.stateful = np.zeros(least.shape, np.int32), True

    cdef inline int32_t rise(self, int32_t node, int32_t other, bint present) noexcept nogil:
        cdef int32_t at, count, total = 0
        for at in range(self.members.shape[1]):
            if self.members[other, at]:
                count = self.counts[node, at] - present
                total += (count >= self.most[node, at]) - (count < self.least[node, at])
        return total

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t value = self.rise(i, j, present) if self.tail else 0
        if self.head:
            value += self.rise(j, i, present)
        if value:
            emit(out, 0, value)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef int32_t at, step = 1 - 2 * present
        for at in range(self.members.shape[1]):
            self.counts[i, at] += step * self.tail * self.members[j, at]
            self.counts[j, at] += step * self.head * self.members[i, at]
