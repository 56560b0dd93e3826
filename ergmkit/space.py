"""The set of pairs that a model is free to toggle, in memory that does not grow with its size."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.engine.pairs import PairDraw, PairSet
from ergmkit.network.network import Network, key_pairs, pair_keys


def joint_labels(first: IntArray, *others: IntArray) -> IntArray:
    """Labels from 0 for the distinct combinations, in the order of the first and then the others."""
    labels = first.astype(np.int64)
    for other in others:
        if labels.max(initial=0) >> 31:
            labels = np.unique(labels, return_inverse=True)[1]
        labels = labels * (int(other.max(initial=0)) + 1) + other
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


class Blocks(NamedTuple):
    """Pairs as products of runs of `members`. Each row of `spans` is (row, rows, column, columns)."""

    spans: IntArray
    members: IntArray
    sizes: FloatArray

    @property
    def corners(self) -> IntArray:
        """The first node of each block's rows and of its columns."""
        return self.members[self.spans[:, ::2]]


@attrs.frozen(eq=False)
class PairSpace:
    """A pair is free if its ends share a `group`, are of `allowed` kinds, and `listed` does not object."""

    directed: bool
    group: IntArray
    kind: IntArray
    allowed: BoolArray
    listed: NDArray[np.int64] = attrs.field(factory=lambda: np.empty(0, np.int64))
    """Sorted `pair_keys` of pairs that meet the other two rules: all that is free, or all that is not."""
    only_listed: bool = False

    @classmethod
    def of(cls, network: Network) -> PairSpace:
        """Every pair that can hold a tie."""
        same = np.zeros(network.n_nodes, np.int32)
        if network.n_mode1 is None:
            return cls(network.directed, same, same, np.ones((1, 1), bool))
        mode = (np.arange(network.n_nodes) >= network.n_mode1).astype(np.int32)
        return cls(network.directed, same, mode, np.array([[False, True], [not network.directed, False]]))

    def within(self, groups: IntArray) -> PairSpace:
        """Only the pairs whose ends have the same label."""
        return attrs.evolve(self, group=joint_labels(self.group, groups))._pruned()

    def between(self, kinds: IntArray, allowed: BoolArray) -> PairSpace:
        """Only the pairs with `allowed[kinds[tail], kinds[head]]`, which is symmetric if undirected."""
        kind = joint_labels(self.kind, kinds)
        example = np.unique(kind, return_index=True)[1]
        old, new = self.kind[example], kinds[example]
        table = self.allowed[np.ix_(old, old)] & allowed[np.ix_(new, new)]
        return attrs.evolve(self, kind=kind, allowed=table)._pruned()

    def only(self, pairs: IntArray) -> PairSpace:
        """Only these of the free pairs, given in the form of `tidy_pairs`."""
        return attrs.evolve(self, listed=pair_keys(pairs[self.contains(pairs)]), only_listed=True)

    def without(self, pairs: IntArray) -> PairSpace:
        if not len(pairs):
            return self
        keys = pair_keys(pairs[self.contains(pairs)])
        return attrs.evolve(self, listed=np.setxor1d(self.listed, keys, assume_unique=True))

    def contains(self, pairs: IntArray) -> BoolArray:
        inside = self._fits(pairs)
        if len(self.listed) or self.only_listed:
            inside &= np.isin(pair_keys(pairs), self.listed) == self.only_listed
        return inside

    def blocks(self, *classes: IntArray) -> Blocks:
        """Blocks that cover the free pairs, and perhaps listed ones, each end within one class."""
        if self.only_listed:
            spans = np.ones((len(self.listed), 4), np.int32)
            spans[:, ::2] = np.arange(2 * len(spans)).reshape(-1, 2)
            return Blocks(spans, key_pairs(self.listed).ravel(), np.ones(len(spans)))
        cell = joint_labels(self.group, self.kind, *classes)
        members, counts = np.argsort(cell, kind="stable").astype(np.int32), np.bincount(cell)
        starts = np.cumsum(counts) - counts
        group, kind = self.group[members[starts]], self.kind[members[starts]]
        # Each cell meets the cells of its group: all of them, or if undirected those from itself on.
        first = np.searchsorted(group, group) if self.directed else np.arange(len(counts))
        partners = np.searchsorted(group, group, "right") - first
        rows = np.repeat(np.arange(len(counts)), partners)
        columns = np.arange(len(rows)) + (first + partners - np.cumsum(partners))[rows]
        diagonal = rows == columns
        sizes = counts[rows] * (counts[columns] - diagonal) / (1 + (diagonal & (not self.directed)))
        spans = np.column_stack([starts[rows], counts[rows], starts[columns], counts[columns]])
        kept = self.allowed[kind[rows], kind[columns]] & (sizes > 0)
        return Blocks(spans[kept].astype(np.int32), members, sizes[kept])

    @cached_property
    def plain_blocks(self) -> Blocks:
        return self.blocks()

    @cached_property
    def size(self) -> int:
        return int(self.plain_blocks.sizes.sum()) - (0 if self.only_listed else len(self.listed))

    def pairs(self) -> IntArray:
        """Every free pair, with tail < head if undirected."""
        spans, members, _ = self.plain_blocks
        areas = spans[:, 1].astype(np.int64) * spans[:, 3]
        block = np.repeat(np.arange(len(spans)), areas)
        row, column = np.divmod(np.arange(len(block)) - (np.cumsum(areas) - areas)[block], spans[block, 3])
        row, column = row + spans[block, 0], column + spans[block, 2]
        wanted = row != column if self.directed else row < column
        return self._free_among(members[np.column_stack([row[wanted], column[wanted]])])

    def random_pairs(self, count: int, rng: np.random.Generator) -> IntArray:
        """Up to `count` free pairs, drawn uniformly with replacement."""
        spans, members, sizes = self.plain_blocks
        if not len(spans):
            return np.empty((0, 2), np.int32)
        chosen = spans[np.searchsorted(np.cumsum(sizes), rng.random(count) * sizes.sum(), "right")]
        return self._free_among(pairs_in(chosen, members, rng))

    @cached_property
    def compiled(self) -> PairSet:
        blocks = self.plain_blocks
        return PairSet(
            self.group,
            self.kind,
            np.ascontiguousarray(self.allowed, np.uint8),
            self.listed,
            self.only_listed,
            PairDraw(*blocks),
            1 / max(blocks.sizes.sum(), 1),
            bool(not (self.only_listed or len(self.listed) or self.group.any()) and self.allowed.all()),
        )

    def _fits(self, pairs: IntArray) -> BoolArray:
        tails, heads = pairs.T
        return np.asarray(
            (self.group[tails] == self.group[heads]) & self.allowed[self.kind[tails], self.kind[heads]]
        )

    def _free_among(self, pairs: IntArray) -> IntArray:
        pairs = pairs if self.directed else np.sort(pairs, axis=1)
        return pairs[self.contains(pairs)] if len(self.listed) else pairs

    def _pruned(self) -> PairSpace:
        return attrs.evolve(self, listed=self.listed[self._fits(key_pairs(self.listed))])


def pairs_in(spans: IntArray, members: IntArray, rng: np.random.Generator) -> IntArray:
    """One random pair from each block."""
    diagonal = spans[:, 0] == spans[:, 2]
    row = (rng.random(len(spans)) * spans[:, 1]).astype(np.int64)
    column = (rng.random(len(spans)) * (spans[:, 3] - diagonal)).astype(np.int64)
    column += diagonal & (column >= row)
    return members[np.column_stack([spans[:, 0] + row, spans[:, 2] + column])]
