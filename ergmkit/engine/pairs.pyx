"""Sets of pairs, and constant-time draws from them."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free, malloc


cdef class PairDraw:
    """Draws a block (row, rows, column, columns) in proportion to its mass, by Walker's alias method."""

    def __cinit__(self, const int32_t[:, ::1] blocks, const int32_t[::1] members, masses):
        cdef int32_t at, light, heavy, size = blocks.shape[0]
        if not size:
            return
        cdef double[::1] share = masses * (size / np.sum(masses))
        # Light blocks fill the stack from its start, and heavy ones from its end.
        cdef int32_t[::1] stack = np.empty(size, np.int32)
        cdef int32_t n_light = 0, first_heavy = size
        self.blocks = <Block*> malloc(size * sizeof(Block))
        if self.blocks == NULL:
            raise MemoryError
        for at in range(size):
            self.blocks[at] = Block(blocks[at, 0], blocks[at, 1], blocks[at, 2], blocks[at, 3], at, 1.0)
            if share[at] < 1:
                stack[n_light] = at
                n_light += 1
            else:
                first_heavy -= 1
                stack[first_heavy] = at
        while n_light and first_heavy < size:
            light, heavy = stack[n_light - 1], stack[first_heavy]
            self.blocks[light].threshold, self.blocks[light].alias = share[light], heavy
            share[heavy] -= 1 - share[light]
            if share[heavy] < 1:
                stack[n_light - 1] = heavy
                first_heavy += 1
            else:
                n_light -= 1
        self.members = members
        self.table = PairTable(self.blocks, &self.members[0], size)

    def __dealloc__(self):
        free(self.blocks)


cdef class PairSet:
    """The compiled form of a set of free pairs. `FreePairs` in abi.pxd explains the arguments."""

    def __cinit__(
        self,
        const int32_t[::1] group,
        const int32_t[::1] kind,
        const uint8_t[:, ::1] allowed,
        const int64_t[::1] listed,
        bint only_listed,
        PairDraw draw not None,
        double chance,
        bint everything,
    ):
        self.owned = group, kind, allowed, listed, draw
        cdef const int64_t* keys = &listed[0] if listed.shape[0] else NULL
        self.pairs = FreePairs(
            everything,
            &group[0],
            &kind[0],
            &allowed[0, 0],
            allowed.shape[0],
            keys,
            listed.shape[0],
            only_listed,
            draw.table,
            chance,
        )
