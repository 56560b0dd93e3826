from ergmkit.abi import TermKernel
from ergmkit.arrays import IntArray

class Transitivity(TermKernel):
    def __init__(self, terms: IntArray) -> None: ...
