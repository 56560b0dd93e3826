"""A whole network as strict JSON, for saved results."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ergmkit.errors import InputError
from ergmkit.network.covariates import DyadCovariate
from ergmkit.network.draft import index_of
from ergmkit.network.network import Attribute, Network, tidy_pairs

FORMAT = 1
_TYPES: dict[str, tuple[type, Any]] = {
    "logical": (bool, False),
    "integer": (np.int64, 0),
    "real": (float, 0.0),
    "text": (str, ""),
}
_KINDS = {"b": "logical", "i": "integer", "u": "integer", "f": "real"}


def network_to_document(network: Network) -> dict[str, Any]:
    """Pairs are flat lists of node numbers. A missing value is null, and an infinite one "inf" or "-inf"."""
    return {
        "format": FORMAT,
        "ids": list(network.ids),
        "directed": bool(network.directed),
        "n_mode1": network.n_mode1,
        "edges": network.edges.ravel().tolist(),
        "missing": network.missing.ravel().tolist(),
        "attributes": {name: _attribute_document(found) for name, found in network.attributes.items()},
        "dyad_covariates": {
            name: _covariate_document(found) for name, found in network.dyad_covariates.items()
        },
        "notes": list(network.notes),
    }


def _strict(values: NDArray[Any], missing: NDArray[np.bool_] | bool = False) -> list[Any]:
    items = values.astype(object)
    if values.dtype.kind == "f":
        items[np.isposinf(values)], items[np.isneginf(values)], items[np.isnan(values)] = "inf", "-inf", None
    items[missing] = None
    return list(items.tolist())


def _attribute_document(attribute: Attribute) -> dict[str, Any]:
    return {
        "type": _KINDS.get(attribute.values.dtype.kind, "text"),
        "values": _strict(attribute.values, attribute.missing),
        "order": None if attribute.order is None else _strict(np.array(attribute.order)),
        "unmatched": attribute.unmatched,
    }


def _covariate_document(covariate: DyadCovariate) -> dict[str, Any]:
    return {
        "values": _strict(covariate.matrix),
        "rows": covariate.rows and list(covariate.rows),
        "columns": covariate.columns and list(covariate.columns),
        "pairs": None if covariate.pairs is None else covariate.pairs.ravel().tolist(),
        "by_position": covariate.by_position,
    }


def network_from_document(document: Mapping[str, Any]) -> Network:
    """The inverse of `network_to_document`. Compiled code trusts node numbers, so all are checked."""
    try:
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']}, and this version reads {FORMAT}")
        ids, directed, first = (
            list(map(str, document["ids"])),
            bool(document["directed"]),
            document["n_mode1"],
        )
        index_of(ids)
        edges, missing = (
            tidy_pairs(_pairs(document[key], len(ids)), directed) for key in ("edges", "missing")
        )
        pairs = np.concatenate([edges, missing])
        if (pairs[:, 0] == pairs[:, 1]).any() or len(tidy_pairs(pairs, directed)) < len(pairs):
            raise ValueError("a pair is a loop, or is both a tie and unobserved")
        if first is not None:
            crossing = (pairs[:, 0] < first) & (pairs[:, 1] >= first)
            if directed or type(first) is not int or not 0 < first < len(ids) or not crossing.all():
                raise ValueError("its ties do not fit its modes")
        attributes = {name: _attribute(entry, len(ids)) for name, entry in document["attributes"].items()}
        covariates = {name: _covariate(entry) for name, entry in document["dyad_covariates"].items()}
        notes = tuple(map(str, document["notes"]))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"the saved network is damaged ({error}).") from None
    return Network(ids, edges, directed, first, attributes, covariates, missing, notes)


def _pairs(flat: Any, count: int) -> NDArray[np.int32]:
    pairs = np.array(flat, dtype=np.int32).reshape(-1, 2)
    if ((pairs < 0) | (pairs >= count)).any():
        raise ValueError("a pair names a node that it lacks")
    return pairs


def _attribute(entry: Mapping[str, Any], count: int) -> Attribute:
    kind, filler = _TYPES[entry["type"]]
    values: NDArray[Any] = np.array(
        [filler if value is None else value for value in entry["values"]], dtype=kind
    )
    if values.shape != (count,):
        raise ValueError("an attribute does not have one value for each node")
    order = None if entry["order"] is None else tuple(np.array(entry["order"], dtype=kind).tolist())
    missing = np.array([value is None for value in entry["values"]], dtype=bool)
    return Attribute(values, missing, order, bool(entry["unmatched"]))


def _covariate(entry: Mapping[str, Any]) -> DyadCovariate:
    values, rows, columns = np.array(entry["values"], dtype=float), entry["rows"], entry["columns"]
    pairs = None if entry["pairs"] is None else _pairs(entry["pairs"], min(len(rows), len(columns)))
    if pairs is None:
        height, width = values.shape
        fits = len(rows or values) == height and len(columns or values.T) == width
    else:
        fits = values.shape == (len(pairs),)
    if not fits:
        raise ValueError("a dyad covariate does not fit its labels")
    return DyadCovariate(values, rows, columns, pairs, bool(entry["by_position"]))


def network_hash(network: Network) -> str:
    """The SHA-256 of all that can change a result. Notes cannot."""
    digest = hashlib.sha256()

    def add(*parts: Any) -> None:
        for part in parts:
            if isinstance(part, np.ndarray):
                digest.update(json.dumps(part.shape).encode())
                digest.update(
                    np.ascontiguousarray(part, dtype="<f8" if part.dtype.kind == "f" else "<i8").data
                )
            else:
                digest.update(json.dumps(part).encode())

    add(list(network.ids), bool(network.directed), network.n_mode1, network.edges, network.missing)
    for name, attribute in sorted(network.attributes.items()):
        add(name, _attribute_document(attribute))
    for name, found in sorted(network.dyad_covariates.items()):
        values = np.where(np.isnan(found.matrix), np.nan, found.matrix)  # NaN has many bit patterns.
        add(name, values, list(found.rows or ()), list(found.columns or ()), found.pairs)
    return digest.hexdigest()
