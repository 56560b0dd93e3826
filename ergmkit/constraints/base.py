"""What a constraint is, and the sample space that it narrows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Literal

import attrs

from ergmkit.arrays import IntArray
from ergmkit.binding import Context
from ergmkit.errors import listing
from ergmkit.network import Network
from ergmkit.space import PairSpace

if TYPE_CHECKING:
    from ergmkit.constraints.bounds import Bounds

Conserved = Literal["edges", "out", "in"]


@attrs.define(eq=False)
class SampleSpace:
    """The networks that a model ranges over, as the constraints so far have left them."""

    network: Network
    pairs: PairSpace
    conserved: frozenset[Conserved] = frozenset()
    bounds: list[Bounds] = attrs.field(factory=list)


class Constraint(ABC):
    """The fields are its arguments."""

    __slots__ = ()

    @abstractmethod
    def narrow(self, space: SampleSpace, context: Context) -> None:
        """Raises InputError if the observed network would be left out."""


def pair_names(network: Network, pairs: IntArray) -> str:
    """The first few pairs, by the ids of their nodes."""
    joint = " -> " if network.directed else " - "
    shown = listing(joint.join(network.ids[node] for node in pair) for pair in pairs[:5].tolist())
    return shown + f" and {len(pairs) - 5:,} more" * (len(pairs) > 5)
