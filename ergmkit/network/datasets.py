"""Named networks."""

import os
from functools import partial
from pathlib import Path

from ergmkit.network.network import Network

BUNDLED = "ecoli ecoli_directed florentine_marriage florentine_business kapferer sampson karate davis molecule bipartite_synthetic".split()
OTHERS = "desert dixon hippie lazega magnolia mesa polblogs scotus scotus_1937_1941".split()
DIRECTED = "ecoli_directed sampson desert dixon polblogs scotus scotus_1937_1941".split()


def names() -> list[str]:
    return sorted(BUNDLED + OTHERS)


def load(name: str) -> Network:
    from ergmkit.network.read import read_network

    stem = f"{Path(__file__).parent}/data/{name}." if name in BUNDLED else f"{os.environ['ERGMKIT_DATA']}/{name}/"
    mode = "mode" if name in ("davis", "bipartite_synthetic") else None
    return read_network(stem + "edges.csv", nodes=stem + "nodes.csv", directed=name in DIRECTED, bipartite=mode)


LOADERS = {name: partial(load, name) for name in names()}
