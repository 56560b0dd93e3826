"""A network as its source gives it, before ties are tidied and options applied."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing, located, suggestion
from ergmkit.network.cells import attribute_of, text_of, texts_of, tidy
from ergmkit.network.network import Attribute, Network
from ergmkit.network.reading import Reading

Direction = Literal["directed", "undirected", "matrix", "unknown"]
WEIGHT_NAMES = ("weight", "weights", "value")
NAME_ATTRIBUTES = ("name", "label", "vertex.names", "Name", "Label")
UNOBSERVED = "unobserved"
"""The graph attribute that carries unobserved pairs through other libraries."""
SECOND_MODE = "2:"
"""Marks the ids of mode 2 where both modes use the same ones."""


@attrs.define(eq=False)
class Draft:
    ids: list[str]
    pairs: IntArray
    """Rows of node numbers, with any repeats and loops."""
    direction: Direction
    """Under "matrix", an undirected tie is listed both ways."""
    weights: FloatArray | None = None
    """NaN marks an unobserved pair."""
    nodes_from: Literal["labels", "positions", "ties"] = "labels"
    second_mode: BoolArray | None = None
    two_mode: bool = False
    """Whether there are two modes, though `second_mode` does not say which is whose."""
    marks_modes: bool = False
    """Whether the source may keep the modes in a node attribute, as graph libraries do."""
    attributes: dict[str, Attribute] = attrs.field(factory=dict)
    covariates: dict[str, Any] = attrs.field(factory=dict)
    notes: list[str] = attrs.field(factory=list)
    node_keys: Sequence[Any] | None = None
    ordered: bool = True
    """Whether the user knows the order of `ids`, so that a matrix without labels can follow it."""

    @property
    def values(self) -> FloatArray:
        """The weights, or 1 for each pair if there are none."""
        return np.ones(len(self.pairs)) if self.weights is None else self.weights

    def add_unobserved(self, pairs: IntArray) -> None:
        self.weights = np.concatenate([self.values, np.full(len(pairs), np.nan)])
        self.pairs = np.concatenate([self.pairs, pairs])


def draft_of(network: Network) -> Draft:
    draft = Draft(
        list(network.ids),
        network.edges,
        "directed" if network.directed else "undirected",
        second_mode=None if network.n_mode1 is None else np.arange(network.n_nodes) >= network.n_mode1,
        attributes=dict(network.attributes),
        covariates=dict(network.dyad_covariates),
        notes=list(network.notes),
        node_keys=network.node_keys,
    )
    draft.add_unobserved(network.missing)
    return draft


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def numbered(count: int, first: int = 1) -> list[str]:
    limits.check_limit(count, limits.MAX_NODES, "nodes")
    return list(map(str, range(first, first + count)))


def index_of(ids: Sequence[str]) -> dict[str, int]:
    """Each id's place. Ids must differ."""
    index = dict(zip(ids, range(len(ids)), strict=True))
    if len(index) < len(ids):
        repeated = dict.fromkeys(repr(id) for place, id in enumerate(ids) if index[id] != place)
        raise InputError(f"each node needs an id of its own, but these repeat: {listing(repeated)}.")
    return index


def places_in(index: Mapping[str, int], ids: Sequence[str]) -> IntArray:
    """The place of each id, or -1."""
    return np.fromiter(map(index.get, ids, repeat(-1)), np.int32, len(ids))


def absent_ids(ids: Sequence[str], places: IntArray, known: Sequence[str]) -> str:
    """The ids without a place, as the end of a sentence."""
    absent = list(dict.fromkeys(ids[place] for place in np.flatnonzero(places < 0).tolist()))
    by_number = {id.lstrip("0"): id for id in known} if absent[0].isdigit() else {}
    if twin := by_number.get(absent[0].lstrip("0")):
        hint = f" Ids are text, so {absent[0]!r} is not {twin!r}."
    else:
        hint = "" if by_number else suggestion(absent[0], known[:5000])
    return f"{listing(map(repr, absent))}.{hint}"


def distinct_names(
    attributes: Mapping[str, Attribute], keys: Sequence[str] = NAME_ATTRIBUTES
) -> list[list[str]]:
    """The attributes that name every node, and so may stand in for ids."""
    found = (texts_of(attributes[key]) for key in keys if key in attributes)
    return [names for names in found if all(names) and len(set(names)) == len(names)]


def ids_for(labels: Sequence[str], ids: Sequence[str], attributes: Mapping[str, Attribute]) -> Sequence[str]:
    """The nodes as `labels` call them: by id, unless only their names fit."""
    if attributes.keys().isdisjoint(NAME_ATTRIBUTES):
        return ids
    wanted = set(labels)
    if wanted.isdisjoint(ids):
        return next((names for names in distinct_names(attributes) if not wanted.isdisjoint(names)), ids)
    return ids


def two_mode_ids(first: list[str], second: list[str], notes: list[str]) -> tuple[list[str], BoolArray]:
    """The ids of both modes, and which are of the second."""
    if not set(first).isdisjoint(second):
        second = [SECOND_MODE + id for id in second]
        notes.append(f"The two modes share ids, so those of mode 2 begin with {SECOND_MODE!r}.")
    return first + second, np.arange(len(first) + len(second)) >= len(first)


def split_ends(ids: Sequence[str], pairs: IntArray) -> tuple[list[str], list[str], IntArray]:
    """Where each column names its own mode: the ids in each, and the pairs as places in both end to end."""
    (first, tails), (second, heads) = (np.unique(ends, return_inverse=True) for ends in pairs.T)
    left, right = ([ids[place] for place in places.tolist()] for places in (first, second))
    return left, right, np.column_stack([tails, heads + len(first)])


def attributes_of(records: Sequence[Mapping[Any, Any]]) -> dict[str, Attribute]:
    """Columns from a record for each node. Lists and nested records, such as drawing styles, are left out."""
    names = dict.fromkeys(name for record in records for name in record)
    limits.check_limit(len(names) * len(records), limits.MAX_MATRIX_CELLS // 10, "attribute values")
    attributes = {}
    for name in names:
        values = [record.get(name) for record in records]
        if not any(isinstance(value, dict | list | tuple | set | np.ndarray) for value in values):
            with located(f"attribute {name!r}"):
                attributes[str(name)] = attribute_of(values)
    return attributes


def graph_draft(
    keys: Sequence[Any],
    nodes: Sequence[Mapping[Any, Any]],
    ties: Sequence[tuple[Any, Any, Mapping[str, Any]]],
    directed: bool,
    reading: Reading,
    unobserved: Sequence[Sequence[Any]] = (),
) -> Draft:
    """The draft of a graph whose nodes and ties carry records. Ties name their ends by `keys`."""
    ids = [tidy(text_of(key)) for key in keys]
    index = index_of(ids)
    ends = [tidy(text_of(end)) for tie in (*ties, *unobserved) for end in tie[:2]]
    places = places_in(index, ends)
    if (places < 0).any():
        raise InputError(f"ties name nodes that are not declared: {absent_ids(ends, places, ids)}")
    pairs = places.reshape(-1, 2)
    weights = _weights([tie[2] for tie in ties], reading.weight)
    draft = Draft(ids, pairs[: len(ties)], "directed" if directed else "undirected", weights)
    draft.attributes, draft.marks_modes = attributes_of(nodes), True
    draft.add_unobserved(pairs[len(ties) :])
    return draft


def _weights(records: Sequence[Mapping[str, Any]], chosen: str | bool | None) -> FloatArray | None:
    names = dict.fromkeys(str(name) for record in records for name in record)
    if isinstance(chosen, str) and chosen not in names:
        raise InputError(f"weight={chosen!r}: the ties have {listing(names) or 'no attributes'}.")
    usual = (name for wanted in WEIGHT_NAMES for name in names if name.lower() == wanted)
    name = chosen if isinstance(chosen, str) else next(usual, None)
    if name is None or chosen is False:
        return None
    try:
        weights = np.array([record.get(name) for record in records], dtype=float).reshape(len(records))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"the ties' {name!r} is not always a number. weight=false ignores it.") from None
    return np.where(np.isnan(weights), 1.0, weights)  # A tie without a weight is still a tie.


def both_ways(draft: Draft, undirected: BoolArray) -> None:
    """Settle the direction of a graph that may mix arcs with the `undirected` ties among its first pairs."""
    if not len(undirected):
        return
    draft.direction = "undirected" if undirected.all() else "directed"
    if undirected.any() and not undirected.all():
        rows = np.flatnonzero(undirected)
        draft.pairs = np.concatenate([draft.pairs, draft.pairs[rows, ::-1]])
        if draft.weights is not None:
            draft.weights = np.concatenate([draft.weights, draft.weights[rows]])
        draft.notes.append(f"The file mixes arcs with {counted(len(rows), 'edge')}, each read as two arcs.")


def name_nodes(draft: Draft, keys: Sequence[str] = NAME_ATTRIBUTES) -> Draft:
    """Where a format only numbers its nodes, their names make better ids."""
    draft.ids = next(iter(distinct_names(draft.attributes, keys)), draft.ids)
    return draft
