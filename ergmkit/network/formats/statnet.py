"""R's .RData, .rda and .rds files: statnet `network` objects, data frames and matrices."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from ergmkit.errors import InputError, require
from ergmkit.network.cells import with_order
from ergmkit.network.draft import Draft, graph_draft, name_nodes
from ergmkit.network.reading import Reading, choose, foreign_errors


def read_r_object(content: bytes, suffix: str, reading: Reading) -> Any:
    """The draft of a `network` object, or else a pandas frame or a NumPy array."""
    rdata = require("rdata", "formats", "Reading an R file")
    with foreign_errors("an R data file"):
        parsed = rdata.parser.parse_file(io.BytesIO(content), extension=suffix)
        found = rdata.conversion.convert(parsed, default_encoding=reading.encoding)
        objects = dict(_usable(found, ""))
        if reading.object is None:
            objects = {name: item for name, item in objects.items() if _is_network(item)} or objects
        things = "statnet networks, data frames or matrices"
        chosen = choose(objects, reading.object, things, "object")
        return _draft(chosen, reading) if _is_network(chosen) else _plain_matrix(chosen)


def _is_network(item: Any) -> bool:
    return isinstance(item, dict) and {"mel", "gal", "val"} <= set(item)


def _usable(item: Any, name: str) -> Iterator[tuple[str, Any]]:
    """What could be a network, also inside lists: waves$first, or waves$1."""
    if _is_network(item) or getattr(item, "ndim", 0) == 2:
        yield name, item
    elif isinstance(item, dict | list):
        for key, part in item.items() if isinstance(item, dict) else enumerate(item, 1):
            yield from _usable(part, f"{name}${key}" if name else str(key))


def _plain_matrix(item: Any) -> Any:
    """A matrix with dimnames arrives as an xarray array, and whole numbers with NA as a masked one."""
    if not hasattr(item, "dims"):
        return item
    frame = item.to_pandas()
    return frame if item.coords else frame.to_numpy()


def _scalar(vector: Any) -> Any:
    """R has only vectors. One of another length is left as a list."""
    if vector is None:
        return None
    values = vector.tolist() if hasattr(vector, "tolist") else vector
    return values[0] if isinstance(values, list) and len(values) == 1 else values


def _record(entries: Any) -> dict[str, Any]:
    return {str(name): _scalar(value) for name, value in (entries or {}).items()}


def _draft(network: dict[str, Any], reading: Reading) -> Draft:
    settings = network["gal"]
    if _scalar(settings.get("hyper")):
        raise InputError("the network has hyperedges. Write them as a second mode of nodes.")
    ties, unobserved = [], []
    for edge in filter(None, network["mel"] or ()):  # A deleted tie leaves an empty entry.
        record = _record(edge["atl"])
        ends = int(_scalar(edge["outl"])), int(_scalar(edge["inl"]))
        if record.pop("na", False):
            unobserved.append(ends)
        else:
            ties.append((*ends, record))
    nodes = [_record(entries) for entries in network["val"]]
    for node in nodes:
        node.pop("na", None)
    count = len(nodes)
    draft = graph_draft(
        range(1, count + 1), nodes, ties, bool(_scalar(settings["directed"])), reading, unobserved
    )
    draft.marks_modes = False
    if 0 < (first := int(_scalar(settings.get("bipartite")) or 0)) < count:
        draft.second_mode = np.arange(count) >= first
    for name, vector in (network["val"][0] if count else {}).items():
        if hasattr(vector, "categories") and name in draft.attributes:
            draft.attributes[name] = with_order(draft.attributes[name], list(vector.categories))
    for name, value in settings.items():
        fits = getattr(value, "shape", None) in ((count, count), (first, count - first))
        if fits and getattr(value, "dtype", np.dtype(object)).kind in "biuf":
            draft.covariates[str(name)] = _plain_matrix(value)
    return name_nodes(draft, ("vertex.names",))
