"""Compiles a term's function with numba, into machine code that runs without the GIL."""

# The bodies are for numba, whose calls do not follow the signatures in its stubs.
# mypy: disable-error-code="call-arg, call-overload, no-untyped-call, untyped-decorator, var-annotated"
from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba import extending, types

from ergmkit.authoring.view import ACCESSORS
from ergmkit.terms.partners import TYPES

OUT, IN, EITHER = 0, 1, 3
"""As in abi.pxd."""


class ViewType(types.Opaque):
    """A pointer to the `View` of view.pyx."""


VIEW = ViewType("GraphView")
extending.register_model(ViewType)(extending.models.OpaqueModel)
SIGNATURE = types.intc(
    VIEW, types.int64, types.int64, types.CPointer(types.int64), types.CPointer(types.double)
)


def _accessor(name: str) -> types.ExternalFunction:
    llvmlite.binding.add_symbol(f"ergmkit_{name}", ACCESSORS[name])
    return types.ExternalFunction(f"ergmkit_{name}", types.int64(VIEW, *[types.int64] * 3))


_fact, _tied, _count_side, _list_side, _count_partners, _list_partners, _listed = map(_accessor, ACCESSORS)


@extending.intrinsic(prefer_literal=True)
def array_at(typing: Any, address: Any, shape: Any, dtype: Any) -> Any:
    """A read-only array on memory that outlives the call."""
    kind = types.Array(dtype.dtype, len(shape), "C", readonly=True)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, cell = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
        size = context.get_constant(types.intp, context.get_abi_sizeof(cell))
        lengths, strides = [builder.extract_value(values[1], axis) for axis in range(kind.ndim)], [size]
        for length in lengths[:0:-1]:
            strides.insert(0, builder.mul(strides[0], length))
        data = builder.inttoptr(values[0], cell.as_pointer())
        context.populate_array(array, data=data, shape=lengths, strides=strides, itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(types.int64, types.UniTuple(types.int64, len(shape)), dtype), generate


@extending.intrinsic
def _checked(typing: Any, answer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.if_then(builder.icmp_signed("<", values[0], values[0].type(0)), likely=False):
            context.call_conv.return_user_exc(builder, IndexError)
        return values[0]

    return types.int64(types.int64), generate


def _are_nodes(*arguments: Any) -> bool:
    return all(isinstance(argument, types.Integer) for argument in arguments)


def _define_fact(name: str, which: int) -> None:
    extending.overload_attribute(ViewType, name)(lambda graph: lambda graph: _fact(graph, which, 0, 0))


def _define_side(prefix: str, side: int) -> None:
    def degree(graph: Any, node: Any) -> Any:
        return _checked(_count_side(graph, node, side, 0))

    def neighbours(graph: Any, node: Any) -> Any:
        size = _checked(_list_side(graph, node, side, 0))
        return array_at(_listed(graph, 0, 0, 0), (size,), np.int32)

    @extending.overload_method(ViewType, f"{prefix}degree")
    def _degree(graph: Any, node: Any) -> Any:
        return degree if _are_nodes(node) else None

    @extending.overload_method(ViewType, f"{prefix}neighbours")
    def _neighbours(graph: Any, node: Any) -> Any:
        return neighbours if _are_nodes(node) else None


for _which, _name in enumerate(("n_nodes", "n_ties", "n_mode1")):
    _define_fact(_name, _which)
for _prefix, _side in (("", EITHER), ("out_", OUT), ("in_", IN)):
    _define_side(_prefix, _side)


@extending.overload_attribute(ViewType, "directed")
def _directed(graph: Any) -> Any:
    def directed(graph: Any) -> Any:
        return _fact(graph, 3, 0, 0) != 0

    return directed


@extending.overload_method(ViewType, "has_tie")
def _has_tie(graph: Any, a: Any, b: Any) -> Any:
    def has_tie(graph: Any, a: Any, b: Any) -> Any:
        return _checked(_tied(graph, a, b, 0)) != 0

    return has_tie if _are_nodes(a, b) else None


def _type_reader(type: Any) -> Any:
    """A type that is spelt out in the call costs nothing when the call is made."""
    word = getattr(type, "literal_value", getattr(type, "value", type))
    if word in TYPES:
        number = TYPES.index(word)
        return extending.intrinsic(
            lambda typing, type: (
                types.int64(type),
                lambda context, *_: context.get_constant(types.int64, number),
            )
        )
    return numba.njit(lambda type: TYPES.index(type))


@extending.overload_method(ViewType, "shared_partners", prefer_literal=True)
def _shared_partners(graph: Any, a: Any, b: Any, type: Any = "OTP") -> Any:
    number = _type_reader(type)

    def count(graph: Any, a: Any, b: Any, type: Any = "OTP") -> Any:
        return _checked(_count_partners(graph, a, b, number(type)))

    return count if _are_nodes(a, b) else None


@extending.overload_method(ViewType, "partners", prefer_literal=True)
def _partners(graph: Any, a: Any, b: Any, type: Any = "OTP") -> Any:
    number = _type_reader(type)

    def listing(graph: Any, a: Any, b: Any, type: Any = "OTP") -> Any:
        size = _checked(_list_partners(graph, a, b, number(type)))
        return array_at(_listed(graph, 0, 0, 0), (size,), np.int32)

    return listing if _are_nodes(a, b) else None


def _jitted(function: Any, done: dict[Any, Any]) -> Any:
    """A compiled copy, which calls compiled copies of the plain functions of its own module."""
    if function not in done:
        names = dict(function.__globals__)
        copy = type(function)(
            function.__code__, names, function.__name__, function.__defaults__, function.__closure__
        )
        done[function] = numba.njit(copy, boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
        for name, helper in inspect.getclosurevars(function).globals.items():
            if inspect.isfunction(helper) and helper.__globals__ is function.__globals__:
                names[name] = _jitted(helper, done)
    return done[function]


def compile_call(
    function: Callable[..., Any], arguments: Sequence[str], constants: Sequence[Any], width: int | None
) -> Any:
    """A C function that stores `function(*arguments)`, which is one number if `width` is None.

    The arguments are our own source text, in terms of graph, i, j, slots and the constants. Returns the
    reason instead if numba cannot compile it.
    """
    targets = "out[0]" if width is None else "".join(f"out[{at}], " for at in range(width))
    source = (
        "def entry(graph, i, j, slots, out):\n"
        "    try:\n"
        f"        {targets} = function({', '.join(arguments)})\n"
        "    except Exception:\n"
        "        return 0\n"
        "    return 1\n"
    )
    names = {"np": np, "array_at": array_at, "__name__": __name__}
    names |= {f"constant{at}": constant for at, constant in enumerate(constants)}
    try:
        names["function"] = _jitted(function, {})
        exec(source, names)
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            return numba.cfunc(SIGNATURE)(names["entry"])
    except Exception as error:  # numba raises many kinds, and Python can still run the function.
        return _reason(error)


def _reason(error: Exception) -> str:
    """The first line of numba's account that says anything, and where in the author's code it applies."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    lines = (line.strip() for line in text.splitlines())
    first = next(
        (line for line in lines if line and not line.startswith(("Failed in", "- Resol"))), repr(error)
    )
    place = re.search(r'^File "(?!<string>)(.*)", line (\d+)', text, re.MULTILINE)
    return first + (f" (line {place[2]} of {Path(place[1]).name})" if place else "")
