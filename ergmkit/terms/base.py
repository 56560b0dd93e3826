"""What the built-in terms share: a name, the networks they accept and their in, out and one-mode forms."""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from ergmkit.binding import Context, Expansion
from ergmkit.contracts import BoundTerm, Term
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, Factor, Levels
from ergmkit.formula.attributes import Mode
from ergmkit.terms.combining import side_by_side


class Side(NamedTuple):
    """The ends of a tie that a term looks at."""

    prefix: str
    networks: str
    tail: bool
    head: bool
    mode: Mode
    nodes: str
    degree: str
    ends: str

    @property
    def other_mode(self) -> Mode:
        return None if self.mode is None else 2 if self.mode == 1 else 1

    def n_nodes(self, context: Context) -> int:
        n, n_mode1 = context.network.n_nodes, context.network.n_mode1 or 0
        return n if self.mode is None else n_mode1 if self.mode == 1 else n - n_mode1

    def most_ties(self, context: Context) -> int:
        """The greatest degree that a node on this side can have."""
        n, n_mode1 = context.network.n_nodes, context.network.n_mode1
        if n_mode1 is not None:
            return max(self.tail * (n - n_mode1), self.head * n_mode1)
        return max(n - 1, 0) * (1 + (context.network.directed and self.tail and self.head))


BOTH = Side("", "UDB", True, True, None, "nodes", "degree", "either end")
IN = Side("i", "D", False, True, None, "nodes", "in-degree", "the receiver")
OUT = Side("o", "D", True, False, None, "nodes", "out-degree", "the sender")
MODE1 = Side("b1", "B", True, False, 1, "mode-1 nodes", "degree", "the mode-1 end")
MODE2 = Side("b2", "B", False, True, 2, "mode-2 nodes", "degree", "the mode-2 end")
EVERY_SIDE = (BOTH, IN, OUT, MODE1, MODE2)
MODES = (MODE1, MODE2)


class BuiltIn(Term):
    """A class with `sides` is a family: its name and docstring are templates that each side fills in."""

    __slots__ = ()
    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    networks: ClassVar[str] = "UDB"
    sides: ClassVar[tuple[Side, ...]] = ()
    side: ClassVar[Side] = BOTH
    relatives: ClassVar[dict[str, str]] = {}
    """The networks of each form in the family."""

    def bind(self, context: Context) -> BoundTerm:
        others = [name for name, networks in self.relatives.items() if context.kind in networks]
        context.require(self.networks, f" Use {' or '.join(others)}." if others else "")
        return self.declare(context)

    @abstractmethod
    def declare(self, context: Context) -> BoundTerm:
        """`bind`, for a network of a kind that the term accepts."""


class Operator(BuiltIn, Expansion):
    """A term that passes on the terms of a formula, changed in some way."""

    __slots__ = ()

    def bind_all(self, context: Context) -> Sequence[BoundTerm]:
        context.require(self.networks)
        return self.expand(context)

    @abstractmethod
    def expand(self, context: Context) -> Sequence[BoundTerm]:
        """`bind_all`, for a network of a kind that the operator accepts."""

    def declare(self, context: Context) -> BoundTerm:
        return side_by_side(self.expand(context))


def forms(family: type[BuiltIn]) -> dict[str, type[BuiltIn]]:
    """The terms that a class declares, by each of their names."""
    if not family.sides:
        return dict.fromkeys([family.name, *family.aliases], family)
    found: dict[str, type[BuiltIn]] = {}
    relatives: dict[str, str] = {}
    for side in family.sides:
        words = {**side._asdict(), "node": side.prefix if side.mode else f"node{side.prefix}"}
        words["star"] = side.prefix or "k"

        words["neighbours"] = side.degree.replace("degree", "neighbours")
        name, text = family.name.format(**words), (family.__doc__ or "").format(**words)
        relatives[name] = family.networks if side is BOTH else side.networks
        fields = {"name": name, "networks": relatives[name], "side": side, "relatives": relatives}
        fields |= {"__doc__": text[0].upper() + text[1:], "__slots__": (), "__module__": family.__module__}
        form = type(f"{family.__name__}_{side.prefix}", (family,), fields)
        setattr(sys.modules[family.__module__], form.__name__, form)  # Pickle finds classes by name.
        found |= dict.fromkeys([name, *(family.aliases if side is BOTH else ())], form)
    return found


def optional_factor(
    context: Context, attr: AttributeSpec | None, levels: Levels, mode: Mode = None, by_level: bool = False
) -> Factor | None:
    if attr is not None:
        return context.factor(attr, levels, mode)
    if by_level or not (levels is None or levels is True):
        raise InputError(f"{'diff=TRUE' if by_level else 'levels'} needs an attribute.")
    return None
