from ergmkit.abi cimport ProposalKernel
from ergmkit.engine.pairs cimport PairDraw
from ergmkit.proposals.anchors cimport Finder


cdef class PairProposal(ProposalKernel):
    cdef Finder finder
    cdef PairDraw draw
    cdef object tables
