from collections.abc import Sequence

from ergmkit.abi import ProposalKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.engine.pairs import PairDraw

class Sweep(ProposalKernel):
    def __init__(self, pairs: IntArray) -> None: ...

class Mixture(ProposalKernel):
    def __init__(
        self,
        shares: Sequence[float],
        roles: Sequence[tuple[int, int]] = (),
        draw: PairDraw | None = None,
        labels: IntArray | None = None,
        chances: FloatArray | None = None,
    ) -> None: ...

class Foresight(Mixture):
    def __init__(self, grain: int, *mixture: object) -> None: ...
