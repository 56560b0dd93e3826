"""Every network of a small sample space, counted by its statistics.

Networks grow one node at a time. Those that differ only by swapping interchangeable nodes have the same
completions, so one of them is kept, with a weight. The pairs of the last nodes are walked through in full.
"""

from __future__ import annotations

import math
import threading
from collections import Counter
from collections.abc import Hashable
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.engine.census import RowCounts, relabel
from ergmkit.errors import InputError
from ergmkit.limits import MAX_ENUMERATED_CELLS, MAX_ENUMERATED_NETWORKS, MAX_ENUMERATED_PAIRS
from ergmkit.model import Model
from ergmkit.numerics.importance import Family
from ergmkit.space import joint_labels
from ergmkit.work import Work

Masks = NDArray[np.uint64]

MOST_SEEDS = 1 << 22
NETWORKS_IN_A_PIECE = 1 << 18
PIECES_IN_A_BATCH = 16
SEEDS_IN_A_PIECE = 1 << 15
TABLES_KEPT = 4
QUICK = 1 << 21

_tables: dict[Hashable, tuple[FloatArray, FloatArray]] = {}
_lock = threading.Lock()


@attrs.frozen(eq=False)
class Census:
    model: Model
    statistics: FloatArray
    """The distinct rows, sorted, with a column for each of the model's names."""
    counts: FloatArray
    """The networks that have each row."""

    @property
    def offsets(self) -> FloatArray:
        """The finite fixed coefficients, and 0 for the others."""
        return self.model.finite(np.zeros(len(self.model.free)))

    @cached_property
    def family(self) -> Family:
        """The model's exact distribution: `family.at(params)` has the moments of the free statistics."""
        log_base = np.log(self.counts) + self.statistics @ self.offsets
        return Family(self.statistics[:, self.model.free], log_base)


def census(model: Model, work: Work | None = None) -> Census:
    """The model's sample space. Models made by `with_edges` or `at` share one enumeration."""
    if model.space.size > MAX_ENUMERATED_PAIRS:
        raise _too_many(model)
    plan = Plan(model)
    with _lock:
        table = _tables.pop(plan.key, None) or plan.count(work or Work())
        _tables[plan.key] = rows, counts = table
        if len(_tables) > TABLES_KEPT:
            del _tables[next(iter(_tables))]
    pinned = np.isinf(model.columns)
    kept = (np.abs(rows[:, pinned] - model.observed_columns[pinned]) < 1e-7).all(1)
    return Census(model, rows[kept, : len(model.names)], counts[kept])


def exact_loglik(model: Model, params: FloatArray, work: Work) -> float:
    def log_weight(of: Model) -> float:
        found = census(of, work)
        coefficients = model.finite(params)
        scores = (found.statistics - model.observed) @ coefficients
        return float(np.logaddexp.reduce(np.log(found.counts) + scores))

    return (log_weight(model.given_observed) if model.given_observed else 0.0) - log_weight(model)


def is_quick(model: Model) -> bool:
    """Whether a census takes no more than a few tenths of a second."""
    if model.space.size > MAX_ENUMERATED_PAIRS:
        return False
    # Without symmetry, nearly every network may have a row of its own.
    plan = Plan(model)
    return plan.least_visits <= (QUICK if len(plan.classes) <= 2 else QUICK >> 4)


class Plan:
    """The free pairs as bits, in the order in which nodes are added."""

    def __init__(self, model: Model) -> None:
        self.model, self.pairs = model, model.space.pairs()
        self.fixed_ties, self.free_ties = model.fixed_ties, model.free_ties
        self.key = (model.terms, model.bounds, self.pairs.tobytes(), self.fixed_ties.tobytes(), self.totals)

    @cached_property
    def totals(self) -> tuple[tuple[tuple[bool, ...], int], ...]:
        """For each quantity that the model conserves: which of `pairs` count in it, and its value."""
        model, pairs, seen = self.model, self.pairs, self.model.observed_space.contains(self.pairs)
        ties = self.free_ties[model.observed_space.contains(self.free_ties)]
        totals = [(tuple(seen.tolist()), len(ties))] * ("edges" in model.conserved)
        one_mode = not (model.network.directed or model.network.bipartite)
        for side in sorted(model.conserved - {"edges"}):
            ends = [0, 1] if one_mode else [int(side == "in")]
            totals += [
                (tuple((seen & (pairs[:, ends] == node).any(1)).tolist()), int((ties[:, ends] == node).sum()))
                for node in np.unique(pairs[:, ends])
            ]
        return tuple(totals)

    @cached_property
    def classes(self) -> list[list[int]]:
        """The ends of free pairs, in sets within which a swap changes nothing. The largest come first."""
        model, nodes = self.model, np.unique(self.pairs)
        labels = [term.classes for term in model.terms + model.bounds]
        columns = [nodes if classes is None else classes[nodes] for classes in labels]
        columns.append((nodes >= (model.network.n_mode1 or 0)).astype(int))
        if model.conserved - {"edges"}:
            ends = self.free_ties.T if model.network.directed else [self.free_ties.ravel()]
            columns += [(end == nodes[:, None]).sum(1) for end in ends]
        touching = self.fixed_ties[np.isin(self.fixed_ties, nodes).any(1)]
        links = {(i, j, True) for i, j in self.pairs.tolist()} | {(i, j, False) for i, j in touching.tolist()}
        if not model.network.directed:
            links |= {(j, i, free) for i, j, free in links}

        def interchangeable(a: int, b: int) -> bool:
            swap = {a: b, b: a}
            return all((swap.get(i, i), swap.get(j, j), free) in links for i, j, free in links)

        found: list[tuple[int, list[int]]] = []
        for node, label in zip(nodes.tolist(), joint_labels(*columns).tolist(), strict=True):
            home = next(
                (group for its, group in found if its == label and interchangeable(group[0], node)), None
            )
            if home is None:
                found.append((label, [node]))
            else:
                home.append(node)
        return sorted((members for _, members in found), key=len, reverse=True)

    @cached_property
    def firsts(self) -> IntArray:
        """For each node in order, the place of the first of its class."""
        sizes = np.array([len(members) for members in self.classes], int)
        return np.repeat(np.cumsum(sizes) - sizes, sizes).astype(np.int32)

    @cached_property
    def bits(self) -> tuple[IntArray, IntArray]:
        """For each bit: its row of `pairs`, and the places of its two ends."""
        place = {node: at for at, node in enumerate(node for members in self.classes for node in members)}
        ends = np.array([[place[i], place[j]] for i, j in self.pairs.tolist()], np.int32).reshape(-1, 2)
        order = np.argsort(ends.max(1), kind="stable")
        return order, ends[order]

    @cached_property
    def quotas(self) -> Masks:
        """`totals` as rows of a mask and a number of ties."""
        rows = [
            [sum(counted[pair] << bit for bit, pair in enumerate(self.bits[0].tolist())), value]
            for counted, value in self.totals
        ]
        return np.array(rows, np.uint64).reshape(-1, 2)

    @cached_property
    def levels(self) -> list[int]:
        """The bits that are decided once 0, 1, 2 and so on nodes are in, up to the last node but one."""
        return np.searchsorted(self.bits[1].max(1), np.arange(len(self.firsts))).tolist() or [0]

    @property
    def least_visits(self) -> float:
        """The networks to walk through if none is its own mirror image, and no quota rules any out."""
        seeds, decided = 1.0, 0
        for nodes, level in enumerate(self.levels):
            if seeds * 2 ** (level - decided) > MOST_SEEDS:
                break
            symmetries = math.prod(map(math.factorial, Counter(self.firsts[:nodes].tolist()).values()))
            seeds, decided = 2**level / symmetries, level
        return seeds * 2.0 ** (len(self.pairs) - decided)

    def count(self, work: Work) -> tuple[FloatArray, FloatArray]:
        """The distinct rows of all the state's columns, and their counts."""
        if self.least_visits > MAX_ENUMERATED_NETWORKS and not self.model.conserved - {"edges"}:
            raise _too_many(self.model)
        work.report(stage="enumerating")
        seeds, weights, decided = self._seeds(work)
        open_bits = len(self.pairs) - decided
        visits, pairs = len(seeds) << open_bits, np.ascontiguousarray(self.pairs[self.bits[0]], np.int32)
        if visits > MAX_ENUMERATED_NETWORKS:
            raise _too_many(self.model)
        quanta, quotas, started = self._quanta(), self.quotas, work.elapsed

        def piece(first: int) -> RowCounts:
            work.tick()
            counts, last = RowCounts(quanta), min(first + NETWORKS_IN_A_PIECE, visits)
            state = self.model.state(self.fixed_ties, self.model.space)
            counts.walk(state, pairs, seeds, weights, open_bits, quotas, first, last)
            return counts

        total, pieces = RowCounts(quanta), range(0, visits, NETWORKS_IN_A_PIECE)
        for done in range(0, len(pieces), PIECES_IN_A_BATCH):
            if done:
                work.report(seconds_left=(work.elapsed - started) * (len(pieces) / done - 1))
            for counts in work.map(piece, pieces[done : done + PIECES_IN_A_BATCH]):
                total.merge(counts)
                if total.size * len(quanta) > MAX_ENUMERATED_CELLS:
                    raise InputError(
                        "the table of these networks' distinct statistics passes the limit of "
                        f'{MAX_ENUMERATED_CELLS:,} numbers. Round the covariates, or use estimator = "mcmle".'
                    )
        rows, numbers = total.rows()
        order = np.lexsort(rows.T[::-1])
        return rows[order], numbers[order]

    def _seeds(self, work: Work) -> tuple[Masks, FloatArray, int]:
        """Networks on the first nodes, how many each stands for, and the number of bits that they decide."""
        seeds, weights, decided = np.zeros(1, np.uint64), np.ones(1), 0
        for nodes, level in enumerate(self.levels):
            while decided < level:
                if 2 * len(seeds) > MOST_SEEDS:
                    return seeds, weights, decided
                work.tick()
                seeds, weights = np.append(seeds, seeds | np.uint64(1 << decided)), np.tile(weights, 2)
                decided += 1
                for mask, ties in self.quotas.tolist():
                    if mask >> (decided - 1) & 1:
                        has = np.bitwise_count(seeds & np.uint64(mask))
                        possible = (has <= ties) & (has + (mask >> decided).bit_count() >= ties)
                        seeds, weights = seeds[possible], weights[possible]
            if len(set(self.firsts[:nodes].tolist())) < nodes:
                self._relabel(seeds, nodes, work)
                seeds, places = np.unique(seeds, return_inverse=True)
                weights = np.bincount(places, weights).astype(float)
        return seeds, weights, decided

    def _relabel(self, seeds: Masks, nodes: int, work: Work) -> None:
        ends, firsts = self.bits[1][: self.levels[nodes]], self.firsts[:nodes]

        def piece(first: int) -> None:
            work.tick()
            relabel(seeds[first : first + SEEDS_IN_A_PIECE], ends, firsts, self.model.network.directed)

        work.map(piece, range(0, len(seeds), SEEDS_IN_A_PIECE))

    def _quanta(self) -> FloatArray:
        """Differences too small to be anything but the rounding of a running sum."""
        sizes = np.zeros(len(self.model.columns))
        for step in (1, 2, 3, len(self.pairs) + 1):
            state = self.model.state(np.vstack([self.fixed_ties, self.pairs[step - 1 :: step]]))
            changes = np.abs(state.changes(self.pairs)).max(0, initial=0)
            sizes = np.maximum.reduce([sizes, changes, np.abs(state.statistics) / 64])
        return np.asarray(2.0 ** (np.floor(np.log2(np.where(sizes > 1e-13, sizes, 1))) - 30))


def _too_many(model: Model) -> InputError:
    return InputError(
        f"{model.space.size:,} free pairs are too many to enumerate. The limit is "
        f"2^{MAX_ENUMERATED_NETWORKS.bit_length() - 1} networks after symmetry, on at most "
        f"{MAX_ENUMERATED_PAIRS} pairs: 9 nodes undirected and 6 directed, or one more if no term tells "
        "nodes apart. The default methods simulate instead."
    )
