# The ways to find a pair to toggle: drawn from a table, or anchored at a free tie as its reverse or as the
# ends of a two-path i - k - j that extends it.

from libc.stdint cimport int32_t, uint64_t

from ergmkit.abi cimport IN, OUT, Graph, List, PairTable, common, degree, has_tie, is_free, neighbours


cdef struct Pair:
    int32_t tail, head

cdef struct Finder:
    double path_share, reverse_share
    double leg_share            # that of one role, with the tie as the leg of one end
    int32_t n_roles
    int near[4]                 # for each role, the sides of i and of j on which k lies
    int far[4]
    const PairTable* table
    const int32_t* labels       # a pair is drawn with chances[tail's label, head's], or uniformly if NULL
    const double* chances
    int32_t n_labels


cdef inline int opposite(int side) noexcept nogil:
    return OUT + IN - side


cdef inline bint leg_is_free(const Graph* graph, int side, int32_t end, int32_t middle) noexcept nogil:
    return is_free(graph, end, middle) if side == OUT else is_free(graph, middle, end)


cdef inline int32_t extend(
    const Finder* finder, const Graph* graph, Pair tie, uint64_t bits, Pair* ends
) noexcept nogil:
    """Set the ends of a two-path in which the tie is the leg of i or, as likely, of j. Returns k, or -1."""
    cdef int32_t role = ((bits >> 40) * finder.n_roles) >> 24
    cdef int second = bits >> 39 & 1
    cdef int own = finder.near[role] + second * (finder.far[role] - finder.near[role])
    cdef int other = finder.near[role] + finder.far[role] - own
    cdef int outward = own == OUT if graph.directed else second
    cdef int32_t end = tie.head + outward * (tie.tail - tie.head), middle = tie.tail + tie.head - end
    cdef const List* nodes = neighbours(graph, opposite(other), middle)
    # On the tie's own side, the last neighbour stands in for the end that is taken.
    cdef int32_t choices = nodes.size - (own == other)
    if not choices:
        return -1
    cdef int32_t found = nodes.items[(bits & 0x7FFFFFFFFFULL) * choices >> 39]
    found += ((found == end) & (own == other)) * (nodes.items[nodes.size - 1] - found)
    ends.tail = end + second * (found - end)
    ends.head = end + found - ends.tail
    return middle if found != end else -1


cdef inline double drawn_chance(
    const Finder* finder, const Graph* graph, int32_t i, int32_t j
) noexcept nogil:
    if finder.labels == NULL:
        return graph.free_pairs.chance
    return finder.chances[finder.labels[i] * finder.n_labels + finder.labels[j]]


cdef inline double anchored_chance(const Finder* finder, Graph* graph, int32_t i, int32_t j) noexcept nogil:
    """The chance that an anchor gives (i, j), summed over the free ties. Toggling (i, j) leaves it alone."""
    cdef const List* middles
    cdef int32_t role, at, k
    cdef int near, far
    cdef double total = 0, from_i, from_j
    for role in range(finder.n_roles):
        near, far = finder.near[role], finder.far[role]
        middles = common(graph, near, i, far, j)
        for at in range(middles.size):
            k = middles.items[at]
            from_i = 1.0 / (degree(graph, opposite(far), k) - (near == far))
            from_j = from_i if near == far else 1.0 / degree(graph, opposite(near), k)
            if graph.free_pairs.everything:
                total += from_i + from_j
            else:
                total += from_i * leg_is_free(graph, near, i, k) + from_j * leg_is_free(graph, far, j, k)
    total *= finder.leg_share
    if finder.reverse_share:
        total += finder.reverse_share * (has_tie(graph, j, i) & is_free(graph, j, i))
    return total
