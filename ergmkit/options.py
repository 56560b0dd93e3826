"""Calls a record, plugin or function with options from a mapping, checked against its signature."""

from __future__ import annotations

import functools
import inspect
import math
import numbers
import os
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import attrs

from ergmkit.errors import InputError, listing, located, suggestion

T = TypeVar("T")

_WORDS: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    Path: "a path in quotes",
    os.PathLike: "a path in quotes",
}
_LISTS = (list, tuple, Sequence, Collection, Iterable)
_UNIONS = (typing.Union, types.UnionType)


@attrs.frozen
class Option:
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


class _Mismatch(Exception):
    """A value is not of the type asked for."""


@functools.cache
def options_of(target: Callable[..., Any]) -> dict[str, Option]:
    """The named parameters of a class or function. A `**` entry means that it takes any others too."""
    names = getattr(sys.modules.get(getattr(target, "__module__", "")), "__dict__", {})
    return {
        "**" if parameter.kind is parameter.VAR_KEYWORD else name: Option(
            _resolved(parameter.annotation, names), parameter.default
        )
        for name, parameter in inspect.signature(target).parameters.items()
        if parameter.kind is not parameter.VAR_POSITIONAL
    }


def check_keys(keys: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first key that is not known, and offer the nearest."""
    for key in keys:
        if key not in known:
            choices = f"Known keys: {listing(known, 30)}." if known else "It takes no options."
            raise InputError(f"unknown key {key!r}.{suggestion(str(key), known)} {choices}")


def checked(target: Callable[..., Any], values: Mapping[str, Any], skip: int = 0) -> dict[str, Any]:
    """Keyword arguments for `target`, whose first `skip` parameters the caller supplies."""
    options = dict(list(options_of(target).items())[skip:])
    others = options.pop("**", None)
    if others is None:
        check_keys(values, options)
    for key, option in options.items():
        if option.required and key not in values:
            raise InputError(f"the key {key!r} is required.")
    return {
        key: check_value(key, value, options[key].annotation) if key in options else value
        for key, value in values.items()
    }


def build(record: Callable[..., T], values: Mapping[str, Any]) -> T:
    """Make a record or plugin. What its own validators refuse is bad input too."""
    arguments = checked(record, values)
    try:
        return record(**arguments)
    except (ValueError, TypeError) as error:
        raise InputError(str(error.args[0] if error.args else error)) from None


def check_value(key: str, value: Any, annotation: Any) -> Any:
    """`value` as the type that `annotation` names."""
    try:
        with located(key):
            return _converted(value, annotation)
    except _Mismatch:
        words = [word for member in _members(annotation) for word in _literals(member)]
        hint = suggestion(value, map(str, words)) if isinstance(value, str) else ""
        shown = str(value).lower() if isinstance(value, bool) else reprlib.repr(value)
        raise InputError(f"{key} must be {describe(annotation)}, not {shown}.{hint}") from None


def describe(annotation: Any) -> str:
    """A type in a user's words."""
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in _UNIONS:
        return " or ".join(dict.fromkeys(describe(kind) for kind in arguments if kind is not type(None)))
    if origin is Literal:
        return " or ".join(map(repr, arguments))
    if origin in _LISTS:
        return "a list" + (
            f" (each {describe(arguments[0])})" if arguments and arguments[0] is not Any else ""
        )
    if origin in (dict, Mapping) or (isinstance(origin, type) and attrs.has(origin)):
        return "a table"
    return _WORDS.get(origin) or f"a {getattr(origin, '__name__', origin)} object"


def positive(record: object, field: attrs.Attribute[Any], value: float | None) -> None:
    """An attrs validator for an optional amount."""
    check_amount(field.name, value)


def check_amount(key: str, value: Any) -> None:
    """Refuse all but None and a number above 0."""
    if value is not None and not check_value(key, value, float) > 0:
        raise InputError(f"{key} must be above 0, not {value}.")


def checked_count(key: str, value: Any, least: int = 1) -> int:
    """`value` as a whole number from `least` up."""
    whole: int = check_value(key, value, int)
    if whole < least:
        raise InputError(f"{key} must be {least} or more, not {whole}.")
    return whole


def at_least(least: int) -> Callable[[object, attrs.Attribute[Any], int | None], object]:
    """An attrs validator for an optional count."""
    return lambda record, field, value: value is None or checked_count(field.name, value, least)


def _resolved(annotation: Any, names: dict[str, Any]) -> Any:
    """The type behind an annotation; Any if it names what only a type checker imports."""
    if annotation is inspect.Parameter.empty:
        return Any
    try:
        return typing.get_type_hints(types.SimpleNamespace(__annotations__={"x": annotation}), names)["x"]
    except (NameError, TypeError, AttributeError):
        return Any


def _members(annotation: Any) -> tuple[Any, ...]:
    return typing.get_args(annotation) if typing.get_origin(annotation) in _UNIONS else (annotation,)


def _literals(annotation: Any) -> tuple[Any, ...]:
    return typing.get_args(annotation) if typing.get_origin(annotation) is Literal else ()


def _converted(value: Any, annotation: Any) -> Any:
    members = _members(annotation)
    if type(value) in members and not isinstance(value, float):
        return value
    takes_table = any(typing.get_origin(member) in (dict, Mapping) for member in members)
    takes_list = any(typing.get_origin(member) is list for member in members)
    if (takes_table or takes_list) and hasattr(value, "to_dict"):
        # A pandas Series with names counts by name, and never by position.
        named = value.to_dict()
        value = named if all(isinstance(key, str) for key in named) else value
    for member in members:
        try:
            return _as_single(value, member)
        except _Mismatch:
            continue
    raise _Mismatch


def _as_single(value: Any, annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is Any:
        return value
    if origin is Literal:
        if any(type(value) is type(choice) and value == choice for choice in arguments):
            return value
    elif origin in (bool, int, float) or origin in _LISTS:
        plain = value.tolist() if hasattr(value, "tolist") else value  # NumPy and pandas values.
        return _as_list(plain, origin, arguments) if origin in _LISTS else _as_number(plain, origin)
    elif origin in (dict, Mapping):
        if isinstance(value, Mapping):
            kind = arguments[1] if arguments else Any
            return {key: check_value(key, item, kind) for key, item in value.items()}
    elif origin is Path and isinstance(value, str):
        return Path(value)
    elif not isinstance(origin, type) or _is_protocol(origin) or isinstance(value, origin):
        return value
    elif attrs.has(origin) and isinstance(value, Mapping):
        return build(origin, value)
    raise _Mismatch


def _is_protocol(kind: type) -> bool:
    return bool(getattr(kind, "_is_protocol", False))


def _as_number(value: Any, kind: type) -> Any:
    """Python counts true as 1, but in a spec that is a slip. 1e4 is a whole number."""
    if not isinstance(value, numbers.Real) or isinstance(value, bool) != (kind is bool):
        raise _Mismatch
    if isinstance(value, float) and (math.isnan(value) or (kind is int and not value.is_integer())):
        raise _Mismatch
    try:
        return kind(value)
    except OverflowError:
        raise _Mismatch from None


def _as_list(value: Any, origin: type, arguments: tuple[Any, ...]) -> Any:
    if not isinstance(value, list | tuple | range):
        raise _Mismatch
    fixed = origin is tuple and arguments and arguments[-1] is not ...
    kinds = arguments if fixed else (arguments[:1] or (Any,)) * len(value)
    if len(kinds) != len(value):
        raise _Mismatch
    items = map(_converted, value, kinds)
    return list(items) if origin is list else tuple(items)
