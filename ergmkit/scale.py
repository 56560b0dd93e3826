"""The natural size of a model's statistics, known before any coefficient is."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.model import Model
from ergmkit.numerics.metric import Metric

RIDGE = 0.02


class Scale:
    """Roughly the covariance that the free statistics would have if pairs were toggled independently."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.n_toggles = max(model.space.size * model.density * (1 - model.density), 1.0)
        """The variance of the number of ties: `matrix` is this many typical toggles."""
        count = max(min(2 * model.n_free_ties, 300), 20 * len(model.free), 1)
        ties = model.free_ties
        pairs = model.space.random_pairs(count, np.random.default_rng(0))
        changes = model.observed_state.changes(np.vstack([ties[:: max(len(ties) // count, 1)], pairs]))
        self.changes = changes[:, model.free] if len(changes) else np.zeros((1, len(model.free)))
        """Of the free statistics, at some ties and some random pairs."""

    @cached_property
    def matrix(self) -> FloatArray:
        changes = self.changes
        squares = (changes**2).mean(0)
        ridge = np.where(squares > 0, RIDGE * changes.var(0) + 1e-10 * squares, 1 / self.n_toggles)
        # A swap adds one tie for each that it removes, so only differences between toggles count.
        if self.model.conserved:
            changes = changes - changes.mean(0)
        return np.asarray(self.n_toggles * (changes.T @ changes / len(changes) + np.diag(ridge)))

    @property
    def toggle(self) -> FloatArray:
        """The mean square of the change that one toggle makes."""
        return self.matrix / self.n_toggles

    @cached_property
    def metric(self) -> Metric:
        return Metric(self.matrix, 1e-14)

    @cached_property
    def whole(self) -> BoolArray:
        """Which statistics take only whole values."""
        values = np.vstack([self.changes, self.model.observed[self.model.free]])
        return np.asarray((values == np.round(values)).all(0))
