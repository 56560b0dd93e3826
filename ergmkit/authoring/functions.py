"""The terms that the decorators make of functions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.authoring.arguments import Arguments, called
from ergmkit.authoring.kernels import FunctionKernels, at_pairs, failure
from ergmkit.binding import KINDS, Context
from ergmkit.constraints.base import pair_names
from ergmkit.contracts import BoundTerm, Closure, Reach, Term
from ergmkit.errors import InputError
from ergmkit.network.network import Kind
from ergmkit.space import PairSpace, joint_labels
from ergmkit.terms.combining import side_by_side
from ergmkit.terms.covariates import independent, signed
from ergmkit.terms.kernels.pairs import Mixing

MOST_CELLS = 1 << 23
"""In the tables of a function of pairs. Past this the function is called for each pair when it is needed."""
CELLS_AT_ONCE = 1 << 18

Amount = float | Sequence[float] | Callable[..., ArrayLike]


@attrs.frozen
class PairOptions:
    """The keywords of `pair_term`. A function among them is handed the term's arguments that it names."""

    name: str | None = None
    names: Sequence[str] | Callable[..., Sequence[str]] | None = None
    networks: Kind | Sequence[Kind] = ("undirected", "directed", "bipartite")
    count: Callable[..., ArrayLike] | None = None
    compile: bool = True


@attrs.frozen
class Options(PairOptions):
    """The keywords of `term`. Those that `BoundTerm` has mean the same."""

    empty: Amount = 0.0
    lower: Amount = -np.inf
    upper: Amount = np.inf
    reach: Literal["pair", "partners", "degrees", "network"] = "network"
    exchangeable: bool = False
    """Whether nodes differ only through the arguments, and never by their numbers."""
    closes: Closure | Collection[Closure] = ()


class FunctionTerm(Term):
    __slots__ = ()
    function: ClassVar[Callable[..., Any]]
    options: ClassVar[Any]
    title: ClassVar[str]
    """Its name in formulas."""

    def count(self, context: Context, ties: IntArray) -> ArrayLike | None:
        found: ArrayLike | None = called(self.options.count, Arguments.of(self, context).values, ties)
        return found

    def bind(self, context: Context) -> BoundTerm:
        options, network = self.options, context.network
        context.require("".join(kind for kind, word in KINDS.items() if word in _several(options.networks)))
        arguments = Arguments.of(self, context)
        known = {"n_nodes": network.n_nodes, **arguments.values, **arguments.labels}
        parts = called(options.names, known)
        stem = self.title + arguments.suffix
        names = [stem] if parts is None else [f"{stem}.{part}" for part in parts]
        width = None if parts is None else len(names)
        kernels = FunctionKernels(self, arguments, width, network.directed, options.compile)
        return self.declare(context, names, kernels, known)

    def declare(
        self, context: Context, names: list[str], kernels: FunctionKernels, known: dict[str, Any]
    ) -> BoundTerm:
        options = self.options
        amounts = {}
        for key in ("empty", "lower", "upper"):
            amounts[key] = np.array(called(getattr(options, key), known), float)
            if amounts[key].shape not in ((), (len(names),)):
                raise InputError(f"{key} must be one number, or one for each of its {len(names)} statistics.")
        return BoundTerm(
            names,
            kernels,
            amounts["empty"],
            Reach[options.reach.upper()],
            kernels.arguments.classes if options.exchangeable else None,
            amounts["lower"],
            amounts["upper"],
            frozenset(_several(options.closes)),
        )


class PairFunctionTerm(FunctionTerm):
    """The function sees no node numbers, so it is enough to ask it about one pair of each two classes."""

    __slots__ = ()

    def declare(
        self, context: Context, names: list[str], kernels: FunctionKernels, known: dict[str, Any]
    ) -> BoundTerm:
        arguments, space = kernels.arguments, PairSpace.of(context.network)
        nodes = np.arange(context.network.n_nodes)
        codes = joint_labels(space.kind, nodes if arguments.classes is None else arguments.classes)
        size = int(codes.max(initial=0)) + 1
        if size**2 * len(names) > MOST_CELLS:
            ends = np.random.default_rng(0).integers(len(nodes), size=(2, CELLS_AT_ONCE // len(names)))
            self._values(context, arguments, ends[:, _possible(context, ends)], len(names))
            return independent(names, attrs.evolve(kernels, of_pairs=True), classes=arguments.classes)
        first, last = np.zeros((2, size), int)
        first[codes[::-1]], last[codes] = nodes[::-1], nodes
        tables = np.zeros((len(names), size * size))
        for cells in np.array_split(np.arange(size * size), size * size // CELLS_AT_ONCE + 1):
            ends = np.array([first[cells // size], last[cells % size]])
            possible = _possible(context, ends)
            tables[:, cells[possible]] = self._values(context, arguments, ends[:, possible], len(names))
        codes = codes.astype(np.int32)
        parts = [
            signed(
                independent([name], partial(Mixing, codes, codes, table), classes=arguments.classes), table
            )
            for name, table in zip(names, tables.reshape(-1, size, size), strict=True)
        ]
        return side_by_side(parts)

    def _values(self, context: Context, arguments: Arguments, ends: IntArray, width: int) -> FloatArray:
        """A row for each statistic, and a column for each pair."""
        function = type(self).function

        def at(ends: IntArray) -> FloatArray:
            try:
                with np.errstate(all="ignore"):
                    result = function(**at_pairs(arguments.values, arguments.roles, ends))
                rows = [result] if self.options.names is None else list(result)
                if len(rows) != width:
                    raise ValueError(f"it returned {len(rows)} arrays, but has names for {width}")
                return np.array([np.broadcast_to(row, ends.shape[1]) for row in rows], float)
            except Exception as error:
                raise InputError(f"it failed: {failure(function, error, 'for arrays of pairs')}") from error

        def refuse(wrong: Any, fault: str) -> None:
            if wrong.any():
                raise InputError(f"{fault} for {pair_names(context.network, ends.T[wrong.any(0)][:3])}.")

        values = at(ends)
        refuse(~np.isfinite(values), "it is not a finite number")
        if context.kind == "U":
            refuse(
                ~np.isclose(values, at(ends[::-1])), "the network is undirected, but the ends' order matters"
            )
        if ends.shape[1] > 1:
            alone = np.isclose(values[:, -1:], at(ends[:, -1:]))
            if not (alone.all() and np.allclose(values[:, :1], at(ends[:, :1]))):
                raise InputError("a pair's value must not depend on the other pairs, as through a mean.")
        return values


def _possible(context: Context, ends: IntArray) -> Any:
    n_mode1 = context.network.n_mode1
    return ends[0] != ends[1] if n_mode1 is None else (ends[0] < n_mode1) & (ends[1] >= n_mode1)


def _several(words: Any) -> Collection[Any]:
    return [words] if isinstance(words, str) else list(words)
