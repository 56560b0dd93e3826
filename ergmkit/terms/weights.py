"""Functions of a count, such as a degree or a number of shared partners, as tables for the kernels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import Context
from ergmkit.contracts import Curve
from ergmkit.errors import InputError
from ergmkit.formula import label
from ergmkit.limits import MAX_STATISTICS, check_limit

MOST_TABLE_CELLS = 30_000_000
FIRST_DECAY = 0.5
"""Where an estimated decay starts unless the formula says."""


class Table(NamedTuple):
    """The form that kernels/tables.pxd reads: two values a row, or else compressed rows."""

    values: FloatArray
    starts: IntArray | None
    columns: IntArray | None
    last: int

    @classmethod
    def of(cls, matrix: FloatArray) -> Table:
        if matrix.shape[1] <= 2:
            pairs = np.zeros((len(matrix), 2))
            pairs[:, : matrix.shape[1]] = matrix
            return cls(pairs.ravel(), None, None, len(matrix) - 1)
        # Padding rows to one length, where they are all short, makes the loop over a row predictable.
        kept = matrix != 0
        if (longest := kept.sum(1).max()) <= 2:
            kept |= np.cumsum(~kept, axis=1) <= longest - kept.sum(1, keepdims=True)
        rows, columns = np.nonzero(kept)
        starts = np.searchsorted(rows, np.arange(len(matrix) + 1)).astype(np.int32)
        # A spare entry gives an empty table an address.
        values = np.append(matrix[rows, columns], 0.0)
        return cls(values, starts, np.append(columns, 0).astype(np.int32), len(matrix) - 1)


@attrs.frozen(eq=False)
class Weights:
    """f(k) for k from 0 to `most`, with a column for each statistic."""

    steps: FloatArray
    """f(k + 1) - f(k). The last row holds for every later k."""
    most: int
    at_zero: FloatArray | float = 0.0
    curves: tuple[Curve, ...] = ()

    @property
    def values(self) -> FloatArray:
        """f(k), up to one past the last row of `steps`."""
        with np.errstate(over="ignore"):
            sums = np.cumsum(self.steps, axis=0)
        return np.asarray(np.vstack([np.zeros(self.steps.shape[1]), sums]) + self.at_zero)

    def extremes(self) -> tuple[FloatArray, FloatArray]:
        values = self.values[: self.most + 1]
        final = values[-1] + (self.most + 1 - len(values)) * self.steps[-1]
        return np.minimum(values.min(axis=0), final), np.maximum(values.max(axis=0), final)

    def totals(self, units: int | IntArray) -> dict[str, FloatArray]:
        """`empty`, `lower` and `upper` for the sum of f over this many units, or for several groups."""
        lower, upper = self.extremes()
        parts = {"empty": np.zeros_like(lower) + self.at_zero, "lower": lower, "upper": upper.clip(max=1e290)}
        return {key: np.outer(units, part).ravel() for key, part in parts.items()}


def _counts(rows: float, most: int, width: int) -> IntArray:
    """The counts from 0 that a table needs, as a column."""
    check_limit(width, MAX_STATISTICS, "statistics")
    size = int(min(rows, most + 1))
    check_limit(size * width, MOST_TABLE_CELLS, "pairs of a count and a statistic")
    return np.arange(size)[:, None]


def at_least(name: str, numbers: Sequence[float], least: int) -> None:
    if min(numbers) < least:
        raise InputError(f"{name} must be at least {least}, not {label(min(numbers))}.")


def ranges(starts: Sequence[float], ends: Sequence[float], most: int) -> Weights:
    """Whether start <= k < end."""
    low, high = np.array(starts, float), np.array(ends, float)
    counts = _counts(max(low.max(), high[np.isfinite(high)].max(initial=0)) + 1, most, len(low))
    steps = (counts + 1 == low).astype(float) - (counts + 1 == high)
    return Weights(steps, most, (low == 0).astype(float))


def exactly(numbers: Sequence[int], most: int) -> Weights:
    at_least("d", numbers, 0)
    return ranges(numbers, [number + 1 for number in numbers], most)


def stars(sizes: Sequence[int], most: int) -> Weights:
    """choose(k, size), whose step is choose(k, size - 1)."""
    at_least("k", sizes, 1)
    counts = _counts(math.inf, most, len(sizes))[:, 0]
    steps = np.zeros((len(counts), len(sizes)))
    for column, size in enumerate(sizes):
        later = counts[size:]
        steps[size - 1 : size, column] = 1
        with np.errstate(over="ignore"):
            if size <= 8:  # A product of few factors stays exact for longer.
                product = np.prod(later - np.arange(size - 1.0)[:, None], axis=0) / math.factorial(size - 1)
            else:
                product = np.cumprod(later / (later - size + 1))
        steps[size:, column] = product.round().clip(max=1e280)
    return Weights(steps, most)


def power(exponent: float, most: int, times_count: bool = False) -> Weights:
    """k^exponent, which is 0 at 0, or else k (k - 1)^exponent / 2."""
    counts = np.arange(most + 2.0)
    base = np.maximum(counts - times_count, 0)
    values = np.where(base > 0, base**exponent, 0) * (counts / 2 if times_count else 1)
    return Weights(np.diff(values)[:, None], most)


def geometric(ratio: float, most: int, slope: float | None = None) -> FloatArray:
    """ratio^k until it vanishes and, given d ratio / d decay, its derivative in the decay."""
    rows = math.inf if abs(ratio) >= 1 else 3 - 50 / math.log(max(abs(ratio), 1e-300))
    counts = _counts(rows, most, 2)
    with np.errstate(over="ignore"):
        steps = ratio ** counts.astype(float)
    if slope is not None:
        steps = np.hstack([steps, counts * np.roll(steps, 1) * slope])
    if len(counts) <= most:
        steps[-1] = 0
    return np.asarray(steps.clip(-1e280, 1e280))


def is_fixed(term: str, argument: str, value: float | None, fixed: bool | None) -> bool:
    """R silently ignores a decay that comes without `fixed=`, so that is an error here."""
    if value is not None and fixed is None:
        raise InputError(
            f"say whether the {argument} is fixed. Write {term}({label(value)}, fixed=TRUE) to hold it at "
            f"{label(value)}, or {term}({label(value)}, fixed=FALSE) to estimate it from there."
        )
    if value is None and fixed:
        raise InputError(f"fixed=TRUE needs a {argument}, as in {term}(1.5, fixed=TRUE).")
    if value is not None and not 0 <= value < math.inf:
        raise InputError(f"the {argument} must be a finite number from 0 up, not {label(value)}.")
    return bool(fixed)


class Spellings(NamedTuple):
    """The stems of a geometrically weighted term's names."""

    fixed: str
    curved: str
    counts: str


def weighted(
    context: Context, stems: Spellings, decay: float | None, fixed: bool, cutoff: int, most: int
) -> tuple[list[str], Weights]:
    """w(k) = e^t (1 - (1 - e^-t)^k) of Hunter (2007), whose step is (1 - e^-t)^k."""
    if fixed and decay is not None:
        return [f"{stems.fixed}.fixed.{label(decay)}"], Weights(geometric(-math.expm1(-decay), most), most)
    if context.counts:
        return counts_up_to(stems.counts, cutoff, most)
    decay = context.decay(FIRST_DECAY if decay is None else decay)
    steps = geometric(-math.expm1(-decay), most, math.exp(-decay))
    return [stems.curved, f"{stems.curved}.decay"], Weights(steps, most, curves=(Curve(0, 1, decay),))


def counts_up_to(stem: str, cutoff: int, most: int) -> tuple[list[str], Weights]:
    at_least("cutoff", [cutoff], 1)
    numbers = range(1, max(min(cutoff, most), 1) + 1)
    weights = exactly(numbers, most)
    return [f"{stem}#{number}" for number in numbers], weights
