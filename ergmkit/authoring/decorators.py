"""`term` and `pair_term`, which make a term of a function and register it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, overload

import attrs

from ergmkit.authoring.arguments import fields_of
from ergmkit.authoring.functions import FunctionTerm, Options, PairFunctionTerm, PairOptions
from ergmkit.contracts import Term
from ergmkit.errors import InputError, located
from ergmkit.options import build
from ergmkit.registry import is_installed, register

Function = Callable[..., Any]
RESERVED = ("bind", "count", "declare", "function", "options", "title")


class Decorator:
    def __init__(self, base: type[FunctionTerm], options: type[PairOptions], skip: int, text: str) -> None:
        self._base, self._options, self._skip, self.__doc__ = base, options, skip, text

    @overload
    def __call__(self, function: Function, /, **options: Any) -> type[Term]: ...
    @overload
    def __call__(self, /, **options: Any) -> Callable[[Function], type[Term]]: ...
    def __call__(self, function: Function | None = None, /, **options: Any) -> Any:
        if function is None:
            return lambda function: self(function, **options)
        function = getattr(function, "py_func", function)  # Already decorated by numba.
        if not inspect.isfunction(function):
            raise InputError(f"a term is made of a function, not {function!r}. Give options by keyword.")
        with located(f"the term {function.__name__}"):
            settings, fields = build(self._options, options), fields_of(function, self._skip)
            for name in fields:
                if name in RESERVED or name.startswith("_"):
                    raise InputError(f"a parameter cannot be called {name}. Rename it.")
        title = settings.name or function.__name__
        body = {"function": staticmethod(function), "options": settings, "title": title}
        body |= {"__doc__": function.__doc__}
        body |= {"__module__": function.__module__, "__qualname__": function.__qualname__}
        body |= {"__annotations__": {name: hint for name, (hint, _) in fields.items()}}
        body |= {name: field for name, (_, field) in fields.items()}
        made: type[Term] = attrs.frozen(type(function.__name__, (self._base,), body), slots=False)
        # A package offers its terms through its hook, and so under its own name.
        return made if is_installed(function.__module__) else register(made, title)


term = Decorator(
    FunctionTerm,
    Options,
    3,
    """Make a term of `function(graph, i, j, ...)`, which returns what adding the tie i -> j would change.

    `graph` never holds that tie. Further parameters are the term's arguments in a formula. The options are
    name, names, networks, count, empty, lower, upper, reach, exchangeable, closes and compile.
    """,
)
pair_term = Decorator(
    PairFunctionTerm,
    PairOptions,
    0,
    """Make a dyad-independent term of a NumPy function, which returns the value of each of many pairs.

    A node attribute comes as two rows: its values at the tails and at the heads. The options are name,
    names, networks, count and compile.
    """,
)
