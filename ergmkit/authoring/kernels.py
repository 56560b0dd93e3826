"""Kernels that call a term's function: compiled by numba where it can be, and else as a callback."""

from __future__ import annotations

import functools
import importlib.util
import logging
import pickle
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.authoring.arguments import Arguments
from ergmkit.authoring.view import FunctionKernel, GraphView
from ergmkit.terms.partners import TYPES

NO_NUMBA = 'To compile it, install numba. In a clone of ergmkit, run: pip install ".[numba]"'
AT_ENDS = {"numbers": "({0}[i], {0}[j])", "levels": "({0}[i], {0}[j])", "pairs": "{0}[i, j]"}

_compiled: dict[object, Any] = {}
_lock = threading.Lock()


class TermFailure(Exception):
    def __repr__(self) -> str:
        return str(self)


def failure(function: Callable[..., Any], error: BaseException, where: str) -> TermFailure:
    """The error, with the last line of the author's file that it passed through."""
    file = function.__code__.co_filename
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = f", on line {frames[-1].lineno} of {Path(file).name}" if frames else ""
    code = f": {frames[-1].line}" if frames and frames[-1].line else ""
    found = TermFailure(f"{type(error).__name__}: {error} ({where}{line}{code})")
    found.__cause__ = error
    return found


@functools.cache
def _say_once(name: str, advice: str) -> None:
    logging.getLogger("ergmkit").warning(f"The term {name} runs as plain Python, which is slow. {advice}")


def _fingerprint(function: Callable[..., Any]) -> object:
    """The code with the globals that it reads, since numba freezes those. Copies on a worker share it."""
    import cloudpickle

    try:
        return cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError, ValueError):
        return object()


@attrs.frozen(eq=False, slots=False)
class FunctionKernels:
    """Builds a kernel for each chain."""

    term: Any
    """Holds the `function`, so that this can be pickled by the term's name."""
    arguments: Arguments
    width: int | None
    """None if the function returns a single number."""
    directed: bool
    compile: bool
    of_pairs: bool = False
    """Whether the function takes the values at the two ends, in place of the graph and the pair."""

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __call__(self) -> FunctionKernel:
        return FunctionKernel(
            self._call, self._explain, self.width or 1, self._cached_types, *self.machine_code
        )

    @functools.cached_property
    def _call(self) -> Callable[[GraphView, int, int], Any]:
        function, values, roles = self.term.function, self.arguments.values, self.arguments.roles
        if not self.of_pairs:
            given = tuple(values.values())
            return lambda graph, i, j: function(graph, i, j, *given)
        return lambda graph, i, j: np.ravel(function(**at_pairs(values, roles, np.array([[i], [j]]))))

    def _explain(self, error: BaseException | None, i: int, j: int) -> object:
        if error is None:
            return f"at i={i}, j={j} it fails when compiled, but not as plain Python. Look for an overflow."
        return (
            failure(self.term.function, error, f"at i={i}, j={j}") if isinstance(error, Exception) else error
        )

    @functools.cached_property
    def _cached_types(self) -> list[int]:
        """The types of shared partner that the function seems to count. This changes only its speed."""
        code = self.term.function.__code__
        if "shared_partners" not in code.co_names:
            return []
        words = [word for word in (*code.co_consts, *self.arguments.values.values()) if isinstance(word, str)]
        return [at for at, word in enumerate(TYPES) if self.directed and word in words] or [0]

    @functools.cached_property
    def machine_code(self) -> tuple[int, IntArray] | tuple[()]:
        """Its address and the slots that say where the arguments are, or nothing for a callback."""
        function = self.term.function
        if not self.compile:
            return ()
        if importlib.util.find_spec("numba") is None:
            _say_once(self.term.title, NO_NUMBA)
            return ()
        from ergmkit.authoring.jit import compile_call

        sources, constants, slots = self._layout()
        key = (_fingerprint(function), tuple(sources), repr(constants), self.width)
        with _lock:
            if key not in _compiled:
                _compiled[key] = compile_call(function, sources, constants, self.width)
        if isinstance(_compiled[key], str):
            _say_once(self.term.title, f"numba cannot compile it: {_compiled[key]}")
            return ()
        return _compiled[key].address, np.array([*slots, 0], np.int64)

    @functools.cached_property
    def _arrays(self) -> dict[str, Any]:
        """The numeric arguments, which the machine code reads in place."""
        values = self.arguments.values.items()
        return {name: np.atleast_1d(value) for name, value in values if np.asarray(value).dtype.kind in "bif"}

    def _layout(self) -> tuple[list[str], list[Any], list[int]]:
        """Source text for each argument. It holds no value, so other values need no new compilation."""
        sources: list[str] = [] if self.of_pairs else ["graph", "i", "j"]
        constants: list[Any] = []
        slots: list[int] = []
        for name, value in self.arguments.values.items():
            array = self._arrays.get(name)
            if array is None:
                sources.append(f"constant{len(constants)}")
                constants.append(value)
                continue
            shape = "".join(f"slots[{len(slots) + 1 + axis}], " for axis in range(array.ndim))
            source = (
                f"array_at(slots[{len(slots)}], ({shape}), np.{array.dtype.name.replace('bool', 'bool_')})"
            )
            slots += [array.ctypes.data, *array.shape]
            role = self.arguments.roles[name]
            form = AT_ENDS[role] if role and self.of_pairs else "{0}" if np.ndim(value) else "{0}[0]"
            sources.append(form.format(source))
        return sources, constants, slots


def at_pairs(values: dict[str, Any], roles: dict[str, str | None], ends: IntArray) -> dict[str, Any]:
    """The arguments of a function of pairs, whose tails and heads are the two rows of `ends`."""
    return {
        name: value[ends[0], ends[1]] if roles[name] == "pairs" else value[ends] if roles[name] else value
        for name, value in values.items()
    }
