"""Values for pairs of nodes."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.network.network import Network, pair_keys


@attrs.frozen(eq=False)
class PairValues:
    """A value for each pair in node order: all in `dense`, or those not zero in `keys` and `values`."""

    directed: bool
    dense: FloatArray | None = None
    keys: NDArray[np.int64] = attrs.field(factory=lambda: np.empty(0, np.int64))
    values: FloatArray = attrs.field(factory=lambda: np.empty(0))

    def at(self, pairs: IntArray) -> FloatArray:
        """The value of each (tail, head) row."""
        if self.dense is not None:
            return self.dense[pairs[:, 0], pairs[:, 1]]
        if not len(self.keys):
            return np.zeros(len(pairs))
        wanted = pair_keys(pairs if self.directed else np.sort(pairs, axis=1))
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, self.values[places], 0.0)


@attrs.frozen(eq=False)
class DyadCovariate:
    matrix: FloatArray

    def aligned(self, network: Network) -> PairValues:
        return PairValues(network.directed, self.matrix)

    def by_levels(self, levels: Sequence[str]) -> FloatArray:
        return self.matrix
