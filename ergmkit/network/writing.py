"""Networks as CSV and GraphML files."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from ergmkit.errors import InputError, file_errors
from ergmkit.network.cells import FORMULA_STARTS, is_number, text_of
from ergmkit.network.draft import UNOBSERVED
from ergmkit.network.export import named_pairs, node_columns, node_table
from ergmkit.network.network import Network

_GRAPHML_TYPES = {bool: "boolean", int: "long", float: "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_files(network: Network, stem: str, format: str) -> dict[str, bytes]:
    if format == "graphml":
        return {f"{stem}.graphml": "\n".join(_graphml(network)).encode()}
    if format != "csv":
        raise InputError(f"a network is written as csv or graphml, not {format!r}.")
    ids, table = [_cell(id) for id in network.ids], node_table(network)
    rows = zip(*(map(_cell, values) for values in table.values()), strict=True)
    files = {
        f"{stem}.csv": _csv(["source", "target"], named_pairs(ids, network.edges)),
        f"{stem}.nodes.csv": _csv([_cell(name) for name in table], rows),
    }
    if len(network.missing):
        files[f"{stem}.missing.csv"] = _csv(["source", "target"], named_pairs(ids, network.missing))
    return files


def write(network: Network, path: str | os.PathLike[str], overwrite: bool) -> list[Path]:
    target = Path(path)
    contents = to_files(network, target.stem, target.suffix.lower().removeprefix("."))
    files = {target.with_name(name): content for name, content in contents.items()}
    for file in files:
        with file_errors("write", file):
            if file.exists() and not overwrite:
                raise InputError(f"{file} exists. Choose another name, or pass overwrite=True.")
    for file, content in files.items():
        with file_errors("write", file):
            file.write_bytes(content)
    return list(files)


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. The reader takes it off again."""
    text = text_of(value)
    return f"'{text}" if text.startswith(FORMULA_STARTS) and not is_number(text) else text


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """A row that starts like a comment is quoted."""
    text = io.StringIO()
    plain, quoted = (
        csv.writer(text, lineterminator="\n", quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    plain.writerow(header)
    for row in rows:
        (quoted if row[0].startswith(("#", "%")) else plain).writerow(row)
    return text.getvalue().encode()


def _xml(value: Any) -> str:
    return escape(_NOT_XML.sub("\ufffd", str(value).lower() if isinstance(value, bool) else str(value)))


def _graphml(network: Network) -> Iterator[str]:
    """Unobserved pairs are an attribute of the graph, so that no other program takes them for ties."""
    columns, ids = node_columns(network, "bipartite", (0, 1)), [_xml(id) for id in network.ids]
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key, (name, values) in enumerate(columns.items()):
        kind = _GRAPHML_TYPES.get(type(next((value for value in values if value is not None), "")), "string")
        yield f'<key id="d{key}" for="node" attr.name="{_xml(name)}" attr.type="{kind}"/>'
    if len(network.missing):
        yield f'<key id="{UNOBSERVED}" for="graph" attr.name="{UNOBSERVED}" attr.type="string"/>'
    yield f'<graph edgedefault="{"directed" if network.directed else "undirected"}">'
    if len(network.missing):
        yield f'<data key="{UNOBSERVED}">{_xml(json.dumps(named_pairs(network.ids, network.missing)))}</data>'
    for node, id in enumerate(ids):
        known = (
            (key, values[node]) for key, values in enumerate(columns.values()) if values[node] is not None
        )
        data = "".join(f'<data key="d{key}">{_xml(value)}</data>' for key, value in known)
        yield f'<node id="{id}">{data}</node>'
    yield from (f'<edge source="{tail}" target="{head}"/>' for tail, head in named_pairs(ids, network.edges))
    yield "</graph>\n</graphml>\n"
