from ergmkit.abi import TermKernel
from ergmkit.arrays import IntArray

class Breaches(TermKernel):
    def __init__(
        self, least: IntArray, most: IntArray, members: IntArray, tail: bool, head: bool
    ) -> None: ...
