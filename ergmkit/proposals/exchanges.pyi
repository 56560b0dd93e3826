from collections.abc import Sequence
from typing import Any

from ergmkit.abi import ProposalKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.engine.pairs import PairDraw
from ergmkit.proposals.partners import Partners
from ergmkit.space import PairSpace

class Blend(ProposalKernel):
    conserves: frozenset[str]
    def __init__(
        self, kernels: Sequence[ProposalKernel], shares: Sequence[float], conserves: frozenset[str]
    ) -> None: ...

class Confined(ProposalKernel):
    def __init__(self, kernel: ProposalKernel, space: PairSpace) -> None: ...

class Relocate(ProposalKernel):
    def __init__(self, guide: tuple[Any, ...], anchors: IntArray, draw: PairDraw | None = None) -> None: ...

class Shift(ProposalKernel):
    def __init__(self, guide: tuple[Any, ...], tail_share: float) -> None: ...

class Swap(ProposalKernel):
    def __init__(self, guide: tuple[Any, ...]) -> None: ...

class Cycle(ProposalKernel):
    def __init__(self, heads: Partners, room: FloatArray) -> None: ...
