"""Fitting to target statistics: a network annealed to them stands in for the observed one."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.annealing import Annealed, anneal
from ergmkit.arrays import FloatArray
from ergmkit.checks.limit import declared_bounds
from ergmkit.contracts import Estimate, NoEstimate
from ergmkit.errors import InputError, listing
from ergmkit.model import Model
from ergmkit.problem import Problem

MOST_ROUNDS = 8


def at_targets(problem: Problem) -> Problem:
    """The problem on an annealed network, which keeps its targets only if that misses them a little.

    Raises NoEstimate if no network comes near.
    """
    model, targets = problem.model, problem.targets
    assert targets is not None
    if curved := [model.owners[curve.slope].source for curve in model.curves if curve.slope in model.free]:
        raise InputError(
            f"target_stats cannot determine the decay of {listing(curved)}, as the statistic itself changes "
            "with the decay. Fix the decay with fixed=TRUE."
        )
    if not len(model.free):
        return attrs.evolve(problem, targets=None)
    _check_bounds(model, targets)
    problem = problem.derive(model=_of_the_right_size(problem, targets))
    # The annealer takes its scale from the network at hand, so each round has a better one.
    for index in range(MOST_ROUNDS):
        found = anneal(problem, "observed")
        gap = problem.observed - problem.model.observed[model.free]
        before = problem.scale.metric.distance(gap) * np.sqrt(problem.scale.n_toggles)
        problem = problem.derive(model=model.with_edges(found.network.edges))
        if found.distance == 0:
            return attrs.evolve(problem, targets=None)
        if found.distance < 1 or (index and found.distance > 0.8 * before):
            break
    if found.distance > 3 * (len(model.free) + 3):
        raise _unreachable(model, _misses(problem, found))
    # A target at its bound is met to rounding, and must be met exactly to be pinned there.
    met = np.isclose(problem.model.observed, targets, rtol=1e-12, atol=0)
    return attrs.evolve(problem, targets=np.where(met, problem.model.observed, targets))


def _check_bounds(model: Model, targets: FloatArray) -> None:
    lower, upper = declared_bounds(model)
    for column in model.free:
        name, target = model.names[column], targets[column]
        if target < lower[column]:
            raise _unreachable(
                model, f"{name} cannot be below {lower[column]:g}, but its target is {target:g}"
            )
        if target > upper[column]:
            raise _unreachable(
                model, f"{name} cannot be above {upper[column]:g}, but its target is {target:g}"
            )


def _of_the_right_size(problem: Problem, targets: FloatArray) -> Model:
    """The model at a random network of the target number of ties, where nothing restricts the choice."""
    model, edges = problem.model, problem.model.network.edges
    if "edges" in model.free_names and not (model.conserved or np.isinf(model.columns).any()):
        fixed = model.fixed_ties
        count = max(round(targets[model.names.index("edges")]) - len(fixed), 0)
        edges = np.vstack([fixed, model.space.random_pairs(count, problem.rng)])
    return model.with_edges(edges)


def _misses(problem: Problem, found: Annealed) -> str:
    model, reached = problem.model, found.statistics[problem.model.free]
    gaps = np.abs(reached - problem.observed) / problem.scale.metric.scale
    misses = (
        f"{model.free_names[column]} = {reached[column]:g} (target: {problem.observed[column]:g})"
        for column in np.argsort(-gaps)
        if gaps[column] > 0.01 * gaps.max()
    )
    return f"annealing came no nearer than {listing(misses, 5)}"


def _unreachable(model: Model, cause: str) -> NoEstimate:
    message = f"The target statistics cannot be reached: {cause}. Check that one network can have them all."
    return NoEstimate(Estimate(np.full(len(model.free), np.nan), status="no-estimate", message=message))
