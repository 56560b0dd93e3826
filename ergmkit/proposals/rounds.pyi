from ergmkit.abi import ProposalKernel

class Rounds(ProposalKernel):
    def __init__(self, expected: int, seats_per_tie: float, foresight: bool, *finder: object) -> None: ...
