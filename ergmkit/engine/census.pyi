import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.engine.state import State

class RowCounts:
    size: int
    def __init__(self, quanta: FloatArray) -> None: ...
    def merge(self, other: RowCounts) -> None: ...
    def rows(self) -> tuple[FloatArray, FloatArray]: ...
    def walk(
        self,
        state: State,
        pairs: IntArray,
        seeds: NDArray[np.uint64],
        weights: FloatArray,
        open_bits: int,
        quotas: NDArray[np.uint64],
        first: int,
        last: int,
    ) -> None: ...

def relabel(masks: NDArray[np.uint64], ends: IntArray, firsts: IntArray, directed: bool) -> None: ...
