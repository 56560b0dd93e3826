"""A graph together with its terms' kernels and their running statistics."""

import numpy as np

from ergmkit.errors import InputError
from ergmkit.network.network import key_pairs, pair_keys

from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free, malloc

from ergmkit.abi cimport Change, has_tie

cdef Py_ssize_t PAIRS_BETWEEN_INTERRUPTS = 4096


cdef class State(GraphStore):
    def __init__(self, n, directed, n_mode1, terms, free_pairs=None):
        GraphStore.__init__(self, n, directed, n_mode1, free_pairs)
        self.kernels = [term.kernel() for term in terms]
        self.sources = [term.source or term.names[0] for term in terms for _ in term.names]
        self.width = len(self.sources)
        # One spare cell, so that a model without statistics still has an address.
        running = np.zeros(self.width + 1)
        self.running, self.params = running, np.zeros(self.width + 1)
        cdef Changes* changes = &self.tally.changes
        changes.capacity = 4 * self.width + 60
        changes.entries = <Change*> malloc(changes.capacity * sizeof(Change))
        changes.params = &self.params[0]
        self.tally.members = <Member*> malloc((2 * len(terms) + 1) * sizeof(Member))
        if changes.entries == NULL or self.tally.members == NULL:
            raise MemoryError
        self.stateful = self.tally.members + len(terms)
        cdef TermKernel kernel
        cdef Member member = Member(NULL, 0, 0)
        for term, kernel in zip(terms, self.kernels):
            if kernel is None:
                raise TypeError(f"{term.source} built no kernel")
            member = Member(<PyObject*> kernel, member.first + member.width, len(term.names))
            running[member.first:member.first + member.width] = term.empty
            kernel.reset(&self.graph)
            self.tally.members[self.tally.n_members] = member
            self.tally.n_members += 1
            if kernel.stateful:
                self.stateful[self.n_stateful] = member
                self.n_stateful += 1

    def __dealloc__(self):
        free(self.tally.changes.entries)
        free(self.tally.members)

    cdef void toggle(self, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef int32_t at
        if not (present or self.make_room(i, j)):
            return
        for at in range(self.n_stateful):
            (<TermKernel> self.stateful[at].kernel).commit(&self.graph, i, j, present)
        if present:
            self.remove_tie(i, j)
        else:
            self.add_tie(i, j)

    cdef void apply_changes(self) noexcept nogil:
        cdef const Change* entries = self.tally.changes.entries
        cdef int32_t at
        for at in range(self.tally.changes.size):
            self.running[entries[at].column] += entries[at].value

    cdef void flip(self, int32_t i, int32_t j) noexcept nogil:
        cdef bint present = has_tie(&self.graph, i, j)
        clear_changes(&self.tally)
        add_changes(&self.tally, &self.graph, i, j, present, 1 - 2 * present)
        self.apply_changes()
        self.toggle(i, j, present)

    cdef int check(self) except -1:
        cdef int32_t at, column = self.tally.changes.fault - 1
        if self.exhausted:
            raise MemoryError(f"no room for more than {self.graph.n_ties:,} ties")
        if column < 0:
            return 0
        at = 0
        while self.tally.members[at].first != column and at < self.tally.n_members - 1:
            at += 1
        cause = self.kernels[at].error
        if isinstance(cause, KeyboardInterrupt):
            raise cause
        reason = "it changed a statistic that it does not have" if cause is None else cause
        if isinstance(cause, BaseException):
            raise InputError(f"the term {self.sources[column]} failed: {cause!r}") from cause
        raise InputError(f"the term {self.sources[column]} failed: {reason}")

    @property
    def statistics(self):
        return np.array(self.running[:self.width])

    def ordered(self, pairs):
        """The pairs as the kernels expect them. This guards every index that comes from Python."""
        rows = np.ascontiguousarray(pairs, np.int32).reshape(-1, 2)
        if len(rows) and (rows.min() < 0 or rows.max() >= self.graph.n or (rows[:, 0] == rows[:, 1]).any()):
            raise IndexError("a pair must join two different nodes of the graph")
        return rows if self.graph.directed else np.sort(rows, axis=1)

    def toggle_pairs(self, pairs):
        cdef const int32_t[:, ::1] rows = self.ordered(pairs)
        cdef Py_ssize_t at, start
        for start in range(0, rows.shape[0], PAIRS_BETWEEN_INTERRUPTS):
            with nogil:
                for at in range(start, min(start + PAIRS_BETWEEN_INTERRUPTS, rows.shape[0])):
                    self.flip(rows[at, 0], rows[at, 1])
            self.check()
            PyErr_CheckSignals()

    def set_edges(self, edges, only_free=False):
        """Move to the network with exactly these distinct ties, or these free ties beside the fixed ones."""
        if self.graph.n_ties:
            now, wanted = self.keys(only_free), pair_keys(self.ordered(edges))
            self.toggle_pairs(key_pairs(np.setdiff1d(now, wanted, assume_unique=True)))
            edges = key_pairs(np.setdiff1d(wanted, now, assume_unique=True))
        self.toggle_pairs(edges)

    def changes(self, pairs):
        """A row of T(with the tie) - T(without it) for each pair."""
        cdef const int32_t[:, ::1] rows = self.ordered(pairs)
        found = np.zeros((rows.shape[0], self.width))
        cdef double[:, ::1] view = found
        cdef const Changes* changes = &self.tally.changes
        cdef Py_ssize_t at
        cdef int32_t i, j, entry
        with nogil:
            for at in range(rows.shape[0]):
                i, j = rows[at, 0], rows[at, 1]
                clear_changes(&self.tally)
                add_changes(&self.tally, &self.graph, i, j, has_tie(&self.graph, i, j), 1)
                for entry in range(changes.size):
                    view[at, changes.entries[entry].column] += changes.entries[entry].value
        self.check()
        return found
