"""Bound terms made of other bound terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import attrs
import numpy as np

from ergmkit.abi import TermKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.errors import InputError
from ergmkit.formula import Factor
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.space import joint_labels
from ergmkit.terms.kernels import operators
from ergmkit.terms.weights import Table

COMPARISONS = {
    "==": (0, 1, 0),
    "!=": (1, 0, 1),
    "<": (1, 0, 0),
    "<=": (1, 1, 0),
    ">": (0, 0, 1),
    ">=": (0, 1, 1),
}
"""Whether each holds for a value below, at and above the threshold."""


def renamed(term: BoundTerm, prefix: str, suffix: str = "") -> BoundTerm:
    return attrs.evolve(term, names=[f"{prefix}{name}{suffix}" for name in term.names])


def each(term: BoundTerm, field: Literal["empty", "lower", "upper"]) -> FloatArray:
    """The field's value for each statistic."""
    return np.full(len(term.names), getattr(term, field), float)


def joint_classes(*classes: IntArray | None) -> IntArray | None:
    known = [labels for labels in classes if labels is not None]
    if len(known) < len(classes):
        return None
    varied = [labels for labels in known if labels.any()] or known[:1]
    return varied[0] if len(varied) == 1 else joint_labels(*varied)


def _combined(
    terms: Sequence[BoundTerm], names: Sequence[str], kernel: Callable[[], TermKernel]
) -> BoundTerm:
    if any(term.offset for term in terms):
        raise InputError("offset() must be outermost, as in offset(F(~edges, ~nodematch('Sex'))).")
    return BoundTerm(
        names,
        kernel,
        reach=max(term.reach for term in terms),
        classes=joint_classes(*(term.classes for term in terms)),
        closes=frozenset().union(*(term.closes for term in terms)),
        note=" ".join(term.note for term in terms if term.note),
    )


def side_by_side(terms: Sequence[BoundTerm]) -> BoundTerm:
    if len(terms) == 1 and not terms[0].offset:
        return terms[0]
    shifts = np.cumsum([0] + [len(term.names) for term in terms[:-1]]).tolist()
    names = [name for term in terms for name in term.names]
    return attrs.evolve(
        _combined(terms, names, partial(operators.Joined, terms, shifts, [1.0] * len(terms))),
        empty=np.concatenate([each(term, "empty") for term in terms]),
        lower=np.concatenate([each(term, "lower") for term in terms]),
        upper=np.concatenate([each(term, "upper") for term in terms]),
        curves=tuple(
            attrs.evolve(curve, weight=shift + curve.weight, slope=shift + curve.slope)
            for term, shift in zip(terms, shifts, strict=True)
            for curve in term.curves
        ),
        replacement=next((term.replacement for term in terms if term.replacement), ""),
    )


def added(terms: Sequence[BoundTerm], scales: Sequence[float], names: Sequence[str]) -> BoundTerm:
    """A weighted sum of terms of one length, statistic by statistic."""
    scaled = [(term, scale) for term, scale in zip(terms, scales, strict=True) if scale]
    bounds = [
        np.sort([scale * each(term, "lower"), scale * each(term, "upper")], 0) for term, scale in scaled
    ]
    lower, upper = sum(bounds, np.zeros((2, len(names))))
    return attrs.evolve(
        _combined(terms, names, partial(operators.Joined, terms, [0] * len(terms), scales)),
        empty=sum(scale * each(term, "empty") for term, scale in scaled),
        lower=lower,
        upper=upper,
    )


def mapped(term: BoundTerm, matrix: FloatArray, names: Sequence[str]) -> BoundTerm:
    """The statistics `T @ matrix`."""
    with np.errstate(invalid="ignore"):
        ends = np.sort([each(term, field)[:, None] * matrix for field in ("lower", "upper")], axis=0)
    lower, upper = np.where(matrix == 0, 0, ends).sum(axis=1)
    combined = _combined([term], names, partial(operators.Mapped, term, Table.of(matrix)))
    return attrs.evolve(combined, empty=each(term, "empty") @ matrix, lower=lower, upper=upper)


def product(fast: BoundTerm, slow: BoundTerm, names: Sequence[str]) -> BoundTerm:
    """The sum over ties of the products of two dyad-independent terms' changes."""
    # A dyad-independent term that never falls below its empty value has no negative change.
    rising = all((each(term, "lower") >= each(term, "empty")).all() for term in (fast, slow))
    combined = _combined([fast, slow], names, partial(operators.Product, fast, slow))
    return attrs.evolve(combined, lower=0.0 if rising else -np.inf)


def nonlinear(term: BoundTerm, function: str, names: Sequence[str], lower: float, upper: float) -> BoundTerm:
    """A function of the statistics; see `operators.Nonlinear`."""
    kernel = partial(operators.Nonlinear, term, function)
    combined = _combined([term], names, kernel)
    return attrs.evolve(combined, empty=kernel().values, reach=Reach.NETWORK, lower=lower, upper=upper)


def on_subgraph(term: BoundTerm, kernel: Callable[[], TermKernel], classes: IntArray | None) -> BoundTerm:
    """A term on some of the ties. The degrees there do not follow from those in the whole network."""
    reach = Reach.NETWORK if term.reach == Reach.DEGREES else term.reach
    return attrs.evolve(term, kernel=kernel, reach=reach, classes=joint_classes(term.classes, classes))


def filtered(
    context: Context, term: BoundTerm, test: BoundTerm, comparison: str = "!=", threshold: float = 0.0
) -> BoundTerm:
    """A term on the ties at which the change in the dyad-independent `test` passes a comparison."""
    kernel = partial(operators.Filtered, term, context.network, test, threshold, COMPARISONS[comparison])
    return on_subgraph(term, kernel, test.classes)


def symmetrized(context: Context, term: BoundTerm, rule: str) -> BoundTerm:
    """A term for undirected networks, on a directed one; see `operators.Symmetrized`."""
    kernel = partial(operators.Symmetrized, term, attrs.evolve(context.network, directed=False), rule)
    if rule in ("upper", "lower"):
        return on_subgraph(term, kernel, None)
    term = on_subgraph(term, kernel, context.one_class)
    return attrs.evolve(term, reach=max(term.reach, Reach.PARTNERS), closes=term.closes | {"mutual"})


def within_levels(context: Context, term: BoundTerm, factor: Factor, by_level: bool = False) -> BoundTerm:
    """A term on the ties inside a level, with R's names. `by_level` needs a term that is 0 without ties."""
    kernel = partial(operators.WithinLevels, term, context.network, factor.codes, by_level)
    inside = renamed(on_subgraph(term, kernel, factor.classes), "", f".{factor.name}")
    if not by_level:
        return inside
    check_limit(len(factor) * len(term.names), MAX_STATISTICS, "statistics")
    return attrs.evolve(
        inside,
        names=[f"{name}.{level}" for level in factor.labels for name in inside.names],
        empty=0.0,
        lower=np.tile(each(term, "lower"), len(factor)),
        upper=np.tile(each(term, "upper"), len(factor)),
    )
