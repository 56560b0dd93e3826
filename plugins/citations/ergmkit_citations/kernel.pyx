# cython: boundscheck=False, wraparound=False, initializedcheck=False, auto_pickle=False
"""The change statistic of different_term_transitivity."""

import numpy as np

from libc.stdint cimport int32_t

from ergmkit.abi cimport (
    IN,
    OTP,
    OUT,
    Changes,
    Graph,
    List,
    TermKernel,
    common,
    emit,
    has_tie,
    keep_partners,
    neighbours,
    tie_number,
)


cdef class Transitivity(TermKernel):
    """A witness of the citation i -> j is a case k, of another term than i, with i -> k -> j."""
    cdef const int32_t[::1] terms
    cdef int32_t[::1] within        # how many cases of its own term each case cites

    def __init__(self, terms):
        self.terms, self.within, self.stateful = terms, np.zeros(len(terms), np.int32), True

    cdef int reset(self, Graph* graph) except -1:
        return keep_partners(graph, OTP)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        if self.terms[i] == self.terms[j]:
            self.within[i] += -1 if present else 1

    cdef inline bint lacks_witness(self, Graph* graph, int32_t i, int32_t j, int ignored) noexcept nogil:
        """Whether this existing citation has no witness but the `ignored` number of them."""
        cdef int32_t at, k, paths = graph.partners[<int> OTP][tie_number(graph, i, j)] - ignored
        if paths == 0 or paths > self.within[i]:
            return paths == 0
        cdef const List* cited = neighbours(graph, OUT, i)
        for at in range(cited.size):
            k = cited.items[at]
            paths -= self.terms[k] == self.terms[i] and has_tie(graph, k, j)
        return paths == 0

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef const List* nodes
        cdef int32_t at, k, total = 0, term = self.terms[i]
        if term != self.terms[j]:
            # The citation itself has a witness,
            nodes = common(graph, OUT, i, IN, j)
            for at in range(nodes.size):
                total |= self.terms[nodes.items[at]] != term
            # j becomes the only witness of i -> k,
            nodes = common(graph, OUT, i, OUT, j)
            for at in range(nodes.size):
                k = nodes.items[at]
                total += self.terms[k] != term and self.lacks_witness(graph, i, k, present)
        # and i becomes the only witness of k -> j.
        nodes = common(graph, IN, i, IN, j)
        for at in range(nodes.size):
            k = nodes.items[at]
            if self.terms[k] != term and self.terms[k] != self.terms[j]:
                total += self.lacks_witness(graph, k, j, present)
        if total:
            emit(out, 0, total)
