"""R's constraints on the sample space, and how they combine."""

from __future__ import annotations

import textwrap

from ergmkit.binding import Context
from ergmkit.constraints import bounds, pairs, totals
from ergmkit.constraints.base import Conserved, Constraint, SampleSpace
from ergmkit.constraints.bounds import toggles_connect
from ergmkit.errors import InputError, located
from ergmkit.formula import build, parse
from ergmkit.space import PairSpace

__all__ = ["CONSTRAINTS", "Conserved", "SampleSpace", "sample_space", "toggles_connect"]

CONSTRAINTS: dict[str, type[Constraint]] = {
    "bd": bounds.BoundedDegrees,
    "edges": totals.Edges,
    "degrees": totals.Degrees,
    "nodedegrees": totals.Degrees,
    "odegrees": totals.OutDegrees,
    "idegrees": totals.InDegrees,
    "b1degrees": totals.Mode1Degrees,
    "b2degrees": totals.Mode2Degrees,
    "blocks": pairs.Blocks,
    "blockdiag": pairs.BlockDiagonal,
    "fixedas": pairs.FixedAs,
    "fixallbut": pairs.FixAllBut,
    "Dyads": pairs.Dyads,
}
HINTS = {".", "sparse", "strat", "triadic"}
"""R's advice to its own sampler, which leaves the model as it is."""


def sample_space(constraints: str, context: Context) -> SampleSpace:
    """The networks that meet every constraint of the formula."""
    space = SampleSpace(context.network, PairSpace.of(context.network))
    if not constraints.strip():
        return space
    with located("constraints"):
        calls = [call for call in parse(constraints).calls if call.name not in HINTS]
        # Bounds come last, since `fixedas` can settle unobserved pairs.
        for call in sorted(calls, key=lambda call: call.name == "bd"):
            with located(textwrap.shorten(call.text, 120, placeholder="...")):
                build(call, CONSTRAINTS, "constraint").narrow(space, context)
        if not space.pairs.size:
            raise InputError("they leave no pair free to vary.")
        _check_completion(space)
        _simplify_bounds(space)
    return space


def _check_completion(space: SampleSpace) -> None:
    missing = space.network.missing
    short = any((each.observed < each.least).any() for each in space.bounds)
    if short and not bounds.can_complete(space.bounds, missing[space.pairs.contains(missing)]):
        raise InputError("bd: no choice of ties at the free unobserved pairs meets all the bounds.")


def _simplify_bounds(space: SampleSpace) -> None:
    """Bounds that leave no room are fixed degrees, and fixed degrees need no bounds."""
    if space.pairs.contains(space.network.missing).any():
        return
    for each in space.bounds:
        tight = (each.least == each.most).all() and each.members.all()
        if tight and not len(space.network.missing):
            space.conserved = space.conserved.union(each.conserves, ["edges"])
    space.bounds = [
        each for each in space.bounds if not (each.members.all() and each.conserves <= space.conserved)
    ]
