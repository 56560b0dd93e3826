# Reading a `weights.Table`: for each count, what to add to each statistic. Its last row repeats for ever.

from libc.stdint cimport int32_t

from ergmkit.abi cimport Changes, emit


cdef struct Rows:
    const double* values        # two a row if `starts` is NULL
    const int32_t* starts
    const int32_t* columns
    int32_t last

cdef struct Total:              # a term with one or two statistics adds up here and emits once
    double first, second


cdef inline Rows rows_of(table) except *:
    """The caller must keep the table alive."""
    cdef const double[::1] values = table.values
    cdef const int32_t[::1] starts = table.starts, columns = table.columns
    if table.starts is None:
        return Rows(&values[0], NULL, NULL, table.last)
    return Rows(&values[0], &starts[0], &columns[0], table.last)


cdef inline void add_row(
    const Rows* rows, int32_t row, double times, Total* total, int32_t shift, Changes* out
) noexcept nogil:
    cdef int32_t at
    row = min(row, rows.last)
    if rows.starts == NULL:
        total.first += times * rows.values[2 * row]
        total.second += times * rows.values[2 * row + 1]
    else:
        for at in range(rows.starts[row], rows.starts[row + 1]):
            emit(out, shift + rows.columns[at], times * rows.values[at])


cdef inline void flush(Total* total, int32_t shift, Changes* out) noexcept nogil:
    if total.first != 0:
        emit(out, shift, total.first)
    if total.second != 0:
        emit(out, shift + 1, total.second)


cdef inline void emit_row(
    const Rows* rows, int32_t row, double times, int32_t shift, Changes* out
) noexcept nogil:
    cdef Total total = Total(0, 0)
    add_row(rows, row, times, &total, shift, out)
    flush(&total, shift, out)
