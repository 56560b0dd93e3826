"""Arithmetic on vectors, from a closed list of R's functions: `2:5`, `log(2)`, `~(age - mean(age))/10`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ergmkit.errors import InputError, suggestion
from ergmkit.formula.syntax import Call, Constant, Name, Node, label
from ergmkit.limits import check_limit

Vector = NDArray[Any]


MOST_VALUES = 1_000_000
"""In a vector that a formula spells, such as `1:10`."""
LONGEST_TEXT = 1000


def check_length(length: float, limit: int = MOST_VALUES) -> None:
    if not length <= limit:
        raise InputError(f"a vector in a formula holds at most {limit:,} values.")


def is_text(values: Vector) -> bool:
    return values.dtype.kind not in "biuf"


def as_text(values: Vector) -> Vector:
    if is_text(values):
        return values.astype(np.dtypes.StringDType())
    distinct, codes = np.unique(values.ravel(), return_inverse=True)
    texts = np.array([label(value) for value in distinct.tolist()], np.dtypes.StringDType())
    return texts[codes].reshape(values.shape)


def paste(*parts: Vector, sep: Any = " ") -> Vector:
    joined = as_text(parts[0])
    for part in parts[1:]:
        joined = joined + as_text(np.asarray(sep)) + as_text(part)
        if np.strings.str_len(joined).max(initial=0) > LONGEST_TEXT:
            raise InputError("the joined text is too long for a level.")
    return joined


def _alike(*parts: Vector) -> list[Vector]:
    """As in R, numbers turn to text when they meet text."""
    return [as_text(part) for part in parts] if any(map(is_text, parts)) else list(parts)


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *parts, **named: function(*(part.astype(float) for part in parts), **named)


def _comparison(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda left, right: function(*_alike(left, right))


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(x.astype(float))


def _sequence(start: Any, to: Any, by: Any = None) -> Vector:
    start, to = start.item(), to.item()
    step = (1 if to >= start else -1) if by is None else by.item()
    check_length(count := (to - start) / step + 1e-10)
    return np.asarray(start + step * np.arange(math.floor(count) + 1))


def _repeat(x: Vector, times: Any = 1, each: Any = 1) -> Vector:
    check_length(x.size * max(float(np.max(times)), 1) * max(float(each), 1))
    repeated = np.repeat(x, int(each))
    return np.tile(repeated, int(times)) if np.ndim(times) == 0 else np.repeat(repeated, times.astype(int))


def _matrix(data: Vector, nrow: Any = None, ncol: Any = None, byrow: Any = False) -> Vector:
    rows = int(nrow) if nrow is not None else math.ceil(data.size / int(1 if ncol is None else ncol))
    columns = int(ncol) if ncol is not None else math.ceil(data.size / rows)
    check_length(rows * columns)
    return np.resize(data, rows * columns).reshape(rows, columns, order="C" if byrow else "F")


def _diagonal(x: Vector, nrow: Any = None, ncol: Any = None) -> Vector:
    if nrow is None:
        x, nrow = (np.array(1), x) if x.size == 1 else (x, x.size)
    check_length(int(nrow) ** 2)
    return np.diag(np.resize(x, int(nrow)))[:, : None if ncol is None else int(ncol)]


def _rows(*parts: Vector) -> Vector:
    return np.vstack(np.broadcast_arrays(*_alike(*parts)))


def _scale(x: Vector, center: Any = True, scale: Any = True) -> Vector:
    x = x - (x.mean() if center else 0)
    return np.asarray(x / (np.sqrt((x**2).sum() / (x.size - 1)) if scale else 1))


def _cut(x: Vector, breaks: Vector, right: Any = True) -> Vector:
    """The number of each value's interval, which is what R's ergm makes of a cut."""
    if breaks.size == 1:
        check_length(float(breaks.item()))
        breaks = np.linspace(x.min(), x.max(), int(breaks.item()) + 1)
        breaks[[0, -1]] = -np.inf, np.inf
    found = np.searchsorted(np.sort(breaks), x, side="left" if right else "right")
    return np.where((found > 0) & (found < breaks.size), found, np.nan)


def _collapse_smallest(x: Vector, n: Any, into: Vector) -> Vector:
    _, codes, sizes = np.unique(x, return_inverse=True, return_counts=True)
    return np.where(np.isin(codes, np.argsort(sizes, kind="stable")[: int(n)]), *_alike(into, x))


@_numeric
def _level_numbers(x: Vector) -> Vector:
    return np.where(np.isnan(x), np.nan, np.unique(x, return_inverse=True)[1] + 1)


def _numbers_a_factor(call: Call) -> bool:
    """R turns a factor into the numbers of its levels, not into their values."""
    inner = [operand.name for operand in call.operands if isinstance(operand, Call)]
    return call.name in ("as.numeric", "as.integer") and inner in (["factor"], ["as.factor"])


COMPARISONS = {"==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal}
COMPARISONS |= {">": np.greater, ">=": np.greater_equal}
UNARY: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ["abs", "exp", "floor", "log10", "log1p", "log2", "sign", "sqrt"]},
    **{name: getattr(np, name) for name in ["max", "mean", "median", "min", "sum"]},
    **{"ceiling": np.ceil, "as.integer": np.trunc, "as.numeric": np.asarray, "!": np.logical_not},
    "sd": lambda x: _scale(x, scale=False).std() * np.sqrt(x.size / (x.size - 1)),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["(", "I", "factor", "as.factor"], lambda x: x),
    **{name: _unary(function) for name, function in UNARY.items()},
    **{name: _comparison(function) for name, function in COMPARISONS.items()},
    **dict.fromkeys(["&", "&&"], _numeric(np.logical_and)),
    **dict.fromkeys(["|", "||"], _numeric(np.logical_or)),
    "+": _numeric(lambda *parts: sum(parts)),
    "-": _numeric(lambda left, right=None: -left if right is None else left - right),
    "*": _numeric(np.multiply),
    "/": _numeric(np.divide),
    "^": _numeric(np.power),
    "%%": _numeric(np.mod),
    "%/%": _numeric(np.floor_divide),
    "%in%": _comparison(np.isin),
    ":": _sequence,
    "as.character": as_text,
    "as.logical": lambda x: x.astype(float) != 0,
    "c": lambda *parts: np.concatenate([part.ravel("F") for part in _alike(*parts)]),
    "cbind": lambda *parts: _rows(*parts).T,
    "COLLAPSE_SMALLEST": _collapse_smallest,
    "cut": _cut,
    "diag": _diagonal,
    "ifelse": lambda test, yes, no: np.where(test, *_alike(yes, no)),
    "log": _numeric(lambda x, base=math.e: np.log(x) / np.log(base)),
    "matrix": _matrix,
    "paste": paste,
    "paste0": lambda *parts: paste(*parts, sep=""),
    "pmax": _numeric(lambda left, right: np.maximum(left, right)),
    "pmin": _numeric(lambda left, right: np.minimum(left, right)),
    "rbind": _rows,
    "rep": _repeat,
    "round": _numeric(lambda x, digits=0: np.round(x, int(digits))),
    "scale": _numeric(_scale),
    "seq": _sequence,
}


def names_in(node: Node) -> Iterator[str]:
    if isinstance(node, Name):
        yield node.name
    elif isinstance(node, Call):
        for operand in node.operands:
            yield from names_in(operand)


def compute(node: Node, columns: Mapping[str, Vector]) -> Vector:
    """The value of an expression whose names are `columns`."""
    if isinstance(node, Constant) and isinstance(node.value, str):
        check_limit(len(node.value), LONGEST_TEXT, "characters in one text")
        return np.asarray(node.value, np.dtypes.StringDType())
    if isinstance(node, Constant) and node.value is not None:
        return np.asarray(node.value)
    if isinstance(node, Name) and node.name in columns:
        return columns[node.name]
    if not isinstance(node, Call):
        raise InputError(f"{node.text} has no value here. A formula cannot use variables: write the value.")
    if node.name not in FUNCTIONS:
        raise InputError(
            f"{node.name}() is not among the functions that a formula may use."
            f"{suggestion(node.name, FUNCTIONS)} Put the values in the node table instead."
        )
    function = _level_numbers if _numbers_a_factor(node) else FUNCTIONS[node.name]
    parts, named, size = [], {}, 0
    limit = 4 * max([MOST_VALUES, *(column.size for column in columns.values())])
    for keyword, operand in node.arguments:
        value = compute(operand, columns)
        size += value.size
        check_length(size, limit)
        if keyword is None or node.name in ("c", "cbind", "rbind"):
            parts.append(value)
        else:
            named["start" if keyword == "from" else keyword] = value
    # A matrix and a column would broadcast to their outer product.
    if len({part.shape for part in [*parts, *named.values()] if part.size > 1}) > 1 and node.name not in (
        "c",
        "%in%",
        "cut",
    ):
        raise InputError(f"{node.text}: the parts differ in length.")
    try:
        with np.errstate(all="ignore"):
            result = np.asarray(function(*parts, **named))
    except InputError:
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = "it needs numbers, not text" if any(map(is_text, parts)) else "check its arguments"
        raise InputError(f"cannot work out {node.text}: {cause}.") from error
    if not result.size:
        raise InputError(f"{node.text} has no values.")
    check_length(result.size, limit)
    return result
