# Asks for the memory that toggling a pair will touch. Each function reads what the one before it fetches.

from libc.stdint cimport int32_t

from ergmkit.abi cimport IN, OTP, OUT, Graph, List, home_slot, neighbours, tie_number
from ergmkit.proposals.anchors cimport Finder, Pair


cdef extern from *:
    """
    #if defined(__GNUC__)
    /* Without the empty statement, a function that only prefetches counts as having no effect. */
    #define ergmkit_prefetch(address) ({ __builtin_prefetch(address); __asm__ __volatile__(""); })
    #else
    #define ergmkit_prefetch(address) ((void) (address))
    #endif
    """
    void prefetch "ergmkit_prefetch" (const void* address) noexcept nogil


cdef inline void fetch_slot(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    """The index of ties at the pair, in either direction. A run of slots may reach into the next line."""
    if graph.slots == NULL:
        return
    if graph.directed:
        prefetch(graph.slots + home_slot(graph, max(i, j), min(i, j)))
    prefetch(graph.slots + home_slot(graph, min(i, j), max(i, j)))
    prefetch(graph.slots + home_slot(graph, min(i, j), max(i, j)) + 2)


cdef inline void fetch_nodes(const Graph* graph, Pair pair) noexcept nogil:
    cdef int side
    for side in range(1 + graph.directed):
        prefetch(neighbours(graph, side, pair.tail))
        prefetch(neighbours(graph, side, pair.head))


cdef inline void fetch_pair(const Finder* finder, const Graph* graph, Pair pair) noexcept nogil:
    fetch_nodes(graph, pair)
    fetch_slot(graph, pair.tail, pair.head)
    if finder.labels != NULL:
        prefetch(finder.labels + pair.tail)
        prefetch(finder.labels + pair.head)


cdef inline void fetch_list(const List* nodes) noexcept nogil:
    prefetch(nodes.items)
    prefetch(nodes.items + nodes.size)


cdef inline void fetch_neighbours(const Graph* graph, Pair pair) noexcept nogil:
    cdef int side
    for side in range(1 + graph.directed):
        fetch_list(neighbours(graph, side, pair.tail))
        fetch_list(neighbours(graph, side, pair.head))


cdef inline void fetch_partners(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    if graph.partners[<int> OTP] != NULL:
        prefetch(graph.partners[<int> OTP] + max(tie_number(graph, i, j), 0))


cdef inline void fetch_for_removal(const Graph* graph, Pair tie) noexcept nogil:
    """The tie must exist. Removing it moves the last neighbour of each end."""
    cdef const List* heads = neighbours(graph, OUT, tie.tail)
    cdef const List* tails = neighbours(graph, IN, tie.head)
    prefetch(graph.ties + tie_number(graph, tie.tail, tie.head))
    fetch_slot(graph, tie.tail, heads.items[heads.size - 1])
    fetch_slot(graph, tails.items[tails.size - 1], tie.head)
