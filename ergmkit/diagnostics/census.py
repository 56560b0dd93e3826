"""The tables of one network on which goodness of fit is judged."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection
from functools import cache

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.diagnostics.counting import RankedGraph
from ergmkit.network import Network
from ergmkit.terms.triads import TRIADS, UNDIRECTED_TRIADS

MOST_SEARCH_STEPS = 100_000_000
"""Past this many nodes times nodes plus arcs, geodesics are measured from a sample of nodes."""
SAMPLED_SOURCES = 256
UNDIRECTED_COLUMNS = [list(TRIADS).index(name) for name in UNDIRECTED_TRIADS.values()]


class Census:
    """Counts the chosen `kinds` of table for any ties on the nodes of `network`.

    Entry k of a table is for the value k. Entry 0 of the distances is for the pairs that no path joins.
    """

    def __init__(self, network: Network, kinds: Collection[str], rng: np.random.Generator) -> None:
        self.network, self.kinds = network, kinds
        n, arcs = network.n_nodes, network.n_edges * (2 - network.directed)
        every = n * (n + arcs) <= MOST_SEARCH_STEPS or n <= SAMPLED_SOURCES
        self.sources = (np.arange(n) if every else rng.choice(n, SAMPLED_SOURCES, False)).astype(np.int32)

    def __call__(self, edges: IntArray) -> dict[str, FloatArray]:
        network = self.network
        tables: dict[str, FloatArray] = {}
        graph = RankedGraph(network.n_nodes, np.ascontiguousarray(edges, np.int32), network.directed)
        if "degree" in self.kinds:
            tables |= self._degrees(edges)
        if "esp" in self.kinds or "dsp" in self.kinds:
            tables |= self._partners(graph)
        if "distance" in self.kinds:
            tables["distance"] = self._distances(graph)
        if "triadcensus" in self.kinds:
            tables["triadcensus"] = self._triads(graph)
        return tables

    def _degrees(self, edges: IntArray) -> dict[str, FloatArray]:
        network = self.network
        sent, received = (np.bincount(ends, minlength=network.n_nodes) for ends in edges.T)
        if network.bipartite:
            degrees = {"b1degree": sent[: network.n_mode1], "b2degree": received[network.n_mode1 :]}
        else:
            degrees = (
                {"idegree": received, "odegree": sent} if network.directed else {"degree": sent + received}
            )
        return {key: np.bincount(values, minlength=1).astype(float) for key, values in degrees.items()}

    def _partners(self, graph: RankedGraph) -> dict[str, FloatArray]:
        network = self.network
        first = network.n_nodes if network.n_mode1 is None else network.n_mode1
        counts = graph.shared_partners(first).astype(float)
        for side, nodes in ((1, first), (2, network.n_nodes - first)):
            counts[side, 0] = nodes * (nodes - 1) - counts[side].sum()
        counts = counts[:, : np.flatnonzero(counts.any(0)).max(initial=0) + 1] / (2 - network.directed)
        rows = {"b1dsp": 1, "b2dsp": 2} if network.bipartite else {"esp": 0, "dsp": 1}
        return {key: counts[row] for key, row in rows.items() if key[-3:] in self.kinds}

    def _distances(self, graph: RankedGraph) -> FloatArray:
        n, counts = self.network.n_nodes, graph.distances(self.sources)
        counts[0] = len(self.sources) * (n - 1) - counts.sum()
        return np.asarray(counts * (n / len(self.sources) / (2 - self.network.directed)), float)

    def _triads(self, graph: RankedGraph) -> FloatArray:
        n, (dyads, wedges, triangles) = self.network.n_nodes, graph.wedges_and_triangles()
        counts = np.concatenate(
            [[float(math.comb(n, 3))], dyads * (n - 2), wedges.ravel(), triangles.ravel()]
        )
        census = counts @ _triad_shares()
        return np.asarray(census if self.network.directed else census[UNDIRECTED_COLUMNS])


@cache
def _triad_shares() -> FloatArray:
    """What a triple, and each state of dyad, wedge and triangle, adds to the census: inclusion-exclusion."""
    types = np.zeros((4, 4, 4, len(TRIADS)))
    for number, example in enumerate(TRIADS.values()):
        arcs = example.split()
        for nodes in itertools.permutations("abc"):
            states = [(a + b in arcs) + 2 * (b + a in arcs) for a, b in itertools.combinations(nodes, 2)]
            types[(*states, number)] = 1
    types[1:] -= types[:1]
    types[:, 1:] -= types[:, :1]
    types[:, :, 1:] -= types[:, :, :1]
    return np.vstack([types[0, 0, 0], types[:, 0, 0], *types[:, :, 0], types.reshape(64, -1)])
