"""Networks as the objects of other libraries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ergmkit import limits
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.errors import InputError, require
from ergmkit.network.draft import UNOBSERVED
from ergmkit.network.network import Network

if TYPE_CHECKING:
    import pandas as pd


def node_columns(network: Network, mode_name: str, modes: tuple[Any, Any]) -> dict[str, list[Any]]:
    """Each attribute's values. The modes are in `mode_name`, unless an attribute has that name."""
    columns = {name: attribute.tolist() for name, attribute in network.attributes.items()}
    if network.n_mode1 is not None:
        marks = [modes[node >= network.n_mode1] for node in range(network.n_nodes)]
        if columns.setdefault(mode_name, marks) != marks:
            columns[free_name(mode_name, columns)], columns[mode_name] = columns[mode_name], marks
    return columns


def free_name(name: str, taken: dict[str, Any]) -> str:
    while name in taken:
        name += "_"
    return name


def node_table(network: Network) -> dict[str, list[Any]]:
    """The ids, then the attributes. One that is itself called id is renamed."""
    columns = node_columns(network, "mode", (1, 2))
    renamed = {free_name(name, columns) if name == "id" else name: values for name, values in columns.items()}
    return {"id": list(network.ids), **renamed}


def named_pairs(names: Any, pairs: IntArray) -> list[tuple[Any, Any]]:
    return [(names[tail], names[head]) for tail, head in pairs.tolist()]


def to_networkx(network: Network) -> Any:
    networkx = require("networkx", "formats", "Making a networkx graph")
    graph = networkx.DiGraph() if network.directed else networkx.Graph()
    keys, columns = network.node_keys or network.ids, node_columns(network, "bipartite", (0, 1))
    graph.add_nodes_from(
        (key, {name: values[node] for name, values in columns.items() if values[node] is not None})
        for node, key in enumerate(keys)
    )
    graph.add_edges_from(named_pairs(keys, network.edges))
    if len(network.missing):
        graph.graph[UNOBSERVED] = named_pairs(keys, network.missing)
    return graph


def to_igraph(network: Network) -> Any:
    try:
        import igraph
    except ImportError:
        raise InputError("Making an igraph graph needs igraph. Run: pip install igraph") from None
    columns = node_columns(network, "type", (False, True))
    if columns.setdefault("name", list(network.ids)) != list(network.ids):
        columns[free_name("name", columns)], columns["name"] = columns["name"], list(network.ids)
    graph = igraph.Graph(network.n_nodes, network.edges.tolist(), network.directed, vertex_attrs=columns)
    if len(network.missing):
        graph[UNOBSERVED] = network.missing.tolist()
    return graph


def to_frames(network: Network) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Unobserved pairs are rows of the edge list whose weight is NaN."""
    pandas = require("pandas", "formats", "Making a pandas frame")
    pairs, weights = _weighted(network)
    edges = pandas.DataFrame(np.array(network.ids, dtype=object)[pairs], columns=["source", "target"])
    if len(network.missing):
        edges["weight"] = weights
    nodes = pandas.DataFrame(node_table(network))
    for name, attribute in network.attributes.items():
        if attribute.order is not None and name != "id" and not (name == "mode" and network.bipartite):
            nodes[name] = pandas.Categorical(attribute.tolist(), attribute.order, ordered=True)
    return edges, nodes


def _weighted(network: Network) -> tuple[IntArray, FloatArray]:
    weights = np.repeat([1.0, np.nan], [network.n_edges, len(network.missing)])
    return np.concatenate([network.edges, network.missing]), weights


def _cells(network: Network) -> tuple[tuple[int, int], tuple[IntArray, IntArray], FloatArray]:
    """The shape of the matrix, and the rows, columns and values of its cells that are not zero."""
    (pairs, weights), first = _weighted(network), network.n_mode1
    if first is not None:
        return (first, network.n_nodes - first), (pairs[:, 0], pairs[:, 1] - first), weights
    if not network.directed:
        pairs, weights = np.concatenate([pairs, pairs[:, ::-1]]), np.tile(weights, 2)
    return (network.n_nodes, network.n_nodes), (pairs[:, 0], pairs[:, 1]), weights


def to_sparse(network: Network) -> Any:
    from scipy.sparse import csr_array

    shape, places, values = _cells(network)
    return csr_array((values, places), shape=shape)


def to_numpy(network: Network) -> FloatArray:
    shape, places, values = _cells(network)
    limits.check_limit(shape[0] * shape[1], limits.MAX_MATRIX_CELLS, "cells (to_sparse has no such limit)")
    matrix = np.zeros(shape)
    matrix[places] = values
    return matrix
