from libc.stdint cimport int32_t

from ergmkit.abi cimport Block, FreePairs, PairTable


cdef class PairDraw:
    cdef PairTable table
    cdef Block* blocks
    cdef const int32_t[::1] members


cdef class PairSet:
    cdef FreePairs pairs
    cdef tuple owned
