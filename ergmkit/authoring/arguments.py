"""A function's parameters as a term's arguments, and the values that the function is handed for them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.errors import InputError
from ergmkit.formula import AttributeSpec, label
from ergmkit.limits import MAX_MATRIX_CELLS, check_limit
from ergmkit.network.network import key_pairs
from ergmkit.terms.combining import joint_classes

NodeNumbers = Annotated[FloatArray, "numbers"]
"""In a formula, a numeric node attribute. In the function, its value at each node."""
NodeLevels = Annotated[IntArray, "levels"]
"""In a formula, a node attribute. In the function, the number of each node's level, from 0."""
PairNumbers = Annotated[FloatArray, "pairs"]
"""In a formula, the name of a dyad covariate. In the function, a matrix."""

ROLES = {
    "numbers": (AttributeSpec, "A numeric node attribute."),
    "levels": (AttributeSpec, "A node attribute."),
    "pairs": (str, "The name of a dyad covariate."),
}


def fields_of(function: Callable[..., Any], skip: int) -> dict[str, tuple[Any, Any]]:
    """A type and an attrs field for each parameter after the first `skip`. The default implies a type."""
    parameters = list(inspect.signature(function, eval_str=True).parameters.values())
    if len(parameters) < skip or any(each.kind > each.POSITIONAL_OR_KEYWORD for each in parameters):
        start = "start with graph, i and j, and " * bool(skip)
        raise InputError(f"its parameters must {start}be plain ones, without * or **.")
    fields = {}
    for parameter in parameters[skip:]:
        hint, default = parameter.annotation, parameter.default
        role = next((mark for mark in getattr(hint, "__metadata__", ()) if mark in ROLES), None)
        if hint is parameter.empty:
            hint = type(default) if type(default) in (bool, int, float) else Any
        hint, help = ROLES[role] if role else (hint, "")
        default = attrs.NOTHING if default is parameter.empty else default
        fields[parameter.name] = hint, attrs.field(default=default, metadata={"role": role, "help": help})
    return fields


def _frozen(values: Any) -> Any:
    array = np.ascontiguousarray(values).view()
    array.setflags(write=False)
    return array


@attrs.frozen(eq=False)
class Arguments:
    values: dict[str, Any]
    """What the function is handed: numbers, text and read-only arrays."""
    roles: dict[str, str | None]
    labels: dict[str, list[str]]
    """The levels of each argument that has them."""
    suffix: str
    """For the names of the statistics: the attributes, and the numbers that are not at their defaults."""
    classes: IntArray | None
    """Nodes that the arguments do not tell apart."""

    @classmethod
    def of(cls, term: Any, context: Context) -> Arguments:
        values: dict[str, Any] = {}
        labels, words = {}, []
        classes: list[IntArray | None] = [context.one_class]
        roles = {field.name: field.metadata["role"] for field in attrs.fields(type(term))}
        for field in attrs.fields(type(term)):
            name, given = field.name, getattr(term, field.name)
            if roles[name] == "numbers":
                covariate = context.covariate(given)
                values[name], word, kinds = _frozen(covariate.values), covariate.name, covariate.classes
            elif roles[name] == "levels":
                factor = context.factor(given)
                if (factor.codes < 0).any():
                    raise InputError(f'every node needs a level of {factor.name}. Use "level" or "drop".')
                values[name], word, kinds = _frozen(factor.codes.astype(np.int64)), factor.name, factor.codes
                labels[name] = list(factor.labels)
            elif roles[name] == "pairs":
                values[name], word, kinds = _frozen(_matrix(context, given)), given, None
            else:
                several = isinstance(given, tuple | np.ndarray)
                values[name] = _frozen(given) if several and np.asarray(given).dtype.kind in "bif" else given
                word = "" if several or given == field.default else label(given)
                kinds = classes[0]
            words.append(word)
            classes.append(kinds)
        return cls(
            values, roles, labels, "".join(f".{word}" for word in words if word), joint_classes(*classes)
        )


def _matrix(context: Context, name: str) -> FloatArray:
    values, n = context.dyad_values(name), context.network.n_nodes
    if values.dense is not None and not values.first_column:
        return values.dense
    check_limit(n * n, MAX_MATRIX_CELLS, f"cells in the matrix of {name}")
    matrix, (tails, heads) = np.zeros((n, n)), key_pairs(values.keys).T
    if values.dense is not None:
        first = values.first_column
        matrix[:first, first:], matrix[first:, :first] = values.dense, values.dense.T
    matrix[tails, heads] = values.values
    if not values.directed:
        matrix[heads, tails] = values.values
    return matrix


def called(function: Any, available: Mapping[str, Any], *first: Any) -> Any:
    """A function's result, given the available values that it names. Anything else is its own result."""
    if not callable(function):
        return function
    wanted = list(inspect.signature(function).parameters)[len(first) :]
    return function(*first, **{name: available[name] for name in wanted if name in available})
