"""The one way in for networks."""

from __future__ import annotations

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit.network import datasets
from ergmkit.network.covariates import DyadCovariate
from ergmkit.network.network import Attribute, Network, key_pairs, pair_keys, tidy_pairs


def _attribute(cells: Any) -> Attribute:
    missing = np.array([cell == "" for cell in cells])
    if set(cells) <= {"TRUE", "FALSE", ""}:
        return Attribute(np.array(cells) == "TRUE", missing)
    for kind in (int, float):
        try:
            return Attribute(np.array([kind(cell or 0) for cell in cells]), missing)
        except ValueError:
            continue
    return Attribute(np.array(cells), missing)


def read_network(
    file: Any = None,
    *,
    dataset: str | None = None,
    nodes: Any = None,
    directed: bool | None = None,
    bipartite: str | bool | None = None,
    missing: Any = None,
    dyad_covariates: Mapping[str, Any] | None = None,
) -> Network:
    net = datasets.load(dataset) if dataset else file
    if not isinstance(net, Network):
        head, *rows = csv.reader(Path(nodes).read_text().splitlines())
        ids, *columns = zip(*rows, strict=True)
        index = {id: i for i, id in enumerate(ids)}
        ties = [(index[a], index[b]) for a, b in list(csv.reader(Path(file).read_text().splitlines()))[1:]]
        found = dict(zip(head[1:], map(_attribute, columns), strict=True))
        n1 = int((found[str(bipartite)].values == 1).sum()) if bipartite else None
        net = Network(ids, tidy_pairs(ties, bool(directed)), bool(directed), n1, found)
    if missing is not None:
        index = {id: i for i, id in enumerate(net.ids)}
        pairs = tidy_pairs([(index[str(a)], index[str(b)]) for a, b in missing], net.directed)
        edges = key_pairs(np.setdiff1d(pair_keys(net.edges), pair_keys(pairs)))
        net = attrs.evolve(net, edges=edges, missing=pairs)
    given = {
        k: DyadCovariate(v.astype(float) if isinstance(v, np.ndarray) else np.loadtxt(v, delimiter=","))
        for k, v in (dyad_covariates or {}).items()
    }
    return attrs.evolve(net, dyad_covariates={**net.dyad_covariates, **given})


def as_network(source: Any) -> Network:
    return source if isinstance(source, Network) else read_network(source)
