"""A sweep for sparse networks, which offers to remove every tie once a round.

The m free ties sit at random in K seats, so each seating of a network has the weight (K - m)! / K! within it.
The seats are visited in turn. A tie is asked to leave, and an empty seat is offered to a pair that is found
with the chance q, for which the Hastings ratio is 1 / ((K - m) q). Every step keeps the joint distribution.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memset

from ergmkit.abi cimport (
    IN,
    OUT,
    Graph,
    Move,
    Rng,
    Tie,
    add_toggle,
    degree,
    draw_pair,
    has_tie,
    is_free,
    random_below,
    random_bits,
    random_uniform,
)
from ergmkit.proposals.anchors cimport Pair, anchored_chance, drawn_chance, extend
from ergmkit.proposals.fetching cimport (
    fetch_for_removal,
    fetch_neighbours,
    fetch_nodes,
    fetch_pair,
    fetch_partners,
    fetch_slot,
    prefetch,
)
from ergmkit.proposals.kernels cimport PairProposal


cdef enum:
    BATCH = 32              # pairs and tickets are made this many at a time, in rings of two batches
    RING = 63
    SPARE_SEATS = 16
    MOST_SCREENING = 5      # a guess moves the odds by at most this factor, and so slows no toggle by more

cdef enum:
    PATH, REVERSE, PAIR

cdef union Seat:            # all zeros if empty
    Pair pair
    uint64_t word

cdef struct Ticket:         # the random numbers of one offer, which do not depend on the graph
    int32_t anchors[2]      # seats, of which the first with a tie is the anchor
    int kind                # what to do if there is one
    uint64_t bits


cdef inline Seat either(bint first, Seat one, Seat other) noexcept nogil:
    """Without a branch, which would be mispredicted half of the time."""
    one.word = other.word ^ ((one.word ^ other.word) & -<uint64_t> first)
    return one


cdef inline bint passes(double guess, double empty, bint present, double uniform) noexcept nogil:
    """The Metropolis-Hastings test, if the guess were right."""
    return (present & (uniform * guess < empty)) | ((not present) & (uniform * empty < guess))


cdef class Rounds(PairProposal):
    """Nothing else may change the graph between `reset` and the last step.

    There are `seats_per_tie` for the `expected` number of ties, unless the graph has far more or fewer. Seats
    are taken away only until some have been added, so their number settles. With `foresight`, for a graph
    that does not fit the cache, the memory that the coming steps need is fetched ahead.
    """

    cdef Seat* seats
    cdef Seat offered                   # what the present seat holds if the last move was accepted
    cdef int32_t n_seats, at, ties, expected, fewest, most
    cdef double seats_per_tie, one_seat, anchored_share
    cdef bint foresight, seated, screening
    cdef const double[:, ::1] factors
    cdef int64_t passed, accepted
    cdef Seat[2 * BATCH] pairs
    cdef Ticket[2 * BATCH] tickets
    cdef uint32_t pairs_used, pairs_made, tickets_used, tickets_made

    def __init__(self, expected, seats_per_tie, foresight, *finder):
        PairProposal.__init__(self, *finder)
        self.expected, self.seats_per_tie, self.foresight = expected, seats_per_tie, foresight
        self.anchored_share = self.finder.path_share + self.finder.reverse_share

    def screen(self, factors):
        """Drop toggles early by a guess at their odds, for as long as most that pass are then accepted.

        The guess is the pair's chance to be drawn times `factors[0, tail's degree] * factors[1, head's]`.
        This is the delayed acceptance of Christen and Fox (2005), which leaves the distribution as it is.
        """
        self.factors, self.screening = factors, not self.anchored_share

    def __dealloc__(self):
        free(self.seats)

    cdef int reset(self, Graph* graph) except -1:
        cdef int32_t ties = graph.free_ties.size
        usual = 0.6 * self.expected - SPARE_SEATS < ties < 1.3 * self.expected + SPARE_SEATS / 2
        if not self.make_seats(self.expected if usual else ties):
            raise MemoryError
        return PairProposal.reset(self, graph)

    cdef bint make_seats(self, int32_t ties) noexcept nogil:
        """Empty seats for about this many ties, if there is the memory."""
        cdef int32_t count = <int32_t> min(self.seats_per_tie * ties + SPARE_SEATS, 2e9)
        cdef Seat* seats = <Seat*> realloc(self.seats, (count + <size_t> SPARE_SEATS) * sizeof(Seat))
        if seats == NULL:
            return False
        # The spare cells at the end let `look_ahead` read past the last seat.
        memset(seats, 0, (count + <size_t> SPARE_SEATS) * sizeof(Seat))
        self.seats, self.n_seats, self.one_seat, self.seated = seats, count, 1.0 / count, False
        self.fewest, self.most = count // 8 - SPARE_SEATS, count - count // 2 + count // 16
        return True

    cdef void seat_ties(self, const Graph* graph, Rng* rng) noexcept nogil:
        cdef const Tie* tie
        cdef int32_t rank, at
        for rank in range(graph.free_ties.size):
            tie, at = &graph.ties[graph.free_ties.items[rank]], random_below(rng, self.n_seats)
            while self.seats[at].word:
                at = random_below(rng, self.n_seats)
            self.seats[at].pair = Pair(tie.tail, tie.head)
        self.at, self.ties, self.seated = 0, graph.free_ties.size, True
        self.tickets_made = self.tickets_used

    cdef void replenish(self, const Graph* graph, Rng* rng) noexcept nogil:
        """Due every sixteen steps. It leaves more than a batch in each ring, or a batch if it was empty."""
        cdef bint crowded = self.ties > self.most
        if self.seated and (crowded or self.ties < self.fewest) and self.make_seats(self.ties) and crowded:
            self.fewest = 0
        if not self.seated:
            self.seat_ties(graph, rng)
        if self.accepted < 0.6 * self.passed - 50:
            self.screening = False
        if self.pairs_made - self.pairs_used <= BATCH:
            self.draw_pairs(graph, rng)
        if self.anchored_share and self.tickets_made - self.tickets_used <= BATCH:
            self.issue_tickets(rng)

    cdef inline void draw_pairs(self, const Graph* graph, Rng* rng) noexcept nogil:
        """A draw that hits a fixed pair is left as zeros."""
        cdef Move move
        cdef int _
        for _ in range(BATCH):
            move.size = move.tails[0] = move.heads[0] = 0
            if self.finder.table.size:
                draw_pair(graph, self.finder.table, rng, &move)
            self.pairs[self.pairs_made & RING].pair = Pair(move.tails[0], move.heads[0])
            self.pairs_made += 1

    cdef inline void issue_tickets(self, Rng* rng) noexcept nogil:
        cdef Ticket* ticket
        cdef uint64_t bits
        cdef double choice
        cdef int _
        for _ in range(BATCH):
            ticket, bits = &self.tickets[self.tickets_made & RING], random_bits(rng)
            ticket.anchors[0] = (bits >> 32) * self.n_seats >> 32
            ticket.anchors[1] = (bits & 0xFFFFFFFFULL) * self.n_seats >> 32
            ticket.bits, choice = random_bits(rng), random_uniform(rng)
            ticket.kind = (choice >= self.finder.path_share) + (choice >= self.anchored_share)
            self.tickets_made += 1

    cdef inline Seat anchor(self, const Ticket* ticket) noexcept nogil:
        cdef Seat first = self.seats[ticket.anchors[0]]
        return either(first.word != 0, first, self.seats[ticket.anchors[1]])

    cdef inline double guess(self, const Graph* graph, Pair pair, bint present) noexcept nogil:
        cdef int32_t last = self.factors.shape[1] - 1
        return (
            self.factors[0, min(degree(graph, OUT, pair.tail) - present, last)]
            * self.factors[1, min(degree(graph, IN, pair.head) - present, last)]
        )

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if self.seated:
            self.seats[self.at] = either(graph.free_ties.size != self.ties, self.offered, self.seats[self.at])
            self.accepted += graph.free_ties.size != self.ties
            self.ties = graph.free_ties.size
        self.at = self.at + 1 if self.at + 1 < self.n_seats else 0
        if not (self.at & 15 and self.seated):
            self.replenish(graph, rng)
        if self.foresight:
            self.look_ahead(graph)
        cdef Seat chosen = self.seats[self.at], anchor
        cdef bint present = chosen.word != 0, anchored = False
        cdef const Ticket* ticket = &self.tickets[self.tickets_used & RING]
        if self.anchored_share:
            anchor = self.anchor(ticket)
            anchored = (not present) & (anchor.word != 0) & (ticket.kind != PAIR)
            self.tickets_used += not present
        if anchored:
            if ticket.kind == REVERSE:
                chosen.pair = Pair(anchor.pair.head, anchor.pair.tail)
            elif extend(&self.finder, graph, anchor.pair, ticket.bits, &chosen.pair) < 0:
                return
            if not is_free(graph, chosen.pair.tail, chosen.pair.head):
                return
        else:
            chosen = either(present, chosen, self.pairs[self.pairs_used & RING])
            self.pairs_used += not present
        cdef int32_t others = self.ties - present
        cdef double each, guess = 0, empty = self.n_seats - others
        if self.screening:
            guess = self.guess(graph, chosen.pair, present)
            guess = min(max(guess, empty * (1.0 / MOST_SCREENING)), empty * MOST_SCREENING)
            if not passes(guess, empty, present, random_uniform(rng)):
                return
            self.passed += 1
        if (not chosen.word) | (has_tie(graph, chosen.pair.tail, chosen.pair.head) != present):
            return
        add_toggle(graph, move, chosen.pair.tail, chosen.pair.head)
        cdef int32_t i = move.tails[0], j = move.heads[0]
        self.offered.pair = Pair(i * (not present), j * (not present))
        cdef double odds = drawn_chance(&self.finder, graph, i, j)
        if self.anchored_share:
            # Each of the other ties is the anchor with this chance.
            each = self.one_seat * (1 + empty * self.one_seat)
            odds *= empty - self.anchored_share * others * empty * each
            odds += each * empty * anchored_chance(&self.finder, graph, i, j)
        else:
            odds *= guess if self.screening else empty
        move.ratio = odds * present + (not present) / odds

    cdef void look_ahead(self, const Graph* graph) noexcept nogil:
        """The nearer a seat, pair or ticket is to its turn, the more links from it have been followed."""
        cdef const Seat* coming = self.seats + self.at
        cdef Pair pair
        cdef int32_t middle
        fetch_pair(&self.finder, graph, coming[12].pair)
        fetch_neighbours(graph, coming[8].pair)
        if coming[4].word:
            fetch_for_removal(graph, coming[4].pair)
        if coming.word:
            return
        fetch_pair(&self.finder, graph, self.pairs[(self.pairs_used + 4) & RING].pair)
        fetch_neighbours(graph, self.pairs[(self.pairs_used + 2) & RING].pair)
        if not self.anchored_share:
            return
        prefetch(self.seats + self.ahead(12).anchors[0])
        prefetch(self.seats + self.ahead(12).anchors[1])
        fetch_nodes(graph, self.anchor(self.ahead(9)).pair)
        fetch_neighbours(graph, self.anchor(self.ahead(6)).pair)
        middle = self.path_ahead(graph, 4, &pair)
        if middle >= 0:
            fetch_pair(&self.finder, graph, pair)
            fetch_slot(graph, pair.tail, middle)
            fetch_slot(graph, middle, pair.head)
        middle = self.path_ahead(graph, 2, &pair)
        if middle >= 0:
            fetch_neighbours(graph, pair)
            fetch_partners(graph, pair.tail, middle)
            fetch_partners(graph, middle, pair.head)

    cdef inline const Ticket* ahead(self, int offers) noexcept nogil:
        return &self.tickets[(self.tickets_used + offers) & RING]

    cdef inline int32_t path_ahead(self, const Graph* graph, int offers, Pair* ends) noexcept nogil:
        cdef Seat anchor = self.anchor(self.ahead(offers))
        if not (anchor.word and self.ahead(offers).kind == PATH):
            return -1
        return extend(&self.finder, graph, anchor.pair, self.ahead(offers).bits, ends)
