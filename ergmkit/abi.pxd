# The compiled contract between the engine and plugins. Any change here needs a new number in the name of
# the marker class, so that a plugin built against another version fails on import.
#
# Nodes are numbered from 0. In an undirected network tail < head, and every side is the same side.
# Kernels only read the graph. Each chain has its own graph and kernels, so they need no locks.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t


cdef class ErgmkitAbi1:
    pass


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define ergmkit_popcount(word) __builtin_popcountll(word)
    #define ergmkit_lowest_bit(word) __builtin_ctzll(word)
    #else
    static __inline int ergmkit_popcount(unsigned long long word) {
        word -= (word >> 1) & 0x5555555555555555ULL;
        word = (word & 0x3333333333333333ULL) + ((word >> 2) & 0x3333333333333333ULL);
        return (int) ((((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56);
    }
    #define ergmkit_lowest_bit(word) ergmkit_popcount(((word) - 1) & ~(word))
    #endif
    """
    int popcount "ergmkit_popcount" (uint64_t word) noexcept nogil
    int lowest_bit "ergmkit_lowest_bit" (uint64_t word) noexcept nogil


# ---- The graph ----

# Sides of a node. A directed graph keeps MUTUAL and EITHER only after `keep_side`.
cdef enum:
    OUT, IN, MUTUAL, EITHER, N_SIDES

# Kinds of shared partner k of (i, j): i->k->j, j->k->i, i<->k<->j, i->k<-j, i<-k->j. Undirected: use OTP.
cdef enum:
    OTP, ITP, RTP, OSP, ISP, N_PARTNER_KINDS

cdef struct List:
    int32_t* items
    int32_t size
    int32_t capacity

cdef struct Side:
    List* neighbours        # one unsorted list a node
    uint64_t* bits          # `words` words a node, or NULL in a large graph

cdef struct Tie:
    int32_t tail, head
    int32_t rank            # place in `Graph.free_ties`, or -1 for a fixed tie
    int32_t places[2]       # places in the two neighbour lists

cdef struct Slot:
    int32_t tail, head, tie

cdef struct Block:          # members[row:row + rows] x members[column:column + columns]
    int32_t row, rows, column, columns
    int32_t alias
    double threshold

cdef struct PairTable:      # an alias table over blocks of pairs
    const Block* blocks
    const int32_t* members
    int32_t size

cdef struct FreePairs:      # the pairs that a chain may toggle
    bint everything
    const int32_t* group    # both ends are in one group,
    const int32_t* kind     # of an allowed pair of kinds,
    const uint8_t* allowed
    int32_t n_kinds
    const int64_t* listed   # and listed (tail << 32 | head, sorted) exactly if `only_listed`
    int64_t n_listed
    bint only_listed
    PairTable table         # draws each free pair with the probability `chance`
    double chance

cdef struct Graph:
    int32_t n
    bint directed
    int32_t n_mode1         # 0 unless bipartite
    int32_t n_ties
    int32_t words
    Side sides[N_SIDES]
    Tie* ties               # by tie number, which a tie keeps while it exists
    List free_ties          # numbers of the ties at free pairs
    FreePairs free_pairs
    int32_t* partners[N_PARTNER_KINDS]      # shared partners by tie number, after `keep_partners`
    # The engine's own: the index of ties, and the answers remembered for one pair.
    int32_t* matrix
    Slot* slots
    uint64_t slot_mask
    List spare_ties
    uint8_t* marks
    int32_t focus_tail, focus_head
    uint32_t known
    List common[N_SIDES * N_SIDES]
    List legs[N_PARTNER_KINDS]


# Call these two in a term kernel's `reset`.
cdef int keep_side(Graph* graph, int side) except -1
cdef int keep_partners(Graph* graph, int kind) except -1

# Nodes on side `near` of i and side `far` of j. The list lasts until `common` or `legs` is asked about
# another pair; `count_common` and `shared_partners` leave it alone.
cdef const List* common(Graph* graph, int near, int32_t i, int far, int32_t j) noexcept nogil
cdef int32_t count_common(const Graph* graph, int near, int32_t i, int far, int32_t j) noexcept nogil
cdef int32_t shared_partners(const Graph* graph, int kind, int32_t i, int32_t j) noexcept nogil

# Numbers of the other ties that owe one shared partner to the tie (i, j), or would if it were there.
cdef const List* legs(Graph* graph, int kind, int32_t i, int32_t j) noexcept nogil

cdef bint meets_restrictions(const FreePairs* pairs, int32_t i, int32_t j) noexcept nogil


cdef inline const List* neighbours(const Graph* graph, int side, int32_t node) noexcept nogil:
    return &graph.sides[side].neighbours[node]


cdef inline int32_t degree(const Graph* graph, int side, int32_t node) noexcept nogil:
    return graph.sides[side].neighbours[node].size


cdef inline uint64_t home_slot(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    return ((<uint64_t> i << 32 | <uint64_t> j) * 0x9E3779B97F4A7C15ULL >> 32) & graph.slot_mask


cdef inline int32_t tie_number(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    """The number of the tie i -> j, or -1."""
    if graph.matrix != NULL:
        return graph.matrix[i * graph.n + j] - 1
    if not graph.directed:
        i, j = min(i, j), max(i, j)
    cdef uint64_t at = home_slot(graph, i, j)
    while graph.slots[at].tie >= 0 and (graph.slots[at].tail != i or graph.slots[at].head != j):
        at = (at + 1) & graph.slot_mask
    return graph.slots[at].tie


cdef inline bint has_tie(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    if graph.words:
        return graph.sides[<int> OUT].bits[i * graph.words + (j >> 6)] >> (j & 63) & 1
    return tie_number(graph, i, j) >= 0


cdef inline bint is_free(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    if graph.free_pairs.everything:
        return True
    if not graph.directed:
        i, j = min(i, j), max(i, j)
    return meets_restrictions(&graph.free_pairs, i, j)


# ---- Terms ----

cdef struct Change:
    int32_t column
    double value

cdef struct Changes:
    Change* entries
    int32_t size, capacity
    int32_t first, width    # the columns of the term that is being asked
    double sign             # -1 for a removal
    const double* params
    double score            # params . changes
    int32_t fault           # 1 + the first column of a term that failed, or 0

# Leaves one entry for each column that changed, in column order.
cdef void merge_changes(Changes* out) noexcept nogil


cdef inline void fail(Changes* out) noexcept nogil:
    """Stop the run with an error that names this term and quotes its kernel's `error`."""
    out.fault = out.first + 1


cdef inline void emit(Changes* out, int32_t statistic, double value) noexcept nogil:
    """Add `value` to the change in one of the term's statistics."""
    if <uint32_t> statistic >= <uint32_t> out.width:
        fail(out)
        return
    if out.size == out.capacity:
        merge_changes(out)
    cdef Change* entry = &out.entries[out.size]
    out.size += 1
    entry.column = out.first + statistic
    entry.value = value * out.sign
    out.score += out.params[entry.column] * entry.value


cdef class TermKernel:
    cdef public object error        # why the kernel called `fail`
    cdef bint stateful              # set it to have `commit` called

    # Called once, on the empty graph.
    cdef int reset(self, Graph* graph) except -1
    # Emit T(with the tie) - T(without it), whether or not it is `present` now. No side effects.
    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil
    # Called just before the pair is toggled, not always after a `change` for it.
    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil


# ---- Proposals ----

cdef struct Rng:            # the state of the SFC64 generator
    uint64_t a, b, c, counter

cdef enum:
    MAX_TOGGLES = 16

cdef struct Move:
    int32_t size            # distinct free pairs to toggle, removals first; 0 stays put
    int32_t tails[MAX_TOGGLES]
    int32_t heads[MAX_TOGGLES]
    double ratio            # q(back) / q(forth), which is 1 unless set
    const int32_t* long_tails       # the two arrays above, unless pointed at longer ones of the kernel's own
    const int32_t* long_heads


cdef inline uint64_t random_bits(Rng* rng) noexcept nogil:
    cdef uint64_t bits = rng.a + rng.b + rng.counter
    rng.counter += 1
    rng.a = rng.b ^ (rng.b >> 11)
    rng.b = rng.c + (rng.c << 3)
    rng.c = (rng.c << 24 | rng.c >> 40) + bits
    return bits


cdef inline double random_uniform(Rng* rng) noexcept nogil:
    return <int64_t> (random_bits(rng) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int32_t random_below(Rng* rng, int32_t limit) noexcept nogil:
    cdef uint64_t bits = random_bits(rng), scale = <uint64_t> limit
    return <int32_t> ((bits >> 32) * scale + ((bits & 0xFFFFFFFFULL) * scale >> 32) >> 32)


cdef inline const Tie* random_free_tie(const Graph* graph, Rng* rng) noexcept nogil:
    """There must be one."""
    return &graph.ties[graph.free_ties.items[random_below(rng, graph.free_ties.size)]]


cdef inline void add_toggle(const Graph* graph, Move* move, int32_t i, int32_t j) noexcept nogil:
    move.tails[move.size] = i if graph.directed else min(i, j)
    move.heads[move.size] = j if graph.directed else max(i, j)
    move.size += 1


cdef inline bint draw_pair(const Graph* graph, const PairTable* table, Rng* rng, Move* move) noexcept nogil:
    """Add a pair from the table to the move, unless the one drawn is fixed."""
    cdef const Block* block = table.blocks
    cdef int32_t index, row, column
    if table.size > 1:
        index = random_below(rng, table.size)
        block += index if random_uniform(rng) < block[index].threshold else block[index].alias
    cdef bint diagonal = block.row == block.column
    row = random_below(rng, block.rows)
    column = random_below(rng, block.columns - diagonal)
    column += diagonal & (column >= row)
    row, column = table.members[block.row + row], table.members[block.column + column]
    if graph.free_pairs.n_listed and not graph.free_pairs.only_listed and not is_free(graph, row, column):
        return False
    add_toggle(graph, move, row, column)
    return True


cdef class ProposalKernel:
    # Called whenever the kernel is handed a graph.
    cdef int reset(self, Graph* graph) except -1
    # Fill in the move, which arrives empty.
    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil
