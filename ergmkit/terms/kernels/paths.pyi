from ergmkit.abi import TermKernel
from ergmkit.arrays import IntArray
from ergmkit.terms.weights import Table

class Triangles(TermKernel):
    def __init__(self, transitive: bool, cyclic: bool) -> None: ...

class TiePartners(TermKernel):
    def __init__(self, kind: int, values: Table, steps: Table) -> None: ...

class PairPartners(TermKernel):
    def __init__(
        self,
        kind: int,
        table: Table,
        tail: bool = True,
        head: bool = True,
        groups: IntArray | None = None,
        stride: int = 0,
    ) -> None: ...

class Triads(TermKernel):
    def __init__(self, table: Table, only_closed: bool, only_mutual: bool) -> None: ...

class DegreeProducts(TermKernel):
    def __init__(self, function: str) -> None: ...

class DirectedTrails(TermKernel):
    def __init__(self, columns: list[int]) -> None: ...

class Cycles(TermKernel):
    def __init__(self, columns: IntArray) -> None: ...
