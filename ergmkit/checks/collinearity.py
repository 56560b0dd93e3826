"""Linear relations among the statistics: exact ones, and near ones such as a covariate with a large mean."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.checks.evidence import Evidence, Moves
from ergmkit.numerics.metric import Metric

NEAR = 1e-7
"""The share of a statistic's mean square that the others leave, below which it is recentred on them."""
EXACT = 1e-14
"""A residual that is this small beside the numbers that cancelled in it is rounding."""


class Relations(NamedTuple):
    exact: list[FloatArray]
    """Combinations of the free statistics that have the same value in every network."""
    basis: FloatArray | None
    """If some nearly do: the statistics `T @ basis` span the same model, and are far from collinear."""


def well_conditioned(gram: FloatArray) -> bool:
    return not Metric(gram, NEAR / max(len(gram), 1)).singular


def find_relations(evidence: Evidence, among: BoolArray) -> Relations:
    """Among the chosen free statistics."""
    while True:
        if well_conditioned(evidence.gram()[among][:, among]):
            return Relations([], None)
        found = _orthogonalise(evidence, among)
        for relation in found.exact:
            if evidence.refutes(relation) or evidence.refutes(-relation):
                break
        else:
            return found
        evidence.problem.work.tick()


def _orthogonalise(evidence: Evidence, among: BoolArray) -> Relations:
    """Gram-Schmidt in the formula's order, with the dyad-independent statistics first.

    Sums of squares lose half the digits, so a small residual is measured again on the moves themselves.
    """
    model, gram = evidence.model, evidence.gram()
    size, independent = len(gram), model.independent[model.free]
    spread = np.sqrt(gram.diagonal())
    basis, exact, recentred = np.eye(size), [], False
    # The columns of `units` are orthonormal combinations, and `images` holds gram @ units.
    units, images = np.zeros((size, size)), np.zeros((size, size))
    for column in sorted(np.flatnonzero(among), key=lambda column: not independent[column]):
        residual = basis[:, column] - units @ images[column]
        image = gram @ residual
        square = residual @ image
        if square <= NEAR * (np.abs(residual) * spread).max() ** 2:
            for _ in range(3):
                residual = residual - units @ (_measure(evidence, residual)[0] @ units)
            parts = np.abs(residual) * spread
            residual[parts < EXACT / size * parts.max()] = 0.0
            image, square, uncancelled = _measure(evidence, residual)
            if square <= EXACT**2 * uncancelled:
                exact.append(np.where(parts < min(1e-9 * parts.max(), 1e-4 * parts[column]), 0.0, residual))
                continue
            if independent[column] and square <= NEAR * gram[column, column]:
                basis[:, column], recentred = residual, True
        units[:, column], images[:, column] = residual / np.sqrt(square), image / np.sqrt(square)
    return Relations(exact, basis if recentred else None)


def _measure(evidence: Evidence, combination: FloatArray) -> tuple[FloatArray, float, float]:
    """gram @ combination, the combination's sum of squares, and that sum had nothing cancelled."""

    def measure(moves: Moves) -> FloatArray:
        values, sizes = moves.along(combination), moves.sizes(combination)
        weighted = moves.counts * values
        return np.append(moves.weighted_sum(weighted), [weighted @ values, moves.counts @ sizes**2])

    sums = np.sum(evidence.map(measure), axis=0)
    return sums[:-2], sums[-2], sums[-1]
