"""Proposals that toggle one pair."""

from libc.stdint cimport int32_t, uint64_t

from ergmkit.abi cimport (
    IN,
    OUT,
    Graph,
    List,
    Move,
    PairTable,
    ProposalKernel,
    Rng,
    Tie,
    add_toggle,
    common,
    degree,
    draw_pair,
    has_tie,
    is_free,
    neighbours,
    random_below,
    random_bits,
    random_free_tie,
    random_uniform,
)
from ergmkit.engine.pairs cimport PairDraw


cdef class Sweep(ProposalKernel):
    """Takes the pairs in turn, from a random place. Passing over one in sixteen keeps the chain aperiodic."""

    cdef const int32_t[:, ::1] pairs
    cdef int32_t at

    def __init__(self, pairs):
        self.pairs, self.at = pairs, -1

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        cdef int32_t size = self.pairs.shape[0]
        if not size:
            return
        if self.at < 0:
            self.at = random_below(rng, size)
        self.at += 1 + (random_bits(rng) < 1ULL << 60)
        if self.at >= size:
            self.at %= size
        move.tails[0], move.heads[0], move.size = self.pairs[self.at, 0], self.pairs[self.at, 1], 1


cdef inline int opposite(int side) noexcept nogil:
    return OUT + IN - side


cdef inline bint leg_is_free(const Graph* graph, int side, int32_t end, int32_t middle) noexcept nogil:
    return is_free(graph, end, middle) if side == OUT else is_free(graph, middle, end)


cdef class Mixture(ProposalKernel):
    """Toggles a drawn pair, a free tie, the ends of a two-path, or the reverse of a free tie.

    `shares` are the probabilities of the four. A pair is drawn from `draw`, with the probability
    `chances[labels[tail], labels[head]]`, or else uniformly. A two-path i - k - j extends a free tie; each
    of `roles` gives the sides of i and of j on which k lies.
    """

    cdef double pair_share, tie_share, path_share, reverse_share
    cdef int32_t n_roles
    cdef int[4] near, far
    cdef PairDraw draw
    cdef const PairTable* table
    cdef bint weighted
    cdef const int32_t[::1] labels
    cdef const double[:, ::1] chances

    def __init__(self, shares, roles=(), PairDraw draw=None, labels=None, chances=None):
        self.pair_share, self.tie_share, self.path_share, self.reverse_share = shares
        for self.near[self.n_roles], self.far[self.n_roles] in roles[:4]:
            self.n_roles += 1
        self.weighted = draw is not None
        if self.weighted:
            self.draw, self.labels, self.chances = draw, labels, chances

    cdef int reset(self, Graph* graph) except -1:
        self.table = &self.draw.table if self.weighted else &graph.free_pairs.table
        return 0

    cdef inline void extend(self, Graph* graph, const Tie* tie, Rng* rng, Move* move) noexcept nogil:
        """The tie is the leg of i or, as likely, of j."""
        cdef uint64_t bits = random_bits(rng)
        cdef int32_t role = ((bits >> 32) * self.n_roles) >> 32
        cdef bint second = bits & 1
        cdef int own = self.far[role] if second else self.near[role]
        cdef int other = self.near[role] + self.far[role] - own
        cdef bint outward = own == OUT if graph.directed else second
        cdef int32_t end = tie.tail if outward else tie.head
        cdef const List* ends = neighbours(graph, opposite(other), tie.tail + tie.head - end)
        # On the tie's own side, the last neighbour stands in for the end that is taken.
        cdef int32_t choices = ends.size - (own == other)
        if not choices:
            return
        cdef int32_t found = ends.items[random_below(rng, choices)]
        if found == end:
            if own != other:
                return
            found = ends.items[choices]
        if second:
            end, found = found, end
        if is_free(graph, end, found):
            add_toggle(graph, move, end, found)

    cdef inline double path_chance(self, Graph* graph, int32_t i, int32_t j) noexcept nogil:
        """The chance that `extend` gives (i, j), summed over the free ties. Toggling (i, j) leaves it alone."""
        cdef const List* middles
        cdef int32_t role, at, k
        cdef int near, far
        cdef double total = 0, from_i, from_j
        for role in range(self.n_roles):
            near, far = self.near[role], self.far[role]
            middles = common(graph, near, i, far, j)
            for at in range(middles.size):
                k = middles.items[at]
                from_i = 1.0 / (degree(graph, opposite(far), k) - (near == far))
                from_j = from_i if near == far else 1.0 / degree(graph, opposite(near), k)
                if graph.free_pairs.everything:
                    total += from_i + from_j
                else:
                    total += from_i * leg_is_free(graph, near, i, k) + from_j * leg_is_free(graph, far, j, k)
        return total / (2 * self.n_roles) if total else 0

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        cdef double choice = random_uniform(rng) - self.pair_share
        cdef int32_t ties = graph.free_ties.size
        cdef const Tie* tie
        if choice < 0:
            if self.table.size:
                draw_pair(graph, self.table, rng, move)
        elif ties:
            tie = random_free_tie(graph, rng)
            if choice < self.path_share:
                self.extend(graph, tie, rng, move)
            elif choice >= self.path_share + self.reverse_share:
                add_toggle(graph, move, tie.tail, tie.head)
            elif is_free(graph, tie.head, tie.tail):
                add_toggle(graph, move, tie.head, tie.tail)
        if not move.size:
            return
        # The whole mixture proposes (i, j) with the chance drawn + (anchored + tie_share if present) / ties.
        cdef int32_t i = move.tails[0], j = move.heads[0]
        cdef double drawn = self.pair_share * (
            self.chances[self.labels[i], self.labels[j]] if self.weighted else graph.free_pairs.chance
        )
        cdef double anchored = self.path_share * self.path_chance(graph, i, j)
        if self.reverse_share and has_tie(graph, j, i) and is_free(graph, j, i):
            anchored += self.reverse_share
        cdef bint present = has_tie(graph, i, j)
        cdef double fewer = max(ties - present, 1), more = ties + 1 - present
        cdef double adding = (drawn * fewer + anchored) * more
        cdef double removing = (drawn * more + anchored + self.tie_share) * fewer
        move.ratio = (adding if present else removing) / (removing if present else adding)
