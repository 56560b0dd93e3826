"""Small networks, and their sample spaces listed one network at a time."""

import itertools
import json

import numpy as np
from cases import REFERENCE

import ergmkit as ek
from ergmkit.model import build_model
from ergmkit.registry import default_registry


def small_network(n, edges, directed=False, **options):
    """Nodes 0 to n - 1, with the attributes `colour` (two values) and `age` (all different)."""
    nodes = {
        "id": list(range(n)),
        "colour": [node % 2 for node in range(n)],
        "age": np.sqrt(np.arange(n) + 1),
    }
    if "modes" in options:
        nodes["mode"], options["bipartite"] = options.pop("modes"), "mode"
    return ek.read_network([tuple(pair) for pair in edges], nodes=nodes, directed=directed, **options)


def nine_nodes(index=0):
    edges = json.loads((REFERENCE / "nine_node_networks.json").read_text())[index]["edges"]
    return small_network(9, (np.array(edges) - 1).tolist())


def model_of(network, formula, **options):
    return build_model(network, formula, default_registry().terms, **options)


def listed(model, keep=lambda edges: True):
    """The statistics of each network on the model's free pairs that `keep` accepts."""
    pairs, fixed = model.space.pairs(), model.fixed_ties
    networks = (
        np.vstack([fixed, pairs[list(on)]]) for on in itertools.product([False, True], repeat=len(pairs))
    )
    return np.array([model.state(ties).statistics[: len(model.names)] for ties in networks if keep(ties)])
