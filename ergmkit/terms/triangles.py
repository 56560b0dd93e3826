"""Reciprocated pairs, triangles, paths and cycles."""

from __future__ import annotations

import math
from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Closure, Reach
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, Levels, select
from ergmkit.formula.levels import numbering
from ergmkit.terms import weights
from ergmkit.terms.base import BOTH, BuiltIn, optional_factor
from ergmkit.terms.combining import added, each, filtered, nonlinear, side_by_side, symmetrized, within_levels
from ergmkit.terms.covariates import nonzero_pairs, per_tie, stored_sum
from ergmkit.terms.degrees import degree_sum
from ergmkit.terms.factors import matches, tie_ends
from ergmkit.terms.kernels import nodes, pairs, paths
from ergmkit.terms.partners import over_ties

LONGEST_CYCLE = 30


def reciprocal(weight: BoundTerm, mutual: bool, plain: bool = False) -> BoundTerm:
    """Mutual or asymmetric pairs, each adding what one of its ties adds to `weight`."""
    return attrs.evolve(
        weight,
        kernel=partial(pairs.Reciprocal, None if plain else weight, mutual),
        reach=Reach.PARTNERS,
        upper=each(weight, "upper") / 2,
        closes=frozenset(["mutual"]),
    )


@attrs.frozen
class Mutual(BuiltIn):
    """Pairs with a tie in both directions.

    A positive coefficient means reciprocity: a tie is more likely where the reverse tie exists.
    """

    name = "mutual"
    networks = "D"
    same: AttributeSpec | None = None
    by: AttributeSpec | None = attrs.field(
        default=None, metadata={"help": "An attribute: the ends of mutual pairs are counted for each level."}
    )
    diff: bool = False
    keep: Levels = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        if self.same is not None and self.by is not None:
            raise InputError("give same= or by=, not both.")
        levels = self.keep if self.levels is None else self.levels
        factor = optional_factor(context, self.same or self.by, levels, by_level=self.diff)
        if factor is None:
            return reciprocal(per_tie(context, self.name, 1.0), True, plain=True)
        if self.by is None:
            return reciprocal(
                matches(context, factor, "mutual.same" if self.diff else "mutual", self.diff), True
            )
        names = [f"mutual.by.{factor.name}.{level}" for level in factor.labels]
        return attrs.evolve(reciprocal(tie_ends(context, BOTH, factor, names, "level"), True), note="")


@attrs.frozen
class Asymmetric(BuiltIn):
    """Pairs with a tie in one direction only. With `attr`, only pairs inside a level count.

    A positive coefficient means that ties tend not to be returned.
    """

    name = "asymmetric"
    networks = "D"
    attr: AttributeSpec | None = None
    diff: bool = False
    keep: Levels = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        levels = self.keep if self.levels is None else self.levels
        factor = optional_factor(context, self.attr, levels, by_level=self.diff)
        if factor is None:
            return reciprocal(per_tie(context, self.name, 1.0), False, plain=True)
        return reciprocal(matches(context, factor, self.name, self.diff), False)


def triangles(context: Context, name: str, transitive: bool = True, cyclic: bool = True) -> BoundTerm:
    directed = context.network.directed
    kinds: dict[Closure, bool] = {"transitive": transitive, "cyclic": cyclic and directed}
    each_triple = 6 * transitive + 2 * cyclic if directed else 1
    kind = "" if transitive else ", type='ITP'"
    return BoundTerm(
        [name],
        partial(paths.Triangles, transitive and directed, cyclic),
        reach=Reach.PARTNERS,
        classes=context.one_class,
        lower=0.0,
        upper=0.0 if context.kind == "B" else float(each_triple * math.comb(context.network.n_nodes, 3)),
        closes=frozenset(kind for kind, counted in kinds.items() if counted and context.kind != "B"),
        replacement=f"gwesp(0.5, fixed=TRUE{kind})",
    )


def two_paths(context: Context, name: str) -> BoundTerm:
    if not context.network.directed:
        term = degree_sum(context, BOTH, [name], weights.stars([2], BOTH.most_ties(context)))
    else:
        upper = float(math.perm(context.network.n_nodes, 3))
        term = BoundTerm([name], nodes.TwoPaths, 0.0, Reach.DEGREES, context.one_class, 0.0, upper)
    return attrs.evolve(term, replacement="gwdsp(0.5, fixed=TRUE)")


@attrs.frozen
class Triangle(BuiltIn):
    """Triangles; if directed, transitive triples plus cyclic ones. With `attr`, all nodes share a level.

    A positive coefficient means closure: nodes with a partner in common are more likely to be tied. It often
    makes a model degenerate, which `gwesp` avoids.
    """

    name = "triangle"
    aliases: ClassVar[tuple[str, ...]] = ("triangles",)
    attr: AttributeSpec | None = None
    diff: bool = False
    levels: Levels = None

    def unsplit(self, context: Context) -> BoundTerm:
        return triangles(context, self.name)

    def declare(self, context: Context) -> BoundTerm:
        term, factor = (
            self.unsplit(context),
            optional_factor(context, self.attr, self.levels, by_level=self.diff),
        )
        return term if factor is None else within_levels(context, term, factor, self.diff)


class TransitiveTriple(Triangle):
    """Triples with i -> j, j -> k and i -> k. With `attr`, all three nodes share a level.

    A positive coefficient means transitive closure. It often makes a model degenerate, which `gwesp` avoids.
    """

    name = "ttriple"
    aliases = ("ttriad",)
    networks = "D"

    def unsplit(self, context: Context) -> BoundTerm:
        return triangles(context, self.name, cyclic=False)


class CyclicTriple(Triangle):
    """Cycles i -> j -> k -> i. With `attr`, all three nodes share a level.

    A positive coefficient means generalised exchange. A negative one beside a positive `ttriple` points to
    hierarchy.
    """

    name = "ctriple"
    aliases = ("ctriad",)
    networks = "D"

    def unsplit(self, context: Context) -> BoundTerm:
        return triangles(context, self.name, transitive=False)


class TrianglePercent(Triangle):
    """100 T / (T + open two-paths), where T is the number of triangles; 0 without two-paths.

    A positive coefficient means that a greater share of two-paths is closed.
    """

    name = "tripercent"
    aliases = ()
    networks = "UB"

    def unsplit(self, context: Context) -> BoundTerm:
        closed, paths = triangles(context, self.name), two_paths(context, self.name)
        return side_by_side(
            [added([closed], [100], [self.name]), added([paths, closed], [1, -2], [self.name])]
        )

    def declare(self, context: Context) -> BoundTerm:
        parts = super().declare(context)
        return nonlinear(parts, "ratio", parts.names[::2], 0.0, 100.0)


@attrs.frozen
class LocalTriangle(BuiltIn):
    """As `triangle`, for the triangles whose three pairs all have a non-zero value in the dyad covariate x.

    A positive coefficient means closure among nodes that are neighbours in x.
    """

    name = "localtriangle"
    x: str
    attrname: str | None = None

    def declare(self, context: Context) -> BoundTerm:
        values = context.dyad_values(self.x)
        marked = nonzero_pairs(context, values)
        if context.network.directed and not values.at(marked[:, ::-1]).all():
            raise InputError(f"{self.x} must be symmetric, since it marks pairs of neighbours.")
        term, test = (
            triangles(context, f"localtriangle.{self.attrname or self.x}"),
            stored_sum(context, "", values),
        )
        return filtered(context, term, test)


@attrs.frozen
class TwoPath(BuiltIn):
    """Paths i -> j -> k between different nodes; if undirected, `kstar(2)`.

    A positive coefficient means that nodes that receive many ties also send many or, if undirected, that
    ties gather on nodes that have many already.
    """

    name = "twopath"

    def declare(self, context: Context) -> BoundTerm:
        return two_paths(context, self.name)


class MixedTwoStar(TwoPath):
    """Mixed two-stars, which are the directed `twopath`.

    A positive coefficient means that nodes that receive many ties also send many.
    """

    name = "m2star"
    networks = "D"


class OpenTriad(TwoPath):
    """Two-paths whose ends are not tied.

    A positive coefficient means that two-paths stay open, so closure shows as a negative one.
    """

    name = "opentriad"
    networks = "UB"

    def declare(self, context: Context) -> BoundTerm:
        term = added([two_paths(context, ""), triangles(context, "")], [1, -3], [self.name])
        return attrs.evolve(term, lower=0.0, replacement="gwnsp(0.5, fixed=TRUE)")


class SimmelianTies(TwoPath):
    """Ties that lie in a triad whose three pairs are all mutual.

    A positive coefficient means that mutual ties are embedded in cliques.
    """

    name = "simmelianties"
    networks = "D"

    def declare(self, context: Context) -> BoundTerm:
        undirected = Context(attrs.evolve(context.network, directed=False))
        function = weights.ranges([1], [math.inf], context.network.n_nodes)
        term = over_ties(undirected, "OTP", [self.name], attrs.evolve(function, steps=2 * function.steps))
        return symmetrized(context, term, "strong")


@attrs.frozen
class ThreeTrail(BuiltIn):
    """Walks along three different ties.

    If directed there are four kinds, RRR, RRL, LRR and LRL, by whether each tie points right or left. A
    positive coefficient means that nodes with many ties are tied to each other.
    """

    name = "threetrail"
    aliases = ("threepath",)
    keep: Levels = None
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        term = BoundTerm(
            [self.name], partial(paths.DegreeProducts, "trails"), classes=context.one_class, lower=0.0
        )
        if not context.network.directed:
            return attrs.evolve(term, replacement="gwdsp(0.5, fixed=TRUE)")
        kinds = ["RRR", "RRL", "LRR", "LRL"]
        chosen = select(kinds, self.keep if self.levels is None else self.levels, self.name)
        kernel = partial(paths.DirectedTrails, numbering(chosen, 4)[:4].tolist())
        return attrs.evolve(term, names=[f"threetrail.{kinds[kind]}" for kind in chosen], kernel=kernel)


@attrs.frozen
class Cycle(BuiltIn):
    """Cycles through k nodes. The time for one tie grows as the mean degree to the power k - 2.

    A positive coefficient means that ties are more likely where they close such a cycle.
    """

    name = "cycle"
    k: tuple[int, ...] = attrs.field(metadata={"help": "The lengths, each a statistic."})
    semi: bool = False

    def declare(self, context: Context) -> BoundTerm:
        semi = self.semi and context.network.directed
        weights.at_least("k", self.k, 2 if context.network.directed and not semi else 3)
        if max(self.k) > LONGEST_CYCLE or len(set(self.k)) < len(self.k):
            raise InputError(f"the lengths must differ, and be at most {LONGEST_CYCLE}.")
        gentler = "b1dsp" if context.network.bipartite else "esp" if max(self.k) <= 3 else "dsp"
        closes: dict[Closure, bool] = {"mutual": 2 in self.k}
        closes["cyclic" if context.network.directed and not semi else "transitive"] = 3 in self.k
        term = BoundTerm(
            [f"{'semi' * semi}cycle{k}" for k in self.k],
            partial(paths.Cycles, numbering(np.array(self.k), max(self.k) + 1)[:-1]),
            reach=Reach.PARTNERS if max(self.k) <= 3 else Reach.NETWORK,
            classes=context.one_class,
            lower=0.0,
            upper=np.array([0.0 if k % 2 and context.kind == "B" else math.inf for k in self.k]),
            closes=frozenset(kind for kind, counted in closes.items() if counted and context.kind != "B"),
            replacement=f"gw{gentler}(0.5, fixed=TRUE)",
        )
        return symmetrized(context, term, "weak") if semi else term
