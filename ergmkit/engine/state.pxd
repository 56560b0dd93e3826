from cpython.ref cimport PyObject
from libc.stdint cimport int32_t

from ergmkit.abi cimport Changes, Graph, TermKernel
from ergmkit.engine.graph cimport GraphStore


cdef struct Member:
    PyObject* kernel
    int32_t first, width


cdef struct Tally:
    Member* members
    int32_t n_members
    Changes changes


cdef class State(GraphStore):
    cdef Tally tally
    cdef Member* stateful
    cdef int32_t n_stateful
    cdef readonly int32_t width
    cdef double[::1] running, params
    cdef list kernels, sources

    # Tell the kernels and toggle the pair. The running statistics are left to `apply_changes`.
    cdef void toggle(self, int32_t i, int32_t j, bint present) noexcept nogil
    cdef void apply_changes(self) noexcept nogil
    # Toggle the pair and update the running statistics.
    cdef void flip(self, int32_t i, int32_t j) noexcept nogil
    # Raise whatever went wrong without the GIL.
    cdef int check(self) except -1


cdef inline void clear_changes(Tally* tally) noexcept nogil:
    tally.changes.size = 0
    tally.changes.score = 0


cdef inline void add_changes(
    Tally* tally, Graph* graph, int32_t i, int32_t j, bint present, double sign
) noexcept nogil:
    """Add sign * (T(with the tie) - T(without it)) to the tally's changes."""
    cdef int32_t k
    tally.changes.sign = sign
    for k in range(tally.n_members):
        tally.changes.first = tally.members[k].first
        tally.changes.width = tally.members[k].width
        (<TermKernel> tally.members[k].kernel).change(graph, i, j, present, &tally.changes)
