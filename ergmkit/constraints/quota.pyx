"""How far the number of ties in a set of pairs is from a quota."""

from libc.stdint cimport int32_t, int64_t

from ergmkit.abi cimport Changes, Graph, TermKernel, emit, meets_restrictions
from ergmkit.engine.pairs cimport PairSet


cdef class Quota(TermKernel):
    cdef PairSet counted
    cdef int64_t surplus

    def __init__(self, space, quota):
        self.counted, self.surplus, self.stateful = space.compiled, -quota, True

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        if meets_restrictions(&self.counted.pairs, i, j):
            emit(out, 0, 1 if self.surplus - present >= 0 else -1)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        if meets_restrictions(&self.counted.pairs, i, j):
            self.surplus += 1 - 2 * present
