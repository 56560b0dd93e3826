from collections.abc import Sequence

from ergmkit.abi import ProposalKernel
from ergmkit.arrays import IntArray

class Sweep(ProposalKernel):
    def __init__(self, pairs: IntArray) -> None: ...

class Mixture(ProposalKernel):
    def __init__(
        self, shares: Sequence[float], roles: Sequence[tuple[int, int]] = (), *weights: object
    ) -> None: ...
