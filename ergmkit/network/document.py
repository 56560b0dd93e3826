"""A whole network as strict JSON, for saved results."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from ergmkit.network.covariates import DyadCovariate
from ergmkit.network.network import Attribute, Network, tidy_pairs


def network_to_document(network: Network) -> dict[str, Any]:
    return {
        "ids": list(network.ids),
        "edges": network.edges.ravel().tolist(),
        "missing": network.missing.ravel().tolist(),
        "directed": network.directed,
        "n_mode1": network.n_mode1,
        "attributes": {k: [a.values.tolist(), a.missing.tolist()] for k, a in network.attributes.items()},
        "covariates": {k: c.matrix.tolist() for k, c in network.dyad_covariates.items()},
    }


def network_from_document(d: dict[str, Any]) -> Network:
    return Network(
        d["ids"],
        tidy_pairs(d["edges"], d["directed"]),
        d["directed"],
        d["n_mode1"],
        {k: Attribute(np.array(v), np.array(m)) for k, (v, m) in d["attributes"].items()},
        {k: DyadCovariate(np.array(m)) for k, m in d["covariates"].items()},
        tidy_pairs(d["missing"], d["directed"]),
    )


def network_hash(network: Network) -> str:
    return hashlib.sha256(json.dumps(network_to_document(network)).encode()).hexdigest()
