"""Numbers the distinct words of a table. A dict takes three cache misses for each cell, and this one."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int32_t, uint64_t

cdef uint64_t HASHED = <uint64_t>1 << 63


cdef uint64_t key_of(str word) except? 0:
    """Never 0. A word of under eight bytes is its own key; a longer one has its hash, marked HASHED."""
    cdef Py_ssize_t length
    cdef const char* text = PyUnicode_AsUTF8AndSize(word, &length)
    cdef uint64_t key = 1
    if length >= 8:
        return <uint64_t><Py_ssize_t>hash(word) | HASHED
    for place in range(length):
        key = key << 8 | <unsigned char>text[place]
    return key


cdef inline size_t first_slot(uint64_t key, size_t size) noexcept:
    key *= 0x9E3779B97F4A7C15ULL
    return ((key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> 32) & (size - 1)


cdef class Vocabulary:
    """An open-addressed table of (key, code), at most half full. The empty word has the code 0."""

    cdef readonly list words
    cdef uint64_t[:, ::1] slots

    def __init__(self):
        self.words = []
        self.slots = np.zeros((1024, 2), np.uint64)
        self.codes([""])

    def codes(self, list cells):
        """The code of each cell. New words join `words`."""
        cdef Py_ssize_t cell, count = len(cells)
        cdef uint64_t[::1] keys = np.empty(count, np.uint64)
        result = np.empty(count, np.int32)
        cdef int32_t[::1] codes = result
        while 2 * (len(self.words) + count) > self.slots.shape[0]:
            self.grow()
        # Keys first, so that the probes of successive cells wait for memory together.
        for cell in range(count):
            keys[cell] = key_of(cells[cell])
        cdef uint64_t[:, ::1] slots = self.slots
        cdef size_t slot, size = slots.shape[0]
        cdef uint64_t key
        for cell in range(count):
            key = keys[cell]
            slot = first_slot(key, size)
            while slots[slot, 0] and (
                slots[slot, 0] != key or (key & HASHED and self.words[slots[slot, 1]] != cells[cell])
            ):
                slot = (slot + 1) & (size - 1)
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1] = key, len(self.words)
                self.words.append(cells[cell])
            codes[cell] = slots[slot, 1]
        return result

    cdef grow(self):
        cdef size_t old, slot, size = 2 * self.slots.shape[0]
        cdef uint64_t[:, ::1] slots = np.zeros((size, 2), np.uint64)
        for old in range(size // 2):
            if self.slots[old, 0]:
                slot = first_slot(self.slots[old, 0], size)
                while slots[slot, 0]:
                    slot = (slot + 1) & (size - 1)
                slots[slot, 0], slots[slot, 1] = self.slots[old, 0], self.slots[old, 1]
        self.slots = slots
