"""Kernels that are made of other kernels."""

import numpy as np

from ergmkit.contracts import Reach

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.ref cimport PyObject
from libc.math cimport exp, log, sqrt
from libc.stdint cimport int32_t

from ergmkit.abi cimport Change, Changes, Graph, TermKernel, emit, fail, has_tie, merge_changes
from ergmkit.engine.graph cimport GraphStore
from ergmkit.terms.kernels.tables cimport Rows, Total, add_row, flush, rows_of


cdef void blame(TermKernel parent, TermKernel child, Changes* out) noexcept with gil:
    parent.error = child.error
    fail(out)


cdef inline void delegate(
    TermKernel parent, TermKernel child, Graph* graph, int32_t i, int32_t j, bint present, Changes* out,
    int32_t shift, int32_t width, double scale,
) noexcept nogil:
    """Let the child emit, times `scale`, into `width` of the parent's statistics from `shift` on."""
    cdef int32_t first = out.first, whole = out.width, fault = out.fault
    cdef double sign = out.sign
    out.first, out.width, out.sign = first + shift, width, sign * scale
    child.change(graph, i, j, present, out)
    out.first, out.width, out.sign = first, whole, sign
    if out.fault != fault:
        blame(parent, child, out)


cdef struct Part:
    PyObject* kernel
    int32_t shift, width
    double scale


cdef class Joined(TermKernel):
    """Terms side by side, or added where their `shifts` make them overlap."""
    cdef list kernels
    cdef Part* parts
    cdef int32_t size

    def __init__(self, terms, shifts, scales):
        self.kernels = [<TermKernel?> term.kernel() for term in terms]
        self.parts = <Part*> PyMem_Malloc(len(terms) * sizeof(Part))
        if self.parts == NULL:
            raise MemoryError
        for term, kernel, shift, scale in zip(terms, self.kernels, shifts, scales):
            self.parts[self.size] = Part(<PyObject*> kernel, shift, len(term.names), scale)
            self.size += 1

    def __dealloc__(self):
        PyMem_Free(self.parts)

    cdef int reset(self, Graph* graph) except -1:
        cdef TermKernel kernel
        for kernel in self.kernels:
            kernel.reset(graph)
            self.stateful |= kernel.stateful
        return 0

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef Part part
        for part in self.parts[:self.size]:
            delegate(
                self, <TermKernel> part.kernel, graph, i, j, present, out, part.shift, part.width, part.scale
            )

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef Part part
        for part in self.parts[:self.size]:
            if (<TermKernel> part.kernel).stateful:
                (<TermKernel> part.kernel).commit(graph, i, j, present)


cdef class Reader(TermKernel):
    """Collects a term's changes in `seen`, so that a subclass can make something else of them."""
    cdef TermKernel child
    cdef Changes seen
    cdef const double[::1] zeros

    def __init__(self, term):
        self.child, self.zeros = term.kernel(), np.zeros(len(term.names))
        self.seen.width, self.seen.sign, self.seen.params = len(term.names), 1, &self.zeros[0]
        self.seen.capacity = 4 * self.seen.width + 60
        self.seen.entries = <Change*> PyMem_Malloc(self.seen.capacity * sizeof(Change))
        if self.seen.entries == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.seen.entries)

    cdef int reset(self, Graph* graph) except -1:
        self.child.reset(graph)
        self.stateful = self.child.stateful
        return 0

    cdef inline int32_t read(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        self.seen.size = 0
        self.child.change(graph, i, j, present, &self.seen)
        return self.seen.size

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        if self.child.stateful:
            self.child.commit(graph, i, j, present)


cdef class Mapped(Reader):
    """A linear map: the table has a row for each of the term's statistics."""
    cdef object table
    cdef Rows rows

    def __init__(self, term, table):
        Reader.__init__(self, term)
        self.table, self.rows = table, rows_of(table)

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef Total total = Total(0, 0)
        cdef int32_t at
        for at in range(Reader.read(self, graph, i, j, present)):
            add_row(&self.rows, self.seen.entries[at].column, self.seen.entries[at].value, &total, 0, out)
        flush(&total, 0, out)
        if self.seen.fault:
            blame(self, self.child, out)


cdef class Product(Reader):
    """Each change of one dyad-independent term times each of another, whose statistics vary fastest."""
    cdef TermKernel fast
    cdef int32_t width

    def __init__(self, fast, slow):
        Reader.__init__(self, slow)
        self.fast, self.width = fast.kernel(), len(fast.names)

    cdef int reset(self, Graph* graph) except -1:
        self.fast.reset(graph)
        return self.child.reset(graph)

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef Change entry
        cdef int32_t at, width = self.width
        for at in range(Reader.read(self, graph, i, j, present)):
            entry = self.seen.entries[at]
            delegate(self, self.fast, graph, i, j, present, out, entry.column * width, width, entry.value)
        if self.seen.fault:
            blame(self, self.child, out)


cdef enum:
    RATIO, EXP, LOG

cdef double LOG_OF_ZERO = -1 / sqrt(2.220446049250313e-16)      # as in R


cdef inline double apply(int function, const double* x) noexcept nogil:
    if function == RATIO:
        return x[0] / x[1] if x[1] != 0 else 0
    return exp(x[0]) if function == EXP else log(x[0]) if x[0] > 1e-9 else LOG_OF_ZERO


cdef class Nonlinear(Reader):
    """A function of each run of `arity` statistics of a term, whose values it follows."""
    cdef double[::1] running, results
    cdef int function
    cdef int32_t arity

    def __init__(self, term, function):
        Reader.__init__(self, term)
        self.function = ["ratio", "exp", "log"].index(function)
        self.arity = 2 if self.function == RATIO else 1
        self.running = np.zeros(len(term.names)) + term.empty
        self.results = np.array([
            apply(self.function, &self.running[at]) for at in range(0, len(term.names), self.arity)
        ])

    @property
    def values(self):
        return np.array(self.results)

    cdef int reset(self, Graph* graph) except -1:
        self.stateful = True
        return self.child.reset(graph)

    cdef void toggle(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        """Emit the changes or, if `out` is NULL, keep the new values."""
        cdef double[2] moved
        cdef double result, sign = 1 - 2 * present
        cdef int32_t at = 0, run, first, k
        cdef const Change* entries = self.seen.entries
        if Reader.read(self, graph, i, j, present) > 1 and self.seen.width > self.arity:
            merge_changes(&self.seen)
        while at < self.seen.size:
            run = entries[at].column // self.arity
            first = run * self.arity
            for k in range(self.arity):
                moved[k] = self.running[first + k]
            while at < self.seen.size and entries[at].column < first + self.arity:
                moved[entries[at].column - first] += sign * entries[at].value
                at += 1
            result = apply(self.function, moved)
            if out == NULL:
                self.results[run] = result
                for k in range(self.arity):
                    self.running[first + k] = moved[k]
            elif result != self.results[run]:
                emit(out, run, sign * (result - self.results[run]))

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        Nonlinear.toggle(self, graph, i, j, present, out)
        if self.seen.fault:
            blame(self, self.child, out)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        Nonlinear.toggle(self, graph, i, j, present, NULL)
        Reader.commit(self, graph, i, j, present)


cdef class Derived(TermKernel):
    """A term on a second graph, which follows the first. Subclasses say how."""
    cdef TermKernel child
    cdef GraphStore store
    cdef int32_t width

    def __init__(self, term, network):
        self.child, self.width = term.kernel(), len(term.names)
        self.store = GraphStore(network.n_nodes, network.directed, network.n_mode1)
        self.stateful = term.reach != Reach.PAIR        # A dyad-independent term never reads the graph.

    cdef int reset(self, Graph* graph) except -1:
        self.child.reset(&self.store.graph)
        self.stateful |= self.child.stateful
        return 0

    cdef int32_t locate(self, Graph* graph, int32_t* ends, bint present) noexcept nogil:
        """Rewrite the pair as the one that it toggles, and return the shift in the statistics, or else -1."""
        return -1

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t[2] ends = [i, j]
        cdef int32_t shift = self.locate(graph, ends, present)
        if self.store.exhausted or self.error is not None:
            fail(out)
        elif shift >= 0:
            i, j = ends[0], ends[1]
            delegate(self, self.child, &self.store.graph, i, j, present, out, shift, self.width, 1)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef int32_t[2] ends = [i, j]
        if self.store.exhausted or self.locate(graph, ends, present) < 0:
            return
        if not (present or self.store.make_room(ends[0], ends[1])):
            give_up(self, "it ran out of memory")
            return
        if self.child.stateful:
            self.child.commit(&self.store.graph, ends[0], ends[1], present)
        if present:
            self.store.remove_tie(ends[0], ends[1])
        else:
            self.store.add_tie(ends[0], ends[1])


cdef void give_up(TermKernel kernel, const char* reason) noexcept with gil:
    kernel.error = reason.decode()


cdef class WithinLevels(Derived):
    """The ties inside a level. With `by_level` each level has its own copy of the statistics."""
    cdef const int32_t[::1] codes
    cdef int32_t stride

    def __init__(self, term, network, codes, by_level):
        Derived.__init__(self, term, network)
        self.codes, self.stride = codes, self.width * by_level

    cdef int32_t locate(self, Graph* graph, int32_t* ends, bint present) noexcept nogil:
        cdef int32_t code = self.codes[ends[0]]
        return code * self.stride if code == self.codes[ends[1]] and code >= 0 else -1


cdef class Filtered(Derived):
    """The ties at which a dyad-independent statistic changes by an amount in `allowed`.

    `allowed` has three flags: for less than `threshold`, equal to it and more.
    """
    cdef Reader test
    cdef double threshold
    cdef bint[3] allowed

    def __init__(self, term, network, test, threshold, allowed):
        Derived.__init__(self, term, network)
        self.test, self.threshold, self.allowed = Reader(test), threshold, allowed

    cdef int reset(self, Graph* graph) except -1:
        self.test.reset(graph)
        return Derived.reset(self, graph)

    cdef int32_t locate(self, Graph* graph, int32_t* ends, bint present) noexcept nogil:
        cdef double value = 0
        cdef int32_t at
        for at in range(Reader.read(self.test, graph, ends[0], ends[1], present)):
            value += self.test.seen.entries[at].value
        if self.test.seen.fault:
            give_up(self, "its filter failed")
        return 0 if self.allowed[0 if value < self.threshold else 1 if value == self.threshold else 2] else -1


cdef class Induced(Derived):
    """The ties from the nodes that have a new number in `tails` to those that have one in `heads`."""
    cdef const int32_t[::1] tails, heads

    def __init__(self, term, network, tails, heads):
        Derived.__init__(self, term, network)
        self.tails, self.heads = tails, heads

    cdef int32_t locate(self, Graph* graph, int32_t* ends, bint present) noexcept nogil:
        cdef int32_t i = self.tails[ends[0]], j = self.heads[ends[1]]
        if (i | j) < 0 and not graph.directed:
            i, j = self.tails[ends[1]], self.heads[ends[0]]
        if not self.store.graph.directed:
            i, j = min(i, j), max(i, j)
        ends[0], ends[1] = i, j
        return -1 if (i | j) < 0 else 0


cdef class Symmetrized(Derived):
    """An undirected tie for either arc (weak), both (strong), low -> high (upper) or high -> low (lower)."""
    cdef int rule

    def __init__(self, term, network, rule):
        Derived.__init__(self, term, network)
        self.rule = ["weak", "strong", "lower", "upper"].index(rule)

    cdef int32_t locate(self, Graph* graph, int32_t* ends, bint present) noexcept nogil:
        cdef int32_t i = ends[0], j = ends[1]
        ends[0], ends[1] = min(i, j), max(i, j)
        if self.rule < 2:
            return 0 if has_tie(graph, j, i) == self.rule else -1
        return 0 if (i < j) == (self.rule == 3) else -1
