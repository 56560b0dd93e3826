"""A network in a few lines and tables, as a user should see it before trusting a fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from ergmkit.errors import listing
from ergmkit.network import Attribute, Network
from ergmkit.network.cells import text_of
from ergmkit.presentation import Table

MOST_LEVELS = 8


def network_line(network: Network) -> str:
    kind = "Directed" if network.directed else "Undirected"
    nodes = f"{network.n_nodes:,}"
    if network.n_mode1 is not None:
        kind, nodes = "Bipartite", f"{network.n_mode1:,} + {network.n_nodes - network.n_mode1:,}"
    unobserved = f", with {len(network.missing):,} pairs unobserved" if len(network.missing) else ""
    ties = "tie" if network.n_edges == 1 else "ties"
    return f"{kind} network of {nodes} nodes and {network.n_edges:,} {ties}{unobserved}."


def network_text(network: Network) -> str:
    """That line, and what was done to the data."""
    return "\n".join([network_line(network), *(f"Note: {note}" for note in network.notes)])


def network_document(network: Network) -> dict[str, Any]:
    return {
        "n_nodes": network.n_nodes,
        "n_edges": network.n_edges,
        "directed": network.directed,
        "n_mode1": network.n_mode1,
        "n_missing": len(network.missing),
        "notes": list(network.notes),
    }


def network_tables(network: Network) -> dict[str, Table]:
    degrees = np.bincount(network.edges.ravel(), minlength=max(network.n_nodes, 1))
    density = network.n_edges / max(network.n_pairs - len(network.missing), 1)
    columns = ["Nodes", "Ties", "Density", "Mean degree", "Largest degree", "Isolates"]
    row = [network.n_nodes, network.n_edges, density, degrees.mean(), degrees.max(), (degrees == 0).sum()]
    notes = ["A degree counts both sent and received ties."] * network.directed
    if network.dyad_covariates:
        notes.append(f"Dyad covariates: {listing(network.dyad_covariates)}.")
    tables = {"network": Table("Network", columns, [row], "\n".join(notes))}
    if network.attributes:
        rows = [[name, int(held.missing.sum()), _values(held)] for name, held in network.attributes.items()]
        tables["attributes"] = Table("Node attributes", ["Attribute", "Missing", "Values"], rows)
    return tables


def _values(attribute: Attribute) -> str:
    levels, counts = np.unique(attribute.values[~attribute.missing], return_counts=True)
    if len(levels) <= MOST_LEVELS:
        return ", ".join(f"{_short(level)} ({count:,})" for level, count in zip(levels, counts, strict=True))
    if np.issubdtype(levels.dtype, np.number):
        return f"numbers from {_short(levels[0])} to {_short(levels[-1])}"
    return f"{len(levels):,} different: {', '.join(map(_short, levels[:3]))} ..."


def _short(value: Any) -> str:
    if isinstance(value, np.floating):
        return f"{value:.6g}"
    return text_of(value)[:30]
