from libc.stdint cimport int32_t

from ergmkit.abi cimport Graph, Rng, is_free, OUT


cdef class Partners:
    cdef const int32_t[:, ::1] rows, spans
    cdef const double[::1] ends
    cdef const int32_t[::1] members

    # The weight of all that `draw` can give for this node.
    cdef double total(self, int32_t node) noexcept nogil
    # A node of one of its blocks, which may be itself or a fixed partner. -1 if it has no block.
    cdef int32_t draw(self, int32_t node, Rng* rng) noexcept nogil


cdef inline bint may_join(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    """Whether the pair with `other` on this side of the node is free."""
    return node != other and (is_free(graph, node, other) if side == OUT else is_free(graph, other, node))
