"""The known ways in which the statistics can move from their observed values.

The maximum likelihood estimate exists if, and only if, some network passes the observed one in every
direction (Barndorff-Nielsen 1978). Single toggles, which the pseudo-likelihood has counted already, nearly
always show that. Where they do not, a search adds whole networks.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.checks.exploring import Explorer
from ergmkit.numerics.logistic import LogisticFit, Rows, Sums, fit_logistic
from ergmkit.problem import Problem

T = TypeVar("T")


class Moves(NamedTuple):
    """A sparse matrix with a row for each change in the free statistics, in any order of entries."""

    rows: IntArray
    columns: IntArray
    values: FloatArray
    counts: FloatArray
    """How many networks each row stands for."""
    width: int

    @classmethod
    def of_design(cls, design: Rows, free: IntArray, width: int) -> Moves:
        """A tie can be taken away, and a non-tie added."""
        place = np.full(width, -1)
        place[free] = np.arange(len(free))
        count, columns = len(design.ties), place[design.columns]
        rows = np.repeat(np.arange(count), np.diff(design.starts))
        added = (design.ties < design.totals)[rows] & (columns >= 0)
        removed = (design.ties > 0)[rows] & (columns >= 0)
        return cls(
            np.concatenate([rows[added], count + rows[removed]]),
            np.concatenate([columns[added], columns[removed]]),
            np.concatenate([design.values[added], -design.values[removed]]),
            np.concatenate([design.totals - design.ties, design.ties]),
            len(free),
        )

    @classmethod
    def of_matrix(cls, matrix: FloatArray) -> Moves:
        rows, columns = np.nonzero(matrix)
        return cls(rows, columns, matrix[rows, columns], np.ones(len(matrix)), matrix.shape[1])

    def along(self, direction: FloatArray) -> FloatArray:
        return np.bincount(self.rows, self.values * direction[self.columns], len(self.counts)).astype(float)

    def sizes(self, direction: FloatArray) -> FloatArray:
        """What `along` would be if nothing cancelled, which sets the size of its rounding error."""
        return self._replace(values=np.abs(self.values)).along(np.abs(direction))

    def weighted_sum(self, weights: FloatArray) -> FloatArray:
        return np.bincount(self.columns, self.values * weights[self.rows], self.width).astype(float)

    def dense(self, rows: IntArray) -> FloatArray:
        place, matrix = np.full(len(self.counts), -1), np.zeros((len(rows), self.width))
        place[rows] = np.arange(len(rows))
        kept = place[self.rows] >= 0
        matrix[place[self.rows[kept]], self.columns[kept]] = self.values[kept]
        return matrix


class Evidence:
    def __init__(self, problem: Problem) -> None:
        self._whole: Problem | None = None
        if problem.model.quota and problem.model.conserved:
            # A term that varies only at unobserved pairs has nothing to be estimated from.
            seen = attrs.evolve(problem.model.without_quota(), space=problem.model.observed_space)
            self._whole, problem = problem, attrs.evolve(problem, model=seen)
        self.problem, self.model = problem, problem.model
        self.has_toggles = not self.model.conserved and problem.targets is None
        """Toggles leave a sample space that conserves ties, and do not start from target statistics."""
        self.networks = np.empty((0, len(self.model.free)))
        """The statistics of other networks, less the observed ones."""
        if not self.has_toggles:
            self._keep(self.explorer.around(self._guess()))

    @cached_property
    def explorer(self) -> Explorer:
        return Explorer(self.problem)

    def map(self, function: Callable[[Moves], T]) -> list[T]:
        free, width, results = self.model.free, len(self.model.columns), []
        if self.has_toggles:
            results = self.problem.design.map(lambda rows: function(Moves.of_design(rows, free, width)))
        return [*results, function(Moves.of_matrix(self.networks))]

    def signs(self) -> tuple[BoolArray, BoolArray]:
        """Which statistics are known to be able to fall, and which to rise."""

        def look(moves: Moves) -> BoolArray:
            sides = (moves.values < 0, moves.values > 0)
            return np.array([np.bincount(moves.columns[side], minlength=moves.width) > 0 for side in sides])

        falls, rises = np.any(self.map(look), axis=0)
        return falls, rises

    def gram(self) -> FloatArray:
        """The sum of the outer products of the moves."""
        found = self.networks.T @ self.networks
        return found + self._toggle_gram if self.has_toggles else found

    def fit(self) -> LogisticFit:
        """A logistic regression that is finite exactly if the moves surround the observed statistics."""
        if self.has_toggles and not len(self.networks):
            return self.problem.mple
        free, (count, size) = self.model.free, self.networks.shape
        starts, columns = np.arange(count + 1) * size, np.tile(free, count).astype(np.int32)
        found = Rows(starts, columns, self.networks.ravel(), np.zeros(count), np.ones(count))

        def sums(coefficients: FloatArray) -> Sums:
            if not self.has_toggles:
                return found.sums(coefficients)
            own, toggles = found.sums(coefficients), self.problem.design.sums(coefficients)
            return Sums(
                own.loglik + toggles.loglik, own.score + toggles.score, own.information + toggles.information
            )

        fixed = np.zeros(len(self.model.columns) + 1)
        fixed[free] = np.nan
        return fit_logistic(sums, fixed, self.model.density if self.has_toggles else 0.5)

    def surrounds(self, fit: LogisticFit) -> bool:
        """Newton's method may halt while a few rows still run off, but then its last step moves them far."""
        return fit.usable and bool(fit.last_step @ self.gram() @ fit.last_step < 1e-4)

    def refutes(self, direction: FloatArray, briefly: bool = False) -> bool:
        """Whether a network passes the observed one along a `direction` in which no known move does."""
        if self.is_complete_for(direction):
            return False
        found = self.explorer.beyond(direction, briefly)
        if not len(found) and self._whole and (self.networks @ direction).any():
            found = Explorer(self._whole).beyond(direction, briefly)
        self._keep(found)
        return bool(len(found))

    def presume(self, direction: FloatArray) -> None:
        """Take it that some network lies this way, though none has been found."""
        self._keep((direction * np.sqrt(self.explorer.toggle.diagonal()))[None])

    def is_complete_for(self, direction: FloatArray) -> bool:
        """Toggles say all about dyad-independent statistics, unless a constraint or pin couples the pairs."""
        model = self.model
        coupled = model.bounds or np.isinf(model.fixed[~model.independent]).any()
        return self.has_toggles and not coupled and bool(model.independent[model.free[direction != 0]].all())

    @cached_property
    def _toggle_gram(self) -> FloatArray:
        free = self.model.free
        return 4 * self.problem.design.sums(np.zeros(len(self.model.columns) + 1)).information[free][:, free]

    def _guess(self) -> FloatArray:
        """Coefficients that roughly cancel the pull of the many networks on one side of the observed one."""
        fit = self.problem.mple
        return fit.params if fit.finite else np.zeros(len(fit.params))

    def _keep(self, gaps: FloatArray) -> None:
        """Only the direction of a move matters, so each is cut to about the length of a toggle."""
        lengths = np.sqrt((gaps**2 / self.explorer.toggle.diagonal()).sum(1, keepdims=True))
        self.networks = np.vstack([self.networks, gaps / np.maximum(lengths, 1.0)])
