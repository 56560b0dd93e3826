"""The sheets of Excel workbooks, as grids."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Collection
from typing import Any

from ergmkit import limits
from ergmkit.errors import require
from ergmkit.network.cells import text_of
from ergmkit.network.grid import Grid, HeaderTest, grid_of, plain_name
from ergmkit.network.reading import Reading, choose, foreign_errors

_PROSE_SHEETS = ("readme", "notes", "about", "info", "codebook", "metadata", "description", "instructions")


def _workbook(content: bytes) -> Any:
    openpyxl = require("openpyxl", "formats", "Reading an Excel workbook")
    unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
    limits.check_limit(unpacked, limits.MAX_FILE_BYTES, "unpacked bytes")
    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)


def sheet_names(content: bytes) -> list[str]:
    with foreign_errors("an Excel workbook"):
        return list(_workbook(content).sheetnames)


def sheet_grid(content: bytes, reading: Reading, is_header: HeaderTest, usual: Collection[str]) -> Grid:
    """One sheet of an Excel workbook: the one named, the only one, or the one with a `usual` name."""
    with foreign_errors("an Excel workbook"):
        book = _workbook(content)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
        sheets = {sheet.title: sheet for sheet in book.worksheets if any(map(any, sheet.values))}
        if reading.sheet is None:
            sheets = {name: sheet for name, sheet in sheets.items() if sheet.sheet_state == "visible"}
            data = {name: sheet for name, sheet in sheets.items() if plain_name(name) not in _PROSE_SHEETS}
            sheets = (
                {name: sheet for name, sheet in data.items() if plain_name(name) in usual} or data or sheets
            )
        rows = choose(sheets, reading.sheet, "sheets with data", "sheet").values
        return grid_of(([text_of(cell) for cell in row] for row in rows), reading, is_header)
