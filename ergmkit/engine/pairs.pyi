from ergmkit.arrays import FloatArray, IntArray

class PairDraw:
    def __init__(self, blocks: IntArray, members: IntArray, masses: FloatArray) -> None: ...

class PairSet:
    def __init__(
        self,
        group: IntArray,
        kind: IntArray,
        allowed: IntArray,
        listed: IntArray,
        only_listed: bool,
        draw: PairDraw,
        chance: float,
        everything: bool,
    ) -> None: ...
