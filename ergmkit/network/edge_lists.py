"""Tables with a row for each pair of nodes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing, located
from ergmkit.network.cells import as_ids, is_number
from ergmkit.network.draft import (
    WEIGHT_NAMES,
    Draft,
    both_ways,
    counted,
    index_of,
    numbered,
    places_in,
    split_ends,
    two_mode_ids,
)
from ergmkit.network.grid import Grid, find_column, plain_name
from ergmkit.network.reading import Reading

_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("tail", "head"),
    ("src", "dst"),
    ("src", "dest"),
    ("origin", "destination"),
    ("citing", "cited"),
)
_NOUNS = "node|vertex|id|name|actor|person|member|user|author|student|character|country|protein|gene"
_DECORATION = re.compile(rf"^(?:{_NOUNS})+(?=.)|(?<=.)(?:{_NOUNS})+$")
_ROLE = re.compile(rf"(?:{_NOUNS}|event|group|paper|friend|organi[sz]ation|firm|company)s?(?:id)?[12ab]?")
_INDICATOR = re.compile(r"tied?|edge|link|present|freq(?:uency)?|count|n|.*(?:weight|strength).*")
_KONECT = re.compile(r"\s*%\s*(sym|asym|bip)\b")


def named_ends(header: Sequence[str], reading: Reading) -> tuple[int, int] | None:
    """The columns of the two ends, if the header has the given or the usual names."""
    names = [plain_name(heading) for heading in header]
    if reading.source is not None and isinstance(reading.target, str):
        given = (plain_name(reading.source), plain_name(reading.target))
        return (names.index(given[0]), names.index(given[1])) if set(given) <= set(names) else None
    for spelt in (names, [_DECORATION.sub("", name) for name in names]):
        for source, target in _ENDS:
            if source in spelt and target in spelt:
                return spelt.index(source), spelt.index(target)
    return None


def konect_kind(grid: Grid) -> str | None:
    """What the first comment of a KONECT file says: sym, asym or bip."""
    match = _KONECT.match(grid.comments)
    return match[1] if match else None


@attrs.frozen(eq=False)
class PairTable:
    ids: list[str]
    pairs: IntArray
    """Places in `ids`; -1 where a row names only one node."""
    others: Grid
    """The rows below the header."""
    columns: dict[str, int]
    """The remaining columns that hold anything, by their heading if there is a header."""
    has_header: bool
    notes: list[str]

    def values(self, name: str) -> FloatArray:
        with located(f"column {name}"):
            return self.others.column_numbers(self.columns[name])

    def value_column(self, chosen: str | bool | None) -> str | None:
        """The column of weights: the one chosen, one with a usual name, or an unnamed third."""
        names = list(self.columns)
        if isinstance(chosen, str):
            return names[find_column(names, chosen, "weight")]
        if chosen is False:
            return None
        if not self.has_header:
            # A column before the ends holds row numbers or times, not weights.
            follows = names and self.columns[names[0]] > 1
            numeric = follows and self.others.are_values(self.others.codes[:, self.columns[names[0]]])
            return names[0] if numeric else None
        return next((name for usual in WEIGHT_NAMES for name in names if plain_name(name) == usual), None)


def pair_table(grid: Grid, reading: Reading, known: Collection[str] = (), valued: bool = False) -> PairTable:
    """`known` are the ids of the nodes, where they have been given. A `valued` table ends with its values."""
    if grid.codes.shape[1] < 2:
        raise InputError(
            "a list of pairs needs two columns, and this has one. Name what separates them with delimiter=."
        )
    has_header = reading.header if grid.has_header is None else grid.has_header
    if has_header is None:
        has_header = _has_header(grid, reading, known)
    if (
        not has_header
        and len(np.unique(np.count_nonzero(grid.codes, axis=1).clip(2))) > 1
        and not reading.format
    ):
        raise InputError(
            "its lines differ in length. If each names a node and then all its neighbours, say "
            'format="adjlist"; if each is one tie, say format="edges".'
        )
    header = grid.row(0) if has_header else [str(place + 1) for place in range(grid.codes.shape[1])]
    body = grid.below_header() if has_header else grid
    notes = list(grid.notes)
    ends = (
        _ends(header, body, reading, notes, valued)
        if has_header or (reading.source and grid.has_header is None)
        else (0, 1)
    )
    short = np.flatnonzero(body.widths <= max(ends))
    if len(short) and body.notation.delimiter not in ("", " "):
        raise InputError(
            f"line {body.lines[short[0]]} has too few cells for a pair: {body.row(short[0])[0]!r}. "
            f"The other lines have {body.notation.delimiter!r} between their cells."
        )
    ids, pairs = _numbered_ends(body, ends, known)
    if (pairs[:, 0] < 0).any():
        raise InputError(f"line {body.lines[pairs[:, 0].argmin()]} lacks the first node of its pair.")
    columns = {
        name: place
        for place, name in enumerate(header)
        if place not in ends and name and (body.codes[:, place].any() or not len(pairs))
    }
    return PairTable(ids, pairs, body, columns, has_header, notes)


def _has_header(grid: Grid, reading: Reading, known: Collection[str]) -> bool:
    first = grid.row(0)
    if reading.source is not None or named_ends(first, reading) or (not first[0] and len(first) > 2):
        return True
    if any(is_number(cell) or cell in known for cell in first[:2]):
        return False
    if np.isin(grid.codes[0, :2], grid.codes[1:, :2]).any():
        return False
    if known or all(_ROLE.fullmatch(plain_name(cell)) for cell in first[:2]):
        return True
    for column, cell in enumerate(first):
        if grid.codes[1:, column].any() and grid.are_values(grid.codes[1:, column]):
            return not grid.notation.is_value(cell)
    raise InputError(
        f"line {grid.lines[0]} ({first[0]}, {first[1]}) may be a header or a tie. Say which with "
        "header=true or header=false, or name the columns with source= and target=. "
        'If this is a matrix, say format="matrix".'
    )


def _ends(header: list[str], body: Grid, reading: Reading, notes: list[str], valued: bool) -> tuple[int, int]:
    if reading.source is not None or reading.target is not None:
        if reading.source is None or not isinstance(reading.target, str) or reading.source == reading.target:
            raise InputError("source= and target= go together, and name two columns.")
        return find_column(header, reading.source, "source"), find_column(header, reading.target, "target")
    if found := named_ends(header, reading):
        return found
    weights = (*WEIGHT_NAMES, plain_name(str(reading.weight)))
    places = [place for place, name in enumerate(header) if name and plain_name(name) not in weights]
    if len(places) > 2:
        # Headings such as gene1 and gene2, or else the first two if they name the same nodes.
        stems = [re.sub(r"(\d+|[abij])$", "", plain_name(header[place])) for place in places]
        twins = [place for place, stem in zip(places, stems, strict=True) if stem and stems.count(stem) == 2]
        first, second, *rest = (body.codes[:, place] for place in places)
        plain = len(rest) == 1 and (valued or np.isin(first, second).sum() > np.isin(rest[0], second).sum())
        places = twins[:2] or (places[:2] if plain else [])
    if len(places) != 2:
        raise InputError(
            f"which columns hold the two ends of a tie? Name them with source= and target= from: "
            f'{listing(filter(None, header))}. If this is a matrix, say format="matrix".'
        )
    notes.append(f"Ties were read from the column {header[places[0]]!r} to {header[places[1]]!r}.")
    return places[0], places[1]


def _numbered_ends(body: Grid, ends: tuple[int, int], known: Collection[str]) -> tuple[list[str], IntArray]:
    words, codes = body.distinct(body.codes[:, ends])
    spelt = as_ids(words)
    absent, is_name = set(), not any(map(str.isdigit, words[:20]))
    for word in body.notation.missing_words.intersection(words):
        # NA is Namibia if the node table has it or, without one, if it also sends ties.
        if not (
            word.isalpha() and (word in known if known else is_name and words.index(word) in codes[:, 0])
        ):
            absent.add(word)
    if known and not absent and spelt is words:
        return words, codes
    ids = sorted(set(spelt) - absent)
    if all(map(str.isdigit, ids)):
        ids.sort(key=len)
    return ids, places_in(index_of(ids), spelt)[codes]


def edge_list_draft(grid: Grid, reading: Reading, known: Collection[str], two_mode: bool) -> Draft:
    """With `two_mode`, the first column is one mode and the second the other."""
    table = pair_table(grid, reading, known)
    whole = (table.pairs[:, 0] >= 0) & (table.pairs[:, 1] >= 0)
    draft = Draft(table.ids, table.pairs[whole], "unknown", nodes_from="ties", notes=table.notes)
    if not table.has_header and reading.source is None and reading.weight is None:
        _refuse_row_numbers(table.others)
    if not whole.all():
        draft.notes.append(f"{counted(int((~whole).sum()), 'row')} named only one node, and gave no tie.")
    name = table.value_column(reading.weight)
    if name is not None:
        blank = np.flatnonzero(whole & (table.others.codes[:, table.columns[name]] == 0))
        if len(blank):
            raise InputError(
                f"line {table.others.lines[blank[0]]} has no weight in column {name}. Write 0 for no tie "
                "or NA for an unobserved pair, or make every row a tie with weight=false."
            )
        draft.weights = table.values(name)[whole]
    elif reading.weight is None:
        _refuse_indicator(table)
    _read_direction(draft, table, whole)
    if unused := [column for column in table.columns if column != name]:
        draft.notes.append(f"Columns of the edge list that were not used: {listing(unused)}.")
    if konect_kind(grid) == "bip" or (two_mode and not known and all(map(str.isdigit, table.ids))):
        first, second, draft.pairs = split_ends(draft.ids, draft.pairs)
        draft.ids, draft.second_mode = two_mode_ids(first, second, draft.notes)
    return draft


def _refuse_indicator(table: PairTable) -> None:
    """Rows with a zero are no ties if the table has all pairs, or if the column's name says so."""
    nodes, rows = len(table.ids), len(table.pairs)
    if not table.columns:
        return
    tails, heads = (np.count_nonzero(np.bincount(ends + 1)) for ends in table.pairs.T)
    crossed = min(tails, heads) > 1 and rows >= tails * heads
    complete = nodes > 3 and (crossed or 2 * rows >= nodes * (nodes - 1))
    for name, column in table.columns.items():
        if not complete and not _INDICATOR.fullmatch(plain_name(name)):
            continue
        words, _ = table.others.distinct(table.others.codes[:, column])
        if {"0", "FALSE", "False"} & set(words) and all(map(table.others.notation.is_value, words)):
            raise InputError(
                f"the table seems to list pairs without a tie too. If the column {name} tells which, say "
                f'weight="{name}"; if every row is a tie, say weight=false.'
            )


def _refuse_row_numbers(body: Grid) -> None:
    """R and pandas number the rows even when they write no header."""
    height, width = body.codes.shape
    if width < 3 or height < 3 or body.row(height - 1)[0] not in (str(height - 1), str(height)):
        return
    second, third = body.codes[:, 1], body.codes[:, 2]
    like_ends = np.isin(third, second).any() and (second != third).mean() > 0.9
    # A short path or tree with weights also lists its nodes in order.
    like_weights = body.are_values(third) and (height < 10 or 3 * len(set(third)) < len(set(second)))
    if like_ends and not like_weights and body.column(0) in (numbered(height, 0), numbered(height)):
        raise InputError(
            'its first column seems to number the rows. If so, say header=false, source="2", target="3". '
            'If it holds nodes, say weight="3", or weight=false.'
        )


def _read_direction(draft: Draft, table: PairTable, whole: BoolArray) -> None:
    """From a KONECT comment, or from Gephi's column, which may mix arcs with edges."""
    if kind := konect_kind(table.others):
        draft.direction = "directed" if kind == "asym" else "undirected"
        return
    for name, column in table.columns.items():
        if plain_name(name) == "type":
            words, codes = table.others.distinct(table.others.codes[whole, column])
            kinds = [word.lower() for word in words]
            if set(kinds) <= {"directed", "undirected"}:
                both_ways(draft, np.array([kind == "undirected" for kind in kinds], dtype=bool)[codes])
                return
