"""Draws a network, with a force-directed layout (Fruchterman & Reingold 1991)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.network import Network
from ergmkit.plotting import COLOURS, INK, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NODES, MOST_TIES = 2000, 20_000
MOST_LABELS, MOST_ARROWS = 40, 400
_ROUNDS, _REPELLING = 300, 256


def draw_network(axes: Axes, network: Network, colour_by: str | None = None) -> None:
    """Nodes are sized by degree and coloured by mode or attribute. A large network is drawn in part."""
    nodes, ties = _part(network)
    points = layout(len(nodes), ties)
    degrees = np.bincount(ties.ravel(), minlength=len(nodes))
    sizes = np.clip(4500 / len(nodes), 6, 80) * (0.5 + np.sqrt(degrees / max(degrees.mean(), 1)) / 1.5)
    _draw_ties(axes, points, ties, network.directed)
    groups = _groups(network, colour_by)[nodes]
    levels = np.unique(groups)
    for own, colour in zip(groups == levels[:, None], COLOURS, strict=False):
        axes.scatter(points[own, 0], points[own, 1], s=sizes[own], c=colour, ec="white", lw=0.4, zorder=2)
    if len(levels) > 1:
        title = literal(colour_by or "mode")
        names = [literal(str(level)[:30]) for level in levels]
        keys = [axes.plot([], [], "o", color=colour)[0] for colour in COLOURS[: len(levels)]]
        axes.legend(keys, names, title=title, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    if len(nodes) <= MOST_LABELS:
        named = network.attributes.get("name") or network.attributes.get("label")
        labels = network.ids if named is None else np.where(named.missing, "", named.values.astype(str))
        for node, point in zip(nodes, points, strict=True):
            name = literal(labels[node][:20])
            axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center", size=7, color=INK)
    if len(nodes) < network.n_nodes or len(ties) < network.n_edges:
        part = (
            f"A part of the network: {len(nodes):,} nodes around the best connected, and {len(ties):,} ties"
        )
        axes.set_title(part, size=8, color=INK, y=-0.04)
    axes.set_aspect("equal")
    axes.set_axis_off()


def can_colour(network: Network, name: str) -> bool:
    return 1 < len(np.unique(_groups(network, name))) <= len(COLOURS)


def layout(n_nodes: int, ties: IntArray) -> FloatArray:
    """Ties pull with d^2, nodes push with 1/d, and gravity keeps the components together.

    Each round, only a sample of the nodes pushes, so that the cost is linear in nodes plus ties.
    """
    rng = np.random.default_rng(0)
    width = np.sqrt(n_nodes)
    points = rng.normal(scale=width / 2, size=(n_nodes, 2))
    tails, heads = ties.T
    pull = min(1.0, 1.5 * n_nodes / max(len(ties), 1))
    for reach in np.geomspace(width / 2, 0.02, _ROUNDS):
        others = points[rng.permutation(n_nodes)[:_REPELLING]]
        squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
        push = n_nodes / len(others) / (squares + 0.01)
        force = points * push.sum(axis=1)[:, None] - push @ others - 0.6 * points
        spans = points[heads] - points[tails]
        spans *= pull * np.hypot(*spans.T)[:, None]
        for axis, span in enumerate(spans.T):
            force[:, axis] += np.bincount(tails, span, n_nodes) - np.bincount(heads, span, n_nodes)
        points += force * reach / np.maximum(np.hypot(*force.T), reach)[:, None]
    return points


def _draw_ties(axes: Axes, points: FloatArray, ties: IntArray, directed: bool) -> None:
    from matplotlib.collections import LineCollection

    opacity = float(np.clip(25 / np.sqrt(len(ties) + 1), 0.15, 0.8))
    axes.add_collection(LineCollection(list(points[ties]), color="#8b93a1", lw=0.6, alpha=opacity, zorder=1))
    if directed and 0 < len(ties) <= MOST_ARROWS:
        tails, spans = points[ties[:, 0]], points[ties[:, 1]] - points[ties[:, 0]]
        axes.quiver(
            *(tails + 0.75 * spans).T,
            *(spans / np.maximum(np.hypot(*spans.T), 1e-9)[:, None]).T,
            angles="xy",
            pivot="tip",
            scale=70,
            width=0.003,
            headwidth=3.5,
            color="#8b93a1",
        )


def _groups(network: Network, name: str | None) -> np.ndarray:
    if name is not None:
        attribute = network.attribute(name)
        labels = attribute.values.astype(str)
        return (
            np.where(attribute.missing, "(missing)", labels) if attribute.missing.any() else attribute.values
        )
    return 1 + (np.arange(network.n_nodes) >= (network.n_mode1 or network.n_nodes))


def _part(network: Network) -> tuple[IntArray, IntArray]:
    """The nodes to draw, and the ties between them by their places in that list."""
    nodes: IntArray = np.arange(network.n_nodes)
    ties = network.edges
    if network.n_nodes > MOST_NODES:
        from scipy.sparse import csgraph, csr_array

        graph = csr_array((np.ones(len(ties)), tuple(ties.T)), shape=(len(nodes), len(nodes)))
        hub = int(np.bincount(ties.ravel(), minlength=1).argmax())
        nodes = csgraph.breadth_first_order(graph, hub, directed=False)[0][:MOST_NODES]
        places = np.full(network.n_nodes, -1)
        places[nodes] = np.arange(len(nodes))
        ties = places[ties][(places[ties] >= 0).all(axis=1)]
    return nodes, ties[:: len(ties) // MOST_TIES + 1]
