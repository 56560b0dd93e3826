"""From a draft to a network: weights, loops, repeats, direction and modes."""

from __future__ import annotations

from typing import Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from ergmkit import limits
from ergmkit.arrays import BoolArray, IntArray
from ergmkit.errors import InputError, listing
from ergmkit.network.cells import levels_of, text_of
from ergmkit.network.draft import Draft, counted
from ergmkit.network.network import Attribute, Network, among, key_pairs, look_up, pair_keys, tidy_pairs
from ergmkit.network.reading import Unsettled

Keys = NDArray[np.int64]
Symmetrize = bool | Literal["weak", "strong"]
_SYMMETRIZE = 'symmetrize="weak" keeps a tie that goes either way, and "strong" one that goes both ways.'


def assemble(
    draft: Draft,
    directed: bool | None,
    modes: BoolArray | None,
    threshold: float | None,
    symmetrize: Symmetrize,
) -> Network:
    """The network in the draft's node order. `modes` marks the nodes of mode 2, not yet sorted."""
    if not draft.ids:
        raise InputError("the network has no nodes.")
    limits.check_limit(len(draft.ids), limits.MAX_NODES, "nodes")
    limits.check_limit(len(draft.pairs), limits.MAX_TIES, "ties")
    if modes is not None and directed and not symmetrize:
        raise InputError("a bipartite network is undirected: leave out directed=true.")
    if modes is not None and draft.direction == "unknown":
        directed = False
    if draft.direction == "unknown" and directed is None and not symmetrize:
        raise InputError(
            "an edge list does not say whether ties have a direction. Add directed=true or directed=false."
        ) from Unsettled("directed", [False, True])
    listed_once = draft.direction == "undirected" or (
        draft.direction == "unknown" and not directed and not symmetrize
    )
    notes = draft.notes
    if draft.direction == "matrix" and directed is None and not symmetrize:
        directed = modes is None and not _is_symmetric(draft)
        kinds = ("not symmetric", "directed") if directed else ("symmetric", "undirected")
        notes += ["The matrix is {}, so the network is {}.".format(*kinds)] * (modes is None)
    tied, unobserved = _binary(draft, threshold)
    ties, missing = (pair_keys(tidy_pairs(pairs, not listed_once)) for pairs in (tied, unobserved))
    if repeats := len(tied) - len(ties):
        notes.append(f"{counted(repeats, 'repeated tie')} merged.")
    if listed_once:
        is_directed = bool(directed) and not symmetrize
        if is_directed:
            ties, missing = (np.sort(np.concatenate([keys, _reversed(keys)])) for keys in (ties, missing))
            notes.append("Each undirected tie was read as two arcs.")
    else:
        is_directed = directed is not False and not symmetrize and modes is None
        if not is_directed:
            ties, missing = _undirected(draft, ties, missing, symmetrize, modes)
    missing = missing[~among(missing, ties)]
    return Network(
        draft.ids,
        key_pairs(ties),
        is_directed,
        attributes=draft.attributes,
        missing=key_pairs(missing),
        notes=tuple(notes),
        node_keys=draft.node_keys,
    )


def _reversed(keys: Keys) -> Keys:
    return pair_keys(key_pairs(keys)[:, ::-1])


def _folded(keys: Keys) -> Keys:
    return pair_keys(tidy_pairs(key_pairs(keys), directed=False))


def _is_symmetric(draft: Draft) -> bool:
    weights = draft.values
    keys, weights = pair_keys(draft.pairs[weights != 0]), weights[weights != 0]
    (forward, first), (backward, second) = (np.unique(k, return_index=True) for k in (keys, _reversed(keys)))
    return np.array_equal(forward, backward) and np.allclose(
        weights[first], weights[second], rtol=1e-9, atol=0, equal_nan=True
    )


def _binary(draft: Draft, threshold: float | None) -> tuple[IntArray, IntArray]:
    """The pairs that are ties and those that are unobserved, without loops."""
    pairs, weights = draft.pairs, draft.values
    proper, unobserved = pairs[:, 0] != pairs[:, 1], np.isnan(weights)
    negative = np.flatnonzero(proper & (weights < 0))
    if threshold is None and len(negative):
        tail, head = (draft.ids[node] for node in pairs[negative[0]])
        raise InputError(
            f"the pair {tail}, {head} has the negative weight {weights[negative[0]]:g}. Say which are "
            "ties: threshold=0 keeps the positive ones. If it is a code for a missing value, list it in na=."
        )
    cut = threshold or 0
    tied = weights > cut
    weighted = bool((proper & ~unobserved & (weights != 1)).any())
    if not weighted and cut >= 1 and len(pairs):
        raise InputError(f"threshold={cut:g} would leave no tie, for there are no weights. See weight=.")
    if cut < 0 and draft.direction == "matrix":
        raise InputError("a matrix cannot have a threshold below 0: its zeros would all be ties.")
    if weighted:
        left_out = int((proper & ~tied & ~unobserved).sum())
        rest = f"; {counted(left_out, 'lower value')} left out" if left_out else ""
        draft.notes.append(f"Weights were reduced to ties: a weight above {cut:g} is a tie{rest}.")
    if loops := int((tied & ~proper).sum()):
        draft.notes.append(f"{counted(loops, 'loop')} (from a node to itself) left out.")
    return pairs[tied & proper], pairs[unobserved & proper]


def _undirected(
    draft: Draft, arcs: Keys, missing: Keys, symmetrize: Symmetrize, modes: BoolArray | None
) -> tuple[Keys, Keys]:
    """A pair stays unobserved when the rule's answer depends on an arc that is."""
    possible = np.concatenate([arcs, missing])
    one_way = key_pairs(arcs[~among(_reversed(arcs), possible)])
    if symmetrize == "strong":
        draft.notes.append(f"Symmetrized (strong): {counted(len(one_way), 'one-way tie')} left out.")
        mutual = arcs[among(_reversed(arcs), arcs)]
        return _folded(mutual), _folded(possible[among(_reversed(possible), possible)])
    pairs = key_pairs(arcs)
    forward = pairs[:, 0] < pairs[:, 1] if modes is None else modes[pairs[:, 1]]
    one_sided = (draft.direction == "matrix" or modes is not None) and (forward.all() or not forward.any())
    if symmetrize:
        draft.notes.append(f"Symmetrized (weak): {counted(len(one_way), 'one-way tie')} kept.")
    elif len(one_way) and not one_sided:
        tail, head = (draft.ids[node] for node in one_way[0])
        what = "the matrix is not symmetric" if draft.direction == "matrix" else "the ties are directed"
        raise InputError(f"{what}: {tail} has a tie to {head}, but not the reverse. {_SYMMETRIZE}")
    elif draft.direction == "directed" or len(one_way):
        draft.notes.append("The ties were read as undirected.")
    return _folded(arcs), _folded(missing)


def second_mode(draft: Draft, bipartite: str | bool | int | None) -> BoolArray | None:
    """Which nodes are of mode 2, if the network has two modes."""
    if bipartite is False:
        return None
    if isinstance(bipartite, str):
        return _mode_column(draft, bipartite)
    if bipartite is not None and bipartite is not True:
        if not 0 < bipartite < len(draft.ids) or draft.nodes_from == "ties":
            raise InputError(f"bipartite={bipartite} must count the first nodes of the file or node table.")
        return np.arange(len(draft.ids)) >= bipartite
    if draft.second_mode is not None:
        return draft.second_mode
    asked = bool(bipartite) or draft.two_mode
    # networkx and igraph keep the modes in these attributes.
    for name in ("bipartite", "type", "mode") if asked else ("bipartite", "type") * draft.marks_modes:
        if name in draft.attributes and _splits_ties(draft, draft.attributes[name], asked):
            return _mode_column(draft, name)
    if not asked:
        return None
    first, second = (np.isin(np.arange(len(draft.ids)), ends) for ends in draft.pairs.T)
    if (first == second).any():
        unclear = listing(draft.ids[node] for node in np.flatnonzero(first == second)[:1000])
        raise InputError(
            f"the ties do not tell the mode of these nodes: {unclear}. "
            'Name the node column that does, as in bipartite="mode".'
        )
    draft.notes.append("The first end of each tie is of mode 1, and the second of mode 2.")
    return second


def _splits_ties(draft: Draft, attribute: Attribute, any_levels: bool) -> bool:
    levels = levels_of(attribute)
    if attribute.missing.any() or len(levels) != 2 or not (any_levels or set(levels) == {0, 1}):
        return False
    ends = attribute.values[draft.pairs]
    return bool((ends[:, 0] != ends[:, 1]).all())


def _mode_column(draft: Draft, name: str) -> BoolArray:
    attribute = look_up(draft.attributes, name, "node attribute", "bipartite= names a column of nodes=.")
    if attribute.missing.any():
        nodes = listing(draft.ids[node] for node in np.flatnonzero(attribute.missing))
        raise InputError(f"the column {name!r} gives no mode for these nodes: {nodes}.")
    levels = levels_of(attribute)
    if len(levels) != 2:
        raise InputError(f"bipartite={name!r} needs a column with two values, not: {listing(levels)}.")
    if levels != [1, 2]:
        draft.notes.append(f"Mode 1 is {name} = {text_of(levels[0])}, and mode 2 is {text_of(levels[1])}.")
    return np.asarray(attribute.values == levels[1])


def sorted_by_mode(network: Network, modes: BoolArray) -> Network:
    """The bipartite network, with mode 1 first. A pair within a mode cannot be unobserved."""
    within = network.edges[modes[network.edges[:, 0]] == modes[network.edges[:, 1]]]
    if len(within):
        tail, head = (network.ids[node] for node in within[0])
        raise InputError(
            f"it is not bipartite: {counted(len(within), 'tie')} within a mode, such as {tail}, {head}."
        )
    missing = network.missing[modes[network.missing[:, 0]] != modes[network.missing[:, 1]]]
    ordered = attrs.evolve(network, missing=missing).induced(np.argsort(modes, kind="stable"))
    return attrs.evolve(ordered, n_mode1=int((~modes).sum()))
