"""The mutable graph: constant-time toggles in memory that is linear in nodes plus ties."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memset

from ergmkit.abi cimport (
    EITHER,
    IN,
    MUTUAL,
    N_PARTNER_KINDS,
    N_SIDES,
    OTP,
    OUT,
    List,
    Slot,
    Tie,
    common,
    has_tie,
    home_slot,
    is_free,
    keep_side,
    legs,
    shared_partners,
    tie_number,
)

# Up to these sizes a table with a cell (4 bytes) or a bit for every pair takes at most 2 MB.
cdef int32_t MOST_NODES_FOR_MATRIX = 512
cdef int32_t MOST_NODES_FOR_BITS = 4096


cdef inline bint resize(void** memory, size_t size) noexcept nogil:
    cdef void* moved = realloc(memory[0], size)
    if moved != NULL:
        memory[0] = moved
    return moved != NULL


cdef inline bint fits_one_more(List* nodes) noexcept nogil:
    if nodes.size == nodes.capacity:
        if not resize(<void**> &nodes.items, (2 * nodes.capacity + 6) * sizeof(int32_t)):
            return False
        nodes.capacity = 2 * nodes.capacity + 6
    return True


cdef inline int32_t push(List* numbers, int32_t number) noexcept nogil:
    numbers.items[numbers.size] = number
    numbers.size += 1
    return numbers.size - 1


cdef inline int32_t take_out(List* numbers, int32_t place) noexcept nogil:
    """Overwrite `place` with the last item, and return that item."""
    numbers.size -= 1
    numbers.items[place] = numbers.items[numbers.size]
    return numbers.items[place]


cdef inline void flip_bit(Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    if graph.words:
        graph.sides[side].bits[node * graph.words + (other >> 6)] ^= 1ULL << (other & 63)


cdef inline int32_t link(Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    flip_bit(graph, side, node, other)
    return push(&graph.sides[side].neighbours[node], other)


cdef inline int32_t unlink(Graph* graph, int side, int32_t node, int32_t other, int32_t place) noexcept nogil:
    flip_bit(graph, side, node, other)
    return take_out(&graph.sides[side].neighbours[node], place)


cdef inline int32_t place_of(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    cdef int32_t place = 0
    while graph.sides[side].neighbours[node].items[place] != other:
        place += 1
    return place


cdef inline int derived_side(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    """Which of MUTUAL and EITHER the tie i -> j alters, if that side is kept; else -1."""
    if not graph.directed:
        return -1
    if graph.sides[<int> MUTUAL].neighbours == NULL and graph.sides[<int> EITHER].neighbours == NULL:
        return -1
    cdef int side = <int> MUTUAL if has_tie(graph, j, i) else <int> EITHER
    return side if graph.sides[side].neighbours != NULL else -1


cdef inline void index_tie(Graph* graph, int32_t i, int32_t j, int32_t number) noexcept nogil:
    """Record the pair's tie number, or with -1 that it has none."""
    if graph.matrix != NULL:
        graph.matrix[i * graph.n + j] = number + 1
        if not graph.directed:
            graph.matrix[j * graph.n + i] = number + 1
        return
    cdef uint64_t at = home_slot(graph, i, j), later, mask = graph.slot_mask
    cdef Slot* slots = graph.slots
    while slots[at].tie >= 0 and (slots[at].tail != i or slots[at].head != j):
        at = (at + 1) & mask
    if number < 0:
        # Close the gap with every later slot of the run whose home is not past it.
        later = (at + 1) & mask
        while slots[later].tie >= 0:
            if (later - home_slot(graph, slots[later].tail, slots[later].head)) & mask >= (later - at) & mask:
                slots[at] = slots[later]
                at = later
            later = (later + 1) & mask
    slots[at] = Slot(i, j, number)


cdef bint grow(Graph* graph) noexcept nogil:
    """Double the room for ties. Every tie number is in use."""
    cdef int32_t number, kind, used = graph.spare_ties.capacity, room = max(2 * used, 64)
    cdef size_t n_slots = 4 * <size_t> room if room <= 65536 else 2 * <size_t> room
    if not (
        used < 1 << 30
        and resize(<void**> &graph.ties, room * sizeof(Tie))
        and resize(<void**> &graph.free_ties.items, room * sizeof(int32_t))
        and resize(<void**> &graph.spare_ties.items, room * sizeof(int32_t))
    ):
        return False
    for kind in range(N_PARTNER_KINDS):
        if graph.partners[kind] == NULL:
            continue
        if not resize(<void**> &graph.partners[kind], room * sizeof(int32_t)):
            return False
    if graph.matrix == NULL:
        if not resize(<void**> &graph.slots, n_slots * sizeof(Slot)):
            return False
        memset(graph.slots, 0xFF, n_slots * sizeof(Slot))
        graph.slot_mask = n_slots - 1
        for number in range(used):
            index_tie(graph, graph.ties[number].tail, graph.ties[number].head, number)
    graph.spare_ties.capacity = graph.free_ties.capacity = room
    for number in range(room - 1, used - 1, -1):
        graph.ties[number].tail = -1
        push(&graph.spare_ties, number)
    return True


cdef inline void share_partners(Graph* graph, int32_t i, int32_t j, int32_t number, int step) noexcept nogil:
    """Update the kept partner counts for a tie about to be added (`step` 1) or removed (-1)."""
    cdef const List* owing
    cdef int32_t kind, at
    for kind in range(<int> N_PARTNER_KINDS if graph.directed else 1):
        if graph.partners[kind] == NULL:
            continue
        owing = legs(graph, kind, i, j)
        for at in range(owing.size):
            graph.partners[kind][owing.items[at]] += step
        if step > 0:
            graph.partners[kind][number] = (
                common(graph, OUT, i, IN, j).size if kind == OTP else shared_partners(graph, kind, i, j)
            )
    graph.known = 0


cdef class GraphStore:
    """Owns a `Graph`, which starts empty. Without `free_pairs` every pair is free, but none can be drawn."""

    def __init__(self, int32_t n, bint directed, n_mode1=None, PairSet free_pairs=None):
        cdef Graph* graph = &self.graph
        cdef int at
        cdef size_t room = n + 1
        graph.n, graph.directed, graph.n_mode1 = n, directed, n_mode1 or 0
        graph.words = (n + 63) // 64 if n <= MOST_NODES_FOR_BITS else 0
        self.free_pairs = free_pairs
        if free_pairs is None:
            graph.free_pairs.everything = True
        else:
            graph.free_pairs = free_pairs.pairs
        keep_side(graph, OUT)
        if directed:
            keep_side(graph, IN)
        else:
            for at in range(1, N_SIDES):
                graph.sides[at] = graph.sides[<int> OUT]
        if n <= MOST_NODES_FOR_MATRIX:
            graph.matrix = <int32_t*> calloc(n * n + 1, sizeof(int32_t))
        graph.marks = <uint8_t*> calloc(room, 1)
        # Room for the longest possible answers; the pages that are never written cost nothing.
        self.scratch = <int32_t*> malloc((N_SIDES * N_SIDES + 4 * N_PARTNER_KINDS) * room * sizeof(int32_t))
        if graph.marks == NULL or self.scratch == NULL or not grow(graph):
            raise MemoryError
        for at in range(N_SIDES * N_SIDES):
            graph.common[at].items = self.scratch + at * room
        for at in range(N_PARTNER_KINDS):
            graph.legs[at].items = self.scratch + (N_SIDES * N_SIDES + 4 * at) * room

    def __dealloc__(self):
        cdef Graph* graph = &self.graph
        cdef int32_t at, node
        for at in range(<int> N_SIDES if graph.directed else 1):
            if graph.sides[at].neighbours != NULL:
                for node in range(graph.n):
                    free(graph.sides[at].neighbours[node].items)
            free(graph.sides[at].neighbours)
            free(graph.sides[at].bits)
        for at in range(N_PARTNER_KINDS):
            free(graph.partners[at])
        free(graph.ties)
        free(graph.free_ties.items)
        free(graph.spare_ties.items)
        free(graph.matrix)
        free(graph.slots)
        free(graph.marks)
        free(self.scratch)

    cdef bint make_room(self, int32_t i, int32_t j) noexcept nogil:
        """Reserve all that `add_tie` needs, which then cannot fail."""
        cdef Graph* graph = &self.graph
        cdef int side = derived_side(graph, i, j)
        if (
            (graph.spare_ties.size or grow(graph))
            and fits_one_more(&graph.sides[<int> OUT].neighbours[i])
            and fits_one_more(&graph.sides[<int> IN].neighbours[j])
            and (side < 0 or fits_one_more(&graph.sides[side].neighbours[i]))
            and (side < 0 or fits_one_more(&graph.sides[side].neighbours[j]))
        ):
            return True
        self.exhausted = True
        return False

    cdef void add_tie(self, int32_t i, int32_t j) noexcept nogil:
        """Call `make_room` first."""
        cdef Graph* graph = &self.graph
        cdef int side = derived_side(graph, i, j)
        graph.spare_ties.size -= 1
        cdef int32_t number = graph.spare_ties.items[graph.spare_ties.size]
        cdef Tie* tie = &graph.ties[number]
        share_partners(graph, i, j, number, 1)
        tie.tail, tie.head = i, j
        tie.rank = push(&graph.free_ties, number) if is_free(graph, i, j) else -1
        tie.places[0] = link(graph, OUT, i, j)
        tie.places[1] = link(graph, IN, j, i)
        index_tie(graph, i, j, number)
        if side >= 0:
            link(graph, side, i, j)
            link(graph, side, j, i)
        graph.n_ties += 1

    cdef void remove_tie(self, int32_t i, int32_t j) noexcept nogil:
        cdef Graph* graph = &self.graph
        cdef int side = derived_side(graph, i, j)
        cdef int32_t moved, number = tie_number(graph, i, j)
        cdef Tie tie = graph.ties[number]
        share_partners(graph, i, j, number, -1)
        # The neighbour that moves into a vacated place may be this tie's own end, which is harmless.
        moved = unlink(graph, OUT, i, j, tie.places[0])
        graph.ties[tie_number(graph, i, moved)].places[(not graph.directed) & (moved < i)] = tie.places[0]
        moved = unlink(graph, IN, j, i, tie.places[1])
        graph.ties[tie_number(graph, moved, j)].places[graph.directed | (moved < j)] = tie.places[1]
        if tie.rank >= 0:
            graph.ties[take_out(&graph.free_ties, tie.rank)].rank = tie.rank
        index_tie(graph, i, j, -1)
        if side >= 0:
            unlink(graph, side, i, j, place_of(graph, side, i, j))
            unlink(graph, side, j, i, place_of(graph, side, j, i))
        graph.ties[number].tail = -1
        push(&graph.spare_ties, number)
        graph.n_ties -= 1

    @property
    def n_ties(self):
        return self.graph.n_ties

    @property
    def n_free_ties(self):
        return self.graph.free_ties.size

    def keys(self, bint only_free=False):
        """The ties as sorted `pair_keys`."""
        cdef const Graph* graph = &self.graph
        found = np.empty(graph.free_ties.size if only_free else graph.n_ties, np.int64)
        cdef int64_t[::1] view = found
        cdef const Tie* tie
        cdef int32_t at, size = 0
        for at in range(graph.free_ties.size if only_free else graph.spare_ties.capacity):
            tie = &graph.ties[graph.free_ties.items[at] if only_free else at]
            if tie.tail >= 0:
                view[size] = <int64_t> tie.tail << 32 | tie.head
                size += 1
        found.sort()
        return found
