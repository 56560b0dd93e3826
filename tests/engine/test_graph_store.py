"""The three ways of storing a graph give the same statistics and the same design as a direct count."""

import networkx as nx
import numpy as np
import pytest
from small_models import model_of
from tiny import network

from ergmkit import pseudolikelihood
from ergmkit.network.network import key_pairs
from ergmkit.work import Work

UNDIRECTED = "edges + triangle + esp(0:3) + dsp(1:2) + degree(1:3)"
DIRECTED = "edges + mutual + ttriple + esp(1:2, type='OSP') + esp(1, type='RTP') + dsp(1) + triadcensus(4:8)"


def model(n, directed, formula, edges=(), **attributes):
    return model_of(network(n, edges, directed, **attributes), formula)


def toggles(rng, count):
    """Among 70 nodes, of which the first is a hub."""
    pairs = rng.integers(70, size=(count, 2))
    pairs[rng.random(count) < 0.2, 0] = 0
    return pairs[pairs[:, 0] != pairs[:, 1]]


@pytest.mark.parametrize("n", [70, 600, 5000], ids=["matrix", "bits", "hash"])
@pytest.mark.parametrize("directed", [False, True])
def test_toggles_agree_with_a_fresh_small_graph(n, directed):
    rng, formula = np.random.default_rng(n), DIRECTED if directed else UNDIRECTED
    nodes, state, ties = rng.permutation(n)[:70], model(n, directed, formula).state(), set()
    for count in (150, 400, 2000):
        pairs = toggles(rng, count)
        state.toggle_pairs(nodes[pairs])
        for pair in pairs.tolist():
            ties ^= {tuple(pair if directed else sorted(pair))}
        small = model(70, directed, formula, sorted(ties))
        same = [not name.startswith("triadcensus") for name in small.names]
        assert state.statistics[same].tolist() == small.observed[same].tolist()
        assert (
            key_pairs(state.keys()).tolist()
            == model(n, directed, "edges", nodes[sorted(ties)]).network.edges.tolist()
        )
    if not directed:
        assert state.statistics[1] == sum(nx.triangles(nx.Graph(ties)).values()) / 3


@pytest.mark.parametrize("directed", [False, True])
def test_grouping_far_pairs_leaves_the_mple_unchanged(directed, monkeypatch):
    rng = np.random.default_rng(1)
    edges = list(nx.watts_strogatz_graph(400, 4, 0.3, seed=1).edges)
    degree = "gwidegree" if directed else "gwdegree"
    formula = (
        f"edges + nodematch('g') + {degree}(0.5, fixed=TRUE) + gwesp(0.5, fixed=TRUE) + gwdsp(1, fixed=TRUE)"
    )
    built = model(400, directed, formula, edges, g=rng.integers(3, size=400))
    monkeypatch.setattr(pseudolikelihood, "PAIRS_IN_A_PIECE", 3000)
    grouped = pseudolikelihood.Design(built, Work(2)).fit()
    monkeypatch.setattr(pseudolikelihood, "PAIRS_WORTH_GROUPING", np.inf)
    monkeypatch.setattr(pseudolikelihood, "MOST_ENTRIES_KEPT", 2000)
    streamed = pseudolikelihood.Design(built, Work(2)).fit()
    assert grouped.params == pytest.approx(streamed.params, rel=1e-7)
    assert grouped.loglik == pytest.approx(streamed.loglik, rel=1e-10)
