from ergmkit.abi import ProposalKernel

class DyadToggles(ProposalKernel):
    def __init__(self, share: float) -> None: ...
