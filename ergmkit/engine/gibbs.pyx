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
    """Uses the same random numbers at any coefficients, so that runs with one seed stay close together."""

    cdef Rng rng
    cdef int64_t steps
    cdef object tick

    def __init__(self, n, directed, n_mode1, terms, free_pairs, const double[::1] params, seed, tick):
        State.__init__(self, n, directed, n_mode1, terms, free_pairs)
        cdef const uint64_t[::1] words = seed
        self.rng, self.tick = Rng(words[0], words[1], words[2], 1), tick
        self.params[:self.width] = params

    cdef inline double chance(self, int32_t i, int32_t j, bint present) except -1 nogil:
        """The probability that an update toggles the pair. The tally is left with that toggle's changes."""
        self.steps += 1
        if not self.steps % STEPS_BETWEEN_TICKS:
            with gil:
                self.check()
                self.tick()
        clear_changes(&self.tally)
        add_changes(&self.tally, &self.graph, i, j, present, 1 - 2 * present)
        return 1 / (1 + exp(-self.tally.changes.score))

    def impute(self, const int32_t[:, ::1] pairs, int sweeps):
        """Update these pairs in turn, and keep the result."""
        cdef Py_ssize_t at
        cdef int _
        cdef bint present
        with nogil:
            for _ in range(sweeps):
                for at in range(pairs.shape[0]):
                    present = has_tie(&self.graph, pairs[at, 0], pairs[at, 1])
                    if self.chance(pairs[at, 0], pairs[at, 1], present) > random_uniform(&self.rng):
                        self.toggle(pairs[at, 0], pairs[at, 1], present)

    def drift(self, int32_t[:, ::1] pairs, int64_t k, bint sweep):
        """The summed change in the statistics over enough runs of `k` updates to match the number of pairs.

        A sweep shuffles `pairs` and takes them in turn. An update that is unlikely to be overwritten counts
        with its expected change in place of the one drawn, which lowers the variance and keeps the mean.
        """
        cdef int32_t size = pairs.shape[0], place = -1, n_touched, at, i, j
        cdef int64_t _, step, lasting = size if sweep else (size + 1) // 2
        cdef uint8_t[::1] marks = np.zeros(size, np.uint8)
        cdef int32_t[::1] touched = np.empty(min(k, size), np.int32)
        found = np.zeros(self.width)
        cdef double[::1] total = found
        cdef const Change* entries = self.tally.changes.entries
        cdef bint present, toggled
        cdef double weight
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
                    weight = self.chance(i, j, present)
                    toggled = weight > random_uniform(&self.rng)
                    if k - step > lasting:
                        weight = toggled
                    for at in range(self.tally.changes.size):
                        total[entries[at].column] += weight * entries[at].value
                    if toggled and step < k - 1:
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
