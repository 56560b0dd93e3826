"""The immutable network that every other layer works on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing, located, suggestion

if TYPE_CHECKING:
    from ergmkit.network.covariates import DyadCovariate, PairValues

T = TypeVar("T")


def pair_keys(pairs: IntArray) -> NDArray[np.int64]:
    """One integer for each (tail, head) row, which sorts as the rows do."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def key_pairs(keys: NDArray[np.int64]) -> IntArray:
    """The inverse of `pair_keys`."""
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def tidy_pairs(pairs: ArrayLike, directed: bool) -> IntArray:
    """Distinct pairs in sorted order, with tail < head when undirected."""
    rows = np.asarray(pairs, dtype=np.int32).reshape(-1, 2)
    keys = np.sort(pair_keys(rows if directed else np.sort(rows, axis=1)))
    return key_pairs(keys[np.diff(keys, prepend=-1) != 0])


def look_up(known: Mapping[str, T], name: str, kind: str, if_none: str) -> T:
    """`known[name]`, or a message that lists what there is."""
    if isinstance(name, str) and name in known:
        return known[name]
    hint = f"There are: {listing(known, 20)}.{suggestion(str(name), known)}" if known else if_none
    raise InputError(f"no {kind} is called {name!r}. {hint}")


@attrs.frozen(eq=False)
class Attribute:
    """One value for each node: bool, int64, float64 or text. Values under `missing` mean nothing."""

    values: NDArray[Any]
    missing: BoolArray
    order: tuple[Any, ...] | None = None
    """The levels of an ordered category; None sorts them."""
    unmatched: bool = False
    """Whether a missing value is allowed, and belongs to no level."""


@attrs.frozen(eq=False, repr=False)
class Network:
    """A binary network. Nodes are numbered from 0 in the order of `ids`.

    `edges` and `missing` are disjoint int32 arrays in the form of `tidy_pairs`. In a bipartite network the
    first `n_mode1` nodes are mode 1, so every tie runs from mode 1 to mode 2.
    """

    ids: Sequence[str]
    edges: IntArray
    directed: bool
    n_mode1: int | None = None
    attributes: Mapping[str, Attribute] = attrs.field(factory=dict)
    dyad_covariates: Mapping[str, DyadCovariate] = attrs.field(factory=dict)
    missing: IntArray = attrs.field(factory=lambda: np.empty((0, 2), np.int32))
    notes: tuple[str, ...] = ()

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    @property
    def bipartite(self) -> bool:
        return self.n_mode1 is not None

    @property
    def n_pairs(self) -> int:
        """How many ties the network could hold."""
        if self.n_mode1 is not None:
            return self.n_mode1 * (self.n_nodes - self.n_mode1)
        return self.n_nodes * (self.n_nodes - 1) // (1 if self.directed else 2)

    def with_edges(self, edges: ArrayLike) -> Network:
        """The same nodes and covariates with other ties, all of them observed."""
        return attrs.evolve(self, edges=tidy_pairs(edges, self.directed), missing=self.missing[:0], notes=())

    def attribute(self, name: str) -> Attribute:
        """The node attribute called `name`."""
        return look_up(self.attributes, name, "node attribute", "Attributes come from the table in nodes=.")

    def dyad_values(self, name: str) -> PairValues:
        """The dyad covariate called `name`, aligned with the nodes."""
        covariate = self._covariate(name)
        with located(f"dyad covariate {name!r}"):
            return covariate.aligned(self)

    def level_matrix(self, name: str, levels: Sequence[str]) -> FloatArray:
        """The matrix called `name` among the dyad covariates, with a row and a column for each level."""
        covariate = self._covariate(name)
        with located(f"matrix {name!r}"):
            return covariate.by_levels(levels)

    def _covariate(self, name: str) -> DyadCovariate:
        return look_up(self.dyad_covariates, name, "dyad covariate", "Give one in dyad_covariates=.")

    def __repr__(self) -> str:
        kind = "bipartite" if self.bipartite else "directed" if self.directed else "undirected"
        return f"<Network: {kind}, {self.n_nodes:,} nodes, {self.n_edges:,} ties>"
