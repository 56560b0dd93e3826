"""The graph queries and base classes that `abi.pxd` declares."""

from libc.stdlib cimport calloc, malloc, qsort


cdef class ErgmkitAbi1:
    pass


# A shared partner of (i, j) is on side NEAR[kind] of i and side FAR[kind] of j.
cdef int[5] NEAR = [OUT, IN, MUTUAL, OUT, IN]
cdef int[5] FAR = [IN, OUT, MUTUAL, OUT, IN]


cdef struct LegRule:
    # For each k on side `near` of i and side `far` of j, the leg joins k to i (`end` 0) or to j (1).
    int near, far, end
    bint outward


cdef LegRule[5][4] LEG_RULES
LEG_RULES[<int> OTP][:2] = [LegRule(OUT, OUT, 0, True), LegRule(IN, IN, 1, False)]
LEG_RULES[<int> ITP][:2] = [LegRule(IN, OUT, 0, False), LegRule(IN, OUT, 1, True)]
LEG_RULES[<int> OSP][:2] = [LegRule(OUT, IN, 0, True), LegRule(IN, IN, 0, False)]
LEG_RULES[<int> ISP][:2] = [LegRule(OUT, OUT, 1, True), LegRule(OUT, IN, 1, False)]
LEG_RULES[<int> RTP][:] = [
    LegRule(OUT, MUTUAL, 0, True), LegRule(IN, MUTUAL, 0, False),
    LegRule(MUTUAL, OUT, 1, True), LegRule(MUTUAL, IN, 1, False),
]


cdef inline bint on_side(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    if side == OUT:
        return has_tie(graph, node, other)
    if side == IN:
        return has_tie(graph, other, node)
    if side == MUTUAL:
        return has_tie(graph, node, other) and has_tie(graph, other, node)
    return has_tie(graph, node, other) or has_tie(graph, other, node)


cdef int keep_side(Graph* graph, int side) except -1:
    if not 0 <= side < N_SIDES:
        raise ValueError(f"there is no side {side}")
    cdef Side* kept = &graph.sides[side]
    if kept.neighbours != NULL:
        return 0
    if graph.n_ties:
        raise ValueError("keep_side must be called on the empty graph")
    if graph.words:
        kept.bits = <uint64_t*> calloc(graph.n * graph.words, sizeof(uint64_t))
    kept.neighbours = <List*> calloc(graph.n + 1, sizeof(List))
    if kept.neighbours == NULL or (graph.words and kept.bits == NULL):
        raise MemoryError
    return 0


cdef int keep_partners(Graph* graph, int kind) except -1:
    if not 0 <= kind < (<int> N_PARTNER_KINDS if graph.directed else 1):
        raise ValueError(f"this graph has no shared partners of kind {kind}")
    if graph.partners[kind] != NULL:
        return 0
    if graph.n_ties:
        raise ValueError("keep_partners must be called on the empty graph")
    keep_side(graph, NEAR[kind])
    graph.partners[kind] = <int32_t*> malloc(graph.spare_ties.capacity * sizeof(int32_t))
    if graph.partners[kind] == NULL:
        raise MemoryError
    return 0


cdef inline int32_t marked_among(uint8_t* marks, List few, List many, int32_t* found) noexcept nogil:
    """The lists come by value, so that writing a mark does not force them to be read again."""
    cdef int32_t at, size = 0
    for at in range(few.size):
        marks[few.items[at]] = 1
    for at in range(many.size):
        if found != NULL:
            found[size] = many.items[at]
        size += marks[many.items[at]]
    for at in range(few.size):
        marks[few.items[at]] = 0
    return size


cdef inline int32_t listed_bits(
    const uint64_t* row, const uint64_t* other, int32_t words, int32_t* found
) noexcept nogil:
    """For at most eight words. One loop takes all the bits, as the end of each loop is mispredicted."""
    cdef uint64_t[9] kept
    cdef int32_t[9] firsts
    cdef int32_t at, place, size = 0, n_kept = 0
    for at in range(words):
        kept[n_kept], firsts[n_kept] = row[at] & other[at], 64 * at
        size += popcount(row[at] & other[at])
        n_kept += (row[at] & other[at]) != 0
    at = 0
    for place in range(size):
        found[place] = firsts[at] + lowest_bit(kept[at])
        kept[at] &= kept[at] - 1
        at += kept[at] == 0
    return size


cdef inline int32_t intersect(
    const Graph* graph, int near, int32_t i, int far, int32_t j, int32_t* found
) noexcept nogil:
    """Count the common nodes, and list them unless `found` is NULL."""
    cdef const List* few = neighbours(graph, near, i)
    cdef const List* many = neighbours(graph, far, j)
    cdef const uint64_t* row
    cdef const uint64_t* other
    cdef uint64_t word
    cdef int32_t at, node, size = 0, words = graph.words
    if words and (words <= 8 or words <= min(few.size, many.size)):
        row, other = graph.sides[near].bits + i * words, graph.sides[far].bits + j * words
        if found != NULL and words <= 8:
            return listed_bits(row, other, words, found)
        for at in range(words):
            word = row[at] & other[at]
            if found == NULL:
                size += popcount(word)
                continue
            while word:
                found[size] = at * 64 + lowest_bit(word)
                size += 1
                word &= word - 1
        return size
    if few.size > many.size:
        few, many, far, j = many, few, near, i
    if not few.size:
        return 0
    # Scanning the longer list beats a hash lookup for each node of the shorter, unless it is a hub's.
    if not words and many.size <= 12 * few.size + 16:
        return marked_among(graph.marks, few[0], many[0], found)
    for at in range(few.size):
        node = few.items[at]
        if found != NULL:
            found[size] = node
        if words:
            size += graph.sides[far].bits[j * words + (node >> 6)] >> (node & 63) & 1
        else:
            size += on_side(graph, far, j, node)
    return size


cdef inline bint recall(Graph* graph, int32_t i, int32_t j, int question) noexcept nogil:
    """Whether this question about (i, j) has its answer already. If not, the caller must store it."""
    cdef uint32_t known = graph.known if (graph.focus_tail == i) & (graph.focus_head == j) else 0
    graph.focus_tail, graph.focus_head = i, j
    graph.known = known | 1U << question
    return known >> question & 1


cdef const List* common(Graph* graph, int near, int32_t i, int far, int32_t j) noexcept nogil:
    cdef int question = near * N_SIDES + far if graph.directed else 0
    cdef List* answer = &graph.common[question]
    if not recall(graph, i, j, question):
        answer.size = intersect(graph, near, i, far, j, answer.items)
    return answer


cdef int32_t count_common(const Graph* graph, int near, int32_t i, int far, int32_t j) noexcept nogil:
    return intersect(graph, near, i, far, j, NULL)


cdef int32_t shared_partners(const Graph* graph, int kind, int32_t i, int32_t j) noexcept nogil:
    if graph.partners[kind] != NULL and has_tie(graph, i, j):
        return graph.partners[kind][tie_number(graph, i, j)]
    return intersect(graph, NEAR[kind], i, FAR[kind], j, NULL)


cdef const List* legs(Graph* graph, int kind, int32_t i, int32_t j) noexcept nogil:
    cdef List* answer = &graph.legs[kind]
    cdef const List* nodes
    cdef const LegRule* rule
    cdef int32_t index, at, end, node, size = 0
    if recall(graph, i, j, N_SIDES * N_SIDES + kind):
        return answer
    if not graph.directed:
        nodes = common(graph, OUT, i, OUT, j)
        for at in range(nodes.size):
            answer.items[2 * at] = tie_number(graph, i, nodes.items[at])
            answer.items[2 * at + 1] = tie_number(graph, j, nodes.items[at])
        size = 2 * nodes.size
    elif kind != RTP or has_tie(graph, j, i):
        for index in range(4 if kind == RTP else 2):
            rule = &LEG_RULES[kind][index]
            nodes = common(graph, rule.near, i, rule.far, j)
            end = j if rule.end else i
            for at in range(nodes.size):
                node = nodes.items[at]
                answer.items[size + at] = tie_number(
                    graph, end if rule.outward else node, node if rule.outward else end
                )
            size += nodes.size
    answer.size = size
    return answer


cdef bint meets_restrictions(const FreePairs* pairs, int32_t i, int32_t j) noexcept nogil:
    if pairs.group[i] != pairs.group[j] or not pairs.allowed[pairs.kind[i] * pairs.n_kinds + pairs.kind[j]]:
        return False
    cdef int64_t key = <int64_t> i << 32 | j, low = 0, high = pairs.n_listed, middle
    while low < high:
        middle = (low + high) >> 1
        if pairs.listed[middle] < key:
            low = middle + 1
        else:
            high = middle
    return (low < pairs.n_listed and pairs.listed[low] == key) == pairs.only_listed


cdef int by_column(const void* first, const void* second) noexcept nogil:
    return (<const Change*> first).column - (<const Change*> second).column


cdef void merge_changes(Changes* out) noexcept nogil:
    cdef Change* entries = out.entries
    cdef Change entry
    cdef int32_t at, place, size = 0
    if out.size > 64:
        qsort(entries, out.size, sizeof(Change), by_column)
    for at in range(1, out.size):       # entries arrive nearly in order, which suits an insertion sort
        entry, place = entries[at], at
        while place and entries[place - 1].column > entry.column:
            entries[place] = entries[place - 1]
            place -= 1
        entries[place] = entry
    at = 0
    while at < out.size:
        entry = entries[at]
        at += 1
        while at < out.size and entries[at].column == entry.column:
            entry.value += entries[at].value
            at += 1
        entries[size] = entry
        size += entry.value != 0
    out.size = size


cdef class TermKernel:
    """The change statistics of one term, for one chain."""

    cdef int reset(self, Graph* graph) except -1:
        return 0

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        with gil:
            self.error = NotImplementedError("its kernel has no `change` method")
        fail(out)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        pass


cdef class ProposalKernel:
    """The moves of one proposal, for one chain."""

    cdef int reset(self, Graph* graph) except -1:
        return 0

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        pass
