"""A guess at a pair's odds from the degrees of its ends, by which most hopeless toggles are dropped early."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.model import Model
from ergmkit.network.network import pair_keys

N_DEGREES = 16
"""The last stands for all that are higher."""
PAIRS = 300
RIDGE = 1e-3


class Screen:
    """A regression of the log-odds of some ties and some random pairs on the degrees of their two ends."""

    def __init__(self, model: Model) -> None:
        self.model, network, ties = model, model.network, model.free_ties
        ties = ties[:: max(len(ties) // PAIRS, 1)]
        self._pairs = np.vstack([ties, model.space.random_pairs(PAIRS, np.random.default_rng(0))])
        self._changes = model.observed_state.changes(self._pairs)[:, : len(model.names)]
        sent, received = (np.bincount(ends, minlength=network.n_nodes) for ends in network.edges.T)
        if not network.directed:
            sent = received = sent + received
        present = np.isin(pair_keys(self._pairs), pair_keys(network.edges))
        degrees = np.column_stack([sent[self._pairs[:, 0]], received[self._pairs[:, 1]]]) - present[:, None]
        columns = np.eye(N_DEGREES)[np.minimum(degrees, N_DEGREES - 1)]
        # The ends of an undirected tie are alike, unless they are of two modes.
        self._alike = not (network.directed or network.bipartite)
        design = columns.sum(1) if self._alike else columns.reshape(len(columns), -1)
        self._solver = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T)

    def at(
        self, params: FloatArray, labels: IntArray | None = None, chances: FloatArray | None = None
    ) -> FloatArray:
        """By end and degree, two factors whose product is about a pair's odds over its chance to be drawn."""
        logs = self._changes @ self.model.finite(params)
        if labels is None or chances is None:
            logs += np.log(self.model.space.size)
        else:
            logs -= np.log(chances[tuple(labels[self._pairs].T)])
        effects = np.resize(self._solver @ (logs - logs.mean()), (2, N_DEGREES)) + logs.mean() / 2
        return np.asarray(np.exp(effects.clip(-50, 50)))
