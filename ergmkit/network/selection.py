"""Which nodes stay, and what becomes of their missing attribute values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import BoolArray
from ergmkit.errors import InputError, listing, located, suggestion
from ergmkit.network.cells import attribute_of, levels_of, text_of, texts_of
from ergmkit.network.draft import absent_ids, counted, index_of, places_in
from ergmkit.network.network import Attribute, Network

Policy = Literal["drop", "level", "unmatched"]
Keep = Literal["largest-component", "non-isolates"] | Mapping[str, Any] | Sequence[Any]
MISSING_LEVEL = "missing"


def noted(network: Network, note: str) -> Network:
    return attrs.evolve(network, notes=(*network.notes, note))


def keep_nodes(network: Network, keep: Keep) -> Network:
    """The nodes of a kind, with listed ids, or whose attributes meet every condition."""
    if isinstance(keep, str) or not hasattr(keep, "__len__"):
        return _only(network, _connected(network, keep), f"keep={keep!r}")
    if not isinstance(keep, Mapping):
        ids = [text_of(id) for id in keep]
        places = places_in(index_of(network.ids), ids)
        if (places < 0).any():
            raise InputError(f"the network lacks these nodes: {absent_ids(ids, places, network.ids)}")
        return _only(network, np.isin(np.arange(network.n_nodes), places), "the list in keep")
    kept = np.ones(network.n_nodes, dtype=bool)
    for name, condition in keep.items():
        attribute = network.attribute(name)
        with located(name):
            kept &= _meets(attribute, condition) & ~attribute.missing
    return _only(network, kept, f"the filter on {listing(keep)}")


def _connected(network: Network, kind: object) -> BoolArray:
    if kind == "non-isolates":
        return np.isin(np.arange(network.n_nodes), network.edges)
    if kind != "largest-component":
        raise InputError(
            f'{kind!r} is not "largest-component", "non-isolates", a list of ids, '
            "or conditions such as { Grade = [7, 8] }."
        )
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ties = coo_array((np.ones(network.n_edges), tuple(network.edges.T)), shape=(network.n_nodes,) * 2)
    _, component = connected_components(ties, directed=False)
    return np.asarray(component == np.bincount(component).argmax())


def _meets(attribute: Attribute, condition: Any) -> BoolArray:
    if isinstance(condition, Mapping):
        if set(condition) - {"min", "max"} or not all(isinstance(x, Real) for x in condition.values()):
            raise InputError("a range has the numbers min and max, as in { min = 7, max = 9 }.")
        if attribute.values.dtype.kind not in "if":
            raise InputError("a range needs a column of numbers.")
        low, high = condition.get("min", -np.inf), condition.get("max", np.inf)
        return np.asarray((attribute.values >= low) & (attribute.values <= high))
    levels = {text_of(level): level for level in levels_of(attribute)}
    several = isinstance(condition, list | tuple | set | range | np.ndarray)
    wanted = [text_of(value) for value in (condition if several else [condition])]
    for word in wanted:
        if word not in levels:
            raise InputError(f"no node has {word!r}. There are: {listing(levels)}.{suggestion(word, levels)}")
    return np.isin(attribute.values, [levels[word] for word in wanted])


def _only(network: Network, kept: BoolArray, reason: str) -> Network:
    if kept.all():
        return network
    part = network.induced(np.flatnonzero(kept))
    if part.n_nodes == 0 or part.n_mode1 in (0, part.n_nodes):
        raise InputError(f"{reason} leaves no node{' of one mode' * (part.n_nodes > 0)}.")
    nodes, ties = (
        counted(network.n_nodes - part.n_nodes, "node"),
        counted(network.n_edges - part.n_edges, "tie"),
    )
    return noted(part, f"{nodes} and {ties} were left out by {reason}.")


def settle_missing_values(network: Network, policies: Mapping[str, Policy]) -> Network:
    """Apply each column's policy. Nodes are dropped first, so that the notes count those that stay."""
    for name, policy in sorted(policies.items(), key=lambda item: item[1] != "drop"):
        attribute = network.attribute(name)
        if policy not in ("drop", "level", "unmatched"):
            raise InputError(f'{name} must be "drop", "level" or "unmatched", not {policy!r}.')
        if not attribute.missing.any():
            continue
        if policy == "drop":
            network = _only(network, ~_lacking(network, attribute), f"dropping missing values of {name}")
            continue
        if policy == "level":
            settled, outcome = _with_missing_level(attribute), f"they form the level {MISSING_LEVEL!r}"
        else:
            settled, outcome = attrs.evolve(attribute, unmatched=True), "they match nothing"
        network = attrs.evolve(network, attributes={**network.attributes, name: settled})
        network = noted(
            network, f"{name} is missing for {counted(attribute.missing.sum(), 'node')}: {outcome}."
        )
    return network


def _lacking(network: Network, attribute: Attribute) -> BoolArray:
    """A column that describes only one mode is not missing in the other."""
    lacking = attribute.missing.copy()
    if network.n_mode1 is not None and not lacking.all():
        for mode in np.split(lacking, [network.n_mode1]):
            mode &= ~mode.all()
    return lacking


def _with_missing_level(attribute: Attribute) -> Attribute:
    """The new level comes last, so the reference level stays the same."""
    order = [*map(text_of, levels_of(attribute)), MISSING_LEVEL]
    return attribute_of([text or MISSING_LEVEL for text in texts_of(attribute)], order)
