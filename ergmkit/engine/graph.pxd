from libc.stdint cimport int32_t

from ergmkit.abi cimport Graph
from ergmkit.engine.pairs cimport PairSet


cdef class GraphStore:
    cdef Graph graph
    cdef PairSet free_pairs
    cdef int32_t* scratch
    cdef bint exhausted     # memory ran out, and a tie was not added

    cdef void add_tie(self, int32_t i, int32_t j) noexcept nogil
    cdef void remove_tie(self, int32_t i, int32_t j) noexcept nogil
    cdef bint make_room(self, int32_t i, int32_t j) noexcept nogil
