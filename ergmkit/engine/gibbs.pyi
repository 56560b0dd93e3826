from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm
from ergmkit.engine.pairs import PairSet
from ergmkit.engine.state import State

class Gibbs(State):
    def __init__(
        self,
        layout: tuple[int, bool, int | None, Sequence[BoundTerm], PairSet],
        params: FloatArray,
        words: NDArray[np.uint64],
        tick: Callable[[], None],
    ) -> None: ...
    def take_score(self) -> tuple[FloatArray, FloatArray]: ...
    def impute(self, pairs: IntArray, sweeps: int, scored: bool) -> None: ...
    def drift(self, pairs: IntArray, k: int, sweep: bool, n_scored: int) -> FloatArray: ...
