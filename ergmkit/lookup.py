"""The changes of a model's dyad-independent terms as one table, which spares a chain a call to each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.engine.state import State
from ergmkit.network import Network
from ergmkit.space import PairSpace, joint_labels, pairs_in

MOST_CELLS = 60_000
"""About what the processor's cache holds beside the graph."""
MOST_COLUMNS = 16


class Lookup(NamedTuple):
    labels: IntArray
    columns: IntArray
    changes: FloatArray
    """By the tail's label, the head's label and the place in `columns`."""


def tabulate(network: Network, terms: Sequence[BoundTerm]) -> Lookup | None:
    """For as many terms as fit, or None if there are none."""
    space, firsts = PairSpace.of(network), np.cumsum([0] + [len(term.names) for term in terms])
    labels, chosen, columns = space.kind, list[BoundTerm](), list[int]()
    for term, first in zip(terms, firsts.tolist(), strict=False):
        if term.reach == Reach.PAIR and (width := len(columns) + len(term.names)) <= MOST_COLUMNS:
            finer = joint_labels(labels, np.arange(len(labels)) if term.classes is None else term.classes)
            if (int(finer.max()) + 1) ** 2 * width <= MOST_CELLS:
                labels = finer
                chosen.append(term)
                columns += range(first, first + len(term.names))
    if not chosen:
        return None
    spans, members, _ = space.blocks(labels)
    pairs = pairs_in(spans, members, np.random.default_rng(0))
    rows = State(network.n_nodes, network.directed, network.n_mode1, chosen).changes(pairs)
    (tails, heads), count = labels[pairs].T, int(labels.max()) + 1
    changes = np.zeros((count, count, len(columns)))
    if not network.directed:
        changes[heads, tails] = rows
    changes[tails, heads] = rows
    return Lookup(labels, np.array(columns, np.int32), changes)
