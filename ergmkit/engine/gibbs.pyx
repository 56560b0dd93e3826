"""Short Gibbs runs that each set out from the observed network, for contrastive divergence."""

import numpy as np

from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ergmkit.abi cimport Change, Rng, has_tie, random_below, random_uniform
from ergmkit.engine.state cimport State, add_changes, clear_changes

cdef enum:
    STEPS_BETWEEN_TICKS = 1 << 14
    TOGGLED = 1
    LISTED = 2


cdef class Gibbs(State):
    """Keeps the score of its own path, which has mean 0, and the sum of that score's variances."""

    cdef Rng rng
    cdef int64_t steps
    cdef object tick
    cdef double[::1] score
    cdef double[:, ::1] half_variance

    def __init__(self, layout, const double[::1] params, const uint64_t[::1] words, tick):
        """`layout` has the arguments of a State, and `words` three random numbers."""
        State.__init__(self, *layout)
        self.rng, self.tick = Rng(words[0], words[1], words[2], 1), tick
        self.params[:self.width] = params
        self.score, self.half_variance = np.zeros(self.width), np.zeros((self.width, self.width))

    def take_score(self):
        """The score and its variance since the last call."""
        score, half = np.array(self.score), np.array(self.half_variance)
        self.score[:], self.half_variance[:, :] = 0, 0
        return score, half + half.T

    cdef inline int draw(self, int32_t i, int32_t j, bint present, bint scored) except -1 nogil:
        """Whether an update toggles the pair. The tally is left with that toggle's changes."""
        self.steps += 1
        if not self.steps % STEPS_BETWEEN_TICKS:
            with gil:
                self.check()
                self.tick()
        clear_changes(&self.tally)
        add_changes(&self.tally, &self.graph, i, j, present, 1 - 2 * present)
        cdef const Change* entries = self.tally.changes.entries
        cdef double weighted, chance = 1 / (1 + exp(-self.tally.changes.score))
        cdef bint toggled = chance > random_uniform(&self.rng)
        cdef double* line
        cdef int32_t at, other
        for at in range(self.tally.changes.size if scored else 0):
            self.score[entries[at].column] += (toggled - chance) * entries[at].value
            weighted = chance * (1 - chance) * entries[at].value
            line = &self.half_variance[entries[at].column, 0]
            line[entries[at].column] += 0.5 * weighted * entries[at].value
            for other in range(at):
                line[entries[other].column] += weighted * entries[other].value
        return toggled

    def impute(self, const int32_t[:, ::1] pairs, int sweeps, bint scored):
        """Update these pairs in turn, and keep the result."""
        cdef Py_ssize_t at
        cdef int _
        cdef bint present
        with nogil:
            for _ in range(sweeps):
                for at in range(pairs.shape[0]):
                    present = has_tie(&self.graph, pairs[at, 0], pairs[at, 1])
                    if self.draw(pairs[at, 0], pairs[at, 1], present, scored):
                        self.apply_changes()
                        self.toggle(pairs[at, 0], pairs[at, 1], present)

    def drift(self, int32_t[:, ::1] pairs, int64_t k, bint sweep, int64_t n_scored):
        """The summed change in the statistics over enough runs of `k` updates to match the number of pairs.

        A sweep shuffles `pairs` and takes them in turn. The last `n_scored` updates of a run are scored.
        """
        cdef int32_t size = pairs.shape[0], place = -1, n_touched, at, i, j
        cdef int64_t _, step
        cdef uint8_t[::1] marks = np.zeros(size, np.uint8)
        cdef int32_t[::1] touched = np.empty(min(k, size), np.int32)
        found = np.zeros(self.width)
        cdef double[::1] total = found
        cdef const Change* entries = self.tally.changes.entries
        cdef bint present
        with nogil:
            for at in range(1, size if sweep else 0):
                i = random_below(&self.rng, at + 1)
                for j in range(2):
                    pairs[at, j], pairs[i, j] = pairs[i, j], pairs[at, j]
            for _ in range((size + k - 1) // k):
                n_touched = 0
                for step in range(k):
                    if sweep:
                        place = place + 1 if place + 1 < size else 0
                    else:
                        place = random_below(&self.rng, size)
                    i, j = pairs[place, 0], pairs[place, 1]
                    present = has_tie(&self.graph, i, j)
                    if not self.draw(i, j, present, k - step <= n_scored):
                        continue
                    for at in range(self.tally.changes.size):
                        total[entries[at].column] += entries[at].value
                    self.toggle(i, j, present)
                    if not marks[place]:
                        touched[n_touched] = place
                        n_touched += 1
                    marks[place] = (marks[place] ^ TOGGLED) | LISTED
                for at in range(n_touched):
                    i, j = pairs[touched[at], 0], pairs[touched[at], 1]
                    if marks[touched[at]] & TOGGLED:
                        self.toggle(i, j, has_tie(&self.graph, i, j))
                    marks[touched[at]] = 0
        self.check()
        return found
