"""A call's arguments, matched as R matches them to the fields of an attrs class and checked by type."""

from __future__ import annotations

import functools
import keyword
import math
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

import attrs
import numpy as np

from ergmkit.errors import InputError, listing, suggestion
from ergmkit.formula.expressions import check_length, compute
from ergmkit.formula.levels import AsIs, Ranked
from ergmkit.formula.parser import parse
from ergmkit.formula.syntax import Call, Constant, Formula, Name, Node, label
from ergmkit.from_r import advice
from ergmkit.limits import MAX_STATISTICS, check_limit

T = TypeVar("T")

OLD_NAMES = {"attrname": "attr", "alpha": "decay", "b1attrname": "b1attr", "b2attrname": "b2attr"}
OLD_NAMES |= {"byb1attr": "by", "byb2attr": "by"}
"""Other spellings in R's ergm, past or present, for a term that has no argument of that name."""
KINDS = {
    bool: "TRUE or FALSE",
    int: "a whole number",
    float: "a number",
    str: "a name in quotes",
    Formula: "a formula that starts with ~",
    np.ndarray: "a matrix",
    types.NoneType: "NULL",
}
MISMATCH = object()


class Parameter(NamedTuple):
    alias: str
    hint: Any
    default: Any
    help: str


@functools.cache
def parameters(cls: Any) -> dict[str, Parameter]:
    """The fields of a class, by their names in a formula: `from_` is `from`, `sign_action` `sign.action`."""
    if not attrs.has(cls):
        return {}
    try:
        hints = typing.get_type_hints(cls)
    except NameError:  # An annotation imported only for type checkers.
        hints = {}
    found = {}
    for field in attrs.fields(cls):
        if field.init:
            name = field.alias[:-1] if keyword.iskeyword(field.alias[:-1]) else field.alias
            hint = Any if field.converter else hints.get(field.name, Any)
            found[name.replace("_", ".")] = Parameter(
                field.alias, hint, field.default, field.metadata.get("help", "")
            )
    return found


def build(call: Call, classes: Mapping[str, Callable[..., T]], kind: str = "term") -> T:
    """An instance of the class that the call names, with the call's arguments as its fields."""
    if call.name not in classes:
        failures = getattr(classes, "failure_note", str)()  # A registry knows of plugins that did not load.
        instead = advice(kind, call.name) or suggestion(call.name, classes)
        raise InputError(f"no such {kind}.{instead}{failures}")
    if reader := getattr(classes[call.name], "of_call", None):  # Its keywords are the user's own.
        return typing.cast(T, reader(call))
    known = parameters(classes[call.name])
    values = {}
    for name, node in _match(call, known).items():
        hint = known[name].hint
        value = _as_formula(node) if hint is Formula else value_of(node)
        values[known[name].alias] = converted = _convert(value, hint)
        if converted is MISMATCH:
            raise InputError(f"{name} must be {_wanted(hint)}, not {node.text}.")
    try:
        return classes[call.name](**values)
    except (TypeError, ValueError) as error:  # From the class's own validators.
        raise InputError(str(error.args[0] if error.args else error)) from error


def _match(call: Call, known: Mapping[str, Parameter]) -> dict[str, Node]:
    """Keywords first, whole or abbreviated; the other arguments then fill the gaps in order."""
    given: dict[str, Node] = {}
    for word, node in call.arguments:
        if word is not None:
            name = _full_name(word, call.name, known)
            if name in given:
                raise InputError(f"{name} is given twice.")
            given[name] = node
    unnamed = [node for word, node in call.arguments if word is None]
    gaps = [name for name in known if name not in given]
    if len(unnamed) > len(gaps):
        hint = " Write several values as c(1, 2)." if known else ""
        raise InputError(f"too many arguments. {_takes(call.name, known)}{hint}")
    given.update(zip(gaps, unnamed, strict=False))
    if "fixed" not in gaps and "cutoff" in gaps and {"fixed", "cutoff", "decay"} <= given.keys():
        whole, fraction = given["decay"].text, given["cutoff"].text
        if (whole + fraction).isdigit():  # R would take the decimals for the cutoff.
            raise InputError(
                f"write the decay with a point, as {whole}.{fraction}, or say cutoff={fraction}."
            )
    for name, parameter in known.items():
        if parameter.default is attrs.NOTHING and name not in given:
            raise InputError(f"the argument {name} is missing. {_takes(call.name, known)}")
    return given


def _takes(term: str, known: Mapping[str, Parameter]) -> str:
    return f"{term} takes {listing(known) or 'no arguments'}."


def _full_name(word: str, term: str, known: Mapping[str, Parameter]) -> str:
    dotted = word.rstrip("_").replace("_", ".")
    for name in (dotted, OLD_NAMES.get(dotted, dotted)):
        if name in known:
            return name
    longer = [name for name in known if name.startswith(dotted)]
    if len(longer) > 1:
        raise InputError(f"{word} could be any of {listing(longer)}.")
    if not longer:
        raise InputError(f"no argument is called {word}. {_takes(term, known)}{suggestion(word, known)}")
    return longer[0]


def _as_formula(node: Node) -> Formula:
    if isinstance(node, Constant) and isinstance(node.value, str):
        return parse(node.value)
    return node if isinstance(node, Formula) else Formula(None, node, node.text)


def value_of(node: Node) -> Any:
    """A scalar, a tuple, a matrix, a formula or a marker for choosing levels. A bare name is its own text."""
    if isinstance(node, Constant):
        return node.value
    if isinstance(node, Formula):
        return node
    if node.name in ("LARGEST", "SMALLEST"):
        count = _convert(value_of(node.operands[0]), int) if isinstance(node, Call) and node.arguments else 1
        if count is MISMATCH or count < 1:
            raise InputError(f"{node.text} needs a number of levels.")
        return Ranked(node.name == "LARGEST", count)
    if isinstance(node, Name):
        return node.name
    if node.name == "COLLAPSE_SMALLEST":
        return Formula(None, node, node.text)
    if node.name in ("c", "list"):
        return _vector(node)
    if node.name in ("(", "as.matrix", "I", "-") and len(node.arguments) == 1:
        inner = value_of(node.operands[0])
        if node.name in ("(", "as.matrix"):
            return inner
        if node.name == "I":
            return AsIs(inner if isinstance(inner, tuple) else (inner,))
        if isinstance(inner, Ranked):
            return attrs.evolve(inner, dropped=not inner.dropped)
        if type(inner) in (int, float):
            return -inner
    result = compute(node, {})
    if result.ndim == 2:
        return result
    return result.item() if result.size == 1 else tuple(result.tolist())


def _vector(call: Call) -> Any:
    items: list[Any] = []
    rows = []
    for operand in call.operands:
        value = value_of(operand)
        items.extend(value if isinstance(value, tuple) else () if value is None else (value,))
        check_length(len(items))
        if operand.text.startswith("[") and isinstance(value, tuple):
            rows.append(value)
    if len(rows) == len(call.arguments) and len(set(map(len, rows))) == 1:
        return np.array(rows)
    return tuple(items)


def _convert(value: Any, hint: Any) -> Any:
    """The value as the annotated type, or MISMATCH. Types that formulas cannot spell are not checked."""
    origin, options = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        fits = (_convert(value, option) for option in options)
        return next((fit for fit in fits if fit is not MISMATCH), MISMATCH)
    if origin is tuple:
        each = options[0] if options[1:] == (...,) else Any
        check_limit(len(value) if isinstance(value, tuple) else 1, MAX_STATISTICS, "values in one argument")
        items = tuple(_convert(item, each) for item in (value if isinstance(value, tuple) else (value,)))
        return MISMATCH if not items or any(item is MISMATCH for item in items) else items
    if origin is not Literal and origin not in KINDS:
        return value
    if isinstance(value, tuple) and len(value) == 1:
        value = value[0]
    if origin is Literal:
        word = label(value).lower()  # As in R, the start of a choice will do.
        near = [option for option in options if label(option).lower() == word]
        near = near or [option for option in options if label(option).lower().startswith(word)]
        return near[0] if len(near) == 1 else MISMATCH
    if origin in (bool, int, float) and type(value) in (int, float):
        exact = not math.isnan(value) and (origin is float or (abs(value) < 2**53 and origin(value) == value))
        return origin(value) if exact else MISMATCH
    return value if type(value) is origin else MISMATCH


def _wanted(hint: Any) -> str:
    origin, options = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is Literal:
        return f"one of {listing(map(repr, options))}"
    if origin is tuple:
        return f"{_wanted(options[0])} or several in c()" if options else "a vector"
    if origin in (types.UnionType, typing.Union):
        plain = [option for option in options if option is not types.NoneType]
        return ", or ".join(_wanted(option) for option in plain if tuple[option, ...] not in plain)  # type: ignore[valid-type]
    return KINDS.get(origin, "a value")
