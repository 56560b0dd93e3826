"""The Metropolis-Hastings chain. With a quadratic penalty it is also the tapered chain and the annealer."""

import numpy as np

from cpython.time cimport monotonic
from libc.math cimport INFINITY, M_LN2, fabs, log
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ergmkit.abi cimport Change, Graph, Move, ProposalKernel, Rng, has_tie, random_uniform
from ergmkit.engine.state cimport Member, State, add_changes, clear_changes

cdef int64_t STEPS_BETWEEN_CLOCK_READS = 512
cdef double SECONDS_BETWEEN_TICKS = 0.05

cdef double[256][2] CHORDS
for step in range(256):
    CHORDS[step] = [log(1 + step / 256.0), log((257.0 + step) / (256 + step)) / (1LL << 44)]


cdef inline double quick_log(double x) noexcept nogil:
    """To 2e-6, along the chord between two tabulated fractions. The log of 1 is exactly 0."""
    cdef int64_t bits
    memcpy(&bits, &x, 8)
    cdef const double* chord = CHORDS[bits >> 44 & 255]
    return ((bits >> 52) - 1023) * M_LN2 + chord[0] + (bits & 0xFFFFFFFFFFFLL) * chord[1]


cdef class Chain(State):
    """Samples in proportion to exp(params . T + bias * ties - penalty)."""

    cdef Rng rng
    cdef ProposalKernel proposal
    cdef public double bias
    cdef public int64_t most_ties
    cdef readonly int64_t steps, accepted
    cdef double last_tick
    # The penalty is (T - centre)' stiffness (T - centre) / 2, and `gradient` is its gradient.
    cdef bint tapered
    cdef const double[:, ::1] stiffness
    cdef double[::1] gradient
    cdef readonly double penalty
    # A draw is kept only if each watched statistic has its required value and the penalty is below `ceiling`.
    cdef const int64_t[::1] watched
    cdef const double[::1] required
    cdef int64_t[::1] miss_counts
    cdef public double ceiling
    # Some terms' changes can be looked up by the `labels` of a pair's ends. `others` are the remaining terms.
    cdef const int32_t[::1] labels, columns
    cdef const double[:, :, ::1] lookup
    cdef double[:, ::1] lookup_scores
    cdef Member* others
    cdef int32_t n_others

    def __init__(self, n, directed, n_mode1, terms, free_pairs, seed):
        State.__init__(self, n, directed, n_mode1, terms, free_pairs)
        cdef const uint64_t[::1] words = seed
        self.rng = Rng(words[0], words[1], words[2], 1)
        self.most_ties, self.ceiling = 1 << 30, INFINITY
        self.watch(np.empty(0, np.int64), np.empty(0))

    def __dealloc__(self):
        free(self.others)

    def look_up(self, labels, columns, changes):
        """Take the changes in these columns, which are whole terms, from `changes[tail's label, head's]`."""
        cdef int32_t at
        self.labels, self.columns, self.lookup, self.proposal = labels, columns, changes, None
        free(self.others)
        self.others, self.n_others = <Member*> malloc(self.tally.n_members * sizeof(Member)), 0
        if self.others == NULL:
            raise MemoryError
        taken = set(columns.tolist())
        for at in range(self.tally.n_members):
            if self.tally.members[at].first not in taken:
                self.others[self.n_others] = self.tally.members[at]
                self.n_others += 1

    def tune(self, const double[::1] params, ProposalKernel proposal not None):
        self.params[:self.width] = params
        if self.others != NULL:
            self.lookup_scores = np.einsum("ijk,k", self.lookup, np.take(params, self.columns), order="C")
        proposal.reset(&self.graph)
        self.proposal = proposal

    def toggle_pairs(self, pairs):
        State.toggle_pairs(self, pairs)
        if self.proposal is not None:
            self.proposal.reset(&self.graph)

    def taper(self, centre=None, stiffness=None):
        """Set the penalty, or lift it. Set it again after changing the graph from outside."""
        self.tapered, self.penalty = stiffness is not None, 0
        if self.tapered:
            gap = self.statistics - centre
            gradient = stiffness @ gap
            self.stiffness, self.gradient, self.penalty = stiffness, gradient, gap @ gradient / 2

    def watch(self, columns, values):
        if len(columns) != len(values) or not all([0 <= column < self.width for column in columns]):
            raise IndexError("each watched statistic must exist and have a value")
        self.watched, self.required = columns, values
        self.miss_counts = np.zeros(len(columns), np.int64)

    @property
    def misses(self):
        """How many draws each watched statistic has spoilt since `watch`."""
        return np.array(self.miss_counts)

    @property
    def ran_away(self):
        return self.graph.free_ties.size > self.most_ties

    cdef inline double penalty_change(self) noexcept nogil:
        cdef const Change* entries = self.tally.changes.entries
        cdef const double* row
        cdef double slope, total = 0
        cdef int32_t at, other
        for at in range(self.tally.changes.size):
            row = &self.stiffness[entries[at].column, 0]
            slope = self.gradient[entries[at].column] + 0.5 * row[entries[at].column] * entries[at].value
            for other in range(at):
                slope += row[entries[other].column] * entries[other].value
            total += slope * entries[at].value
        return total

    cdef inline void move_gradient(self) noexcept nogil:
        cdef const Change* entries = self.tally.changes.entries
        cdef const double* row
        cdef int32_t at, column
        for at in range(self.tally.changes.size):
            row = &self.stiffness[entries[at].column, 0]
            for column in range(self.width):
                self.gradient[column] += row[column] * entries[at].value

    cdef inline void apply_lookup(self, const Move* move) noexcept nogil:
        """For a move that has been made."""
        cdef const double* changes
        cdef int32_t at, column, i, j
        cdef double sign
        for at in range(move.size):
            i, j = move.long_tails[at], move.long_heads[at]
            sign = 2 * has_tie(&self.graph, i, j) - 1
            changes = &self.lookup[self.labels[i], self.labels[j], 0]
            for column in range(self.columns.shape[0]):
                self.running[self.columns[column]] += sign * changes[column]

    cdef inline void step(self, bint looks_up) noexcept nogil:
        """All toggles of a move but the last are made in order to score it, and undone if it is refused."""
        cdef Graph* graph = &self.graph
        cdef Move move
        cdef int32_t i, j, at = 0
        cdef bint present
        cdef double sign, rise = 0
        move.size, move.ratio, move.long_tails, move.long_heads = 0, 1, move.tails, move.heads
        self.proposal.propose(graph, &self.rng, &move)
        if not (move.size and move.ratio > 0):
            return
        # Drawn first, so that the processor works on it alongside the change statistics.
        cdef double threshold = quick_log(random_uniform(&self.rng)) - quick_log(move.ratio)
        clear_changes(&self.tally)
        while True:
            i, j = move.long_tails[at], move.long_heads[at]
            present = has_tie(graph, i, j)
            sign = 1 - 2 * present
            self.tally.changes.score += sign * self.bias
            if looks_up:
                self.tally.changes.score += sign * self.lookup_scores[self.labels[i], self.labels[j]]
            add_changes(&self.tally, graph, i, j, present, sign)
            if at == move.size - 1:
                break
            self.toggle(i, j, present)
            at += 1
        if self.tapered:
            rise = self.penalty_change()
        if self.tally.changes.score - rise > threshold:
            self.accepted += 1
            self.apply_changes()
            self.toggle(i, j, present)
            if looks_up:
                self.apply_lookup(&move)
            if self.tapered:
                self.penalty += rise
                self.move_gradient()
            return
        while at:
            at -= 1
            i, j = move.long_tails[at], move.long_heads[at]
            self.toggle(i, j, has_tie(graph, i, j))

    cdef inline void take_steps(self, int64_t count) noexcept nogil:
        """A penalty needs every change before the move is made, and so asks all the terms."""
        cdef bint looks_up = self.others != NULL and not self.tapered
        cdef Member* members = self.tally.members
        cdef int32_t n_members = self.tally.n_members
        cdef int64_t _
        if looks_up:
            self.tally.members, self.tally.n_members = self.others, self.n_others
        for _ in range(count):
            self.step(looks_up)
        self.tally.members, self.tally.n_members = members, n_members

    cdef inline bint keeps_draw(self) noexcept nogil:
        cdef bint missed, kept = self.penalty < self.ceiling
        cdef Py_ssize_t at
        for at in range(self.watched.shape[0]):
            # The slack absorbs the rounding that a running sum gathers.
            missed = fabs(self.running[self.watched[at]] - self.required[at]) > 1e-7
            self.miss_counts[at] += missed
            kept &= not missed
        return kept

    def run(self, Py_ssize_t n_draws, int64_t interval, tick, most_steps=None):
        """Statistics at every `interval` steps, as rows. `tick` is called often, and may raise.

        Fewer rows come back if the free ties pass `most_ties`, or the steps pass `most_steps`.
        """
        if self.proposal is None or interval < 1:
            raise ValueError("a chain needs a proposal and a positive interval")
        draws = np.empty((n_draws, self.width))
        cdef double[:, ::1] rows = draws
        cdef int64_t last_step = self.steps + (1 << 62 if most_steps is None else most_steps)
        cdef int64_t burst, to_draw = interval, to_clock = STEPS_BETWEEN_CLOCK_READS
        cdef Py_ssize_t column, filled = 0
        with nogil:
            while filled < n_draws and self.steps < last_step and self.graph.free_ties.size <= self.most_ties:
                burst = min(to_draw, to_clock)
                self.take_steps(burst)
                self.steps += burst
                to_draw, to_clock = to_draw - burst, to_clock - burst
                if not to_draw:
                    to_draw = interval
                    if self.keeps_draw():
                        for column in range(self.width):
                            rows[filled, column] = self.running[column]
                        filled += 1
                if not to_clock:
                    to_clock = STEPS_BETWEEN_CLOCK_READS
                    if self.tally.changes.fault or self.exhausted:
                        break
                    if monotonic() - self.last_tick > SECONDS_BETWEEN_TICKS:
                        self.last_tick = monotonic()
                        with gil:
                            tick()
        self.check()
        return draws[:filled]
