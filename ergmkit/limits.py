"""The stated limits, each well above real use. Input past one is refused before the work starts."""

from ergmkit.errors import InputError

MAX_NODES = 20_000_000
MAX_TIES = 200_000_000
MAX_STATISTICS = 5000
"""Statistics in one model."""
MAX_FORMULA_DEPTH = 40
"""Brackets open at once in a formula."""
MAX_FORMULA_LENGTH = 200_000
"""Characters in a formula."""
MAX_COVARIATE = 1e100
"""The size of a node covariate, whose sums of squares must not overflow."""
MAX_SPEC_BYTES = 10_000_000
MAX_FILE_BYTES = 2_000_000_000
"""Bytes in a data file, once unpacked."""
MAX_MATRIX_CELLS = 400_000_000
"""Cells in a table, or in a matrix that is stored in full."""
MAX_PAIRS_VISITED = 1_000_000_000
"""Pairs that a constraint asks about one by one."""
MAX_PAIRS_LISTED = 50_000_000
"""Pairs that a constraint lists as free, or as fixed."""
MAX_INTERVAL = 10**12
"""Steps between two simulated networks."""
FINEST_PRECISION = 1e-6
"""In standard errors. It takes 10^12 effective draws."""
MAX_CONTRASTED_PAIRS = 20_000_000
"""Free pairs in contrastive divergence, which visits them all many times."""
MAX_ENUMERATED_PAIRS = 63
MAX_ENUMERATED_NETWORKS = 1 << 36
"""Networks that an exact enumeration visits, after symmetry."""
MAX_ENUMERATED_CELLS = 60_000_000
"""Numbers in its table of distinct statistics."""
MAX_REPLICATES = 10_000_000
"""Replicates in one study, bootstrap or cloud."""


def check_limit(count: int, limit: int, things: str) -> None:
    """Refuse a `count` of `things` above `limit`."""
    if count > limit:
        raise InputError(f"{count:,} {things} are more than the limit of {limit:,}.")
