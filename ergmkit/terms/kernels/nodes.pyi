from ergmkit.abi import TermKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.terms.weights import Table

class Degrees(TermKernel):
    def __init__(self, table: Table, tail: bool, head: bool, shifts: IntArray | None) -> None: ...

class Spread(TermKernel):
    def __init__(self, tail: bool, head: bool, values: FloatArray) -> None: ...

class LevelCounts(TermKernel):
    def __init__(
        self, tail: bool, head: bool, table: Table, centres: IntArray, leaves: IntArray, columns: IntArray
    ) -> None: ...

class LevelsEitherWay(TermKernel):
    def __init__(self, codes: IntArray) -> None: ...

class TwoStars(TermKernel):
    def __init__(
        self, tail: bool, head: bool, centres: IntArray, leaves: IntArray, columns: IntArray
    ) -> None: ...

class IsolatedTies(TermKernel): ...
class TwoPaths(TermKernel): ...
