"""Changes that depend on the pair alone, or on the pair and its reverse. A code or column of -1 is none.

Emitting a zero costs less than a branch that the processor cannot predict.
"""

from libc.math cimport fabs, pow, sqrt
from libc.stdint cimport int32_t, int64_t

from ergmkit.abi cimport OUT, Changes, Graph, List, TermKernel, emit, has_tie, neighbours


cdef class Constant(TermKernel):
    cdef double value

    def __init__(self, value):
        self.value = value

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        emit(out, 0, self.value)


cdef class EndValues(TermKernel):
    """The tail's value plus the head's."""
    cdef const double[::1] tails, heads

    def __init__(self, tails, heads):
        self.tails, self.heads = tails, heads

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        emit(out, 0, self.tails[i] + self.heads[j])


cdef class EndColumns(TermKernel):
    """One for the tail's statistic and one for the head's."""
    cdef const int32_t[::1] tails, heads

    def __init__(self, tails, heads):
        self.tails, self.heads = tails, heads

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        emit(out, max(self.tails[i], 0), self.tails[i] >= 0)
        emit(out, max(self.heads[j], 0), self.heads[j] >= 0)


cdef class Match(TermKernel):
    cdef const int32_t[::1] codes
    cdef int32_t stride

    def __init__(self, codes, by_level):
        self.codes, self.stride = codes, by_level

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef int32_t code = self.codes[i]
        emit(out, max(code, 0) * self.stride, (code == self.codes[j]) & (code >= 0))


cdef class Mixing(TermKernel):
    """The cell of the two ends' codes holds a column (in whole numbers) or else the one statistic's value."""
    cdef const int32_t[::1] tails, heads
    cdef const int32_t[:, ::1] columns
    cdef const double[:, ::1] values
    cdef bint valued, both_ways

    def __init__(self, tails, heads, cells, both_ways=False):
        self.tails, self.heads, self.both_ways = tails, heads, both_ways
        self.valued = cells.dtype.kind == "f"
        if self.valued:
            self.values = cells
        else:
            self.columns = cells

    cdef inline void count(self, int32_t row, int32_t column, Changes* out) noexcept nogil:
        if (row | column) < 0:
            return
        if not self.valued:
            if self.columns[row, column] >= 0:
                emit(out, self.columns[row, column], 1)
        elif self.values[row, column] != 0:
            emit(out, 0, self.values[row, column])

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        Mixing.count(self, self.tails[i], self.heads[j], out)
        if self.both_ways:
            Mixing.count(self, self.tails[j], self.heads[i], out)


cdef class Gap(TermKernel):
    """|tail's value - head's| ** power, times `ahead` if the tail's is greater and `behind` if it is less."""
    cdef const double[::1] values
    cdef double power
    cdef double[2] factors

    def __init__(self, values, power, ahead, behind):
        self.values, self.power, self.factors = values, power, [behind, ahead]

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef double gap = self.values[i] - self.values[j], factor = self.factors[gap > 0]
        gap = fabs(gap)
        if self.power == 2:
            gap *= gap
        elif self.power != 1 and gap != 0:
            gap = 1 if self.power == 0 else sqrt(gap) if self.power == 0.5 else pow(gap, self.power)
        emit(out, 0, factor * gap)


cdef class Near(TermKernel):
    cdef const double[::1] values
    cdef double cutoff

    def __init__(self, values, cutoff):
        self.values, self.cutoff = values, cutoff

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        if fabs(self.values[i] - self.values[j]) <= self.cutoff:
            emit(out, 0, 1)


cdef class Stored(TermKernel):
    """A value from `PairValues`. `starts` says where each tail's keys begin, or is None if dense."""
    cdef const double[:, :] dense
    cdef const int64_t[::1] starts, keys
    cdef const double[::1] values
    cdef bint sparse
    cdef int32_t first_column

    def __init__(self, pairs, starts):
        self.sparse, self.first_column = starts is not None, pairs.first_column
        self.dense, self.starts, self.keys, self.values = pairs.dense, starts, pairs.keys, pairs.values

    cdef inline double at(self, int32_t i, int32_t j) noexcept nogil:
        if not self.sparse:
            j -= self.first_column
            return self.dense[i, j] if i < self.dense.shape[0] and j >= 0 else 0
        cdef int64_t key = <int64_t> i << 32 | j, low = self.starts[i], size = self.starts[i + 1] - low, half
        if not size:
            return 0
        while size > 1:
            half = size >> 1
            low += half * (self.keys[low + half] <= key)
            size -= half
        return self.values[low] if self.keys[low] == key else 0

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef double value = Stored.at(self, i, j)
        if value != 0:
            emit(out, 0, value)


cdef class Mismatch(Stored):
    """A tie removes a mismatch where the stored network has one too, and adds one elsewhere."""

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        emit(out, 0, 1 - 2 * (Stored.at(self, i, j) != 0))


cdef class PairStates(Stored):
    """The upper triangle's value, for mutual pairs, those with only low -> high and the reverse."""

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef double value = Stored.at(self, min(i, j), max(i, j))
        if value == 0:
            return
        if has_tie(graph, j, i):
            emit(out, 0, value)
            emit(out, 1 + (i < j), -value)
        else:
            emit(out, 1 + (i > j), value)


cdef class Coincidences(Stored):
    """Shared partners of pairs of heads. The stored value is the pair's statistic, counted from 1."""

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef const List* others = neighbours(graph, OUT, i)
        cdef int32_t at, column
        for at in range(others.size):
            column = <int32_t> Stored.at(self, min(j, others.items[at]), max(j, others.items[at]))
            if column:
                emit(out, column - 1, 1)


cdef class Reciprocal(TermKernel):
    """Mutual or else asymmetric pairs, each weighted by any term that is blind to direction."""
    cdef TermKernel weight
    cdef double[2] factors

    def __init__(self, weight, mutual):
        self.weight = None if weight is None else weight.kernel()
        self.factors = [0 if mutual else 1, 1 if mutual else -1]

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef double factor = self.factors[has_tie(graph, j, i)]
        if factor == 0:
            return
        if self.weight is None:
            emit(out, 0, factor)
        else:
            out.sign *= factor
            self.weight.change(graph, i, j, present, out)
            out.sign *= factor
