"""Opens whatever stands for a network, a node table or values for pairs."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.errors import InputError, located
from ergmkit.network.delimited import text_grid
from ergmkit.network.draft import Draft, draft_of
from ergmkit.network.edge_lists import edge_list_draft, named_ends
from ergmkit.network.formats.gml import read_gml
from ergmkit.network.formats.graphml import read_graphml
from ergmkit.network.formats.pajek import read_pajek
from ergmkit.network.formats.statnet import read_r_object
from ergmkit.network.formats.ucinet import read_ucinet
from ergmkit.network.grid import Grid
from ergmkit.network.matrices import (
    Matrix,
    ShapeTest,
    SparseMatrix,
    is_matrix,
    matrix_draft,
    matrix_of,
    sparse_draft,
)
from ergmkit.network.network import Network
from ergmkit.network.node_tables import NodeTable, has_id_column, node_table
from ergmkit.network.nominations import as_edge_list
from ergmkit.network.objects import object_node_table, open_object
from ergmkit.network.reading import Reading, decode, read_bytes, suffix_of
from ergmkit.network.workbooks import sheet_grid
from ergmkit.options import checked

Opened = Draft | Grid | Matrix | SparseMatrix
WORKBOOKS = (".xlsx", ".xlsm")
TIE_SHEETS = ("edges", "edgelist", "ties", "links", "arcs", "network", "adjacency", "matrix")
NODE_SHEETS = ("nodes", "nodelist", "vertices", "attributes", "nodeattributes", "actors")
_R_FILES = (".rdata", ".rda", ".rds")
_SUFFIXES = {".graphml": "graphml", ".gml": "gml", ".paj": "pajek", ".dl": "ucinet"}
_OPENINGS = {
    "pajek": r"(?im)^[ \t]*\*[ \t]*vertices[ \t]+\d",
    "ucinet": r"(?i)\A\s*dl\b[\s,:]*(?:n[rcm]?|format)\b",
    "gml": r"(?m)^[ \t]*graph\s*\[",
}
_CONVERT = {
    (".xls", ".ods", ".numbers", ".sav", ".dta", ".parquet"): "Save it as .xlsx or .csv.",
    (".zip", ".tar", ".tgz", ".7z"): "Unpack it, and name the file inside.",
    (".##h", ".##d"): "Export it from UCINET as a DL file.",
    (".graphmlz",): "Rename it to end in .graphml.gz.",
    (".lgl", ".vna", ".gw"): "Export it as GraphML or as an edge list.",
    (".gexf", ".gephi", ".dot", ".json", ".pickle", ".pkl"): "Export it as GraphML or as an edge list.",
}


@contextmanager
def opening(source: Any, reading: Reading) -> Iterator[tuple[Any, Reading]]:
    """A source with its own options, as in { file = "data.xlsx", sheet = "people" }. Errors name the file."""
    # SciPy's DOK matrices are dicts whose own `get` takes only indices.
    if isinstance(source, dict) and isinstance(dict.get(source, "file"), str | os.PathLike):
        options = dict(source)
        source = options.pop("file")
        reading = attrs.evolve(reading, **checked(Reading, options))
    if not isinstance(source, str | os.PathLike):
        yield source, reading
        return
    with located(str(source)):
        yield Path(os.path.expanduser(source)), reading  # noqa: PTH111


def _content(path: Path) -> tuple[bytes, str]:
    content, suffix = read_bytes(path), suffix_of(path)
    for suffixes, advice in _CONVERT.items():
        if suffix in suffixes:
            raise InputError(f"{suffix} files cannot be read. {advice}")
    return content, suffix


def open_pairs(source: Any, reading: Reading, fits: ShapeTest | None = None) -> Opened:
    """A graph, a matrix, or the grid of a list of pairs."""
    if isinstance(source, Network):
        return draft_of(source)
    if fits is not None and isinstance(source, np.ndarray) and reading.format is None and fits(source.shape):
        reading = attrs.evolve(reading, format="matrix")
    opened = _open_file(source, reading) if isinstance(source, Path) else open_object(source, reading)
    if not isinstance(opened, Grid):
        return opened
    if isinstance(source, Path) and suffix_of(source) == ".adjlist" and reading.format is None:
        reading = attrs.evolve(reading, format="adjlist")
    nominations = as_edge_list(opened, reading)
    return nominations or (matrix_of(opened, reading) if is_matrix(opened, reading, fits) else opened)


def _open_file(path: Path, reading: Reading) -> Opened:
    def is_header(cells: list[str]) -> bool:
        return reading.header is not False and named_ends(cells, reading) is not None

    content, suffix = _content(path)
    kind = reading.format or _SUFFIXES.get(suffix)
    if kind == "statnet" or suffix in _R_FILES:
        found = read_r_object(content, suffix, reading)
        opened = found if isinstance(found, Draft) else open_object(found, reading)
        return attrs.evolve(opened, first_id=1) if isinstance(opened, Matrix) else opened
    if suffix in WORKBOOKS:
        return sheet_grid(content, reading, is_header, TIE_SHEETS)
    if kind == "graphml" or (kind is None and b"<graphml" in content[:2000]):
        # XML names its own encoding.
        return read_graphml(
            content if reading.encoding == "utf-8" else decode(content, reading.encoding), reading
        )
    if kind is None and content.startswith(b"%%MatrixMarket"):
        return _matrix_market(content, reading)
    text = decode(content, reading.encoding)
    kind = kind or next((name for name, start in _OPENINGS.items() if re.search(start, text[:20_000])), None)
    if kind == "pajek":
        return read_pajek(text, reading)
    if kind == "ucinet":
        return read_ucinet(text, reading)
    return read_gml(text, reading) if kind == "gml" else text_grid(text, suffix, reading, is_header)


def _matrix_market(content: bytes, reading: Reading) -> Opened:
    from scipy.io import mminfo, mmread

    try:
        height, width, entries, *_ = mminfo(io.BytesIO(content))
        limits.check_limit(max(height, width), limits.MAX_NODES, "nodes")
        limits.check_limit(entries, limits.MAX_TIES, "ties")
        opened = open_object(mmread(io.BytesIO(content)), attrs.evolve(reading, format="matrix"))
    except (ValueError, OverflowError) as error:
        raise InputError(f"cannot read it as a Matrix Market file: {error}") from None
    return attrs.evolve(opened, first_id=1) if isinstance(opened, Matrix | SparseMatrix) else opened


def as_draft(
    opened: Opened,
    reading: Reading,
    known: Collection[str] = (),
    two_mode: bool | None = None,
    directed: bool | None = None,
) -> Draft:
    if isinstance(opened, Grid):
        return edge_list_draft(opened, reading, known, bool(two_mode))
    if isinstance(opened, Matrix):
        return matrix_draft(opened, two_mode, directed)
    if isinstance(opened, SparseMatrix):
        height, width = opened.shape
        unlabelled = Matrix(np.empty((0, 0)), first_id=opened.first_id)
        return sparse_draft(opened, bool(two_mode) or height != width, unlabelled)
    return opened


def open_nodes(source: Any, reading: Reading) -> NodeTable:
    def is_header(cells: list[str]) -> bool:
        return has_id_column(cells, reading)

    if not isinstance(source, Path):
        return object_node_table(source, reading)
    content, suffix = _content(source)
    if suffix in _R_FILES:
        return object_node_table(read_r_object(content, suffix, reading), reading)
    if suffix in WORKBOOKS:
        return node_table(sheet_grid(content, reading, is_header, NODE_SHEETS), reading)
    return node_table(text_grid(decode(content, reading.encoding), suffix, reading, is_header), reading)
