"""Shared partners, triads, trails and cycles."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from ergmkit.abi cimport (
    EITHER,
    IN,
    ISP,
    MUTUAL,
    OSP,
    OTP,
    OUT,
    RTP,
    Changes,
    Graph,
    List,
    TermKernel,
    common,
    count_common,
    degree,
    emit,
    has_tie,
    keep_partners,
    keep_side,
    legs,
    neighbours,
    shared_partners,
)
from ergmkit.terms.kernels.tables cimport Rows, Total, add_row, flush, rows_of

# Up to this size the shared partners of every pair are kept, in at most 8 MB.
cdef int32_t MOST_NODES_FOR_COUNTS = 2048
cdef double[2] NOTHING = [0, 0]


cdef inline int32_t overlap(Graph* graph, int near, int32_t i, int far, int32_t j) noexcept nogil:
    """Counting short bit rows beats listing the nodes; otherwise the list is shared with other terms."""
    if 0 < graph.words <= 8:
        return count_common(graph, near, i, far, j)
    return common(graph, near, i, far, j).size


cdef class Triangles(TermKernel):
    """Transitive triples, cyclic ones or both. An undirected triangle is a cyclic one."""
    cdef bint transitive, cyclic

    def __init__(self, transitive, cyclic):
        self.transitive, self.cyclic = transitive, cyclic

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t count = overlap(graph, IN, i, OUT, j) if self.cyclic else 0
        if self.transitive:
            count += overlap(graph, OUT, i, IN, j) + overlap(graph, OUT, i, OUT, j)
            count += overlap(graph, IN, i, IN, j)
        if count:
            emit(out, 0, count)


cdef class TiePartners(TermKernel):
    """The sum over ties of f(shared partners), from the tables of f(k) and f(k + 1) - f(k)."""
    cdef object tables
    cdef Rows values, steps
    cdef int kind

    def __init__(self, kind, values, steps):
        self.kind, self.tables = kind, (values, steps)
        self.values, self.steps = rows_of(values), rows_of(steps)

    cdef int reset(self, Graph* graph) except -1:
        return keep_partners(graph, self.kind)

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        # Copies, which the compiler need not read again after each write.
        cdef List owing = legs(graph, self.kind, i, j)[0]
        cdef Rows steps = self.steps
        cdef const int32_t* partners = graph.partners[self.kind]
        cdef int32_t at, own = shared_partners(graph, self.kind, i, j) if graph.directed else owing.size >> 1
        cdef Total total = Total(0, 0)
        add_row(&self.values, own, 1, &total, 0, out)
        for at in range(owing.size):
            add_row(&steps, partners[owing.items[at]] - present, 1, &total, 0, out)
        flush(&total, 0, out)


cdef struct Sweep:
    # The tie gives one of its ends a shared partner with each k on side `onward` of its other end.
    # Such partners are on side `near` of the first end and side `far` of k.
    bint wanted
    int onward, near, far


cdef class PairPartners(TermKernel):
    """The sum over pairs of f(shared partners), for pairs that include a tie's `tail`, its `head` or either.

    With `groups` only pairs inside a group count, for the statistic `stride` times that group.
    """
    cdef object table
    cdef Rows steps
    cdef Sweep[2] sweeps
    cdef int kind
    cdef double times
    cdef const int32_t[::1] groups
    cdef bint grouped, symmetric
    cdef int32_t stride
    cdef uint16_t[:, ::1] counts
    cdef uint8_t[::1] marks

    def __init__(self, kind, table, tail=True, head=True, groups=None, stride=0):
        self.kind, self.table, self.steps = kind, table, rows_of(table)
        self.groups, self.grouped, self.stride = groups, groups is not None, stride
        if kind == RTP:
            self.sweeps[0] = self.sweeps[1] = Sweep(True, MUTUAL, MUTUAL, MUTUAL)
        elif kind in (OSP, ISP):
            self.sweeps = [Sweep(kind == OSP, IN, OUT, OUT), Sweep(kind == ISP, OUT, IN, IN)]
        else:       # Over all ordered pairs, ITP counts the same as OTP.
            self.kind = OTP
            self.sweeps = [Sweep(tail, OUT, OUT, IN), Sweep(head, IN, IN, OUT)]

    cdef int reset(self, Graph* graph) except -1:
        self.symmetric = self.kind != OTP or not graph.directed
        self.times = 1 if self.kind == OTP else 2
        self.stateful = graph.n <= MOST_NODES_FOR_COUNTS
        if self.stateful:
            self.counts = np.zeros((graph.n, graph.n), np.uint16)
        else:
            self.marks = np.zeros(graph.n, np.uint8)
        return keep_side(graph, self.sweeps[0].near)

    cdef inline void mark(self, const List* nodes, bint value) noexcept nogil:
        cdef int32_t at
        for at in range(nodes.size):
            self.marks[nodes.items[at]] = value

    cdef inline int32_t count(
        self, const Graph* graph, const Sweep* sweep, int32_t end, int32_t k
    ) noexcept nogil:
        """The end's own neighbours are marked, which serves unless k is a hub."""
        cdef const List* theirs = neighbours(graph, sweep.far, k)
        cdef int32_t at, found = 0
        if theirs.size > 16 * degree(graph, sweep.near, end):
            return count_common(graph, sweep.near, end, sweep.far, k)
        for at in range(theirs.size):
            found += self.marks[theirs.items[at]]
        return found

    cdef inline void sum_kept(
        self, const List* others, int32_t end, bint by_column, bint present, Total* total
    ) noexcept nogil:
        """The usual case of `sweep`, as a loop without branches."""
        cdef const uint16_t* counts = &self.counts[0, end] if by_column else &self.counts[end, 0]
        cdef Py_ssize_t stride = self.counts.shape[1] if by_column else 1
        cdef const double* values = self.steps.values
        cdef const double* row
        cdef uint32_t last = self.steps.last
        cdef double first = 0, second = 0
        cdef int32_t at, k
        for at in range(others.size):
            k = others.items[at]
            row = values + 2 * min(<uint32_t> (counts[k * stride] - present), last)
            row = &NOTHING[0] if k == end else row
            first, second = first + row[0], second + row[1]
        total.first += self.times * first
        total.second += self.times * second

    cdef inline void sweep(
        self, Graph* graph, bint from_head, int32_t end, int32_t middle, bint present,
        Total* total, Changes* out,
    ) noexcept nogil:
        cdef const Sweep* sweep = &self.sweeps[from_head]
        cdef const List* others = neighbours(graph, sweep.onward, middle)
        cdef int32_t at, k, count, group = self.groups[end] if self.grouped else 0
        cdef bint by_column = from_head and not self.symmetric
        cdef Total part = total[0]
        if group < 0 or not others.size:
            return
        if not self.stateful:
            PairPartners.mark(self, neighbours(graph, sweep.near, end), True)
        elif self.steps.starts == NULL and not self.grouped:
            PairPartners.sum_kept(self, others, end, by_column, present, total)
            return
        for at in range(others.size):
            k = others.items[at]
            if k == end or (self.grouped and self.groups[k] != group):
                continue
            if self.stateful:
                count = self.counts[k, end] if by_column else self.counts[end, k]
            else:
                count = PairPartners.count(self, graph, sweep, end, k)
            add_row(&self.steps, count - present, self.times, &part, group * self.stride, out)
        if not self.stateful:
            PairPartners.mark(self, neighbours(graph, sweep.near, end), False)
        if self.stride:
            flush(&part, group * self.stride, out)
        else:
            total[0] = part

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef Total total = Total(0, 0)
        if self.kind == RTP and not has_tie(graph, j, i):
            return
        if self.sweeps[0].wanted:
            PairPartners.sweep(self, graph, False, i, j, present, &total, out)
        if self.sweeps[1].wanted:
            PairPartners.sweep(self, graph, True, j, i, present, &total, out)
        flush(&total, 0, out)

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef const List* others
        cdef int32_t from_head, at, k, end, step = 1 - 2 * present
        if self.kind == RTP and not has_tie(graph, j, i):
            return
        for from_head in range(2):
            end = j if from_head else i
            others = neighbours(graph, self.sweeps[from_head].onward, i + j - end)
            for at in range(others.size if self.sweeps[from_head].wanted else 0):
                k = others.items[at]        # The diagonal is never read.
                if self.symmetric or not from_head:
                    self.counts[end, k] += step
                if self.symmetric or from_head:
                    self.counts[k, end] += step


cdef inline int relation(const Graph* graph, int32_t node, int32_t other) noexcept nogil:
    return has_tie(graph, node, other) | has_tie(graph, other, node) << 1


cdef class Triads(TermKernel):
    """Weighted triad types. Row 16 r + 4 a + b is the change in one triad (i, j, k).

    r is the tie j -> i; a and b are the relations of i and j to k: 0 none, 1 out, 2 in, 3 mutual.
    Only the nodes tied to both ends are visited, since the others follow from the degrees.
    """
    cdef object table
    cdef Rows rows
    cdef bint only_closed, only_mutual

    def __init__(self, table, only_closed, only_mutual):
        self.table, self.rows = table, rows_of(table)
        self.only_closed, self.only_mutual = only_closed, only_mutual

    cdef int reset(self, Graph* graph) except -1:
        return keep_side(graph, EITHER)

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        if self.only_mutual and not has_tie(graph, j, i):
            return
        cdef const List* both = common(graph, EITHER, i, EITHER, j)
        cdef int32_t at, a, b, back = has_tie(graph, j, i), first = 16 * back * graph.directed
        cdef int32_t[4] of_i
        cdef int32_t[4] of_j
        cdef Total total = Total(0, 0)
        count_relations(graph, i, present | back << 1, of_i)
        count_relations(graph, j, back | present << 1, of_j)
        for at in range(both.size):
            a, b = relation(graph, i, both.items[at]), relation(graph, j, both.items[at])
            of_i[a] -= 1
            of_j[b] -= 1
            add_row(&self.rows, first + 4 * a + b, 1, &total, 0, out)
        if not self.only_closed:
            at = graph.n - 2 - both.size
            for a in range(1 if graph.directed else 3, 4):
                at -= of_i[a] + of_j[a]
                if of_i[a]:
                    add_row(&self.rows, first + 4 * a, of_i[a], &total, 0, out)
                if of_j[a]:
                    add_row(&self.rows, first + a, of_j[a], &total, 0, out)
            add_row(&self.rows, first, at, &total, 0, out)
        flush(&total, 0, out)


cdef inline void count_relations(
    const Graph* graph, int32_t node, int omitted, int32_t* counts
) noexcept nogil:
    cdef int32_t either = degree(graph, EITHER, node)
    counts[0] = 0
    counts[1] = either - degree(graph, IN, node)
    counts[2] = either - degree(graph, OUT, node)
    counts[3] = either - counts[1] - counts[2]
    counts[omitted] -= 1


cdef inline int64_t neighbour_degrees(
    const Graph* graph, int side, int32_t node, int theirs, int32_t omitted
) noexcept nogil:
    """The sum of the degrees on side `theirs` of the node's neighbours but one."""
    cdef const List* others = neighbours(graph, side, node)
    cdef int64_t total = 0
    cdef int32_t at
    for at in range(others.size):
        if others.items[at] != omitted:
            total += degree(graph, theirs, others.items[at])
    return total


cdef struct Moments:        # over both ends of every tie: the sums of 1, d, d^2 and d times the other end's d
    double ends, degrees, squares, products


cdef enum:
    TRAILS, MEAN_PRODUCT, CORRELATION


cdef class DegreeProducts(TermKernel):
    """Undirected three-trails, or the mean product or the correlation of the degrees at the ends of a tie."""
    cdef int function
    cdef int64_t[::1] around        # the sum of the degrees of each node's neighbours
    cdef Moments now
    cdef double value

    def __init__(self, function):
        self.function = ["trails", "mean", "correlation"].index(function)

    cdef int reset(self, Graph* graph) except -1:
        self.around, self.stateful = np.zeros(graph.n, np.int64), True
        return 0

    cdef inline double after(
        self, const Graph* graph, int32_t i, int32_t j, bint present, Moments* moved
    ) noexcept nogil:
        """The statistic once the pair is toggled."""
        cdef double a = degree(graph, OUT, i) - present, b = degree(graph, OUT, j) - present
        cdef double sign = 1 - 2 * present, others = self.around[i] + self.around[j] - present * (a + b + 2)
        moved.ends = self.now.ends + sign * 2
        moved.degrees = self.now.degrees + sign * 2 * (a + b + 1)
        moved.squares = self.now.squares + sign * (3 * (a * (a + 1) + b * (b + 1)) + 2)
        moved.products = self.now.products + sign * 2 * (others + (a + 1) * (b + 1))
        if self.function == TRAILS:
            return (moved.products + moved.ends) / 2 - moved.degrees
        if self.function == MEAN_PRODUCT:
            return moved.products / moved.ends if moved.ends else 0
        cdef double centre = moved.degrees * moved.degrees, spread = moved.ends * moved.squares - centre
        return (moved.ends * moved.products - centre) / spread if spread > 0 else 0

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef Moments moved
        cdef double value = DegreeProducts.after(self, graph, i, j, present, &moved) - self.value
        if value != 0:
            emit(out, 0, value * (1 - 2 * present))

    cdef void commit(self, Graph* graph, int32_t i, int32_t j, bint present) noexcept nogil:
        cdef int32_t at, end, sign = 1 - 2 * present
        cdef int32_t[2] ends = [i, j]
        cdef int64_t* around = &self.around[0]
        cdef List others
        self.value = DegreeProducts.after(self, graph, i, j, present, &self.now)
        for end in range(2):
            others = neighbours(graph, OUT, ends[end])[0]
            for at in range(others.size):
                around[others.items[at]] += sign
            around[ends[1 - end]] += sign * (others.size + sign)


cdef class DirectedTrails(TermKernel):
    """Three different ties in a row. `columns` has the statistic, or -1, of RRR, RRL, LRR and LRL.

    The middle tie u -> v comes with another into (R) or out of (L) u, and another out of (R) or into (L) v.
    """
    cdef int32_t[4] columns

    def __init__(self, columns):
        self.columns = columns

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int64_t in_i = degree(graph, IN, i), out_i = degree(graph, OUT, i) - present
        cdef int64_t in_j = degree(graph, IN, j) - present, out_j = degree(graph, OUT, j), value
        cdef int back = has_tie(graph, j, i), kind
        for kind in range(4):
            if self.columns[kind] < 0:
                continue
            if kind == 0:
                value = in_i * out_j + back * (out_i + in_j - 1)
                value += neighbour_degrees(graph, OUT, j, OUT, i) + neighbour_degrees(graph, IN, i, IN, j)
            elif kind == 1:
                value = in_i * in_j + back * (in_i - 1) - out_j + back
                value += neighbour_degrees(graph, OUT, j, IN, i) + neighbour_degrees(graph, IN, j, IN, i)
            elif kind == 2:
                value = out_i * out_j + back * (out_j - 1) - in_i + back
                value += neighbour_degrees(graph, OUT, i, OUT, j) + neighbour_degrees(graph, IN, i, OUT, j)
            else:
                value = out_i * in_j - out_i - in_j
                value += neighbour_degrees(graph, OUT, i, IN, j) + neighbour_degrees(graph, IN, j, OUT, i)
            if value:
                emit(out, self.columns[kind], value)


cdef class Cycles(TermKernel):
    """A tie i -> j closes a cycle with each path from j back to i. `columns` is indexed by cycle length."""
    cdef const int32_t[::1] columns
    cdef int64_t[::1] counts
    cdef uint8_t[::1] visited, closing
    cdef int32_t longest

    def __init__(self, columns):
        self.columns, self.longest = columns, len(columns) - 1
        self.counts = np.zeros(len(columns) + 2, np.int64)

    cdef int reset(self, Graph* graph) except -1:
        self.visited, self.closing = np.zeros((2, graph.n), np.uint8)
        return 0

    cdef void extend(self, const Graph* graph, int32_t node, int32_t length) noexcept nogil:
        """Count the cycles that go on from `node` through one more node, and so have `length`, or more."""
        cdef const List* others = neighbours(graph, OUT, node)
        cdef int32_t at, k, found = 0
        cdef uint8_t closing
        for at in range(others.size):
            found += self.closing[others.items[at]]
        self.counts[length] += found
        for at in range(others.size if length < self.longest else 0):
            k = others.items[at]
            if not self.visited[k]:
                closing, self.closing[k], self.visited[k] = self.closing[k], False, True
                Cycles.extend(self, graph, k, length + 1)
                self.closing[k], self.visited[k] = closing, False

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef const List* last = neighbours(graph, IN, i)
        cdef int32_t at
        if not last.size:
            return
        for at in range(last.size):
            self.closing[last.items[at]] = True
        self.counts[2], self.closing[j] = self.closing[j], False
        self.visited[i] = self.visited[j] = True
        Cycles.extend(self, graph, j, 3)
        self.visited[i] = self.visited[j] = False
        for at in range(last.size):
            self.closing[last.items[at]] = False
        for at in range(2, self.longest + 1):
            if self.counts[at] and self.columns[at] >= 0:
                emit(out, self.columns[at], self.counts[at])
            self.counts[at] = 0
