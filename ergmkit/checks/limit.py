"""A model with infinite coefficients, made ready to sample from."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.checks.exploring import Explorer
from ergmkit.model import Model
from ergmkit.network.network import among, pair_keys, tidy_pairs
from ergmkit.problem import Problem
from ergmkit.terms.combining import each

CHANGES_AT_A_TIME = 1_000_000


def in_the_limit(problem: Problem) -> Problem:
    """Chains hold a pinned statistic at the network's value, and so need that to be its extreme."""
    model = problem.model
    if not np.isinf(model.fixed).any():
        return problem
    model = _without_contested_pairs(completed(problem))
    return problem if model is problem.model else attrs.evolve(problem, model=model)


def completed(problem: Problem) -> Model:
    """The model with its unobserved pairs filled in as the infinite coefficients would have them."""
    model, infinite = problem.model, np.isinf(problem.model.fixed)
    if model.given_observed is None:
        return model
    given = freed(model.given_observed, infinite)
    explorer = Explorer(attrs.evolve(problem, model=given, targets=None))
    edges, gain = explorer.farthest(np.sign(model.fixed[infinite]) / np.sqrt(explorer.toggle.diagonal()))
    if not gain.any():
        return model
    return attrs.evolve(
        model, network=attrs.evolve(model.network, edges=tidy_pairs(edges, model.network.directed))
    )


def declared_bounds(model: Model) -> tuple[FloatArray, FloatArray]:
    lower = np.concatenate([each(term, "lower") for term in model.terms])
    return lower, np.concatenate([each(term, "upper") for term in model.terms])


def freed(model: Model, columns: BoolArray) -> Model:
    """The model with only these statistics, all of them free."""
    return attrs.evolve(model, fixed=np.where(columns, np.nan, 0.0))


def changes_at(model: Model, pairs: IntArray, columns: BoolArray) -> FloatArray:
    """What toggling each pair of the observed network does to the chosen statistics."""
    state, chosen = model.observed_state, np.flatnonzero(columns)
    bands = np.array_split(pairs, 1 + len(pairs) * state.width // CHANGES_AT_A_TIME)
    changes = np.vstack([state.changes(band)[:, chosen] for band in bands])
    return np.where(among(pair_keys(pairs), pair_keys(model.network.edges))[:, None], -changes, changes)


def _without_contested_pairs(model: Model) -> Model:
    """A statistic pinned after another may be pulled the wrong way at pairs that the first has already fixed."""
    walls = np.isinf(model.fixed) & model.independent
    lower, upper = (bounds[walls] for bounds in declared_bounds(model))
    signs = np.sign(model.fixed[walls])
    if walls.sum() < 2 or (model.observed[walls] == np.where(signs > 0, upper, lower)).all():
        return model
    pairs = model.observed_space.pairs()
    contested = pairs[(changes_at(model, pairs, walls) * signs > 0).any(axis=1)]
    return attrs.evolve(model, space=model.space.without(contested)) if len(contested) else model
