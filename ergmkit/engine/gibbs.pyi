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
        n: int,
        directed: bool,
        n_mode1: int | None,
        terms: Sequence[BoundTerm],
        free_pairs: PairSet,
        params: FloatArray,
        seed: NDArray[np.uint64],
        tick: Callable[[], None],
    ) -> None: ...
    def take_score(self) -> tuple[FloatArray, FloatArray]: ...
    def impute(self, pairs: IntArray, sweeps: int, scored: bool) -> None: ...
    def drift(self, pairs: IntArray, k: int, sweep: bool, n_scored: int) -> FloatArray: ...
