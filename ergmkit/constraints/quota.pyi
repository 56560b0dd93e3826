from ergmkit.abi import TermKernel
from ergmkit.space import PairSpace

class Quota(TermKernel):
    def __init__(self, space: PairSpace, quota: int) -> None: ...
