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
    home_slot,
    is_free,
    neighbours,
    random_below,
    random_bits,
    random_uniform,
)
from ergmkit.engine.pairs cimport PairDraw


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


cdef enum:
    PAIR, PATH, REVERSE, TIE


cdef struct Ticket:         # the random numbers of one step, which do not depend on the graph
    int kind
    double place            # in the list of free ties, from 0 to 1
    uint64_t bits
    int32_t i, j            # the pair, or -1
    int32_t middle


cdef class Mixture(ProposalKernel):
    """Toggles a drawn pair, a free tie, the ends of a two-path, or the reverse of a free tie.

    `shares` are the probabilities of the four. A pair is drawn from `draw`, with the probability
    `chances[labels[tail], labels[head]]`, or else uniformly. A two-path i - k - j extends a free tie; each
    of `roles` gives the sides of i and of j on which k lies.
    """

    cdef double pair_share, tie_share, path_share, reverse_share
    cdef int32_t n_roles, padding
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

    cdef inline int32_t places(self, int32_t ties) noexcept nogil:
        """A tie is drawn from this many places, of which those past `ties` are empty."""
        return (ties + self.padding) & ~self.padding

    cdef inline int32_t rank(self, const Graph* graph, const Ticket* ticket) noexcept nogil:
        return <int32_t> (ticket.place * self.places(graph.free_ties.size))

    cdef inline const Tie* anchor(self, const Graph* graph, const Ticket* ticket) noexcept nogil:
        cdef int32_t rank = self.rank(graph, ticket)
        return &graph.ties[graph.free_ties.items[rank]] if rank < graph.free_ties.size else NULL

    cdef inline void issue(self, const Graph* graph, Rng* rng, Ticket* ticket) noexcept nogil:
        cdef double choice = random_uniform(rng) - self.pair_share
        cdef Move move
        ticket.kind = (choice >= 0) + (choice >= self.path_share)
        ticket.kind += choice >= self.path_share + self.reverse_share
        ticket.i = -1
        if ticket.kind != PAIR:
            ticket.place, ticket.bits = random_uniform(rng), random_bits(rng)
            return
        move.size = 0
        if self.table.size and draw_pair(graph, self.table, rng, &move):
            ticket.i, ticket.j = move.tails[0], move.heads[0]

    cdef inline bint choose(self, const Graph* graph, Ticket* ticket) noexcept nogil:
        """Fill in the pair that the ticket gives in this graph, if there is one."""
        if ticket.kind == PAIR:
            return ticket.i >= 0
        cdef const Tie* tie = self.anchor(graph, ticket)
        if tie == NULL:
            return False
        if ticket.kind == PATH:
            return self.extend(graph, tie, ticket) and is_free(graph, ticket.i, ticket.j)
        ticket.i, ticket.j = tie.tail, tie.head
        if ticket.kind == TIE:
            return True
        ticket.i, ticket.j = tie.head, tie.tail
        return is_free(graph, ticket.i, ticket.j)

    cdef inline bint extend(self, const Graph* graph, const Tie* tie, Ticket* ticket) noexcept nogil:
        """The tie is the leg of i or, as likely, of j."""
        cdef int32_t role = ((ticket.bits >> 40) * self.n_roles) >> 24
        cdef bint second = ticket.bits >> 39 & 1
        cdef int own = self.far[role] if second else self.near[role]
        cdef int other = self.near[role] + self.far[role] - own
        cdef bint outward = own == OUT if graph.directed else second
        cdef int32_t end = tie.tail if outward else tie.head
        ticket.middle = tie.tail + tie.head - end
        cdef const List* ends = neighbours(graph, opposite(other), ticket.middle)
        # On the tie's own side, the last neighbour stands in for the end that is taken.
        cdef int32_t choices = ends.size - (own == other)
        if not choices:
            return False
        cdef int32_t found = ends.items[(ticket.bits & 0x7FFFFFFFFFULL) * choices >> 39]
        found = ends.items[choices] if (found == end) & (own == other) else found
        ticket.i, ticket.j = found if second else end, end if second else found
        return found != end

    cdef inline double path_chance(self, Graph* graph, int32_t i, int32_t j) noexcept nogil:
        """The chance that `extend` gives (i, j), summed over free ties. Toggling (i, j) leaves it alone."""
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
        cdef Ticket ticket
        self.issue(graph, rng, &ticket)
        self.redeem(graph, &ticket, move)

    cdef inline void redeem(self, Graph* graph, Ticket* ticket, Move* move) noexcept nogil:
        if not self.choose(graph, ticket):
            return
        add_toggle(graph, move, ticket.i, ticket.j)
        # The mixture proposes (i, j) with the chance drawn + (anchored + tie_share if present) / places.
        cdef int32_t i = move.tails[0], j = move.heads[0], ties = graph.free_ties.size
        cdef double drawn = self.pair_share * (
            self.chances[self.labels[i], self.labels[j]] if self.weighted else graph.free_pairs.chance
        )
        cdef double anchored = self.path_share * self.path_chance(graph, i, j) if self.n_roles else 0
        if self.reverse_share and has_tie(graph, j, i) and is_free(graph, j, i):
            anchored += self.reverse_share
        cdef bint present = has_tie(graph, i, j)
        cdef double fewer = max(self.places(ties - present), 1), more = self.places(ties + 1 - present)
        cdef double[2] chances
        chances[0] = (drawn * fewer + anchored) * more
        chances[1] = (drawn * more + anchored + self.tie_share) * fewer
        move.ratio = chances[1 - present] / chances[present]


cdef inline void prefetch_node(const Graph* graph, int32_t node, bint items) noexcept nogil:
    cdef int side
    for side in range(1 + graph.directed):
        if items:
            prefetch(neighbours(graph, side, node).items)
        else:
            prefetch(neighbours(graph, side, node))


cdef inline void prefetch_tie(const Graph* graph, int32_t i, int32_t j) noexcept nogil:
    if graph.directed:
        prefetch(graph.slots + home_slot(graph, j, i))
        prefetch(graph.slots + home_slot(graph, i, j))
    else:
        prefetch(graph.slots + home_slot(graph, min(i, j), max(i, j)))


cdef class Foresight(Mixture):
    """The same moves for a graph that does not fit the cache.

    Tickets are issued eight steps early. At each step in between, the memory that a ticket would lead to in
    the present graph is fetched one link further. The ties are padded to a multiple of `grain`, a power of
    two, so that a ticket still points at the same tie when their number has changed a little.
    """

    cdef Ticket[8] queue
    cdef uint64_t issued

    def __init__(self, grain, *mixture):
        Mixture.__init__(self, *mixture)
        self.padding = grain - 1

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        while True:
            self.issued += 1
            self.issue(graph, rng, self.aged(0))
            if self.issued >= 8:
                break
        self.look_ahead(graph)
        self.redeem(graph, self.aged(7), move)

    cdef inline Ticket* aged(self, int steps) noexcept nogil:
        return &self.queue[(self.issued - steps) & 7]

    cdef inline void look_ahead(self, const Graph* graph) noexcept nogil:
        cdef Ticket* ticket = self.aged(0)
        cdef const Tie* tie
        cdef const List* nodes
        cdef int age
        if ticket.kind != PAIR:
            prefetch(graph.free_ties.items + self.rank(graph, ticket))
        if self.aged(1).kind != PAIR:
            prefetch(self.anchor(graph, self.aged(1)))
        for age in range(2, 4):
            tie = self.anchor(graph, self.aged(age)) if self.aged(age).kind == PATH else NULL
            if tie != NULL:
                prefetch_node(graph, tie.tail, age == 3)
                prefetch_node(graph, tie.head, age == 3)
        ticket = self.aged(4)
        if self.choose(graph, ticket):
            prefetch_node(graph, ticket.i, False)
            prefetch_node(graph, ticket.j, False)
            prefetch_tie(graph, ticket.i, ticket.j)
            if self.weighted:
                prefetch(&self.labels[ticket.i])
                prefetch(&self.labels[ticket.j])
        else:
            ticket.i = -1
        ticket = self.aged(5)
        if ticket.i >= 0:
            prefetch_node(graph, ticket.i, True)
            prefetch_node(graph, ticket.j, True)
            if ticket.kind == PATH:
                prefetch_tie(graph, ticket.i, ticket.middle)
                prefetch_tie(graph, ticket.j, ticket.middle)
        # Removing a tie moves the last neighbour of each end.
        ticket = self.aged(6)
        if ticket.i >= 0 and ticket.kind != PAIR:
            nodes = neighbours(graph, OUT, ticket.i)
            if nodes.size:
                prefetch_tie(graph, ticket.i, nodes.items[nodes.size - 1])
            nodes = neighbours(graph, IN, ticket.j)
            if nodes.size:
                prefetch_tie(graph, ticket.j, nodes.items[nodes.size - 1])
