"""Tables with a row for each node, and how they join a network."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from ergmkit.errors import InputError
from ergmkit.network.cells import as_ids, is_number, lookalikes
from ergmkit.network.draft import Draft, absent_ids, counted, ids_for, index_of, numbered, places_in
from ergmkit.network.grid import Grid, find_column, plain_name
from ergmkit.network.network import Attribute
from ergmkit.network.reading import Reading

ID_NAMES = ("id", "nodeid", "vertexid", "node", "vertex", "vertexnames", "name", "label", "nodename", "names")


@attrs.frozen(eq=False)
class NodeTable:
    header: list[str]
    texts: Callable[[int], list[str]]
    """A column as it is spelt."""
    attribute: Callable[[int], Attribute]
    chosen: str | None
    """The column of ids, if the user names one."""
    notes: tuple[str, ...] = ()

    def id_columns(self) -> list[int]:
        """The columns that may hold the ids, likeliest first."""
        if self.chosen is not None:
            return [find_column(self.header, self.chosen, "id")]
        names = [plain_name(heading) for heading in self.header]
        usual = [names.index(name) for name in ID_NAMES if name in names]
        first = [0] if len(names) == 1 or names[0] else [1, 0]  # An unnamed column may only count the rows.
        return list(dict.fromkeys([*usual, *first]))

    def ids(self, column: int) -> list[str]:
        return as_ids(self.texts(column))


def has_id_column(header: Sequence[str], reading: Reading) -> bool:
    wanted = ID_NAMES if reading.id is None else (plain_name(reading.id),)
    return any(plain_name(heading) in wanted for heading in header)


def node_table(grid: Grid, reading: Reading) -> NodeTable:
    first = grid.row(0)
    has_header = reading.header
    if has_header is None:
        recurs = ((grid.codes[1:] == grid.codes[0]) & (grid.codes[0] != 0))[:, 1:].any()
        has_header = has_id_column(first, reading) or not (is_number(first[0]) or (first[0] and recurs))
    header = first if has_header else ["id", *(f"V{place}" for place in range(2, len(first) + 1))]
    body = grid.below_header() if has_header else grid
    short = np.flatnonzero(body.widths < len(header))
    if len(short) and grid.notation.delimiter == " ":
        raise InputError(
            f"line {body.lines[short[0]]} has fewer cells than the header. Between spaces, a missing value "
            "must be written NA, and text with a space in it must be in quotes."
        )
    if len(short) and grid.notation.delimiter and body.widths.min() == 1:
        row = int(body.widths.argmin())
        raise InputError(
            f"line {body.lines[row]} has only {body.row(row)[0][:60]!r}. Remove it or, if it is a node, "
            f"put {grid.notation.delimiter!r} after its id."
        )
    return NodeTable(
        header, body.column, lambda column: body.attribute(column, header[column]), reading.id, grid.notes
    )


def join_nodes(draft: Draft, table: NodeTable) -> None:
    """Give the draft the table's attributes, and its further nodes as isolates."""
    draft.notes += table.notes
    column = _join_by_position(draft, table) if draft.nodes_from == "positions" else _join_by_id(draft, table)
    named = [name for name in table.header if name]
    if len(set(named)) < len(named):
        repeated = next(name for name in named if named.count(name) > 1)
        raise InputError(f"two columns are called {repeated!r}.")
    for place, name in enumerate(table.header):
        if name and place != column:
            found = draft.attributes[name] = table.attribute(place)
            if found.values.dtype.kind == "U":
                levels = dict.fromkeys(found.values[~found.missing].tolist())
                draft.notes += (
                    lookalikes(levels, f"values of {name}") if 2 * len(levels) <= len(draft.ids) + 8 else []
                )
    draft.nodes_from = "labels"


def _checked_ids(table: NodeTable, column: int) -> tuple[list[str], dict[str, int]]:
    ids = table.ids(column)
    index = index_of(ids) if "" not in ids else None
    if index is None:
        raise InputError(
            f"node {ids.index('') + 1} of the table has no id in column {table.header[column]!r}."
        )
    return ids, index


def _join_by_position(draft: Draft, table: NodeTable) -> int | None:
    named_columns = [
        column
        for column in table.id_columns()
        if table.chosen is not None or plain_name(table.header[column]) in ("", *ID_NAMES)
    ]
    named, column = bool(named_columns), [*named_columns, 0][0]
    ids = _checked_ids(table, column)[0] if named else table.texts(column)
    if len(ids) != len(draft.ids):
        raise InputError(
            f"it has {counted(len(ids), 'row')}, but the matrix has {len(draft.ids):,} nodes and no labels."
        )
    draft.notes.append("The matrix has no labels, so its nodes were taken in the order of the node table.")
    if not named:
        return None
    if any(ids != order and set(ids) == set(order) for order in (numbered(len(ids)), numbered(len(ids), 0))):
        raise InputError(
            "the matrix has no labels and the node numbers are out of order, so its rows may follow either "
            "the numbers or the table. Sort the table, or label the matrix."
        )
    draft.ids = ids
    return column


def _join_by_id(draft: Draft, table: NodeTable) -> int:
    def unmatched(column: int) -> tuple[int, bool]:
        labels = table.ids(column)
        absent = set(ids_for(labels, draft.ids, draft.attributes)).difference(labels)
        return len(absent), len(set(labels)) < len(labels)

    columns = table.id_columns()
    column = columns[0] if len(columns) == 1 else min(columns, key=unmatched)
    ids, index = _checked_ids(table, column)
    own = ids_for(ids, draft.ids, draft.attributes)
    places = places_in(index, own)
    if (places < 0).any():
        advice = " Its first line was read as a header." if table.header[column] in own else ""
        if (places < 0).all() and not advice:
            advice = " If another column holds the ids, name it with id=."
        raise InputError(
            f"the column {table.header[column]!r} lacks these nodes of the network: "
            f"{absent_ids(own, places, ids)}{advice}"
        )
    if (added := len(ids) - len(own)) and draft.nodes_from == "labels":
        draft.notes.append(f"The node table adds {counted(added, 'isolate')}.")
    if added and draft.second_mode is not None:
        draft.second_mode = None
        draft.two_mode = True
    source = np.full(len(ids), -1)
    source[places] = np.arange(len(own))
    draft.ordered = draft.nodes_from == "ties" or bool((np.diff(places) > 0).all())
    draft.attributes = {
        name: attrs.evolve(found, values=found.values[source], missing=found.missing[source] | (source < 0))
        for name, found in draft.attributes.items()
    }
    if draft.second_mode is not None:
        draft.second_mode = draft.second_mode[source]
    if draft.node_keys is not None:
        draft.node_keys = None if added else [draft.node_keys[place] for place in source.tolist()]
    if own is not draft.ids:  # Joined by name: the nodes keep their ids.
        ids = [ids[row] if place < 0 else draft.ids[place] for row, place in enumerate(source.tolist())]
        index_of(ids)
    draft.ids, draft.pairs = ids, places[draft.pairs]
    return column
