"""Sums over ties, pairs or non-ties of a function of their shared partners."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Literal

import attrs
import numpy as np

from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Closure, Reach
from ergmkit.formula import AttributeSpec, Levels
from ergmkit.terms import weights
from ergmkit.terms.base import BOTH, MODES, BuiltIn, Side, optional_factor
from ergmkit.terms.combining import added, within_levels
from ergmkit.terms.kernels import paths
from ergmkit.terms.weights import Spellings, Table, Weights

PartnerType = Literal["OTP", "ITP", "RTP", "OSP", "ISP"]
TYPES = ("OTP", "ITP", "RTP", "OSP", "ISP")
"""In the order of abi.pxd."""
CLOSES: dict[str, list[Closure]] = {"ITP": ["cyclic"], "RTP": ["transitive", "mutual"]}


def most_partners(context: Context, side: Side = BOTH) -> int:
    return side.most_ties(context) if context.network.bipartite else max(context.network.n_nodes - 2, 0)


def over_ties(context: Context, kind: str, names: Sequence[str], function: Weights) -> BoundTerm:
    kind = kind if context.network.directed else "OTP"
    totals = function.totals(context.network.n_pairs)
    return BoundTerm(
        names,
        partial(paths.TiePartners, TYPES.index(kind), Table.of(function.values), Table.of(function.steps)),
        reach=Reach.PARTNERS,
        classes=context.one_class,
        lower=np.minimum(totals["lower"], 0),
        upper=totals["upper"],
        closes=frozenset(() if context.network.bipartite else CLOSES.get(kind, ["transitive"])),
        curves=function.curves,
    )


def over_pairs(
    context: Context, kind: str, names: Sequence[str], function: Weights, side: Side = BOTH
) -> BoundTerm:
    kind, n = kind if context.network.directed else "OTP", side.n_nodes(context)
    totals = function.totals(n * (n - 1) // (1 if context.network.directed else 2))
    return BoundTerm(
        names,
        partial(paths.PairPartners, TYPES.index(kind), Table.of(function.steps), side.tail, side.head),
        totals["empty"],
        classes=context.one_class,
        lower=totals["lower"],
        upper=totals["upper"],
        closes=frozenset(["mutual"] if kind == "RTP" else []),
        curves=function.curves,
    )


def over_non_ties(context: Context, kind: str, names: Sequence[str], function: Weights) -> BoundTerm:
    parts = [over_pairs(context, kind, names, function), over_ties(context, kind, names, function)]
    term = added(parts, [1, -1], names)
    return attrs.evolve(term, lower=parts[0].lower, upper=parts[0].upper, curves=function.curves)


SUMS = {"esp": over_ties, "dsp": over_pairs, "nsp": over_non_ties}


def typed(context: Context, stem: str, kind: str) -> str:
    return f"{stem}.{kind}" if context.network.directed else stem


@attrs.frozen
class EdgewisePartners(BuiltIn):
    """Ties whose ends have exactly d shared partners.

    A positive coefficient means more such ties than the other terms account for.
    """

    name = "esp"
    aliases: ClassVar[tuple[str, ...]] = ("desp",)
    d: tuple[int, ...]
    type: PartnerType = "OTP"

    def declare(self, context: Context) -> BoundTerm:
        function = weights.exactly(self.d, most_partners(context))
        names = [f"{typed(context, self.name, self.type)}{d}" for d in self.d]
        term = SUMS[self.name](context, self.type, names, function)
        if self.name == "esp" and context.kind == "B":  # Ends in different modes share no partner.
            return attrs.evolve(term, upper=np.where(self.d, 0.0, term.upper))
        return term


class DyadwisePartners(EdgewisePartners):
    """Pairs of nodes, tied or not, with exactly d shared partners. Directed pairs are ordered.

    A positive coefficient means more such pairs than the other terms account for.
    """

    name = "dsp"
    aliases = ("ddsp",)


class NonEdgewisePartners(EdgewisePartners):
    """Pairs without a tie that have exactly d shared partners. Directed pairs are ordered.

    A positive coefficient means more such pairs than the other terms account for.
    """

    name = "nsp"
    aliases = ("dnsp",)


@attrs.frozen
class GeometricEdgewise(BuiltIn):
    """Geometrically weighted edgewise shared partners: each further triangle on a tie adds less.

    It is the sum over ties of e^t (1 - (1 - e^-t)^k), where k is the number of shared partners and t the
    decay (Hunter 2007).

    A positive coefficient means closure: nodes with partners in common are more likely to be tied.
    """

    name = "gwesp"
    aliases: ClassVar[tuple[str, ...]] = ("dgwesp",)
    decay: float | None = None
    fixed: bool | None = None
    cutoff: int = 30
    type: PartnerType = "OTP"

    def declare(self, context: Context) -> BoundTerm:
        fixed, plain = weights.is_fixed(self.name, "decay", self.decay, self.fixed), self.name[len("gw") :]
        stems = Spellings(*(typed(context, stem, self.type) for stem in (self.name, self.name, plain)))
        found = weights.weighted(context, stems, self.decay, fixed, self.cutoff, most_partners(context))
        term = SUMS[plain](context, self.type, *found)
        if plain == "esp" and context.kind == "B":
            term = attrs.evolve(term, upper=0.0)
        kind = f", type='{self.type}'" * (self.type != "OTP")
        return attrs.evolve(term, replacement=smaller_decay(self.name, self.decay if fixed else None, kind))


def smaller_decay(name: str, decay: float | None, rest: str = "") -> str:
    return f"{name}(0.25, fixed=TRUE{rest})" if decay is None or decay > 0.25 else ""


class GeometricDyadwise(GeometricEdgewise):
    """Geometrically weighted dyadwise shared partners: as `gwesp`, over all pairs, tied or not.

    A positive coefficient means that more pairs are joined by two-paths, closed or open. Beside `gwesp` it
    is often negative.
    """

    name = "gwdsp"
    aliases = ("dgwdsp",)


class GeometricNonEdgewise(GeometricEdgewise):
    """Geometrically weighted non-edgewise shared partners: as `gwesp`, over the pairs without a tie.

    A positive coefficient means that more two-paths stay open.
    """

    name = "gwnsp"
    aliases = ("dgwnsp",)


@attrs.frozen
class ModePartners(BuiltIn):
    """Pairs of {nodes} with exactly d shared partners.

    A positive coefficient means more such pairs than the other terms account for.
    """

    name = "{prefix}dsp"
    sides = MODES
    d: tuple[int, ...]

    def declare(self, context: Context) -> BoundTerm:
        function = weights.exactly(self.d, most_partners(context, self.side))
        return over_pairs(context, "OTP", [f"{self.name}{d}" for d in self.d], function, self.side)


@attrs.frozen
class GeometricModePartners(BuiltIn):
    """Geometrically weighted shared partners of the pairs of {nodes}.

    It is the sum over those pairs of e^t (1 - (1 - e^-t)^k), where k is the number of shared partners and t
    the decay.

    A positive coefficient means that more pairs share a partner, with less gained from each further one.
    """

    name = "gw{prefix}dsp"
    sides = MODES
    decay: float | None = None
    fixed: bool | None = None
    cutoff: int = 30

    def declare(self, context: Context) -> BoundTerm:
        fixed = weights.is_fixed(self.name, "decay", self.decay, self.fixed)
        stems, most = (
            Spellings(self.name, self.name, self.name[len("gw") :]),
            most_partners(context, self.side),
        )
        names, function = weights.weighted(context, stems, self.decay, fixed, self.cutoff, most)
        term = over_pairs(context, "OTP", names, function, self.side)
        return attrs.evolve(term, replacement=smaller_decay(self.name, self.decay if fixed else None))


@attrs.frozen
class TransitiveTies(BuiltIn):
    """Ties i -> j with at least one two-path i -> k -> j. With `attr`, all three nodes share a level.

    A positive coefficient means closure: a tie is more likely where it closes a two-path.
    """

    name = "transitiveties"
    kind: ClassVar[str] = "OTP"
    attr: AttributeSpec | None = None
    diff: bool = False
    levels: Levels = None

    def declare(self, context: Context) -> BoundTerm:
        function = weights.ranges([1], [math.inf], most_partners(context))
        term = over_ties(context, self.kind, [self.name], function)
        factor = optional_factor(context, self.attr, self.levels, by_level=self.diff)
        return term if factor is None else within_levels(context, term, factor, self.diff)


class CyclicalTies(TransitiveTies):
    """Ties i -> j with at least one two-path j -> k -> i. With `attr`, all three nodes share a level.

    A positive coefficient means that ties lie in cycles, as in generalised exchange. A negative one points
    to hierarchy.
    """

    name = "cyclicalties"
    kind = "ITP"
