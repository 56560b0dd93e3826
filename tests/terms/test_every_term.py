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


def toggled(graph, i, j):
    y = graph.y.copy()
    y[i, j] ^= 1
    y[j, i] = y[j, i] if graph.directed else y[i, j]
    return graph.having(y)


def across(terms, field):
    return np.concatenate([np.broadcast_to(getattr(term, field), len(term.names)) for term in terms])


def test_the_examples_cover_every_term():
    assert {term_of(formula) for formula in EXAMPLES} == set(TERMS.values())


@every_case
def test_statistics_changes_and_bounds_match_a_direct_count(formula, kind, networks):
    rng = np.random.default_rng(2)
    for sparse, density in enumerate(
        [0, 0.15, 0.4, 0.75] + [1] * ("cycle" not in formula and "trail" not in formula)
    ):
        if "trail" in formula and density > 0.5:
            continue
        network = networks[kind, sparse % 2]
        terms = pickle.loads(pickle.dumps(bind_terms(formula, network, TERMS)))
        graph = random_graph(kind, density, rng)
        state, before = state_of(network, terms, graph.ties), np.ravel(EXAMPLES[formula](graph)).astype(float)
        for _ in range(4):
            assert np.allclose(state.statistics, before, rtol=1e-7, atol=1e-6), (state.statistics, before)
            assert (across(terms, "lower") - 1e-6 <= before).all()
            assert (before <= across(terms, "upper") + 1e-6).all()
            choices = graph.ties if graph.ties and rng.random() < 0.5 else graph.possible
            pair = choices[rng.integers(len(choices))]
            graph = toggled(graph, *pair)
            after = np.ravel(EXAMPLES[formula](graph)).astype(float)
            wanted = (after - before) * (1 if graph.y[pair] else -1)
            assert np.allclose(state.changes([pair])[0], wanted, rtol=1e-7, atol=1e-6)
            state.toggle_pairs([pair])
            assert np.allclose(state.changes([pair])[0], wanted, rtol=1e-7, atol=1e-6)
            before = after


@every_case
def test_nodes_of_one_class_can_be_swapped(formula, kind, networks):
    rng, network = np.random.default_rng(3), networks[kind, 0]
    for term in bind_terms(formula, network, TERMS):
        if term.classes is None:
            continue
        assert term.classes.shape == (N,)
        assert term.classes.min() >= 0
        groups = 2 * term.classes + (np.arange(N) < (network.n_mode1 or 0))
        for _ in range(4):
            ties = np.array(random_graph(kind, 0.5, rng).ties)
            swap = np.empty(N, int)
            swap[np.argsort(groups, kind="stable")] = np.lexsort([rng.random(N), groups])
            first, second = (state_of(network, [term], each).statistics for each in (ties, swap[ties]))
            assert np.allclose(first, second)


@every_case
def test_changes_depend_on_no_more_than_the_reach(formula, kind, networks):
    rng, network = np.random.default_rng(4), networks[kind, 0]
    for term in bind_terms(formula, network, TERMS):
        classes, seen = np.arange(N) if term.classes is None else term.classes, {}
        for density in [0, 0.08, 0.15, 0.2, 0.25, 0.3] * 2 * (term.reach != Reach.NETWORK):
            graph = random_graph(kind, density, rng)
            either = graph.y | graph.y.T
            near, degrees = either + either @ either, np.column_stack([graph.y.sum(0), graph.y.sum(1)])
            changes = state_of(network, [term], graph.ties).changes(graph.possible)
            for (i, j), change in zip(graph.possible, changes.round(8).tolist(), strict=True):
                if term.reach == Reach.PAIR or not near[i, j]:
                    ends = [(classes[k], *degrees[k] * (term.reach == Reach.DEGREES)) for k in (i, j)]
                    assert seen.setdefault(tuple(sorted(ends) if kind == "U" else ends), change) == change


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
