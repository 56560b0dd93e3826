"""Estimates from a publication, read from a table with a row for each network and statistic."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.errors import InputError, listing, located
from ergmkit.network.cells import text_of, texts_of
from ergmkit.network.delimited import text_grid
from ergmkit.network.grid import find_column
from ergmkit.network.reading import Reading, decode, read_bytes, suffix_of
from ergmkit.options import check_keys


@attrs.frozen
class Published:
    file: Path
    key: str | None = None
    """The column that says which network a row is about. By default it has the name of the series' key."""
    statistic: str = "statistic"
    estimate: str = "estimate"
    std_error: str | None = None
    """By default the column "std_error", if there is one."""
    where: dict[str, Any] = attrs.field(factory=dict)
    """Only the rows with these values in these columns."""
    names: dict[str, str] = attrs.field(factory=dict)
    """Our name for each of the table's statistics that has another."""

    def read(self, key: str, labels: Sequence[str], names: Sequence[str]) -> tuple[FloatArray, FloatArray]:
        """The estimates and their standard errors, by label and name, with NaN where there is none."""
        with located("published, names"):
            check_keys(self.names.values(), names)
        with located(f"published, {self.file}"):
            reading = Reading()
            text = decode(read_bytes(self.file), reading.encoding)
            grid = text_grid(text, suffix_of(self.file), reading, lambda row: True)
            header, body = grid.row(0), grid.below_header()

            def texts(option: str, name: str) -> list[str]:
                return texts_of(body.attribute(find_column(header, name, option), name))

            def numbers(option: str, name: str) -> FloatArray:
                return body.column_numbers(find_column(header, name, option))

            estimates, errors = numbers("estimate", self.estimate), np.full(len(body.lines), np.nan)
            if self.std_error or "std_error" in header:
                errors = numbers("std_error", self.std_error or "std_error")
            kept = np.ones(len(body.lines), bool)
            for name, value in self.where.items():
                kept &= np.array(texts("where", name)) == text_of(value)
            statistics = [self.names.get(name, name) for name in texts("statistic", self.statistic)]
            places = {(label, name): (i, j) for i, label in enumerate(labels) for j, name in enumerate(names)}
            found, lines = np.full((2, len(labels), len(names)), np.nan), dict[tuple[str, str], int]()
            for row, cell in enumerate(zip(texts("key", self.key or key), statistics, strict=True)):
                if kept[row] and cell in places:
                    if lines.setdefault(cell, body.lines[row]) != body.lines[row]:
                        raise InputError(
                            f"lines {lines[cell]} and {body.lines[row]} both give {cell[1]} for {cell[0]}. "
                            "Choose rows with where = { column = value }."
                        )
                    found[:, *places[cell]] = estimates[row], errors[row]
            if not lines:
                raise InputError(
                    f"no row is about one of {listing(labels, 3)} and one of {listing(names, 5)}. "
                    "Check key, where and names."
                )
        return found[0], found[1]
