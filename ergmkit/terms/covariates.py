"""Dyad-independent terms that add up a number over the ties."""

from __future__ import annotations

import math
from functools import partial
from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, label
from ergmkit.formula.attributes import Covariate
from ergmkit.network import PairValues
from ergmkit.network.network import key_pairs, pair_keys
from ergmkit.terms.base import EVERY_SIDE, BuiltIn
from ergmkit.terms.combining import added, product, side_by_side
from ergmkit.terms.kernels import pairs

independent = partial(BoundTerm, reach=Reach.PAIR)


def signed(term: BoundTerm, values: FloatArray) -> BoundTerm:
    """Add the bounds of a sum of some of these values."""
    lower = 0.0 if values.min(initial=0) >= 0 else -math.inf
    return attrs.evolve(term, lower=lower, upper=0.0 if values.max(initial=0) <= 0 else math.inf)


def per_tie(context: Context, name: str, value: float) -> BoundTerm:
    kernel, upper = partial(pairs.Constant, value), value * context.network.n_pairs
    return independent([name], kernel, classes=context.one_class, lower=0.0, upper=upper)


def stored(context: Context, kernel: type[pairs.Stored], values: PairValues) -> partial[pairs.Stored]:
    if values.dense is not None:
        return partial(kernel, values, None)
    tails = np.arange(context.network.n_nodes + 1, dtype=np.int64) << 32
    return partial(kernel, values, np.searchsorted(values.keys, tails).astype(np.int64))


def nonzero_pairs(context: Context, values: PairValues) -> IntArray:
    """The pairs that could be ties and have a value, in sorted order."""
    network = context.network
    if values.dense is None:
        found = key_pairs(values.keys[values.values != 0])
    else:
        found = np.argwhere(values.dense) + np.array([0, values.first_column])
    return np.asarray(found[found[:, 0] != found[:, 1] if network.directed else found[:, 0] < found[:, 1]])


def stored_sum(context: Context, name: str, values: PairValues) -> BoundTerm:
    numbers = values.values if values.dense is None else values.dense
    return signed(independent([name], stored(context, pairs.Stored, values)), numbers)


@attrs.frozen
class Edges(BuiltIn):
    """The number of ties.

    It plays the part of an intercept. A positive coefficient means that a tie is more likely than not where
    it changes no other statistic.
    """

    name = "edges"

    def declare(self, context: Context) -> BoundTerm:
        return per_tie(context, self.name, 1.0)


class Density(Edges):
    """The number of ties over the number of possible ties.

    It is `edges` on another scale. A positive coefficient means more ties.
    """

    name = "density"

    def declare(self, context: Context) -> BoundTerm:
        return per_tie(context, self.name, 1 / max(context.network.n_pairs, 1))


class MeanDegree(Edges):
    """The mean degree, or the mean out-degree if the network is directed.

    It is `edges` on another scale. A positive coefficient means more ties.
    """

    name = "meandeg"

    def declare(self, context: Context) -> BoundTerm:
        return per_tie(context, self.name, (2 - context.network.directed) / max(context.network.n_nodes, 1))


@attrs.frozen
class EdgeCovariate(BuiltIn):
    """The sum over ties of a dyad covariate.

    A positive coefficient means that pairs with a higher value are more likely to be tied.
    """

    name = "edgecov"
    x: str
    attrname: str | None = None

    def declare(self, context: Context) -> BoundTerm:
        return stored_sum(context, f"{self.name}.{self.attrname or self.x}", context.dyad_values(self.x))


class DyadCovariate(EdgeCovariate):
    """As `edgecov` if undirected. If directed, three sums of the covariate's upper triangle.

    They run over mutual pairs, pairs with only the tie from the earlier node to the later (`utri`), and pairs
    with only the reverse (`ltri`). A positive coefficient means that a higher value favours that state of a
    pair over having no tie.
    """

    name = "dyadcov"

    def declare(self, context: Context) -> BoundTerm:
        term = super().declare(context)
        if not context.network.directed:
            return term
        return attrs.evolve(
            term,
            names=[f"{term.names[0]}.{state}" for state in ("mutual", "utri", "ltri")],
            kernel=stored(context, pairs.PairStates, context.dyad_values(self.x)),
            reach=Reach.PARTNERS,
            closes=frozenset(["mutual"]),
        )


@attrs.frozen
class Hamming(BuiltIn):
    """The pairs at which the network differs from the network x, by default the observed one.

    With `cov` each such pair adds its value of that dyad covariate. A positive coefficient means networks
    that are further from x.
    """

    name = "hamming"
    x: str | None = None
    cov: str | None = None
    attrname: str | None = None
    defaultweight: float | None = None

    def declare(self, context: Context) -> BoundTerm:
        network = context.network
        ties = network.edges if self.x is None else nonzero_pairs(context, context.dyad_values(self.x))
        reference = PairValues(network.directed, keys=pair_keys(ties), values=np.ones(len(ties)))
        name = ".".join(filter(None, [self.name, self.x]))
        kernel = stored(context, pairs.Mismatch, reference)
        term = independent([name], kernel, empty=float(len(ties)), lower=0.0, upper=float(network.n_pairs))
        default = self.defaultweight
        if default is not None and not np.isfinite(default):
            raise InputError("defaultweight must be a finite number.")
        if self.cov is None:
            return term if default is None else added([term], [default], [name])
        weights, names = context.dyad_values(self.cov), [f"{name}.wt.{self.attrname or self.cov}"]
        if default:
            # Every pair gets the default, and those with a weight of their own the difference.
            own = nonzero_pairs(context, weights)
            weights = PairValues(network.directed, keys=pair_keys(own), values=weights.at(own) - default)
        weighting = stored_sum(context, self.cov, weights)
        weighted = attrs.evolve(
            product(term, weighting, names), empty=float(weights.at(ties).sum()), lower=weighting.lower
        )
        return added([weighted, term], [1.0, default], names) if default else weighted


@attrs.frozen
class LevelCovariate(BuiltIn):
    """The sum over ties of a matrix's entry for the levels of the two ends, with senders as rows.

    A positive coefficient means more ties between the levels whose entries are higher.
    """

    name = "attrcov"
    attr: AttributeSpec
    mat: str | np.ndarray

    def declare(self, context: Context) -> BoundTerm:
        rows = columns = context.factor(self.attr)
        matrix = self.mat
        if isinstance(matrix, str):
            matrix = context.network.level_matrix(matrix, rows.labels)
        if context.network.bipartite and matrix.shape != (len(rows), len(rows)):
            rows, columns = context.factor(self.attr, mode=1), context.factor(self.attr, mode=2)
        if matrix.shape != (len(rows), len(columns)) or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"mat needs {len(rows)} by {len(columns)} numbers, for the levels of {rows.name}."
            )
        cells = np.ascontiguousarray(matrix, float)
        if not np.isfinite(cells).all():
            raise InputError("mat must hold finite numbers.")
        if context.kind == "U" and (cells != cells.T).any():
            raise InputError("mat must be symmetric, since the network is undirected.")
        kernel = partial(pairs.Mixing, rows.codes, columns.codes, cells)
        classes = np.maximum(rows.classes, columns.classes)
        return signed(independent([f"attrcov.{rows.name}"], kernel, classes=classes), cells)


@attrs.frozen
class NodeCovariate(BuiltIn):
    """The sum over ties of a numeric attribute at {ends}.

    A positive coefficient means that {nodes} with a higher value have a higher {degree}.
    """

    name = "{node}cov"
    aliases = ("nodemain",)
    sides = EVERY_SIDE
    attr: AttributeSpec

    def declare(self, context: Context) -> BoundTerm:
        return side_by_side([self._one(part) for part in context.covariates(self.attr, self.side.mode)])

    def _one(self, covariate: Covariate) -> BoundTerm:
        values = covariate.values
        kernel = partial(pairs.EndValues, values * self.side.tail, values * self.side.head)
        return signed(
            independent([f"{self.name}.{covariate.name}"], kernel, classes=covariate.classes), values
        )


def gap_term(covariate: Covariate, name: str, exponent: float, ahead: float, behind: float) -> BoundTerm:
    if not 0 <= exponent < math.inf:
        raise InputError(f"pow must be a finite number from 0 up, not {label(exponent)}.")
    with np.errstate(over="ignore"):
        if not np.isfinite(np.ptp(covariate.values) ** exponent):
            raise InputError(f"the differences in {covariate.name} overflow at this power. Rescale it.")
    kernel = partial(pairs.Gap, covariate.values, exponent, ahead, behind)
    return signed(independent([name], kernel, classes=covariate.classes), np.array([ahead, behind]))


@attrs.frozen
class AbsoluteDifference(BuiltIn):
    """The sum over ties of the absolute difference in a numeric attribute, to the power `pow`.

    A positive coefficient means more ties between unlike nodes, so homophily shows as a negative one.
    """

    name = "absdiff"
    attr: AttributeSpec
    pow: float = 1

    def declare(self, context: Context) -> BoundTerm:
        covariate = context.covariate(self.attr)
        name = f"absdiff{'' if self.pow == 1 else label(self.pow)}.{covariate.name}"
        return per_tie(context, name, 1.0) if self.pow == 0 else gap_term(covariate, name, self.pow, 1, 1)


@attrs.frozen
class Difference(BuiltIn):
    """The sum over ties of the sender's value minus the receiver's, to the power `pow`.

    The sender of an undirected tie is its earlier node, or its mode-1 node. `pow=0` takes the sign. At the
    defaults, a positive coefficient means that ties run from higher values to lower ones.
    """

    name = "diff"
    attr: AttributeSpec
    pow: float = 1
    dir: Literal["t-h", "tail-head", "b1-b2", "h-t", "head-tail", "b2-b1"] = "t-h"
    sign_action: Literal["identity", "abs", "posonly", "negonly"] = "identity"

    def declare(self, context: Context) -> BoundTerm:
        covariate, action = context.covariate(self.attr), self.sign_action
        if action in ("identity", "negonly") and self.pow % 1:
            raise InputError("a negative difference has no fractional power. Use sign.action='abs'.")
        negative = -1 if self.pow % 2 or not self.pow else 1
        factors = [int(action != "negonly"), {"abs": 1, "posonly": 0}.get(action, negative)]
        ahead, behind = factors if self.dir in ("t-h", "tail-head", "b1-b2") else factors[::-1]
        parts = ["diff" + ("" if self.pow == 1 else label(self.pow)), action * (action != "identity")]
        name = ".".join(filter(None, [*parts, self.dir * (action != "abs"), covariate.name]))
        term = gap_term(covariate, name, self.pow, ahead, behind)
        return attrs.evolve(term, classes=None) if context.kind == "U" and ahead != behind else term


@attrs.frozen
class SmallDifference(BuiltIn):
    """The ties whose ends differ in a numeric attribute by at most `cutoff`.

    A positive coefficient means more ties between nodes with close values.
    """

    name = "smalldiff"
    attr: AttributeSpec
    cutoff: float = attrs.field(metadata={"help": "The greatest difference that counts."})

    def declare(self, context: Context) -> BoundTerm:
        covariate = context.covariate(self.attr)
        names = [f"smalldiff.{covariate.name}{label(self.cutoff)}"]
        kernel = partial(pairs.Near, covariate.values, self.cutoff)
        return independent(names, kernel, classes=covariate.classes, lower=0.0)
