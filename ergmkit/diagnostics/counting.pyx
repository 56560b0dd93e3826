"""Counts over one network, in memory linear in its nodes and ties, and in time that hubs do not square."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ergmkit.abi cimport popcount

cdef enum:
    SORTED_NEIGHBOURS = 4


cdef void sort_by(
    const int32_t[::1] keys, const int32_t[::1] items, int32_t[::1] ordered, int32_t[::1] starts
) noexcept nogil:
    """A stable counting sort of `items` by their keys. Key k then fills `starts[k]` up to `starts[k + 1]`."""
    cdef Py_ssize_t at
    starts[:] = 0
    for at in range(items.shape[0]):
        starts[keys[items[at]]] += 1
    for at in range(1, starts.shape[0]):
        starts[at] += starts[at - 1]
    for at in range(items.shape[0] - 1, -1, -1):
        starts[keys[items[at]]] -= 1
        ordered[starts[keys[items[at]]]] = items[at]


cdef class RankedGraph:
    """Nodes are ranked by falling degree, and lists sorted by rank. An undirected tie is two arcs."""

    cdef int32_t n, most
    cdef int32_t[::1] node, rank, out_starts, heads, in_starts, tails

    def __init__(self, int32_t n, const int32_t[:, ::1] edges, bint directed):
        cdef Py_ssize_t at, ties = edges.shape[0], arcs = ties * (2 - directed)
        cdef int32_t[:, ::1] nodes = np.zeros((5, n + 2), np.int32), links = np.empty((5, arcs + 1), np.int32)
        cdef int32_t[::1] degree = np.zeros(n, np.int32), buckets = np.zeros(2 * n + 2, np.int32)
        cdef int32_t[::1] tail = links[0, :arcs], head = links[1, :arcs], order = links[2, :arcs]
        self.n, self.node, self.rank = n, nodes[0, :n], nodes[1, :n]
        self.out_starts, self.in_starts = nodes[2], nodes[3]
        self.heads, self.tails = links[3, :arcs], links[4, :arcs]
        with nogil:
            for at in range(ties):
                degree[edges[at, 0]] += 1
                degree[edges[at, 1]] += 1
            for at in range(n):
                self.most = max(self.most, degree[at])
                self.rank[at], degree[at] = at, 2 * n - degree[at]
            sort_by(degree, self.rank, self.node, buckets)
            for at in range(n):
                self.rank[self.node[at]] = at
            for at in range(arcs):
                tail[at] = self.rank[edges[at - ties, 1] if at >= ties else edges[at, 0]]
                head[at] = self.rank[edges[at - ties, 0] if at >= ties else edges[at, 1]]
                order[at] = at
            sort_by(head, order, self.tails, self.in_starts)
            sort_by(tail, self.tails, self.heads, self.out_starts)
            for at in range(arcs):
                self.tails[at], self.heads[at] = tail[self.tails[at]], head[self.heads[at]]

    cdef inline void add_paths(self, int32_t via, int32_t sign, int32_t* paths, int64_t* ends) noexcept nogil:
        cdef int32_t at, end
        for at in range(self.out_starts[via], self.out_starts[via + 1]):
            end = self.heads[at]
            ends[paths[end]] -= 1
            paths[end] += sign
            ends[paths[end]] += 1

    def shared_partners(self, int32_t n_mode1):
        """By number of two-paths: arcs, then ordered pairs from mode 1 and from mode 2, with 0 left empty.

        Nodes come in the order of their lists, and keep the paths through hubs shared with the last.
        """
        found = np.zeros((4, self.most + 1), np.int64)
        cdef int64_t[:, ::1] counts = found
        cdef int64_t* ends = &counts[3, 0]
        cdef int32_t[:, ::1] work = np.zeros((5, self.n + 2), np.int32)
        cdef int32_t[::1] order = work[0, :self.n], spare = work[1, :self.n], keys = work[2], paths = work[3]
        cdef int32_t i, at, place, first, size, kept, shortest, side, last_first = 0, last_size = 0
        with nogil:
            for i in range(self.n):
                order[i] = i
            for place in range(SORTED_NEIGHBOURS - 1, -1, -1):
                for i in range(self.n):
                    at = self.out_starts[i] + place
                    keys[i] = self.heads[at] if at < self.out_starts[i + 1] else self.n
                sort_by(keys, order, spare, work[4])
                order, spare = spare, order
            for place in range(self.n):
                i, kept = order[place], 0
                first, size = self.out_starts[i], self.out_starts[i + 1] - self.out_starts[i]
                shortest = min(size, last_size)
                while kept < shortest and self.heads[first + kept] == self.heads[last_first + kept]:
                    kept += 1
                for at in range(kept, last_size):
                    self.add_paths(self.heads[last_first + at], -1, &paths[0], ends)
                for at in range(kept, size):
                    self.add_paths(self.heads[first + at], 1, &paths[0], ends)
                side, last_first, last_size = 1 + (self.node[i] >= n_mode1), first, size
                for at in range(size):
                    counts[0, paths[self.heads[first + at]]] += 1
                    counts[side, at + 1] += ends[at + 1]
                counts[side, paths[i]] -= paths[i] > 0
        return found[:3]

    def distances(self, const int32_t[::1] sources):
        """Ordered pairs from these distinct nodes by geodesic distance. Each bit of a word is one search."""
        found = np.zeros(self.n + 1, np.int64)
        cdef int64_t[::1] counts = found
        cdef uint64_t[:, ::1] words = np.zeros((3, self.n), np.uint64)
        cdef int32_t[:, ::1] lists = np.empty((2, self.n + 1), np.int32)
        cdef uint64_t[::1] seen = words[2]
        cdef uint64_t *now = &words[0, 0]
        cdef uint64_t *soon = &words[1, 0]
        cdef int32_t *front = &lists[0, 0]
        cdef int32_t *beyond = &lists[1, 0]
        cdef uint64_t bits, fresh
        cdef int32_t batch, at, arc, j, size, next_size, distance, longest = 0
        with nogil:
            for batch in range((sources.shape[0] + 63) // 64):
                seen[:] = 0
                size, distance = min(64, sources.shape[0] - 64 * batch), 0
                for at in range(size):
                    front[at] = self.rank[sources[64 * batch + at]]
                    now[front[at]] = seen[front[at]] = <uint64_t> 1 << at
                while size:
                    distance, next_size = distance + 1, 0
                    for at in range(size):
                        bits = now[front[at]]
                        now[front[at]] = 0
                        for arc in range(self.out_starts[front[at]], self.out_starts[front[at] + 1]):
                            j = self.heads[arc]
                            fresh, beyond[next_size] = bits & ~seen[j], j
                            next_size += (fresh != 0) & (soon[j] == 0)
                            soon[j] |= fresh
                    for at in range(next_size):
                        seen[beyond[at]] |= soon[beyond[at]]
                        counts[distance] += popcount(soon[beyond[at]])
                    now, soon, front, beyond, size = soon, now, beyond, front, next_size
                longest = max(longest, distance)
        return found[:longest].copy()

    def wedges_and_triangles(self):
        """Dyads [ij], pairs of dyads at a node [ij, ik] and triangles [ij, ik, jk], each once, by state.

        The state of ij has 1 for an arc from i to j, and 2 for an arc back.
        """
        found = np.zeros(4, np.int64), np.zeros((4, 4), np.int64), np.zeros((4, 4, 4), np.int64)
        cdef int64_t[::1] dyads = found[0]
        cdef int64_t[:, ::1] wedges = found[1]
        cdef int64_t[:, :, ::1] triangles = found[2]
        # Each node lists only the nodes ranked before it, and no such list is longer than sqrt(2 * ties).
        cdef int32_t[::1] starts = np.zeros(self.n + 1, np.int32), before = np.empty_like(self.heads)
        cdef uint8_t[::1] state = np.zeros(self.n, np.uint8), states = np.empty(self.heads.shape[0], np.uint8)
        cdef int64_t[4] degree
        cdef int32_t i, j, at, other, first, second, size = 0
        with nogil:
            for i in range(self.n):
                for at in range(self.out_starts[i], self.out_starts[i + 1]):
                    j = self.heads[at]
                    state[j] = 1
                    if j < i:
                        before[size], size = j, size + 1
                degree[1], degree[2], degree[3] = self.out_starts[i + 1] - self.out_starts[i], 0, 0
                for at in range(self.in_starts[i], self.in_starts[i + 1]):
                    j = self.tails[at]
                    if j < i and not state[j]:
                        before[size], size = j, size + 1
                    state[j] |= 2
                    degree[state[j]] += 1
                degree[1] -= degree[3]
                for first in range(1, 4):
                    wedges[first, first] += degree[first] * (degree[first] - 1) // 2
                    for second in range(1, first):
                        wedges[first, second] += degree[first] * degree[second]
                starts[i + 1] = size
                for at in range(starts[i], size):
                    j = before[at]
                    states[at] = state[j]
                    dyads[state[j]] += 1
                    for other in range(starts[j], starts[j + 1]):
                        if state[before[other]]:
                            triangles[state[j], state[before[other]], states[other]] += 1
                for at in range(self.out_starts[i], self.out_starts[i + 1]):
                    state[self.heads[at]] = 0
                for at in range(self.in_starts[i], self.in_starts[i + 1]):
                    state[self.tails[at]] = 0
        return found
