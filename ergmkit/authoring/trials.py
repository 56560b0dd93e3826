"""Toggles in small random graphs, which hold a term to its direct count, to itself and to its promises."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.engine.state import State
from ergmkit.errors import InputError, listing
from ergmkit.network import Network
from ergmkit.terms.combining import each

MOST_NODES = 10
"""That have ties in one trial."""
DENSITIES = (0.15, 0.3, 0.0, 0.5, 0.1, 0.75, 0.2, 1.0)
FAILURES_COMPARED = 8
N_SHUFFLES = 4

Count = Callable[[IntArray], ArrayLike]


class Trial(NamedTuple):
    ties: IntArray
    """In the order in which they are added."""
    pair: IntArray
    """One row, which is not among the ties."""
    shuffle: int


class Fault(Exception):
    """What is wrong in one trial."""


@attrs.frozen(eq=False, slots=False)
class Subject:
    term: BoundTerm
    network: Network
    count: Count | None = None
    interpreted: BoundTerm | None = None
    """The same term as plain Python, if `term` is compiled."""

    def find_fault(self, trials: int, rng: np.random.Generator) -> str | None:
        """What is wrong, with the smallest graph found that shows it."""
        found: list[Trial] = []
        if fault := self._bad_declaration():
            return fault
        with _ignored_errors() as ignored:

            def fault_in(trial: Trial) -> str | None:
                ignored.clear()
                try:
                    self._run(trial)
                except (Fault, InputError) as error:
                    ignored.append(str(error).replace(f"the term {self.term.source} ", "it ", 1).rstrip("."))
                return ignored[0] if ignored else None

            for number in range(trials * bool(self.network.n_pairs)):
                trial = self._draw(number, rng)
                if fault_in(trial):
                    found.append(_shrunk(trial, fault_in))
                    if len(found) == FAILURES_COMPARED or not len(found[-1].ties):
                        break
            if not found:
                return None
            trial = min(found, key=lambda trial: len(trial.ties))
            return f"{fault_in(trial) or 'it gives other results each time'}.\n{self._shown(trial)}"

    def find_observed_fault(self) -> str | None:
        """The observed ties in two orders, since small graphs have no high degrees."""
        edges = self.network.edges
        try:
            self._same_total(*(self._state(ties).statistics for ties in (edges, edges[::-1])))
        except Fault as fault:
            return f"in the observed network, {fault}."
        return None

    def _bad_declaration(self) -> str | None:
        term, classes = self.term, self.term.classes
        if classes is not None and not (
            np.shape(classes) == (self.network.n_nodes,)
            and classes.dtype.kind in "iu"
            and (classes >= 0).all()
        ):
            return "classes must hold a whole number from 0 up for each node."
        for field in ("empty", "lower", "upper"):
            if np.shape(getattr(term, field)) not in ((), (1,), (len(term.names),)):
                return f"{field} must be one number, or one for each statistic."
        return None

    def _draw(self, number: int, rng: np.random.Generator) -> Trial:
        network = self.network
        modes = list(pairwise(sorted({0, network.n_mode1 or 0, network.n_nodes})))
        size = int(rng.integers(4, MOST_NODES + 1)) // len(modes)
        nodes = [low + rng.choice(high - low, min(size, high - low), replace=False) for low, high in modes]
        pairs = np.stack(np.meshgrid(nodes[0], nodes[-1]), -1).reshape(-1, 2)
        pairs = rng.permutation(pairs[(np.not_equal if network.directed else np.less)(*pairs.T)])
        kept = rng.random(len(pairs) - 1) < DENSITIES[number % len(DENSITIES)]
        return Trial(pairs[1:][kept], pairs[:1], int(rng.integers(N_SHUFFLES)))

    def _state(self, ties: IntArray, term: BoundTerm | None = None) -> State:
        state = State(self.network.n_nodes, self.network.directed, self.network.n_mode1, [term or self.term])
        state.toggle_pairs(ties)
        return state

    def _change(self, ties: IntArray, pair: IntArray, term: BoundTerm | None = None) -> FloatArray:
        return np.asarray(self._state(ties, term).changes(pair)[0])

    def _run(self, trial: Trial) -> None:
        ties, pair, state = trial.ties, trial.pair, self._state(trial.ties)
        before, change = state.statistics, state.changes(pair)[0]
        self._same(change, np.nan_to_num(change, posinf=0, neginf=0), "its change in {name} is {0}")
        if self.interpreted:
            plain = self._change(ties, pair, self.interpreted)
            self._same(change, plain, "its change in {name} is {0} when compiled, but {1} as plain Python")
        if self.count:
            self._against_count(self.count, trial, before, change)
        state.toggle_pairs(pair)
        after, back = state.statistics, state.changes(pair)[0]
        self._same(
            change,
            back,
            "its change in {name} is {0} while the tie is absent, but {1} while it is present. Both must be "
            "the statistic with the tie minus the statistic without it",
        )
        self._same_total(after, self._state(np.vstack([pair, ties[::-1]])).statistics)
        self._within_bounds(before, after)
        removed = ties[::2]
        state.toggle_pairs(removed)
        fresh, asked = self._state(np.vstack([ties[1::2], pair])), np.vstack([pair, ties])
        self._same_total(state.statistics, fresh.statistics)
        self._same(
            state.changes(asked),
            fresh.changes(asked),
            "a change in {name} is {0} once some ties have been removed, but {1} in the same graph built "
            "afresh. Its own state is out of date",
        )
        self._keeps_promises(trial, change, after)

    def _against_count(self, count: Count, trial: Trial, before: FloatArray, change: FloatArray) -> None:
        without, with_tie = (self._counted(count, ties) for ties in (trial.ties, np.vstack(trial[:2])))
        wanted = with_tie - without
        sign = ". The sign is wrong" * bool(np.allclose(change, -wanted))
        self._same(change, wanted, "its change in {name} is {0}, but the direct count changes by {1}" + sign)
        hint = ". Set `empty` to its value without ties" * (not len(trial.ties))
        self._same(before, without, "{name} is {0}, but the direct count is {1}" + hint)

    def _counted(self, count: Count, ties: IntArray) -> FloatArray:
        matrix = np.zeros((self.network.n_nodes,) * 2, np.int64)
        matrix[ties[:, 0], ties[:, 1]] = 1
        try:
            found = np.ravel(count(matrix if self.network.directed else matrix + matrix.T)).astype(float)
        except Exception as error:
            raise Fault(f"its direct count raised {error!r}") from error
        if len(found) != len(self.term.names):
            raise Fault(f"its direct count has {len(found)} values, for {len(self.term.names)} statistics")
        return found

    def _within_bounds(self, *rows: FloatArray) -> None:
        for values in rows:
            allowed = values.clip(each(self.term, "lower"), each(self.term, "upper"))
            self._same(values, allowed, "{name} reaches {0}, which is past its declared bound of {1}")

    def _keeps_promises(self, trial: Trial, change: FloatArray, total: FloatArray) -> None:
        term, ties, ends = self.term, trial.ties, trial.pair[0]
        if term.classes is not None:
            swapped = self._shuffles[trial.shuffle][np.vstack(trial[:2])]
            self._same(
                total,
                self._state(swapped).statistics,
                "it declares that nodes of one class are exchangeable, but with the tie {name} is {0}, and "
                "{1} once such nodes are swapped",
            )
        touching = ties[np.isin(ties, ends).any(1)]
        near, far = (set(touching[(touching == end).any(1)].ravel().tolist()) for end in ends)
        if term.reach == Reach.NETWORK or (term.reach != Reach.PAIR and near & far):
            return
        simpler, where = ties[:0], "in the empty graph"
        if term.reach == Reach.DEGREES:
            simpler, where = (
                self._with_other_neighbours(touching, ends),
                "in a graph with the same two degrees",
            )
        self._same(
            change,
            self._change(simpler, trial.pair),
            f"it declares the reach {term.reach.name.lower()!r}, but its change in {{name}} is {{0}} here "
            f"and {{1}} {where}",
        )

    def _with_other_neighbours(self, ties: IntArray, ends: IntArray) -> IntArray:
        """Move every node but the two ends to the next such node of its mode."""
        moved = np.arange(self.network.n_nodes)
        for mode in np.split(moved.copy(), [self.network.n_mode1 or 0]):
            others = mode[(mode != ends[0]) & (mode != ends[1])]
            moved[others] = np.roll(others, 1)
        return moved[ties]

    @cached_property
    def _shuffles(self) -> IntArray:
        """Permutations of the nodes within each class and mode."""
        nodes, rng = np.arange(self.network.n_nodes), np.random.default_rng(0)
        groups = 2 * np.asarray(self.term.classes, np.int64) + (nodes < (self.network.n_mode1 or 0))
        shuffles = np.empty((N_SHUFFLES, len(nodes)), np.int64)
        for shuffle in shuffles:
            shuffle[np.argsort(groups, kind="stable")] = np.argsort(groups + rng.random(len(nodes)) / 2)
        return shuffles

    def _same_total(self, first: FloatArray, second: FloatArray) -> None:
        self._same(
            first,
            second,
            "{name} comes to {0} or to {1}, depending on the order in which the ties are toggled. "
            "A case is missing from its change, or is counted wrongly",
        )

    def _same(self, first: FloatArray, second: FloatArray, fault: str) -> None:
        size = np.maximum(np.abs(first), np.abs(second))
        with np.errstate(invalid="ignore"):
            wrong = ~(np.abs(first - second) <= 1e-7 * (size + 10)) | np.isinf(size)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0])
            numbers = (f"{values[at] + 0:.8g}" for values in (first, second))
            raise Fault(fault.format(*numbers, name=self.term.names[at[-1]]))

    def _shown(self, trial: Trial) -> str:
        network = self.network
        joint = " -> " if network.directed else " - "
        ties, pair = (
            listing((joint.join(map(str, row)) for row in rows.tolist()), 100) for rows in trial[:2]
        )
        lines = [f"The smallest failing graph found is {network.kind}, with nodes numbered from 0:"]
        lines += [f"    ties:  {ties or 'none'}", f"    pair:  {pair}"]
        nodes = np.unique(np.vstack(trial[:2])).tolist()
        for name, attribute in network.attributes.items():
            if name in self.term.source or isinstance(network.attributes, Invented):
                lines.append(f"    {name}:  " + ", ".join(f"{k}: {attribute.values[k]}" for k in nodes))
        return "\n".join(lines)


class Invented(dict[str, Any]):
    """Data under whatever name a term asks for."""

    def __init__(self, invent: Callable[[], Any]) -> None:
        self._invent = invent

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self._invent())


def _shrunk(trial: Trial, fault_in: Callable[[Trial], object]) -> Trial:
    """Drop ties while it still fails. The fault may lie in an earlier toggle, which then becomes the pair."""
    while smaller := next(filter(fault_in, _smaller(trial)), None):
        trial = smaller
    return trial


def _smaller(trial: Trial) -> Iterator[Trial]:
    ties = range(len(trial.ties))
    for at in ties:
        yield trial._replace(ties=trial.ties[:at], pair=trial.ties[at : at + 1])
    for at in ties:
        yield trial._replace(ties=np.delete(trial.ties, at, axis=0))
    for at in ties:
        yield trial._replace(ties=np.delete(trial.ties, at, axis=0), pair=trial.ties[at : at + 1])


@contextmanager
def _ignored_errors() -> Iterator[list[str]]:
    """Cython prints an error in a `noexcept` method, such as a failed bounds check, and carries on."""
    seen: list[str] = []
    hooks = sys.unraisablehook, sys.excepthook
    sys.unraisablehook = lambda event: seen.append(f"it raised {event.exc_value!r} in {event.object}")
    sys.excepthook = lambda *error: None
    try:
        yield seen
    finally:
        sys.unraisablehook, sys.excepthook = hooks
