from collections.abc import Sequence

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm
from ergmkit.engine.graph import GraphStore
from ergmkit.engine.pairs import PairSet

class State(GraphStore):
    width: int
    def __init__(
        self,
        n: int,
        directed: bool,
        n_mode1: int | None,
        terms: Sequence[BoundTerm],
        free_pairs: PairSet | None = None,
    ) -> None: ...
    @property
    def statistics(self) -> FloatArray: ...
    def toggle_pairs(self, pairs: IntArray) -> None: ...
    def set_edges(self, edges: IntArray, only_free: bool = False) -> None: ...
    def changes(self, pairs: IntArray) -> FloatArray: ...
