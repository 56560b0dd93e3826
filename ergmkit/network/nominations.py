"""Tables with a row for each node and a column for each node that it names, as surveys give them."""

from __future__ import annotations

import re

import attrs
import numpy as np

from ergmkit.errors import InputError, listing
from ergmkit.network.grid import Grid, find_column, plain_name
from ergmkit.network.node_tables import ID_NAMES
from ergmkit.network.reading import Reading

_NOMINATION = re.compile(r"(?:best)?(?:friend|alter|nom|nomination|nominee|choice)\d+")
_PADDING = re.compile(r"0|-\d+|99+|(?i:none)")


def as_edge_list(grid: Grid, reading: Reading) -> Grid | None:
    """The grid with a row for each nomination, if it is such a table."""
    header, notes = grid.row(0), grid.notes
    if isinstance(reading.target, tuple):
        source = find_column(header, reading.source, "source") if reading.source else 0
        targets, body = [find_column(header, name, "target") for name in reading.target], grid.below_header()
    elif reading.format == "adjlist":
        source, targets = 0, list(range(1, len(header)))
        body = grid.below_header() if reading.header else grid
    else:
        names = [plain_name(heading) for heading in header]
        targets = [place for place, name in enumerate(names) if _NOMINATION.fullmatch(name)]
        if reading.format or reading.target or len(targets) < 2 or targets[0] == 0:
            return None
        source = next((names.index(name) for name in ID_NAMES if name in names), 0)
        source, body = (
            find_column(header, reading.source, "source") if reading.source else source,
            grid.below_header(),
        )
        notes += (
            f"Ties were read from the column {header[source]!r} to {listing(header[t] for t in targets)}.",
        )
    if not targets:
        raise InputError("it has no column of nominations.")
    if reading.format != "adjlist":
        _refuse_padding(body, source, targets)
    named = body.codes[:, targets] != 0
    named[:, 0] |= ~named.any(axis=1)  # A node that names nobody keeps a row.
    rows, columns = np.nonzero(named)
    codes = np.column_stack([body.codes[rows, source], body.codes[:, targets][rows, columns]])
    widths = np.full(len(rows), 2)
    return attrs.evolve(
        body, codes=codes, lines=body.lines[rows], widths=widths, has_header=False, notes=notes
    )


def _refuse_padding(body: Grid, source: int, targets: list[int]) -> None:
    """Surveys fill the places that are left over with a code, which would become the most popular node."""
    later = np.sort(body.codes[:, targets], axis=1)
    twice = later[:, 1:][later[:, 1:] == later[:, :-1]]
    for word in body.distinct(np.setdiff1d(twice, body.codes[:, source]))[0]:
        if _PADDING.fullmatch(word) and word not in body.notation.missing_words:
            raise InputError(
                f"{word} is named twice in one row and has no row itself. If it stands for nobody, "
                f'say na=["{word}"].'
            )
