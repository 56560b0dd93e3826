class TermKernel:
    error: object

class ProposalKernel: ...
