from collections.abc import Sequence

from ergmkit.abi import TermKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm
from ergmkit.network import Network
from ergmkit.terms.weights import Table

class Joined(TermKernel):
    def __init__(
        self, terms: Sequence[BoundTerm], shifts: Sequence[int], scales: Sequence[float]
    ) -> None: ...

class Mapped(TermKernel):
    def __init__(self, term: BoundTerm, table: Table) -> None: ...

class Product(TermKernel):
    def __init__(self, fast: BoundTerm, slow: BoundTerm) -> None: ...

class Nonlinear(TermKernel):
    def __init__(self, term: BoundTerm, function: str) -> None: ...
    @property
    def values(self) -> FloatArray: ...

class WithinLevels(TermKernel):
    def __init__(self, term: BoundTerm, network: Network, codes: IntArray, by_level: bool) -> None: ...

class Filtered(TermKernel):
    def __init__(
        self, term: BoundTerm, network: Network, test: BoundTerm, threshold: float, allowed: Sequence[int]
    ) -> None: ...

class Induced(TermKernel):
    def __init__(self, term: BoundTerm, network: Network, tails: IntArray, heads: IntArray) -> None: ...

class Symmetrized(TermKernel):
    def __init__(self, term: BoundTerm, network: Network, rule: str) -> None: ...
