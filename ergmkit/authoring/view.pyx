"""The graph as a Python term sees it: read-only, with every index checked, and without the tie in question.

Interpreted and compiled functions go through the same accessors, which return -1 for a bad argument.
"""

import numpy as np

from ergmkit.terms.partners import TYPES

from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ergmkit.abi cimport EITHER, IN, MUTUAL, OTP, OUT, RTP, Changes, Graph, List, TermKernel
from ergmkit.abi cimport common, degree, emit, fail, has_tie, keep_partners, neighbours, shared_partners

cdef int[5] NEAR = [OUT, IN, MUTUAL, OUT, IN]
cdef int[5] FAR = [IN, OUT, MUTUAL, OUT, IN]


cdef struct View:
    Graph* graph
    int32_t i, j
    bint hiding             # the tie (i, j) is in the graph, and must not show
    const int32_t* items    # the list whose length an accessor has just returned
    void** lists            # a chain of the lists made during this call, each led by a link to the next

ctypedef int (*Compiled)(View*, int64_t, int64_t, const int64_t*, double*) noexcept nogil


cdef inline bint outside(const View* view, int64_t node) noexcept nogil:
    return not 0 <= node < view.graph.n


cdef inline bint hidden(const View* view, int side, int64_t node, int64_t other) noexcept nogil:
    """Whether the hidden tie is what would put `other` on this side of `node`."""
    cdef bint forth = (node == view.i) & (other == view.j), back = (node == view.j) & (other == view.i)
    if not view.graph.directed or side == MUTUAL:
        return view.hiding & (forth | back)
    return view.hiding & (forth if side == OUT else back)


cdef inline bint joined(const Graph* graph, int side, int32_t node, int32_t other) noexcept nogil:
    return (side == IN or has_tie(graph, node, other)) and (side == OUT or has_tie(graph, other, node))


cdef inline int32_t* new_list(View* view, int32_t room) noexcept nogil:
    cdef void** block = <void**> malloc(sizeof(void*) + room * sizeof(int32_t))
    if block == NULL:
        return NULL
    block[0], view.lists = view.lists, block
    view.items = <int32_t*> (block + 1)
    return <int32_t*> (block + 1)


cdef inline void free_lists(View* view) noexcept nogil:
    cdef void** block
    while view.lists != NULL:
        block, view.lists = view.lists, <void**> view.lists[0]
        free(block)


cdef int64_t fact(View* view, int64_t which, int64_t _b, int64_t _c) noexcept nogil:
    cdef const Graph* graph = view.graph
    cdef int64_t[4] facts = [graph.n, graph.n_ties - view.hiding, graph.n_mode1, graph.directed]
    return facts[which]


cdef int64_t tied(View* view, int64_t a, int64_t b, int64_t _c) noexcept nogil:
    if outside(view, a) or outside(view, b):
        return -1
    return has_tie(view.graph, a, b) and not hidden(view, OUT, a, b)


cdef int64_t count_side(View* view, int64_t node, int64_t side, int64_t _c) noexcept nogil:
    if outside(view, node):
        return -1
    if side == EITHER and view.graph.directed:
        return count_side(view, node, OUT, 0) + count_side(view, node, IN, 0)
    return degree(view.graph, side, node) - hidden(view, side, node, view.i + view.j - node)


cdef int64_t list_side(View* view, int64_t node, int64_t side, int64_t _c) noexcept nogil:
    if outside(view, node) or (side == EITHER and view.graph.directed):
        return -1
    cdef const List* nodes = neighbours(view.graph, side, node)
    cdef int32_t at, size = 0, other = view.i + view.j - node
    if not hidden(view, side, node, other):
        view.items = nodes.items
        return nodes.size
    cdef int32_t* kept = new_list(view, nodes.size)
    if kept == NULL:
        return -1
    for at in range(nodes.size):
        kept[size] = nodes.items[at]
        size += kept[size] != other
    return size


cdef int64_t list_partners(View* view, int64_t a, int64_t b, int64_t kind) noexcept nogil:
    if outside(view, a) or outside(view, b) or a == b or kind < 0:
        return -1
    kind = kind if view.graph.directed else <int> OTP
    cdef int near = NEAR[kind], far = FAR[kind]
    cdef const List* nodes
    if a == view.i and b == view.j and kind != RTP:     # The engine remembers the lists of this pair alone.
        nodes = common(view.graph, near, a, far, b)
        view.items = nodes.items
        return nodes.size
    if degree(view.graph, far & IN, b) < degree(view.graph, near & IN, a):
        a, b, near, far = b, a, far, near
    nodes = neighbours(view.graph, near & IN, a)        # For MUTUAL, which may not be kept, this is OUT.
    cdef int32_t at, k, size = 0
    cdef int32_t* found = new_list(view, nodes.size)
    if found == NULL:
        return -1
    for at in range(nodes.size):
        found[size] = k = nodes.items[at]
        if joined(view.graph, far, b, k) and (near != MUTUAL or joined(view.graph, near, a, k)):
            size += not (hidden(view, near, a, k) or hidden(view, far, b, k))
    return size


cdef int64_t count_partners(View* view, int64_t a, int64_t b, int64_t kind) noexcept nogil:
    if outside(view, a) or outside(view, b) or a == b or kind < 0:
        return -1
    kind = kind if view.graph.directed else <int> OTP
    if kind == RTP or (a == view.i and b == view.j):
        return list_partners(view, a, b, kind)
    cdef int near = NEAR[kind], far = FAR[kind]
    cdef int32_t count = shared_partners(view.graph, kind, a, b)
    cdef int64_t ends = view.i + view.j
    if view.hiding:
        count -= hidden(view, near, a, ends - a) and joined(view.graph, far, b, ends - a)
        count -= hidden(view, far, b, ends - b) and joined(view.graph, near, a, ends - b)
    return count


cdef int64_t listed(View* view, int64_t _a, int64_t _b, int64_t _c) noexcept nogil:
    return <int64_t> view.items


ACCESSORS = {
    "fact": <size_t> &fact,
    "tied": <size_t> &tied,
    "count_side": <size_t> &count_side,
    "list_side": <size_t> &list_side,
    "count_partners": <size_t> &count_partners,
    "list_partners": <size_t> &list_partners,
    "listed": <size_t> &listed,
}


cdef class GraphView:
    """The network without the tie (i, j). Nodes are numbered from 0, and lists of them are in no order."""
    cdef View view

    cdef View* opened(self, int64_t a=0, int64_t b=0) except NULL:
        if self.view.graph == NULL:
            raise RuntimeError("the graph can be read only during the call that was handed it")
        for node in (a, b):
            if outside(&self.view, node):
                raise IndexError(f"there is no node {node}: they run from 0 to {self.view.graph.n - 1}")
        return &self.view

    cdef int64_t kind(self, a, b, type) except -1:
        if a == b:
            raise ValueError(f"shared partners need two different nodes, not {a} twice")
        if type not in TYPES:
            raise ValueError(f"the type of shared partner is one of {', '.join(TYPES)}, not {type!r}")
        return TYPES.index(type)

    cdef object array(self, int64_t size):
        if size < 0:
            raise MemoryError
        found = np.empty(size, np.int32)
        cdef int32_t[::1] cells = found
        if size:
            memcpy(&cells[0], self.view.items, size * sizeof(int32_t))
        found.setflags(False)
        return found

    @property
    def n_nodes(self):
        return fact(self.opened(), 0, 0, 0)

    @property
    def n_ties(self):
        return fact(self.opened(), 1, 0, 0)

    @property
    def n_mode1(self):
        return fact(self.opened(), 2, 0, 0)

    @property
    def directed(self):
        return fact(self.opened(), 3, 0, 0) != 0

    def has_tie(self, Py_ssize_t a, Py_ssize_t b):
        return tied(self.opened(a, b), a, b, 0) != 0

    def degree(self, Py_ssize_t node):
        return count_side(self.opened(node), node, EITHER, 0)

    def out_degree(self, Py_ssize_t node):
        return count_side(self.opened(node), node, OUT, 0)

    def in_degree(self, Py_ssize_t node):
        return count_side(self.opened(node), node, IN, 0)

    def neighbours(self, Py_ssize_t node):
        if self.opened(node).graph.directed:
            raise ValueError("this network is directed, so ask for out_neighbours or in_neighbours")
        return self.out_neighbours(node)

    def out_neighbours(self, Py_ssize_t node):
        return self.array(list_side(self.opened(node), node, OUT, 0))

    def in_neighbours(self, Py_ssize_t node):
        return self.array(list_side(self.opened(node), node, IN, 0))

    def partners(self, Py_ssize_t a, Py_ssize_t b, type="OTP"):
        return self.array(list_partners(self.opened(a, b), a, b, self.kind(a, b, type)))

    def shared_partners(self, Py_ssize_t a, Py_ssize_t b, type="OTP"):
        return count_partners(self.opened(a, b), a, b, self.kind(a, b, type))


cdef class FunctionKernel(TermKernel):
    """Calls the machine code at `address` if there is any, and else `call(graph, i, j)` with the GIL.

    Machine code only says that it failed. The same call in Python then finds out why, for `explain`.
    """
    cdef GraphView shown
    cdef object call, explain, cached_types
    cdef Compiled compiled
    cdef const int64_t[::1] slots
    cdef double[::1] values
    cdef bint failed

    def __init__(self, call, explain, width, cached_types, size_t address=0, slots=None):
        self.call, self.explain, self.cached_types = call, explain, cached_types
        self.compiled, self.slots = <Compiled> address, slots
        self.shown, self.values = GraphView(), np.zeros(width)

    cdef int reset(self, Graph* graph) except -1:
        for kind in self.cached_types:
            keep_partners(graph, kind)
        return 0

    cdef int read(self, result) except -1:
        cdef Py_ssize_t at, width = self.values.shape[0]
        if result is None:
            raise TypeError("it returned None. Every branch needs a return statement")
        results = result if isinstance(result, (tuple, list)) or getattr(result, "ndim", 0) else (result,)
        if len(results) != width:
            raise ValueError(f"it returned {len(results)} values, but has names for {width}")
        for at in range(width):
            self.values[at] = results[at]
            if not isfinite(self.values[at]):
                raise ValueError(f"it returned {self.values[at]}, which is not a finite number")
        return 0

    cdef void interpret(self, int32_t i, int32_t j) noexcept with gil:
        try:
            self.read(self.call(self.shown, i, j))
            if self.compiled != NULL:
                self.failed, self.error = True, self.explain(None, i, j)
        except BaseException as error:
            self.failed, self.error = True, error
            self.error = self.explain(error, i, j)

    cdef void change(self, Graph* graph, int32_t i, int32_t j, bint present, Changes* out) noexcept nogil:
        cdef View* view = &self.shown.view
        cdef int32_t at, width = self.values.shape[0]
        cdef bint done = False
        view.graph, view.i, view.j, view.hiding = graph, i, j, present
        if self.compiled != NULL and not self.failed:
            done = self.compiled(view, i, j, &self.slots[0], &self.values[0])
            for at in range(width):
                done &= isfinite(self.values[at]) != 0
        if not (done or self.failed):
            FunctionKernel.interpret(self, i, j)
        free_lists(view)
        view.graph = NULL
        if self.failed:
            fail(out)
            return
        for at in range(width):
            if self.values[at] != 0:
                emit(out, at, self.values[at])
