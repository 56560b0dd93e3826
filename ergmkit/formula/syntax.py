"""The tree of a parsed formula, and the way R prints it. Every node keeps its `text` as it was typed."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np

from ergmkit.errors import InputError

INTERACTION = "Interaction"
"""The term that `a:b` stands for."""

# R's precedence, from loosest to tightest.
INFIX = {
    **{"~": 1, "|": 2, "||": 2, "&": 3, "&&": 3},
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 5),
    **{"+": 6, "-": 6, "*": 7, "/": 7, "%%": 8, "%/%": 8, "%in%": 8, "%>%": 8, ":": 9, "^": 11},
}
PREFIX = {"~": 1, "!": 4, "-": 10, "+": 10}


@attrs.frozen
class Constant:
    value: bool | int | float | str | None
    text: str


@attrs.frozen
class Name:
    name: str
    text: str


@attrs.frozen
class Call:
    """A term, a function or an operator. Brackets are a call of "(", and one "+" holds a whole sum."""

    name: str
    arguments: tuple[tuple[str | None, Node], ...]
    """Each argument with its keyword, if it has one."""
    text: str

    @property
    def operands(self) -> list[Node]:
        return [node for _, node in self.arguments]


@attrs.frozen
class Formula:
    left: Node | None
    right: Node
    text: str

    @property
    def calls(self) -> tuple[Call, ...]:
        """The terms of the right side, in order, with `a*b` written out as `a + b + a:b`."""
        return tuple(_term_calls(self.right))


Node = Constant | Name | Call | Formula


def _term_calls(node: Node) -> Iterator[Call]:
    if isinstance(node, Name):
        yield Call(node.name, (), node.text)
    elif isinstance(node, Formula) and node.left is None:
        yield from _term_calls(node.right)
    elif not isinstance(node, Call):
        raise InputError(f"{node.text} is not a term.")
    elif node.name in ("+", "(", "*", ":"):
        if node.name != ":":
            for operand in node.operands:
                yield from _term_calls(operand)
        if node.name in ("*", ":"):
            yield Call(INTERACTION, node.arguments, node.text)
    elif node.name in INFIX or node.name in PREFIX:
        raise InputError(f"{node.text}: terms are joined by '+', ':' or '*', not by '{node.name}'.")
    else:
        yield node


def label(value: object) -> str:
    """A value as R writes it in the name of a statistic."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, float | np.floating):
        return "NULL" if value is None else str(value)
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value + 0.0:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    return min(f"{value + 0.0:.{max(decimals, 0)}f}", f"{mantissa}e{exponent}", key=len)


def deparse(node: Node) -> str:
    """An expression as R writes it in the name of a statistic: with double quotes and without spaces."""
    if isinstance(node, Constant):
        return f'"{node.value}"'.replace(" ", "") if isinstance(node.value, str) else label(node.value)
    if isinstance(node, Name):
        return node.name
    if isinstance(node, Formula):
        return f"{deparse(node.left) if node.left else ''}~{deparse(node.right)}"
    parts = [f"{key}={deparse(value)}" if key else deparse(value) for key, value in node.arguments]
    if node.name in INFIX and len(parts) > 1:
        return node.name.join(parts)
    if node.name in PREFIX:
        return node.name + parts[0]
    return f"{node.name.rstrip('(')}({','.join(parts)})"
