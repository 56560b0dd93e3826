"""Proposals that toggle one pair, and keep no record of the graph."""

from libc.stdint cimport int32_t

from ergmkit.abi cimport (
    Graph,
    Move,
    Rng,
    Tie,
    add_toggle,
    draw_pair,
    has_tie,
    is_free,
    random_below,
    random_bits,
    random_free_tie,
    random_uniform,
)
from ergmkit.proposals.anchors cimport Pair, anchored_chance, drawn_chance, extend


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


cdef class PairProposal(ProposalKernel):
    """Owns a `Finder`. A `draw` comes with its labels and chances. Without one, all pairs are as likely."""

    def __init__(self, path_share, reverse_share, roles, PairDraw draw=None, labels=None, chances=None):
        cdef const int32_t[::1] label_view = labels
        cdef const double[:, ::1] chance_view = chances
        cdef Finder* finder = &self.finder
        finder.path_share, finder.reverse_share = path_share, reverse_share
        for finder.near[finder.n_roles], finder.far[finder.n_roles] in roles[:4]:
            finder.n_roles += 1
        finder.leg_share = path_share / max(2 * finder.n_roles, 1)
        self.draw, self.tables = draw, (labels, chances)
        if draw is not None:
            finder.labels, finder.chances, finder.n_labels = &label_view[0], &chance_view[0, 0], len(chances)

    cdef int reset(self, Graph* graph) except -1:
        self.finder.table = &graph.free_pairs.table if self.draw is None else &self.draw.table
        return 0


cdef class Mixture(PairProposal):
    """Toggles a drawn pair, a free tie, the ends of a two-path, or the reverse of a free tie.

    `shares` are the probabilities of the four.
    """

    cdef double pair_share, tie_share

    def __init__(self, shares, roles=(), *weights):
        self.pair_share, self.tie_share = shares[:2]
        PairProposal.__init__(self, *shares[2:], roles, *weights)

    cdef inline bint choose(self, const Graph* graph, Rng* rng, Move* move) noexcept nogil:
        cdef double choice = random_uniform(rng) - self.pair_share
        if choice < 0:
            return self.finder.table.size and draw_pair(graph, self.finder.table, rng, move)
        if not graph.free_ties.size:
            return False
        cdef const Tie* tie = random_free_tie(graph, rng)
        cdef Pair pair = Pair(tie.tail, tie.head)
        if choice < self.finder.path_share:
            if extend(&self.finder, graph, pair, random_bits(rng), &pair) < 0:
                return False
        elif choice < self.finder.path_share + self.finder.reverse_share:
            pair = Pair(tie.head, tie.tail)
        if is_free(graph, pair.tail, pair.head):
            add_toggle(graph, move, pair.tail, pair.head)
        return move.size

    cdef void propose(self, Graph* graph, Rng* rng, Move* move) noexcept nogil:
        if not self.choose(graph, rng, move):
            return
        # The mixture proposes (i, j) with the chance drawn + (anchored + tie_share if present) / ties.
        cdef int32_t i = move.tails[0], j = move.heads[0]
        cdef double drawn = self.pair_share * drawn_chance(&self.finder, graph, i, j)
        cdef double anchored = anchored_chance(&self.finder, graph, i, j)
        cdef bint present = has_tie(graph, i, j)
        cdef int32_t others = graph.free_ties.size - present
        cdef double fewer = max(others, 1), more = others + 1
        cdef double[2] chances
        chances[0] = (drawn * fewer + anchored) * more
        chances[1] = (drawn * more + anchored + self.tie_share) * fewer
        move.ratio = chances[1 - present] / chances[present]
