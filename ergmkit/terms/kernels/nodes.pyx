"""Sums over nodes of a function of their ties. `tail` and `head` say which ends of a tie are counted."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from ergmkit.abi cimport IN, OUT, Changes, Graph, List, TermKernel, degree, emit, has_tie, neighbours
from ergmkit.terms.kernels.tables cimport Rows, Total, add_row, emit_row, flush, rows_of


cdef class Degrees(TermKernel):
    """f(degree), from the table of f(k + 1) - f(k). `shifts` has each node's first statistic, or -1."""
    cdef object table
    cdef Rows steps
    cdef const int32_t[::1] shifts
    cdef bint tail, head, grouped

    def __init__(self, table, tail, head, shifts):
        self.table, self.steps, self.tail, self.head = table, rows_of(table), tail, head
        self.shifts, self.grouped = shifts, shifts is not None

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t sent = degree(graph, OUT, i) - present, received = degree(graph, IN, j) - present
        cdef Total total = Total(0, 0)
        if graph.directed & self.tail & self.head:
            sent += degree(graph, IN, i)
            received += degree(graph, OUT, j)
        if self.grouped:
            if self.tail and self.shifts[i] >= 0:
                emit_row(&self.steps, sent, 1, self.shifts[i], out)
            if self.head and self.shifts[j] >= 0:
                emit_row(&self.steps, received, 1, self.shifts[j], out)
            return
        if self.tail:
            add_row(&self.steps, sent, 1, &total, 0, out)
        if self.head:
            add_row(&self.steps, received, 1, &total, 0, out)
        flush(&total, 0, out)


cdef class Neighbourhood(TermKernel):
    """A function of each node's neighbours. Subclasses say what one more of them adds."""
    cdef bint tail, head

    cdef void join(self, const List* others, int32_t centre, int32_t leaf, Changes* out) noexcept nogil:
        """`others` includes the leaf if the tie is present."""

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        if self.tail:
            self.join(neighbours(graph, OUT, i), i, j, out)
        if self.head:
            self.join(neighbours(graph, IN, j), j, i, out)


cdef class Spread(Neighbourhood):
    """The greatest value among the neighbours minus the least."""
    cdef const double[::1] values

    def __init__(self, tail, head, values):
        self.tail, self.head, self.values = tail, head, values

    cdef void join(self, const List* others, int32_t centre, int32_t leaf, Changes* out) noexcept nogil:
        cdef double low = INFINITY, high = -INFINITY, value = self.values[leaf]
        cdef int32_t at
        for at in range(others.size):
            if others.items[at] != leaf:
                low = min(low, self.values[others.items[at]])
                high = max(high, self.values[others.items[at]])
                if low <= value <= high:
                    return
        if low <= high:
            emit(out, 0, max(low - value, value - high))


cdef class LevelCounts(Neighbourhood):
    """f(neighbours at one level), for the statistic in `columns[centre's code, that level]`."""
    cdef object table
    cdef Rows steps
    cdef const int32_t[::1] centres, leaves
    cdef const int32_t[:, :] columns

    def __init__(self, tail, head, table, centres, leaves, columns):
        self.tail, self.head, self.table, self.steps = tail, head, table, rows_of(table)
        self.centres, self.leaves, self.columns = centres, leaves, columns

    cdef void join(self, const List* others, int32_t centre, int32_t leaf, Changes* out) noexcept nogil:
        cdef int32_t at, count = 0, level = self.leaves[leaf]
        if (level | self.centres[centre]) < 0 or self.columns[self.centres[centre], level] < 0:
            return
        for at in range(others.size):
            count += (self.leaves[others.items[at]] == level) & (others.items[at] != leaf)
            if count >= self.steps.last:
                break
        emit_row(&self.steps, count, 1, self.columns[self.centres[centre], level], out)


cdef class LevelsEitherWay(TermKernel):
    """Directed only: the number of levels among the nodes that are tied to each node in either direction."""
    cdef const int32_t[::1] codes

    def __init__(self, codes):
        self.codes = codes

    cdef inline bint is_new(self, const Graph* graph, int32_t centre, int32_t leaf) noexcept nogil:
        cdef const List* others
        cdef int32_t side, at, level = self.codes[leaf]
        if level < 0:
            return False
        for side in range(OUT, IN + 1):
            others = neighbours(graph, side, centre)
            for at in range(others.size):
                if self.codes[others.items[at]] == level and others.items[at] != leaf:
                    return False
        return True

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t count = LevelsEitherWay.is_new(self, graph, i, j)
        count += LevelsEitherWay.is_new(self, graph, j, i)
        if count and not has_tie(graph, j, i):
            emit(out, 0, count)


cdef class TwoStars(Neighbourhood):
    """Pairs of neighbours, for the statistic in `columns[centre's code, one's level, the other's]`."""
    cdef const int32_t[::1] centres, leaves
    cdef const int32_t[:, :, ::1] columns

    def __init__(self, tail, head, centres, leaves, columns):
        self.tail, self.head, self.centres, self.leaves, self.columns = tail, head, centres, leaves, columns

    cdef void join(self, const List* others, int32_t centre, int32_t leaf, Changes* out) noexcept nogil:
        cdef int32_t at, level
        if (self.leaves[leaf] | self.centres[centre]) < 0:
            return
        cdef const int32_t* columns = &self.columns[self.centres[centre], self.leaves[leaf], 0]
        for at in range(others.size):
            level = self.leaves[others.items[at]]
            if others.items[at] != leaf and level >= 0 and columns[level] >= 0:
                emit(out, columns[level], 1)


cdef inline bint ends_lone_tie(const Graph* graph, int32_t node, int32_t other) noexcept nogil:
    """Whether the node's one neighbour, `other` aside, has no further tie."""
    cdef const int32_t* items = neighbours(graph, OUT, node).items
    return degree(graph, OUT, items[items[0] == other]) == 1


cdef class IsolatedTies(TermKernel):
    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t first = degree(graph, OUT, i) - present, second = degree(graph, OUT, j) - present
        cdef int32_t value = first + second == 0
        value -= first == 1 and ends_lone_tie(graph, i, j)
        value -= second == 1 and ends_lone_tie(graph, j, i)
        if value:
            emit(out, 0, value)


cdef class TwoPaths(TermKernel):
    """Directed only."""

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t value = degree(graph, IN, i) + degree(graph, OUT, j) - 2 * has_tie(graph, j, i)
        if value:
            emit(out, 0, value)
