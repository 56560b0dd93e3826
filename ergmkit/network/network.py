"""The immutable network that every other layer works on."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing, located, suggestion

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from ergmkit.network.covariates import DyadCovariate, PairValues

T = TypeVar("T")
Kind = Literal["undirected", "directed", "bipartite"]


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


def among(keys: NDArray[np.int64], others: NDArray[np.int64]) -> BoolArray:
    """Which keys are in `others`. Several times quicker than `np.isin` on a million pairs."""
    if not len(others):
        return np.zeros(len(keys), dtype=bool)
    ordered = np.sort(others)
    return np.asarray(ordered[np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)] == keys)


def pairs_among(pairs: IntArray, others: IntArray) -> BoolArray:
    """Which (tail, head) rows are among the others."""
    return among(pair_keys(pairs), pair_keys(others))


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

    def at(self, nodes: IntArray) -> Attribute:
        return attrs.evolve(self, values=self.values[nodes], missing=self.missing[nodes])

    def tolist(self) -> list[Any]:
        """The values, with None for a missing one."""
        pairs = zip(self.values.tolist(), self.missing.tolist(), strict=True)
        return [None if absent else value for value, absent in pairs]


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
    node_keys: Sequence[Any] | None = None
    """The nodes of the networkx graph that this came from, which `to_networkx` gives back."""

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
    def kind(self) -> Kind:
        return "bipartite" if self.bipartite else "directed" if self.directed else "undirected"

    @property
    def n_pairs(self) -> int:
        """How many ties the network could hold."""
        if self.n_mode1 is not None:
            return self.n_mode1 * (self.n_nodes - self.n_mode1)
        return self.n_nodes * (self.n_nodes - 1) // (1 if self.directed else 2)

    def with_edges(self, edges: ArrayLike) -> Network:
        """The same nodes and covariates with other ties, all of them observed."""
        return attrs.evolve(self, edges=tidy_pairs(edges, self.directed), missing=self.missing[:0], notes=())

    def induced(self, nodes: IntArray) -> Network:
        """The network among the numbered `nodes`, in their order, which must keep mode 1 first."""
        places = np.full(self.n_nodes, -1, dtype=np.int32)
        places[nodes] = np.arange(len(nodes))
        edges, missing = (
            tidy_pairs(pairs[(pairs >= 0).all(axis=1)], self.directed)
            for pairs in (places[self.edges], places[self.missing])
        )
        return attrs.evolve(
            self,
            ids=[self.ids[node] for node in nodes.tolist()],
            edges=edges,
            missing=missing,
            n_mode1=None if self.n_mode1 is None else int((nodes < self.n_mode1).sum()),
            attributes={name: found.at(nodes) for name, found in self.attributes.items()},
            dyad_covariates={
                name: covariate.with_labels(self.ids, self.n_mode1)
                for name, covariate in self.dyad_covariates.items()
            },
            node_keys=self.node_keys and [self.node_keys[node] for node in nodes.tolist()],
        )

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

    def to_networkx(self) -> Any:
        """A networkx graph with the node attributes."""
        from ergmkit.network import export

        return export.to_networkx(self)

    def to_igraph(self) -> Any:
        """An igraph graph with the node attributes, and the ids in `name`."""
        from ergmkit.network import export

        return export.to_igraph(self)

    def to_frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The edge list and the node table as pandas frames."""
        from ergmkit.network import export

        return export.to_frames(self)

    def to_sparse(self) -> Any:
        """The adjacency matrix, or the incidence matrix of two modes, in SciPy's form. NaN is unobserved."""
        from ergmkit.network import export

        return export.to_sparse(self)

    def to_numpy(self) -> FloatArray:
        """The matrix of `to_sparse`, in full."""
        from ergmkit.network import export

        return export.to_numpy(self)

    def to_files(self, stem: str, format: Literal["csv", "graphml"] = "csv") -> dict[str, bytes]:
        """The name and content of each file that `write` would make."""
        from ergmkit.network import writing

        return writing.to_files(self, stem, format)

    def write(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write NAME.graphml, or NAME.csv with NAME.nodes.csv and any NAME.missing.csv."""
        from ergmkit.network import writing

        return writing.write(self, path, overwrite)

    def _covariate(self, name: str) -> DyadCovariate:
        return look_up(self.dyad_covariates, name, "dyad covariate", "Give one in dyad_covariates=.")

    def __repr__(self) -> str:
        return f"<Network: {self.kind}, {self.n_nodes:,} nodes, {self.n_edges:,} ties>"
