"""Moves that add as many ties as they remove. Each kernel is reversible alone, so any blend of them is."""

import numpy as np

from libc.stdint cimport int32_t

from ergmkit.abi cimport (
    IN, OUT, FreePairs, Graph, List, Move, PairTable, ProposalKernel, Rng, Tie,
    add_toggle, common, degree, draw_pair, has_tie, is_free, neighbours,
    random_below, random_bits, random_free_tie, random_uniform,
)
from ergmkit.engine.pairs cimport PairDraw, PairSet
from ergmkit.proposals.anchors cimport opposite
from ergmkit.proposals.partners cimport Partners, may_join

cdef enum:
    RETURN = -1     # in a role, for a path of one tie: the new tie returns one that exists
    TRIES = 16


cdef inline bint joined(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    return has_tie(graph, node, other) if side == OUT else has_tie(graph, other, node)


cdef inline bint may_add(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    return other >= 0 and may_join(graph, side, node, other) and not joined(graph, side, node, other)


cdef inline void add_sided(Graph* graph, Move* move, int side, int32_t node, int32_t other) noexcept nogil:
    add_toggle(graph, move, node if side == OUT else other, other if side == OUT else node)


cdef inline int32_t random_neighbour(const Graph* graph, int side, int32_t node, Rng* rng) noexcept nogil:
    cdef const List* nodes = neighbours(graph, side, node)
    return nodes.items[random_below(rng, nodes.size)] if nodes.size else -1


cdef inline bint touches(const Move* move, int32_t node) noexcept nogil:
    cdef int32_t at
    cdef bint found = False
    for at in range(move.size):
        found |= (move.tails[at] == node) | (move.heads[at] == node)
    return found


cdef inline int32_t is_end(Graph* graph, const Move* move, int at, int side, int32_t node) noexcept nogil:
    """Whether the toggle counts towards the node's degree on this side."""
    if graph.directed:
        return node == (move.tails[at] if side == OUT else move.heads[at])
    return node == move.tails[at] or node == move.heads[at]


cdef class Blend(ProposalKernel):
    """One of up to four kernels, drawn by its share. `conserves` says what all of them keep."""

    cdef readonly frozenset conserves
    cdef tuple kernels
    cdef void* members[4]
    cdef double[4] limits

    def __init__(self, kernels, shares, conserves):
        self.kernels, self.conserves = tuple(kernels), conserves
        cdef ProposalKernel kernel
        for at, kernel in enumerate(self.kernels[:4]):
            self.members[at], self.limits[at] = <void*> kernel, sum(shares[:at + 1]) / sum(shares[:4])

    cdef int reset(self, Graph* graph) except -1:
        cdef ProposalKernel kernel
        for kernel in self.kernels:
            kernel.reset(graph)
        return 0

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        cdef double choice = random_uniform(rng)
        cdef int at = 0
        while choice >= self.limits[at]:
            at += 1
        (<ProposalKernel> self.members[at]).propose(graph, rng, move)


cdef class Confined(ProposalKernel):
    """Runs a kernel as if only some of the chain's free pairs were free.

    The kernel still draws among all the free ties, so a move that touches another pair is given up.
    """

    cdef ProposalKernel kernel
    cdef PairSet inside

    def __init__(self, kernel, space):
        self.kernel, self.inside = kernel, space.compiled

    cdef int reset(self, Graph* graph) except -1:
        cdef FreePairs whole = graph.free_pairs
        graph.free_pairs = self.inside.pairs
        try:
            return self.kernel.reset(graph)
        finally:
            graph.free_pairs = whole

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        cdef FreePairs whole = graph.free_pairs
        cdef int32_t at
        graph.free_pairs = self.inside.pairs
        self.kernel.propose(graph, rng, move)
        for at in range(move.size):
            if not is_free(graph, move.long_tails[at], move.long_heads[at]):
                move.size = 0
                break
        graph.free_pairs = whole


cdef struct Chances:        # of reaching a pair from its tail, and from its head
    double tail, head


cdef class Guided(ProposalKernel):
    """Finds a node's new partner at the end of a short path or else in `partners`, one table a side.

    Each of `roles` gives the sides of a pair's tail and head on which a path's middle node lies. A path
    whose middle the move touches is given up, so the paths that count are the same before and after it.
    `weights[labels[tail], labels[head]]` are those of the tables.
    """

    cdef double path_share
    cdef int32_t n_roles, middle
    cdef int[5] near, far
    cdef Partners heads, tails
    cdef const int32_t[::1] labels
    cdef const double[:, ::1] weights

    def __init__(self, roles, path_share, partners, labels, weights):
        for self.near[self.n_roles], self.far[self.n_roles] in roles[:5]:
            self.n_roles += 1
        self.path_share = path_share if roles else 0
        self.heads, self.tails = partners
        self.labels, self.weights = labels, weights

    cdef inline int32_t follow(self, Graph* graph, int side, int32_t node, Rng* rng) noexcept nogil:
        """The end of a random path, or -1. Sets `middle`."""
        cdef int32_t role = random_below(rng, self.n_roles) if self.n_roles > 1 else 0
        if self.near[role] == RETURN:
            return random_neighbour(graph, opposite(side), node, rng)
        cdef int own = self.near[role] if side == OUT else self.far[role]
        self.middle = random_neighbour(graph, own, node, rng)
        if self.middle < 0:
            return -1
        return random_neighbour(graph, opposite(self.near[role] + self.far[role] - own), self.middle, rng)

    cdef inline int32_t find(self, Graph* graph, int side, int32_t node, Rng* rng) noexcept nogil:
        self.middle = -1
        if random_uniform(rng) < self.path_share:
            return self.follow(graph, side, node, rng)
        return self.heads.draw(node, rng) if side == OUT else self.tails.draw(node, rng)

    cdef inline double size(
        self, Graph* graph, const Move* move, bint after, int side, int32_t node
    ) noexcept nogil:
        """The node's degree before or after the move, which is half removals and then half additions."""
        cdef int32_t at, count = degree(graph, side, node), half = move.size >> 1
        for at in range(half if after else 0):
            count += is_end(graph, move, half + at, side, node) - is_end(graph, move, at, side, node)
        return count

    cdef inline Chances by_path(self, Graph* graph, const Move* move, int32_t toggle) noexcept nogil:
        """The chances that `follow` gives the pair of this toggle, in the network where it is no tie."""
        cdef int32_t role, at, k, i = move.tails[toggle], j = move.heads[toggle]
        cdef bint returned, after = 2 * toggle < move.size
        cdef const List* middles
        cdef double from_i, from_j, share
        cdef Chances total = Chances(0, 0)
        cdef int near, far
        for role in range(self.n_roles):
            near, far, from_i, from_j = self.near[role], self.far[role], 0, 0
            if near == RETURN:
                returned = has_tie(graph, j, i)
                for at in range(move.size if after else 0):
                    returned ^= (move.tails[at] == j) & (move.heads[at] == i)
                near, far, from_i, from_j = IN, OUT, returned, returned
            else:
                middles = common(graph, near, i, far, j)
                for at in range(middles.size):
                    k = middles.items[at]
                    if not touches(move, k):
                        share = 1.0 / degree(graph, opposite(far), k)
                        from_i += share
                        from_j += share if near == far else 1.0 / degree(graph, opposite(near), k)
            if from_i:
                share = self.path_share / self.n_roles
                total.tail += share * from_i / self.size(graph, move, after, near, i)
                total.head += share * from_j / self.size(graph, move, after, far, j)
        return total

    cdef inline Chances by_any(self, Graph* graph, const Move* move, int32_t toggle) noexcept nogil:
        """As `by_path`, for `find`."""
        cdef int32_t i = move.tails[toggle], j = move.heads[toggle]
        cdef double weight = (1 - self.path_share) * self.weights[self.labels[i], self.labels[j]]
        cdef Chances total = self.by_path(graph, move, toggle)
        return Chances(total.tail + weight / self.heads.total(i), total.head + weight / self.tails.total(j))


cdef class Relocate(Guided):
    """Moves a tie to any free pair: one from `draw`, or the ends of a path from one of the `anchors`."""

    cdef PairDraw draw
    cdef const PairTable* table
    cdef const int32_t[::1] anchors
    cdef double scale

    def __init__(self, guide, anchors, PairDraw draw=None):
        Guided.__init__(self, *guide)
        self.anchors, self.draw = anchors, draw

    cdef int reset(self, Graph* graph) except -1:
        self.table = &graph.free_pairs.table if self.draw is None else &self.draw.table
        self.scale = (1 - self.path_share) * (graph.free_pairs.chance if self.draw is None else 1)
        return 0

    cdef inline double chance(self, Graph* graph, const Move* move, int32_t toggle) noexcept nogil:
        cdef Chances path = self.by_path(graph, move, toggle)
        cdef double weight = self.weights[self.labels[move.tails[toggle]], self.labels[move.heads[toggle]]]
        return self.scale * weight + (path.tail + path.head) / (self.anchors.shape[0] << graph.directed)

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not graph.free_ties.size:
            return
        cdef const Tie* tie = random_free_tie(graph, rng)
        cdef int32_t node, other, side
        add_toggle(graph, move, tie.tail, tie.head)
        self.middle = -1
        if random_uniform(rng) < self.path_share:
            node = self.anchors[random_below(rng, self.anchors.shape[0])]
            side = random_bits(rng) & graph.directed
            other = self.follow(graph, side, node, rng)
            if may_add(graph, side, node, other):
                add_sided(graph, move, side, node, other)
        else:
            draw_pair(graph, self.table, rng, move)
        if move.size < 2 or has_tie(graph, move.tails[1], move.heads[1]) or touches(move, self.middle):
            move.size = 0
        else:
            move.ratio = self.chance(graph, move, 0) / self.chance(graph, move, 1)


cdef class Shift(Guided):
    """Moves one end of a tie. The tail stays with the probability `tail_share`, and otherwise the head."""

    cdef double tail_share

    def __init__(self, guide, tail_share):
        Guided.__init__(self, *guide)
        self.tail_share = tail_share

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not graph.free_ties.size:
            return
        cdef const Tie* tie = random_free_tie(graph, rng)
        cdef int side = OUT if random_uniform(rng) < self.tail_share else IN
        cdef int32_t node = tie.tail if side == OUT else tie.head, other = self.find(graph, side, node, rng)
        if not may_add(graph, side, node, other) or self.middle == tie.tail + tie.head - node:
            return
        add_toggle(graph, move, tie.tail, tie.head)
        add_sided(graph, move, side, node, other)
        cdef Chances back = self.by_any(graph, move, 0), forth = self.by_any(graph, move, 1)
        move.ratio = (back.tail if side == OUT else back.head) / (
            forth.tail if move.tails[1] == node else forth.head
        )


cdef class Swap(Guided):
    """Two ties trade ends: a finds c, who drops d, and a - b and d - c become a - c and d - b.

    Any of the four nodes could have been a, so the ratio sums over them.
    """

    def __init__(self, guide):
        Guided.__init__(self, *guide)

    cdef inline double chance(self, Graph* graph, const Move* move, int32_t first) noexcept nogil:
        cdef int32_t toggle
        cdef double total = 0
        cdef Chances found
        for toggle in range(first, first + 2):
            found = self.by_any(graph, move, toggle)
            total += found.tail / degree(graph, IN, move.heads[toggle])
            total += found.head / degree(graph, OUT, move.tails[toggle])
        return total

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not graph.free_ties.size:
            return
        cdef const Tie* tie = random_free_tie(graph, rng)
        cdef int side = random_bits(rng) & 1
        cdef int32_t a = tie.tail if side == OUT else tie.head, b = tie.tail + tie.head - a
        cdef int32_t c = self.find(graph, side, a, rng)
        if self.middle == b or not may_add(graph, side, a, c):
            return
        cdef int32_t d = random_neighbour(graph, opposite(side), c, rng)
        if d < 0 or self.middle == d or not (may_add(graph, side, d, b) and may_join(graph, side, d, c)):
            return
        add_sided(graph, move, side, a, b)
        add_sided(graph, move, side, d, c)
        add_sided(graph, move, side, a, c)
        add_sided(graph, move, side, d, b)
        move.ratio = self.chance(graph, move, 0) / self.chance(graph, move, 2)


cdef class Cycle(ProposalKernel):
    """Toggles a closed trail of any length that alternates between free ties and free non-ties.

    Two networks with the same degrees differ by such trails, so this joins them all in any space. From the
    tie a0 - b, each node a gains a partner c, who drops a partner, the next a, until that one takes b. The
    reverse trail meets the same nodes, and their numbers of free ties and non-ties never change, so all
    chances cancel but those of the first and the last a. `room` is each node's free non-ties as a tail.
    """

    cdef Partners heads
    cdef const double[::1] room
    cdef int32_t[:, ::1] toggles
    cdef int32_t[::1] givers, takers

    def __init__(self, heads, room):
        self.heads, self.room = heads, room
        self.givers, self.takers = np.empty((2, len(room) + 1), np.int32)
        self.toggles = np.empty((2, 2 * len(room) + 2), np.int32)

    cdef inline double chance(self, int32_t node) noexcept nogil:
        """That `gain` gives any one of the node's free non-ties."""
        return (1 - (1 - self.room[node] / self.heads.total(node)) ** <int> TRIES) / self.room[node]

    cdef inline int32_t gain(self, Graph* graph, int32_t node, Rng* rng) noexcept nogil:
        cdef int32_t _, other
        for _ in range(<int> TRIES if self.room[node] else 0):
            other = self.heads.draw(node, rng)
            if may_add(graph, OUT, node, other):
                return other
        return -1

    cdef inline int32_t drop(self, Graph* graph, int32_t node, Rng* rng) noexcept nogil:
        cdef int32_t _, other
        for _ in range(TRIES):
            other = random_neighbour(graph, IN, node, rng)
            if other < 0 or may_join(graph, IN, node, other):
                return other
        return -1

    cdef inline bint is_new(self, Graph* graph, int count, int shift, int32_t a, int32_t c) noexcept nogil:
        """Whether the pair is none of the first `count` removals or, with a `shift` of 1, additions."""
        cdef int32_t at, giver, taker
        for at in range(count):
            giver, taker = self.givers[at], self.takers[at + shift]
            if (giver == a and taker == c) or (giver == c and taker == a and not graph.directed):
                return False
        return True

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not graph.free_ties.size:
            return
        cdef const Tie* tie = random_free_tie(graph, rng)
        cdef int32_t a = tie.tail if graph.directed or graph.n_mode1 or random_bits(rng) & 1 else tie.head
        cdef int32_t at, c, b = tie.tail + tie.head - a, size = 1
        cdef double longest = min(8 / (1 - random_uniform(rng)), graph.n)
        self.givers[0], self.takers[0] = a, b
        while size == 1 or not (may_join(graph, OUT, a, b) and random_bits(rng) & 3):
            c = self.gain(graph, a, rng) if size < longest else -1
            if c < 0 or not self.is_new(graph, size - 1, 1, a, c):
                return
            a = self.drop(graph, c, rng)
            if a < 0 or not self.is_new(graph, size, 0, a, c):
                return
            self.givers[size], self.takers[size] = a, c
            size += 1
        if has_tie(graph, a, b) or not self.is_new(graph, size - 1, 1, a, b):
            return
        move.ratio = self.chance(a) / self.chance(self.givers[0])
        self.takers[size] = b
        for at in range(2 * size):
            a, c = self.givers[at % size], self.takers[at % size + (at >= size)]
            self.toggles[0, at] = a if graph.directed else min(a, c)
            self.toggles[1, at] = c if graph.directed else max(a, c)
        move.size, move.long_tails, move.long_heads = 2 * size, &self.toggles[0, 0], &self.toggles[1, 0]
