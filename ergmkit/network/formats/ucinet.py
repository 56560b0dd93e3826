"""UCINET's DL files: full and half matrices, edge lists and node lists, with one or two modes."""

from __future__ import annotations

import re

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.errors import InputError, located
from ergmkit.network.cells import Notation
from ergmkit.network.draft import Draft, index_of, numbered
from ergmkit.network.formats.words import node_number, numbers_in, split_words, whole_number
from ergmkit.network.matrices import Matrix, SparseMatrix, labelled, matrix_draft, sparse_draft
from ergmkit.network.reading import Reading, choose

_LABELS = re.compile(
    r"\b(?:(row|col(?:umn)?|level|matrix)\s+)?labels\s*(?:(?::\s*)?(embedded)\b:?|:)", re.IGNORECASE
)
_FORMAT_LINE = re.compile(r"^[ \t]*(?:format|diagonal|n[rcm]?[ \t]*=).*", re.IGNORECASE | re.MULTILINE)
_SHORT = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el": "edgelist", "nl": "nodelist"}


@attrs.define
class _Side:
    """The rows or the columns."""

    count: int
    labels: list[str]
    embedded: bool
    places: dict[str, int] = attrs.field(factory=dict)

    def place(self, word: str) -> int:
        if not self.embedded:
            return node_number(word, self.count)
        if not self.places:
            self.places = {label.casefold(): place for place, label in enumerate(self.labels)}
        if word.casefold() not in self.places:
            if len(self.labels) == self.count:
                raise InputError(f"{word!r} is one more label than the {self.count} that the header states.")
            self.places[word.casefold()] = len(self.labels)
            self.labels.append(word)
        return self.places[word.casefold()]

    def all_labels(self) -> list[str] | None:
        """Isolates that an edge list never names get a label from their number."""
        unnamed = range(len(self.labels) + 1, self.count + 1)
        return [*self.labels, *(f"unnamed {number}" for number in unnamed)] if self.labels else None


def read_ucinet(text: str, reading: Reading) -> Draft | Matrix:
    parts = re.split(r"\bdata\s*:", text, maxsplit=1, flags=re.IGNORECASE)
    if len(parts) < 2:
        raise InputError("a DL file needs a line DATA: between its header and its data.")
    settings, labels, embedded = _header(parts[0])
    sizes = {
        key.lower(): whole_number(value, key)
        for key, value in re.findall(r"\b(n[rcm]?)\s*[=\s]\s*([^\s,]+)", settings, re.IGNORECASE)
    }
    height, width = sizes.get("nr", sizes.get("n", 0)), sizes.get("nc", sizes.get("n", 0))
    if not height or not width:
        raise InputError("the header must give the number of nodes: N=, or NR= and NC=.")
    limits.check_limit(max(height, width, sizes.get("nm", 1)), limits.MAX_NODES, "nodes")
    named = re.search(r"\bformat[\s=:]*([a-z]+)(\w*)", settings.lower())
    layout, variant = (_SHORT.get(named[1], named[1]), named[2]) if named else ("fullmatrix", "")
    two_mode = variant == "2" or height != width
    rows = _Side(height, labels.get("row", labels.get("", [])), bool({"", "row"} & embedded))
    columns = _Side(width, labels.get("col", labels.get("", [])), bool({"", "col"} & embedded))
    if two_mode and "" in labels and len(labels[""]) == height + width:
        rows.labels, columns.labels = labels[""][:height], labels[""][height:]
    for side in (rows, columns):
        if side.labels and len(side.labels) != side.count:
            raise InputError(f"the header states {side.count} nodes, but has {len(side.labels)} labels.")
    count = sizes.get("nm", 1)
    names = labels.get("lev", labels.get("mat", []))
    names = names if len(names) == count else numbered(count)
    chosen = choose(index_of(names), reading.object, "matrices", "object")
    notation = Notation(reading.decimal, reading.na)
    if layout in ("edgelist", "nodelist") and variant in ("", "1", "2"):
        blocks = re.split(r"^[ \t]*!.*", parts[1], flags=re.MULTILINE) if count > 1 else parts[1:]
        if len(blocks) < count:
            raise InputError(f"the header states {count} matrices, but lines with ! divide {len(blocks)}.")
        columns = columns if two_mode else rows
        columns.labels = list(columns.labels)
        # Every block is read, since the labels of all of them make up the nodes.
        lists = [_lists(block, layout == "nodelist", rows, columns, notation) for block in blocks[:count]]
        sides = Matrix(np.empty((0, 0)), rows.all_labels(), columns.all_labels())
        draft = sparse_draft(lists[chosen], two_mode, sides)
        draft.nodes_from = "labels"
        return draft
    if layout not in ("fullmatrix", "upperhalf", "lowerhalf") or (two_mode and layout != "fullmatrix"):
        raise InputError(
            f"the DL format {layout}{variant} is not supported here. Export it as a full matrix."
        )
    diagonal = two_mode or not re.search(r"diagonal[\s=]*absent", settings, re.IGNORECASE)
    words = split_words(parts[1], ",!")
    if len(words) % count:
        raise InputError(f"the {len(words):,} values do not divide into {count} matrices.")
    size = len(words) // count
    matrix = _matrix(words[chosen * size : (chosen + 1) * size], layout, diagonal, rows, columns, notation)
    return (
        matrix_draft(matrix, True)
        if two_mode or ("nr" in sizes and matrix.rows != matrix.columns)
        else matrix
    )


def _header(header: str) -> tuple[str, dict[str, list[str]], set[str]]:
    """The settings, the lists of labels, and the sides whose labels stand among the data."""
    settings, *rest = _LABELS.split(header)
    labels, embedded = {}, set()
    for side, in_data, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        key = (side or "").lower()[:3]
        if in_data:
            embedded.add(key)
            settings += "\n" + text
        else:
            settings += "\n" + "\n".join(_FORMAT_LINE.findall(text))
            labels[key] = _labels(_FORMAT_LINE.sub("", text), re.findall(r"\d+", settings))
    return settings, labels, embedded


def _labels(text: str, sizes: list[str]) -> list[str]:
    """Labels that stand one to a line may hold spaces without quotes."""
    words, lines = split_words(text, ","), [line.strip(' \t",') for line in text.split("\n") if line.strip()]
    return lines if str(len(words)) not in sizes and str(len(lines)) in sizes else words


def _lists(block: str, node_list: bool, rows: _Side, columns: _Side, notation: Notation) -> SparseMatrix:
    cells: list[int] = []
    weights: list[str] = []
    for line in block.split("\n"):
        if words := split_words(line, ","):
            with located(f"the line {line.strip()[:60]!r}"):
                tail = rows.place(words[0])
                for head in words[1:] if node_list else words[1:2]:
                    cells += (tail, columns.place(head))
                    weights.append("1" if node_list or len(words) < 3 else words[2])
    pairs = np.array(cells, dtype=np.int32).reshape(-1, 2)
    return SparseMatrix((rows.count, columns.count), pairs, numbers_in(weights, notation))


def _matrix(
    words: list[str], layout: str, diagonal: bool, rows: _Side, columns: _Side, notation: Notation
) -> Matrix:
    height, width = rows.count, columns.count
    cells = height * width if layout == "fullmatrix" else height * (height + 1) // 2
    expected = cells - height * (not diagonal) + height * rows.embedded + width * columns.embedded
    if len(words) != expected:
        raise InputError(f"the header calls for {expected:,} values, but the data have {len(words):,}.")
    given = np.ones((height, width), dtype=bool) if layout == "fullmatrix" else np.tri(height, dtype=bool)
    given = given.T.copy() if layout == "upperhalf" else given
    if not diagonal:
        np.fill_diagonal(given, False)
    if columns.embedded:
        columns.labels, words = words[:width], words[width:]
    if rows.embedded:
        lengths = given.sum(axis=1) + 1
        starts = (np.cumsum(lengths) - lengths).tolist()
        rows.labels, skipped = [words[start] for start in starts], set(starts)
        words = [word for place, word in enumerate(words) if place not in skipped]
    values = np.zeros((height, width))
    values[given] = numbers_in(words, notation)
    if layout != "fullmatrix":
        values = np.where(given, values, values.T)
    return labelled(values, rows.all_labels(), columns.all_labels())
