"""A model with infinite coefficients, made ready to sample from."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.checks.evidence import Evidence
from ergmkit.checks.exploring import Explorer
from ergmkit.contracts import Reach
from ergmkit.model import Model
from ergmkit.network.network import pairs_among, tidy_pairs
from ergmkit.problem import Problem
from ergmkit.terms.combining import each

CHANGES_AT_A_TIME = 1_000_000
MOST_PAIRS_TO_LIST = 5_000_000


def in_the_limit(problem: Problem) -> Problem:
    """Chains hold a pinned statistic at the network's value, and so need that to be its extreme."""
    model = problem.model
    if not np.isinf(model.fixed).any():
        return problem
    model = _with_sound_walls(problem, completed(problem))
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


def short_of_bounds(model: Model) -> BoolArray:
    """The statistics with an infinite coefficient that are not at the declared bound on its side."""
    lower, upper = declared_bounds(model)
    return np.asarray(np.isinf(model.fixed) & (model.observed != np.where(model.fixed > 0, upper, lower)))


def freed(model: Model, columns: BoolArray) -> Model:
    """The model with only these statistics, all of them free."""
    return attrs.evolve(model, fixed=np.where(columns, np.nan, 0.0))


def changes_at(model: Model, pairs: IntArray, columns: BoolArray) -> FloatArray:
    """What toggling each pair of the observed network does to the chosen statistics."""
    state, chosen = model.observed_state, np.flatnonzero(columns)
    bands = np.array_split(pairs, 1 + len(pairs) * state.width // CHANGES_AT_A_TIME)
    changes = np.vstack([state.changes(band)[:, chosen] for band in bands])
    return np.where(pairs_among(pairs, model.network.edges)[:, None], -changes, changes)


def _with_sound_walls(problem: Problem, model: Model) -> Model:
    """Chains take a dyad-independent pin as a wall that pulls on every pair, whatever else objects.

    That is wrong for a statistic that is extreme only within a constraint or another pin.
    """
    walls = np.isinf(model.fixed) & model.independent
    doubtful = walls & short_of_bounds(model) & ~model.is_offset
    if model.conserved or not doubtful.any() or np.isinf(model.columns).sum() < 2:
        return model
    signs = np.sign(model.fixed[walls])
    loose = attrs.evolve(freed(model, walls), bounds=())
    falls, rises = Evidence(attrs.evolve(problem, model=loose, targets=None)).signs()
    contested = np.flatnonzero(walls)[np.where(signs > 0, rises, falls)]
    if not len(contested):
        return model
    if np.isinf(model.columns).sum() > walls.sum() or model.space.size > MOST_PAIRS_TO_LIST:
        # A pin on a dyad-dependent term gives way, and only the draws that meet it are kept.
        soft = {model.owners[column] for column in contested}
        terms = (attrs.evolve(term, reach=Reach.PARTNERS) if term in soft else term for term in model.terms)
        return attrs.evolve(model, terms=tuple(terms))
    pairs = model.observed_space.pairs()
    pulled = pairs[(changes_at(model, pairs, walls) * signs > 0).any(axis=1)]
    return attrs.evolve(model, space=model.space.without(pulled))
