from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ergmkit.abi import ProposalKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm
from ergmkit.engine.pairs import PairSet
from ergmkit.engine.state import State

class Chain(State):
    bias: float
    most_ties: int
    steps: int
    accepted: int
    penalty: float
    ceiling: float
    def __init__(
        self,
        n: int,
        directed: bool,
        n_mode1: int | None,
        terms: Sequence[BoundTerm],
        free_pairs: PairSet,
        seed: NDArray[np.uint64],
    ) -> None: ...
    def look_up(self, labels: IntArray, columns: IntArray, changes: FloatArray) -> None: ...
    def tune(self, params: FloatArray, proposal: ProposalKernel) -> None: ...
    def taper(self, centre: FloatArray | None = None, stiffness: FloatArray | None = None) -> None: ...
    def watch(self, columns: IntArray, values: FloatArray) -> None: ...
    @property
    def misses(self) -> IntArray: ...
    @property
    def ran_away(self) -> bool: ...
    def run(
        self, n_draws: int, interval: int, tick: Callable[[], None], most_steps: int | None = None
    ) -> FloatArray: ...
