"""Constraints that hold the number of ties, or each node's, as observed."""

from __future__ import annotations

from typing import ClassVar

import attrs

from ergmkit.binding import Context
from ergmkit.constraints.base import Conserved, Constraint, SampleSpace
from ergmkit.errors import InputError

FORMS = {"U": "degrees", "D": "odegrees, idegrees or degrees", "B": "b1degrees, b2degrees or degrees"}


@attrs.frozen
class Edges(Constraint):
    """The number of ties."""

    networks: ClassVar[str] = "UDB"
    sides: ClassVar[tuple[Conserved, ...]] = ()

    def narrow(self, space: SampleSpace, context: Context) -> None:
        if context.kind not in self.networks:
            raise InputError(f"this kind of network has no such degrees. Use {FORMS[context.kind]}.")
        space.conserved = space.conserved.union(self.sides, ["edges"])


class Degrees(Edges):
    """Every degree; in a directed network, both the in- and the out-degrees."""

    sides = ("out", "in")


class OutDegrees(Edges):
    networks, sides = "D", ("out",)


class InDegrees(Edges):
    networks, sides = "D", ("in",)


class Mode1Degrees(Edges):
    networks, sides = "B", ("out",)


class Mode2Degrees(Edges):
    networks, sides = "B", ("in",)
