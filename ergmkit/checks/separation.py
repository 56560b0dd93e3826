"""A combination of statistics in which no network passes the observed one, found by cutting planes."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.checks.evidence import Evidence, Moves

GUESSES = 8
MOVES_PER_CUT = 300
SLACK = 1e-9


def find_face(evidence: Evidence) -> FloatArray | None:
    """The outward normal of a face of the convex hull on which the observed statistics lie, if any."""
    # Newton's last step is a rough normal, often enough to find networks beyond it without loading SciPy.
    guesses = 0 if evidence.is_complete_for(np.ones(len(evidence.model.free))) else GUESSES
    while not evidence.surrounds(fit := evidence.fit()):
        evidence.problem.work.tick()
        guesses -= 1
        if guesses >= 0 and fit.last_step.any() and evidence.refutes(fit.last_step, briefly=True):
            continue
        normal = _supporting_normal(evidence)
        if normal is None or not evidence.refutes(normal):
            return normal
    return None


def _supporting_normal(evidence: Evidence) -> FloatArray | None:
    """The direction of fewest terms along which no known move rises and some fall, by linear programming."""
    from scipy.optimize import linprog

    model, scale = evidence.model, np.sqrt(evidence.gram().diagonal())
    scale[scale == 0] = 1.0
    total = np.sum(evidence.map(lambda moves: moves.weighted_sum(moves.counts)), axis=0) / scale
    if not total.any():
        return None
    # A dyad-independent normal is its own proof, so it is preferred.
    costs = np.where(model.independent[model.free], 1.0, 100.0)
    cuts = np.array([total / np.abs(total).max()])
    while True:
        evidence.problem.work.tick()
        limits = np.append(-1.0, np.zeros(len(cuts) - 1))
        solved = linprog(
            np.tile(costs, 2),
            np.hstack([cuts, -cuts]),
            limits,
            options={"primal_feasibility_tolerance": 1e-10},
        )
        if solved.x is None:
            return None
        normal = solved.x[: len(scale)] - solved.x[len(scale) :]
        normal[np.abs(normal) < 1e-11 * np.abs(normal).max()] = 0.0
        rising = np.vstack(evidence.map(lambda moves: _rising(moves, normal / scale))) / scale  # noqa: B023
        rising /= np.abs(rising).max(axis=1, keepdims=True)
        known = len(cuts)
        cuts = np.vstack([cuts[:1], np.unique(np.vstack([cuts[1:], rising]), axis=0)])
        if len(cuts) == known:
            return np.asarray(normal / scale)


def _rising(moves: Moves, direction: FloatArray) -> FloatArray:
    """The moves that most clearly go past the observed statistics."""
    heights = moves.along(direction)
    rows = np.flatnonzero(heights > SLACK * moves.sizes(direction))
    return moves.dense(rows[np.argsort(-heights[rows], kind="stable")[:MOVES_PER_CUT]])
