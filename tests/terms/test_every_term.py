"""Every term, on every kind of network that it accepts, against a direct count."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

from ergmkit.binding import bind_terms
from ergmkit.contracts import Reach
from ergmkit.engine.state import State
from ergmkit.formula import parse
from ergmkit.network import Network, read_network
from ergmkit.terms import TERMS
from ergmkit.testing import check_term

DIRECT = runpy.run_path(str(Path(__file__).with_name("direct_counts.py")))
EXAMPLES, Graph = DIRECT["EXAMPLES"], DIRECT["Graph"]
N, N_MODE1 = 10, 5
LEVELS = np.array([0, 1, 2, 1, 1, 2, 0, 1, 1, 2])


def term_of(formula):
    return TERMS[parse(formula).calls[0].name]


CASES = [
    (formula, kind)
    for formula in EXAMPLES
    for kind in term_of(formula).networks
    if kind == "D" or not any(other in formula for other in ("ITP", "RTP", "OSP", "ISP"))
]
every_case = pytest.mark.parametrize(("formula", "kind"), CASES)


def random_graph(kind, density, rng):
    """The attributes and covariates are the same in every graph of a kind."""
    fixed = np.random.default_rng(1)
    w, r = fixed.normal(size=(N, N)).round(2) * (fixed.random((N, N)) < 0.7), fixed.random((N, N)) < 0.5
    y = (rng.random((N, N)) < density) & ~np.eye(N, dtype=bool)
    if kind == "B":
        y[:N_MODE1, :N_MODE1] = y[N_MODE1:] = False
    if kind != "D":
        y, w = np.triu(y) | np.triu(y).T, np.triu(w) + np.triu(w, 1).T
    h, x = np.array([0, 1, 1, 0, 0, 1, 0, 1, 1, 0]), np.array([2, 0.5, 3, 0.5, 7, 3, 1.25, 2, 2, 4])
    r = ((r | r.T) & ~np.eye(N, dtype=bool)).astype(int)
    return Graph(y.astype(int), kind == "D", N_MODE1 if kind == "B" else None, LEVELS, h, x, w, r)


def network_of(graph, sparse=False):
    from scipy.sparse import csr_array

    nodes = {"id": [str(node) for node in graph.nodes], "g": graph.g, "h": graph.h, "x": graph.x}
    nodes["mode"] = [1 + (node >= N_MODE1) for node in graph.nodes]
    matrices = {"w": graph.w, "r": graph.r}
    if graph.n1:
        matrices = {name: matrix[: graph.n1, graph.n1 :] for name, matrix in matrices.items()}
    return read_network(
        [("0", "9")],
        nodes=nodes,
        directed=graph.directed,
        bipartite="mode" if graph.n1 else None,
        dyad_covariates={name: csr_array(matrix) if sparse else matrix for name, matrix in matrices.items()},
    ).with_edges(graph.ties)


@pytest.fixture(scope="module")
def networks():
    rng = np.random.default_rng(0)
    return {
        (kind, sparse): network_of(random_graph(kind, 0.3, rng), sparse)
        for kind in "UDB"
        for sparse in (0, 1)
    }


def state_of(network, terms, ties):
    state = State(network.n_nodes, network.directed, network.n_mode1, terms)
    state.set_edges(np.array(ties, np.int32).reshape(-1, 2))
    return state


def test_the_examples_cover_every_term():
    assert {term_of(formula) for formula in EXAMPLES} == set(TERMS.values())


@every_case
def test_statistics_changes_and_promises_hold(formula, kind, networks):
    graph = random_graph(kind, 0, np.random.default_rng(2))
    # The sixth trial is the first dense one, in which paths are too many to count directly.
    trials = 5 if "cycle" in formula or "trail" in formula else 10
    for sparse in (0, 1):
        network = networks[kind, sparse]
        check_term(
            formula, network, count=lambda y: EXAMPLES[formula](graph.having(y)), trials=trials, seed=sparse
        )
    check_term(formula, networks[kind, 0], trials=24, seed=2)


@every_case
def test_a_pickled_term_matches_the_direct_count(formula, kind, networks):
    graph, network = random_graph(kind, 0.4, np.random.default_rng(2)), networks[kind, 0]
    terms = pickle.loads(pickle.dumps(bind_terms(formula, network, TERMS)))
    counted = np.ravel(EXAMPLES[formula](graph)).astype(float)
    assert np.allclose(state_of(network, terms, graph.ties).statistics, counted, rtol=1e-7, atol=1e-6)


@every_case
def test_what_a_term_says_of_itself_holds(formula, kind, networks):
    network = networks[kind, 0]
    for term in bind_terms(formula, network, TERMS):
        assert term.closes <= {"U": {"transitive"}, "D": {"transitive", "cyclic", "mutual"}, "B": set()}[kind]
        assert not (term.closes and term.reach == Reach.PAIR)
        assert all(term.names[curve.slope].endswith(("decay", "lambda")) for curve in term.curves)
        if term.replacement:
            assert bind_terms(term.replacement, network, TERMS)[0].names != term.names


@pytest.mark.parametrize(
    ("formula", "closes"),
    [
        ("mutual", {"mutual"}),
        ("ttriple", {"transitive"}),
        ("ctriple", {"cyclic"}),
        ("triangle('g')", {"transitive", "cyclic"}),
        ("gwesp(1, TRUE, type='OSP')", {"transitive"}),
        ("gwesp(1, TRUE, type='ITP')", {"cyclic"}),
        ("simmelian", {"transitive", "mutual"}),
        ("cycle(2:3)", {"mutual", "cyclic"}),
        ("gwdsp(1, TRUE)", set()),
    ],
)
def test_closures_are_declared(formula, closes, networks):
    assert bind_terms(formula, networks["D", 0], TERMS)[0].closes == closes


@pytest.mark.parametrize("n", [100, 1500, 3000, 40_000])
@pytest.mark.parametrize("directed", [False, True])
def test_isolated_nodes_change_nothing(n, directed):
    """Larger networks are stored, and their shared partners counted, in other ways."""
    kinds = ["OTP", "ITP", "RTP", "OSP", "ISP"][: 5 if directed else 1]
    formula = " + ".join(f"gw{letter}sp(0.7, TRUE, type='{kind}')" for letter in "edn" for kind in kinds)
    formula += (
        " + triangle + threetrail + cycle(4) + esp(1:3) + dsp(1:3)"
        + " + transitive + simmelianties" * directed
    )
    rng = np.random.default_rng(n)
    pairs = np.argwhere(~np.eye(40, dtype=bool) if directed else ~np.tri(40, dtype=bool))
    ties = pairs[rng.random(len(pairs)) < np.where(pairs.min(axis=1) == 0, 0.9, 0.05 + 0.1 * directed)]
    found = []
    for size, places in [(40, np.arange(40)), (n, rng.permutation(n)[:40])]:
        network = Network([str(node) for node in range(size)], ties[:0], directed)
        state = state_of(network, bind_terms(formula, network, TERMS), places[ties])
        state.toggle_pairs(places[ties[::3]])
        found.append(np.vstack([state.statistics, state.changes(places[pairs])]))
    np.testing.assert_allclose(*found, atol=1e-8)
