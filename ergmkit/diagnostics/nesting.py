"""Whether two models describe the same outcomes, and whether one is a special case of the other."""

from __future__ import annotations

import contextlib

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.constraints import HINTS
from ergmkit.formula.parser import parse
from ergmkit.formula.syntax import deparse
from ergmkit.model import Model
from ergmkit.network import Network
from ergmkit.numerics.metric import Metric
from ergmkit.results.fit import RELATIVE_LOGLIK, Fit

MOST_CELLS = 4_000_000
"""Change statistics compared."""


def same_data(first: Network, second: Network) -> bool:
    """Attributes may differ: they are no part of the outcome."""
    return (
        (first.directed, first.n_mode1, list(first.ids))
        == (second.directed, second.n_mode1, list(second.ids))
        and np.array_equal(first.edges, second.edges)
        and np.array_equal(first.missing, second.missing)
    )


def sample_space(fit: Fit) -> frozenset[str]:
    """Equal for fits of one network only if their constraints and their log-likelihoods' origins are."""
    calls = parse(fit.model.constraints.strip() or ".").calls
    parts = {deparse(call) for call in calls if call.name not in HINTS}
    return frozenset(parts | {RELATIVE_LOGLIK}.intersection(fit.notes))


def is_nested(small: Fit, large: Fit) -> bool:
    """Whether `small` is `large` with linear restrictions, under which every decay of `large` is identified.

    Names do not settle it: nodematch lies within nodemix. So the change statistics are compared.
    """
    if small.n_params >= large.n_params or _walls(small.model) != _walls(large.model):
        return False
    inner, outer = small.model, large.model
    decays = _decays(inner, outer)
    if decays is None:
        return False
    # A decay that both estimate is set to any one value.
    inner = inner.with_decays([1.0] * len(inner.curves)) if inner.curves else inner
    outer = outer.with_decays(decays) if decays else outer
    pairs = _pairs(outer, MOST_CELLS // max(len(outer.names), 1))
    (inside, inner_offset), (outside, outer_offset) = _changes(inner, pairs), _changes(outer, pairs)
    # A statistic that no pair changes gives no evidence, and must be matched by its name.
    silent = {name for name, column in zip(_estimated(inner), inside.T, strict=True) if not column.any()}
    if outer.conserved:
        outside = np.column_stack([outside, np.ones(len(pairs))])
    wanted = np.column_stack([inside, inner_offset - outer_offset])
    basis = outside @ Metric(outside.T @ outside).whitener
    left = wanted - basis @ (basis.T @ wanted)
    return silent <= set(outer.names) and bool((np.abs(left).max(0) <= 1e-5 * np.abs(wanted).max(0)).all())


def _walls(model: Model) -> set[tuple[str, float]]:
    infinite = model.is_offset & np.isinf(model.fixed)
    return {(model.names[column], model.fixed[column]) for column in np.flatnonzero(infinite)}


def _estimated(model: Model) -> list[str]:
    return [name for name, offset in zip(model.names, model.is_offset, strict=True) if not offset]


def _decays(inner: Model, outer: Model) -> list[float] | None:
    """For each curve of `outer`, the decay that `inner` gives the same term. None if it lacks one."""
    fixed = {}
    for name, term in zip(inner.names, inner.owners, strict=True):
        with contextlib.suppress(ValueError, IndexError):
            fixed[term.source.partition("(")[0]] = float(name.split(".fixed.")[1])
    curved, decays = {inner.names[curve.weight] for curve in inner.curves}, []
    for curve in outer.curves:
        word = outer.owners[curve.weight].source.partition("(")[0]
        if (decay := 1.0 if outer.names[curve.weight] in curved else fixed.get(word)) is None:
            return None
        decays.append(decay)
    return decays


def _pairs(model: Model, most: int) -> IntArray:
    if model.space.size <= most:
        return model.space.pairs()
    ties = model.free_ties
    random = model.space.random_pairs(most // 2, np.random.default_rng(0))
    return np.vstack([ties[:: 2 * len(ties) // most + 1], random])


def _changes(model: Model, pairs: IntArray) -> tuple[FloatArray, FloatArray]:
    """The change statistics of the estimated coefficients, and the log-odds from the finite offsets."""
    changes, offsets = model.observed_state.changes(pairs)[:, : len(model.names)], model.is_offset
    return changes[:, ~offsets], changes @ np.where(offsets & np.isfinite(model.fixed), model.fixed, 0)
