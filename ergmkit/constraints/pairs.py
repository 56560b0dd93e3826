"""Constraints that fix some of the pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, IntArray
from ergmkit.binding import Context
from ergmkit.constraints.base import Constraint, SampleSpace, pair_names
from ergmkit.contracts import BoundTerm, Reach
from ergmkit.engine.state import State
from ergmkit.errors import InputError, located, suggestion
from ergmkit.formula import AttributeSpec, Formula, Levels, build
from ergmkit.limits import MAX_PAIRS_LISTED, MAX_PAIRS_VISITED, check_limit
from ergmkit.network import Network
from ergmkit.network.network import key_pairs, pairs_among, tidy_pairs
from ergmkit.space import PairSpace, joint_labels, pairs_in

MOST_CLASSES = 1500
CELLS_AT_ONCE = 1 << 21

Pairs = Any
"""The name of a dyad covariate, for its non-zero pairs, or rows of two node positions or ids."""


@attrs.frozen
class BlockDiagonal(Constraint):
    """Ties lie within the levels of an attribute. With noncontig='split', within each run of a level."""

    attr: AttributeSpec
    noncontig: Literal["merge", "split"] = "merge"

    def narrow(self, space: SampleSpace, context: Context) -> None:
        network, codes = space.network, context.factor(self.attr).codes
        if self.noncontig == "split":
            modes = np.split(codes, [network.n_mode1 or 0])
            codes = np.where(codes < 0, -1, joint_labels(codes + 1, np.concatenate([*map(_runs, modes)])))
        groups = _groups(codes)
        across = network.edges[groups[network.edges[:, 0]] != groups[network.edges[:, 1]]]
        if len(across):
            raise InputError(
                f"the observed network has ties between blocks: {pair_names(network, across)}. "
                "To hold those pairs as they are, use Dyads(vary=~nodematch(...))."
            )
        space.pairs = space.pairs.within(groups)


def _runs(codes: IntArray) -> IntArray:
    """For each node, how many runs of its level have begun so far."""
    order = np.argsort(codes, kind="stable")
    begun = np.cumsum((np.diff(codes, prepend=-2) != 0)[order])
    runs = np.empty(len(codes), np.int64)
    runs[order] = begun - begun[np.searchsorted(codes[order], codes[order])]
    return runs


def _groups(codes: IntArray) -> IntArray:
    """A node without a level is alone in its group."""
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


@attrs.frozen
class Blocks(Constraint):
    """The cells that `nodemix` would count with these arguments stay as observed."""

    attr: AttributeSpec
    levels: Levels = None
    levels2: Levels = False
    b1levels: Levels = None
    b2levels: Levels = None

    def narrow(self, space: SampleSpace, context: Context) -> None:
        if self.levels2 is False:
            raise InputError("it fixes nothing until levels2 names the cells to fix, as in nodemix.")
        arguments = attrs.asdict(self, recurse=False)
        if isinstance(self.levels2, np.ndarray) and self.levels2.dtype.kind in "iuf":
            arguments["levels2"] = self.levels2 != 0
        _keep_varying(space, [context.terms["nodemix"](**arguments).bind(context)], [])


@attrs.frozen
class Dyads(Constraint):
    """A pair is free if it changes no statistic of `fix`, or changes one of `vary`."""

    fix: Formula | None = None
    vary: Formula | None = None

    def narrow(self, space: SampleSpace, context: Context) -> None:
        if self.fix is None and self.vary is None:
            raise InputError("it needs fix= or vary=, each a formula of dyad-independent terms.")
        fix, vary = (list(context.bind(formula)) if formula else [] for formula in (self.fix, self.vary))
        for term in fix + vary:
            if term.reach != Reach.PAIR:
                raise InputError(f"only dyad-independent terms choose pairs, and {term.source} is not one.")
        # Groups need no table over pairs of levels, so there may be any number of them.
        if self.vary and not fix and [call.name for call in self.vary.calls] == ["nodematch"]:
            match: Any = build(self.vary.calls[0], context.terms)
            levels = match.keep if match.levels is None else match.levels
            space.pairs = space.pairs.within(_groups(context.factor(match.attr, levels).codes))
        else:
            _keep_varying(space, fix, vary)


def _keep_varying(space: SampleSpace, fix: list[BoundTerm], vary: list[BoundTerm]) -> None:
    network, n_fix = space.network, sum(len(term.names) for term in fix)
    state = State(network.n_nodes, network.directed, network.n_mode1, fix + vary)

    def varies(pairs: IntArray) -> BoolArray:
        found = []
        for part in np.array_split(pairs, len(pairs) * state.width // CELLS_AT_ONCE + 1):
            changed = state.changes(part) != 0
            found.append(changed[:, n_fix:].any(1) | (bool(fix) & ~changed[:, :n_fix].any(1)))
        return np.concatenate(found)

    everything = PairSpace.of(network)
    classes = [term.classes for term in fix + vary if term.classes is not None]
    kinds = joint_labels(everything.kind, *classes)
    if len(classes) < len(fix + vary) or kinds.max(initial=0) >= MOST_CLASSES:
        space.pairs = _listed(space.pairs, varies)
        return
    spans, members, _ = everything.blocks(kinds)
    examples = pairs_in(spans, members, np.random.default_rng(0))
    allowed = np.zeros((int(kinds.max(initial=0)) + 1,) * 2, bool)
    allowed[tuple(kinds[examples].T)] = varies(examples)
    space.pairs = space.pairs.between(kinds, allowed if network.directed else allowed | allowed.T)


def _listed(space: PairSpace, varies: Callable[[IntArray], BoolArray]) -> PairSpace:
    """Ask about every pair, and list those that vary or the others, whichever are fewer."""
    check_limit(space.size, MAX_PAIRS_VISITED, "pairs, which these terms do not sort into a few classes,")
    answers = [varies(pairs) for pairs in _bands(space)]
    n_free = sum(int(answer.sum()) for answer in answers)
    check_limit(min(n_free, space.size - n_free), MAX_PAIRS_LISTED, "pairs to list one by one")
    only = 2 * n_free <= space.size
    chosen = np.vstack([pairs[answer == only] for pairs, answer in zip(_bands(space), answers, strict=True)])
    chosen = tidy_pairs(chosen, space.directed)
    return space.only(chosen) if only else space.without(chosen)


def _bands(space: PairSpace) -> Iterator[IntArray]:
    """The free pairs, some at a time."""
    if space.size <= CELLS_AT_ONCE or space.only_listed or space.group.any():
        yield space.pairs()
        return
    nodes = np.arange(len(space.kind), dtype=np.int32)[:, None]
    for tails in np.array_split(nodes, len(nodes) ** 2 // CELLS_AT_ONCE + 1):
        pairs = np.argwhere(tails != nodes.T if space.directed else tails < nodes.T) + [tails[0, 0], 0]  # noqa: RUF005
        yield pairs[space.contains(pairs)]


@attrs.frozen
class FixedAs(Constraint):
    """These pairs stay as observed. Those in `present` must be ties, and those in `absent` must not."""

    fixed_dyads: Pairs = None
    present: Pairs = None
    absent: Pairs = None

    def narrow(self, space: SampleSpace, context: Context) -> None:
        network, given = space.network, attrs.asdict(self, recurse=False)
        if all(value is None for value in given.values()):
            raise InputError("it needs the pairs to fix, in fixed.dyads, present or absent.")
        fixed, present, absent = (_read(network, value, name) for name, value in given.items())
        for pairs, fault in (
            (present[pairs_among(present, absent)], "both present and absent"),
            (absent[pairs_among(absent, network.edges)], "absent, but tied in the observed network"),
            (
                present[~pairs_among(present, np.vstack([network.edges, network.missing]))],
                "present, but not tied in the observed network",
            ),
        ):
            if len(pairs):
                raise InputError(f"pairs are given as {fault}: {pair_names(network, pairs)}.")
        settled = pairs_among(network.missing, np.vstack([present, absent]))
        if settled.any():
            edges = tidy_pairs(np.vstack([network.edges, present]), network.directed)
            space.network = attrs.evolve(network, edges=edges, missing=network.missing[~settled])
        space.pairs = space.pairs.without(tidy_pairs(np.vstack([fixed, present, absent]), network.directed))


@attrs.frozen
class FixAllBut(Constraint):
    """All other pairs stay as observed."""

    free_dyads: Pairs

    def narrow(self, space: SampleSpace, context: Context) -> None:
        space.pairs = space.pairs.only(_read(space.network, self.free_dyads, "free.dyads"))


def _read(network: Network, given: Pairs, argument: str) -> IntArray:
    with located(argument.replace("_", ".")):
        if given is None:
            return network.edges[:0]
        if isinstance(given, str):
            values = network.dyad_values(given)
            shift = np.array([0, values.first_column])
            pairs = key_pairs(values.keys) if values.dense is None else np.argwhere(values.dense) + shift
            return tidy_pairs(pairs[pairs[:, 0] != pairs[:, 1]], network.directed)
        rows = np.atleast_2d(given)
        if rows.shape[1] != 2 or rows.dtype.kind == "b" or not isinstance(given, tuple | np.ndarray):
            raise InputError("give the name of a dyad covariate, or pairs as in rbind(c(1, 2), c(1, 3)).")
        pairs = tidy_pairs(_nodes(network, rows), network.directed)
        impossible = (pairs[:, 0] == pairs[:, 1]) | ~PairSpace.of(network).contains(pairs)
        if impossible.any():
            raise InputError(f"no tie can join {pair_names(network, pairs[impossible])}.")
        return pairs


def _nodes(network: Network, rows: Any) -> IntArray:
    """As in R, numbers are positions from 1."""
    if rows.dtype.kind in "iuf":
        wrong = rows[~((rows >= 1) & (rows <= network.n_nodes) & (rows == np.floor(rows)))]
        if len(wrong):
            raise InputError(
                f"numbers are positions from 1 to {network.n_nodes}, and {wrong[0]:g} is not one. "
                "Write the ids of nodes in quotes."
            )
        return np.asarray(rows - 1, np.int32)
    places = {name: place for place, name in enumerate(network.ids)}
    names = [str(name) for name in rows.ravel().tolist()]
    for name in names:
        if name not in places:
            raise InputError(f"no node is called {name!r}.{suggestion(name, places)}")
    return np.array([places[name] for name in names], np.int32)
