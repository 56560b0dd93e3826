"""Bounds on degrees, kept by a hidden statistic that counts their breaches."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, IntArray
from ergmkit.binding import Context
from ergmkit.constraints.base import Conserved, Constraint, SampleSpace
from ergmkit.constraints.breaches import Breaches
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.errors import InputError, listing, located
from ergmkit.formula import Formula
from ergmkit.limits import MAX_MATRIX_CELLS, check_limit
from ergmkit.network import Network
from ergmkit.space import joint_labels

Side = Literal["out", "in"]
SIDES: tuple[Side, ...] = ("out", "in")


@attrs.frozen(eq=False)
class Bounds:
    """On one side. Each array has a row for each node and a column for each set of partners."""

    network: Network
    side: Side
    least: IntArray
    most: IntArray
    members: BoolArray

    @property
    def ends(self) -> tuple[bool, bool]:
        """Whether a tie counts at its tail, and at its head."""
        return self.side == "out", self.side == "in" or not self.network.directed

    def cells(self, pairs: IntArray) -> tuple[IntArray, IntArray]:
        """Each pair that counts towards a bound, and the flat index of that bound."""
        found = []
        for end in np.flatnonzero(self.ends):
            rows, columns = np.nonzero(self.members[pairs[:, 1 - end]])
            found.append([rows, pairs[rows, end].astype(np.int64) * self.members.shape[1] + columns])
        rows, cells = np.hstack(found)
        return rows, cells

    def counts(self, pairs: IntArray) -> IntArray:
        return np.bincount(self.cells(pairs)[1], minlength=self.least.size).reshape(self.least.shape)

    @cached_property
    def observed(self) -> IntArray:
        return self.counts(self.network.edges)

    @property
    def has_most(self) -> bool:
        return bool((self.most < self.network.n_nodes).any())

    @property
    def conserves(self) -> set[Conserved]:
        """The degrees, as `conserved` names them, that would make these bounds idle."""
        if self.network.bipartite:
            bounded = ((self.least > 0) | (self.most < self.network.n_nodes)).any(1)
            modes = np.split(bounded, [self.network.n_mode1 or 0])
            return {side for side, mode in zip(SIDES, modes, strict=True) if mode.any()}
        return {self.side} if self.network.directed else set(SIDES)

    def refuse(self, wrong: BoolArray, counts: IntArray, limits: IntArray, name: str, has: str) -> None:
        if wrong.any():
            nodes, columns = np.nonzero(wrong)
            node, column = nodes[0], columns[0]
            ties = "tie" if counts[node, column] == 1 else "ties"
            where = f" with column {column + 1} of attribs" * (not self.members.all())
            others = [self.network.ids[other] for other in np.unique(nodes)[1:].tolist()]
            raise InputError(
                f"the observed network breaks this constraint: node {self.network.ids[node]} {has} "
                f"{counts[node, column]} {ties}{where}, but {name}{self.side} is {limits[node, column]}."
                + f" It is also broken at {listing(others)}."
                * bool(others)
            )

    def term(self) -> BoundTerm:
        by_degree = bool(self.members.all())
        return BoundTerm(
            [f"bd.{self.side}"],
            partial(Breaches, self.least, self.most, self.members.view(np.uint8), *self.ends),
            empty=float(self.least.sum()),
            reach=Reach.DEGREES if by_degree else Reach.NETWORK,
            classes=joint_labels(*self.least.T, *self.most.T, *self.members.T),
            lower=0.0,
            source="bd",
        )


@attrs.frozen
class BoundedDegrees(Constraint):
    """Each node's ties, or its ties with each set of nodes in `attribs`, stay within bounds. NA is none."""

    attribs: Any = None
    maxout: Any = None
    maxin: Any = None
    minout: Any = None
    minin: Any = None

    def narrow(self, space: SampleSpace, context: Context) -> None:
        network = space.network
        if all(given is None for given in (self.maxout, self.maxin, self.minout, self.minin)):
            raise InputError("it needs maxout, maxin, minout or minin, as in bd(maxout=5).")
        if not network.directed and not (self.maxin is None and self.minin is None):
            raise InputError("maxin and minin are for directed networks. Use maxout and minout.")
        members = self._members(context)
        for side in SIDES:
            least = self._limits(f"min{side}", context, members, 0)
            most = self._limits(f"max{side}", context, members, network.n_nodes)
            if (least > most).any():
                node = network.ids[int((least > most).any(1).argmax())]
                raise InputError(f"min{side} is above max{side} for node {node}.")
            bounds = Bounds(network, side, least, most, members)
            if bounds.has_most or least.any():
                bounds.refuse(bounds.observed > most, bounds.observed, most, "max", "has")
                possible = bounds.observed + bounds.counts(network.missing)
                has = "could have at most" if len(network.missing) else "has"
                bounds.refuse(possible < least, possible, least, "min", has)
                space.bounds.append(bounds)

    def _members(self, context: Context) -> BoolArray:
        n = context.network.n_nodes
        if self.attribs is None:
            return np.ones((n, 1), bool)
        if isinstance(self.attribs, str | Formula):
            factor = context.factor(self.attribs)
            check_limit(n * len(factor), MAX_MATRIX_CELLS // 20, "bounds, one for each node and level,")
            return np.asarray(factor.codes[:, None] == np.arange(len(factor)))
        flags = np.atleast_1d(self.attribs)
        if len(flags) != n or flags.dtype.kind not in "biuf" or not np.isin(flags, (0, 1)).all():
            raise InputError(
                f"attribs must name an attribute, or be a matrix of TRUE and FALSE with {n} rows."
            )
        return np.ascontiguousarray(flags.reshape(n, -1), bool)

    def _limits(self, name: str, context: Context, members: BoolArray, none: int) -> IntArray:
        given, (n, width) = getattr(self, name), members.shape
        with located(name):
            if isinstance(given, str | Formula) or (isinstance(given, tuple) and _all_text(given)):
                given = np.column_stack([covariate.values for covariate in context.covariates(given)])
            values = np.atleast_1d(np.nan if given is None else given)
            values = values.reshape(len(values), -1)
            if values.shape[0] not in (1, n) or values.shape[1] not in (1, width):
                matrix = f", or a matrix of {n} rows and {width} columns" * (width > 1)
                raise InputError(f"give one number, one for each of the {n} nodes, or an attribute{matrix}.")
            if values.dtype.kind not in "iuf" or (values < 0).any() or (np.floor(values) < values).any():
                raise InputError("a bound is a whole number from 0, or NA for none.")
        values = np.where(np.isnan(values), none, np.minimum(values, n))
        return np.ascontiguousarray(np.broadcast_to(values, members.shape), np.int32)


def _all_text(values: tuple[Any, ...]) -> bool:
    return bool(values) and all(isinstance(value, str) for value in values)


def can_complete(bounds: Sequence[Bounds], missing: IntArray) -> bool:
    """Whether ties at some of the `missing` pairs meet all the bounds: an integer program."""
    if not any(each.has_most for each in bounds):
        return all((each.observed + each.counts(missing) >= each.least).all() for each in bounds)
    from scipy import optimize
    from scipy.sparse import csr_array

    rules = []
    for each in bounds:
        pairs, cells = each.cells(missing)
        matrix = csr_array((np.ones(len(pairs)), (cells, pairs)), (each.least.size, len(missing) + 1))
        least, most = ((limits - each.observed).ravel() for limits in (each.least, each.most))
        rules.append(optimize.LinearConstraint(matrix, least, most))
    ones = np.ones(len(missing) + 1, np.int64)
    found = optimize.milp(0.0 * ones, integrality=ones, bounds=optimize.Bounds(0, 1), constraints=rules)
    return bool(found.success)


def toggles_connect(bounds: Sequence[Bounds]) -> bool:
    """Whether single toggles join all networks within the bounds, whichever pairs are free."""
    if any((each.observed < each.least).any() for each in bounds):
        return False
    if not any(each.least.any() for each in bounds) or not any(each.has_most for each in bounds):
        return True
    # If each tie counts towards one bound, each bound chooses its ties alone, and needs room for one toggle.
    first = bounds[0]
    alone = len(bounds) == 1 and len(first.conserves) == 1 and first.members.sum(1).max() <= 1
    return bool(alone and (first.least < np.maximum(first.most, 1)).all())
