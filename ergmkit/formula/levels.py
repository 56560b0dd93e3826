"""Choosing levels, nodes and cells of a mixing matrix, by R's rules for `levels=`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import IntArray
from ergmkit.errors import InputError, listing, suggestion
from ergmkit.formula.syntax import label
from ergmkit.limits import MAX_STATISTICS, check_limit

Levels = Any
"""NULL, TRUE, positions from 1, negative positions, values in quotes, a mask, `AsIs` or `Ranked`."""

MOST_CELLS = 4_000_000


@attrs.frozen
class AsIs:
    """`I(8)`: values, where bare numbers would be positions."""

    values: tuple[Any, ...]


@attrs.frozen
class Ranked:
    """`LARGEST(2)` or `-SMALLEST`: levels by their number of nodes."""

    largest: bool
    count: int
    dropped: bool = False


class Labels(Sequence[str]):
    """Values as R prints them. Each is printed on need, since a column may hold a million."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return label(self.values[index])


def select(
    labels: Sequence[str], choice: Levels, owner: str, sizes: IntArray | None = None, noun: str = "level"
) -> IntArray:
    """The positions from 0, in the order asked for, that `choice` picks from the `labels` of `owner`."""
    everything = np.arange(len(labels))
    chosen: IntArray
    if choice is None or choice is True:
        return everything
    items = choice if isinstance(choice, tuple) else (choice,)
    kinds = {type(item) for item in items}
    if isinstance(choice, Ranked) and sizes is not None:
        ranked = np.argsort(-sizes if choice.largest else sizes, kind="stable")[: choice.count]
        chosen = np.delete(everything, ranked) if choice.dropped else np.sort(ranked)
    elif isinstance(choice, AsIs) or (str in kinds and kinds <= {str, int, float, bool}):
        chosen = _by_value(labels, choice.values if isinstance(choice, AsIs) else items, owner, noun)
    elif kinds == {bool}:
        if len(labels) % len(items):
            raise InputError(
                f"{len(items)} flags were given for {len(labels)} {noun}s. {_has(owner, labels)}"
            )
        chosen = np.flatnonzero(np.resize(items, len(labels)))
    elif kinds <= {int, float}:
        chosen = _by_position(labels, np.array(items, float), owner, noun)
    else:
        raise InputError(f"choose {noun}s by position, as in c(1, 3) or -1, or by value, as in c('a', 'b').")
    if not len(chosen):
        raise InputError(f"no {noun} is left to count. {_has(owner, labels)}")
    if len(set(chosen.tolist())) < len(chosen):
        raise InputError(f"the {noun} {labels[int(np.bincount(chosen).argmax())]} is chosen twice.")
    return chosen


def _has(owner: str, labels: Sequence[str]) -> str:
    return f"{owner} has {listing(labels, 20) or 'none'}."


def _by_value(labels: Sequence[str], values: Sequence[Any], owner: str, noun: str) -> IntArray:
    places = {text: place for place, text in enumerate(labels)}
    for text in map(label, values):
        if text not in places:
            hint = suggestion(text, places) if len(places) <= MAX_STATISTICS else ""
            raise InputError(f"no such {noun} as {text!r}. {_has(owner, labels)}{hint}")
    return np.array([places[label(value)] for value in values], int)


def _by_position(labels: Sequence[str], numbers: NDArray[Any], owner: str, noun: str) -> IntArray:
    wrong = numbers[~(np.abs(numbers) <= len(labels)) | (numbers != np.floor(numbers))]
    if len(wrong):
        text = label(abs(wrong[0]))
        hint = f" For the value {text}, write '{text}' in quotes." if text in labels else ""
        raise InputError(
            f"no such {noun}: numbers are positions from 1 to {len(labels)}, and {text} is not one. "
            f"{_has(owner, labels)}{hint}"
        )
    if (numbers > 0).any() and (numbers < 0).any():
        raise InputError("positions to keep and negative positions to drop cannot be mixed.")
    places = np.abs(numbers[numbers != 0]).astype(int) - 1
    return np.delete(np.arange(len(labels)), places) if (numbers < 0).any() else places


def without_base(base: Levels, levels: Levels, default: Levels = None) -> Levels:
    """The one choice that `levels` and its older spelling `base`, the positions to drop, come to."""
    if base is None or isinstance(levels, np.ndarray) or levels != default:
        return levels
    numbers = base if isinstance(base, tuple) else (base,)
    if any(type(number) not in (int, float) or number < 0 for number in numbers):
        raise InputError("base takes the positions to drop, or 0 for none. To name values, use levels=.")
    return tuple(-number for number in numbers if number) or None


def numbering(chosen: IntArray, size: int) -> IntArray:
    """The place of each of `size` items among the chosen, or -1. A spare last item maps -1 to itself."""
    places = np.full(size + 1, -1, np.int32)
    places[chosen] = np.arange(len(chosen))
    return places


@attrs.frozen(eq=False)
class Factor:
    """A node attribute as levels."""

    name: str
    values: NDArray[Any]
    """The value of each level."""
    codes: IntArray
    """Each node's level from 0, or -1 if it has none. The type is int32."""
    omitted: Sequence[str] = ()
    """The levels that were not chosen."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def labels(self) -> list[str]:
        """The levels as they appear in the names of statistics."""
        check_limit(len(self), MAX_STATISTICS, f"levels of {self.name}, each a statistic,")
        return [label(value) for value in self.values.tolist()]

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.classes, minlength=len(self) + 1)[1:]

    @property
    def classes(self) -> IntArray:
        """The codes in the form of `BoundTerm.classes`."""
        return self.codes + 1

    def select(self, choice: Levels, noun: str = "level") -> Factor:
        if choice is None or choice is True:
            return self
        chosen = select(Labels(self.values), choice, self.name, self.sizes, noun)
        omitted = Labels(np.delete(self.values, chosen))
        return Factor(self.name, self.values[chosen], numbering(chosen, len(self))[self.codes], omitted)

    def against(self, reference: object) -> Factor:
        """Every level but the one with this value."""
        dropped = select(Labels(self.values), AsIs((reference,)), self.name)
        return self.select(-1 - int(dropped[0]))


@attrs.frozen(eq=False)
class Cells:
    """The chosen cells of a mixing matrix."""

    labels: list[str]
    columns: IntArray
    """The statistic of each cell, or -1."""
    omitted: Sequence[str]


def mixing_cells(rows: Factor, columns: Factor, choice: Levels, symmetric: bool, joint: str = ".") -> Cells:
    """Cells run column by column. A symmetric matrix keeps row <= column."""
    check_limit(len(rows) * len(columns), MOST_CELLS, f"pairs of levels of {rows.name}")
    column, row = np.nonzero(np.tri(len(columns), len(rows), 0 if symmetric else len(rows), bool))
    if not isinstance(choice, np.ndarray) and choice in (None, -1):
        check_limit(len(row) - 1, MAX_STATISTICS, f"pairs of levels of {rows.name}, each a statistic,")
    texts = [np.array(part.labels, np.dtypes.StringDType()) for part in (rows, columns)]
    names = Labels(texts[0][row] + joint + texts[1][column])
    if isinstance(choice, np.ndarray):
        labels, places = _by_matrix(choice, (len(rows), len(columns)), row, column, names, symmetric)
    else:
        chosen = select(names, choice, "The mixing matrix", noun="cell")
        check_limit(len(chosen), MAX_STATISTICS, "statistics")
        labels, places = [names[cell] for cell in chosen], numbering(chosen, len(row))[:-1]
    grid = np.full((len(rows), len(columns)), -1, np.int32)
    grid[row, column] = places
    if symmetric:
        grid[column, row] = places
    return Cells(labels, grid, Labels(names.values[places < 0]))


def _by_matrix(
    matrix: NDArray[Any],
    shape: tuple[int, int],
    row: IntArray,
    column: IntArray,
    names: Labels,
    symmetric: bool,
) -> tuple[list[str], IntArray]:
    """Flags choose cells. Text pools the cells of one name; '' keeps a cell apart and NA drops it."""
    if matrix.shape != shape or matrix.dtype.kind in "iuf":
        raise InputError(f"a matrix in levels2 needs {shape[0]} by {shape[1]} flags or names.")
    if symmetric and (matrix != matrix.T).any():
        raise InputError("the matrix in levels2 must be symmetric, since the network is undirected.")
    entries = matrix[row, column].tolist()
    if matrix.dtype.kind == "b":
        entries = ["" if entry else "NA" for entry in entries]
    pools = sorted(set(entries) - {"", "NA"})
    apart = [cell for cell, entry in enumerate(entries) if not entry]
    places = {key: place for place, key in enumerate([*pools, *apart])}
    if not places:
        raise InputError("the matrix in levels2 leaves no cell to count.")
    found = [places.get(entry or cell, -1) for cell, entry in enumerate(entries)]
    return [*pools, *(names[cell] for cell in apart)], np.array(found, np.int32)
