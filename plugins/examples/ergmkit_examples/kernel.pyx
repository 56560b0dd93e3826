"""The moves of the proposal both-ways."""

from libc.stdint cimport int32_t

from ergmkit.abi cimport (
    Graph,
    Move,
    ProposalKernel,
    Rng,
    add_toggle,
    draw_pair,
    has_tie,
    is_free,
    random_uniform,
)


cdef class DyadToggles(ProposalKernel):
    """Each move undoes itself and is drawn without regard to the ties, so the ratio stays 1."""
    cdef double share

    def __init__(self, share):
        self.share = share

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not draw_pair(graph, &graph.free_pairs.table, rng, move):
            return
        cdef int32_t i = move.tails[0], j = move.heads[0]
        if graph.directed and is_free(graph, j, i) and random_uniform(rng) < self.share:
            if has_tie(graph, j, i):    # Removals come first.
                i, j = j, i
            move.size = 0
            add_toggle(graph, move, i, j)
            add_toggle(graph, move, j, i)
