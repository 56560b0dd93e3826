"""Terms made of functions, compiled and as callbacks."""

import importlib.util
import math
import re
from fractions import Fraction
from typing import Literal

import numpy as np
import pytest
from small_models import model_of

import ergmkit as ek
from ergmkit.authoring import functions, kernels
from ergmkit.replication.shipping import pack, unpack
from ergmkit.testing import check_term

TYPES = ("OTP", "ITP", "RTP", "OSP", "ISP")
both_ways = pytest.mark.parametrize("compile", [False, True], ids=["callback", "compiled"])


def random_network(n, directed, density=0.3):
    rng = np.random.default_rng(n)
    ties = (rng.random((n, n)) < density) & ~np.eye(n, dtype=bool)
    nodes = {"id": [str(node) for node in range(n)], "x": rng.normal(size=n), "g": np.arange(n) % 3}
    w = rng.random((n, n))
    network = ek.read_network([("0", "1")], nodes=nodes, directed=directed, dyad_covariates={"w": w + w.T})
    return network.with_edges(np.argwhere(ties))


def as_set(nodes):
    return (2.0**nodes).sum()


def probe(graph, i, j, a: int, b: int, type: Literal[TYPES]):
    return (
        graph.n_nodes + 100 * graph.n_ties + 0.5 * graph.directed + graph.n_mode1,
        graph.has_tie(a, b),
        graph.degree(a) + 100 * graph.out_degree(a) + 10_000 * graph.in_degree(a),
        as_set(graph.out_neighbours(a)),
        as_set(graph.in_neighbours(a)),
        as_set(graph.partners(a, b, type)),
        graph.shared_partners(a, b, type),
    )


@pytest.mark.parametrize(
    ("compile", "directed", "type"),
    [(False, False, "OTP"), *((False, True, type) for type in TYPES), (True, True, "OSP")],
)
def test_the_view_is_the_graph_without_the_pairs_tie(compile, directed, type, caplog):
    ek.term(probe, names=list("abcdefg"), compile=compile)
    network = random_network(6, directed, 0.65 if directed else 0.4)
    pairs = np.argwhere(~np.eye(6, dtype=bool) if directed else ~np.tri(6, dtype=bool))
    for a, b in np.argwhere(~np.eye(6, dtype=bool)):
        found = model_of(network, f"probe({a}, {b}, '{type}')").state().changes(pairs)
        for (i, j), row in zip(pairs, found, strict=True):
            y = network.to_numpy().astype(bool)
            y[i, j], y[j, i] = False, y[j, i] and directed
            sides = {
                "OTP": (y, y.T),
                "ITP": (y.T, y),
                "RTP": (y & y.T,) * 2,
                "OSP": (y, y),
                "ISP": (y.T, y.T),
            }
            partners = np.flatnonzero(sides[type][0][a] & sides[type][1][b])
            out, into = np.flatnonzero(y[a]), np.flatnonzero(y[:, a])
            assert row.tolist() == [
                6 + 100 * y.sum() / (2 - directed) + 0.5 * directed,
                y[a, b],
                len(out) + len(into) * directed + 100 * len(out) + 10_000 * len(into),
                *map(as_set, (out, into, partners)),
                len(partners),
            ]
    assert "plain Python" not in caplog.text


def my_gwesp(graph, i, j, decay: float):
    rate = 1 - math.exp(-decay)
    total = math.exp(decay) * (1 - rate ** graph.shared_partners(i, j))
    for k in graph.partners(i, j):
        total += rate ** graph.shared_partners(i, k) + rate ** graph.shared_partners(j, k)
    return total


@both_ways
def test_gwesp_draws_the_same_chain_as_the_built_in(compile, caplog):
    ek.term(my_gwesp, compile=compile, closes="transitive")
    network, options = ek.read_network(dataset="kapferer"), {"n": 20, "interval": 200, "seed": 1}
    mine, built_in = (
        ek.simulate(network, f"edges + {term}", [-3, 1], chains=2, threads=2, **options)
        for term in ("my_gwesp(0.25)", "gwesp(0.25, fixed=TRUE)")
    )
    assert mine == pytest.approx(built_in)
    assert mine.std(0).all()
    assert "plain Python" not in caplog.text


def faulty(graph, i, j, x: ek.NodeNumbers, case: int):
    if case == 0:
        return x[i + graph.n_nodes]
    if case == 1:
        return graph.degree(-1)
    if case == 2:
        return 1 / (i - i)
    if case == 3:
        return math.inf
    if case == 4:
        return graph.shared_partners(i, i)
    if case == 5:
        raise ValueError("my own words")
    if case == 6:
        return len(graph.neighbours(i))
    return None


@both_ways
@pytest.mark.parametrize(
    ("case", "words"),
    list(
        enumerate(
            [
                r"IndexError.*out of bounds.*test_python_terms.py: return x\[",
                "there is no node -1",
                "ZeroDivisionError",
                "not a finite number",
                "two different nodes",
                "my own words",
                "ask for out_neighbours",
                "returned None",
            ]
        )
    ),
)
def test_an_error_names_the_term_and_its_cause(compile, case, words, caplog):
    ek.term(faulty, compile=compile)
    with pytest.raises(ek.InputError, match=rf"the term faulty\('x', {case}\) .*failed: .*{words}"):
        ek.statistics(random_network(6, True), f"faulty('x', {case})")
    assert "plain Python" not in caplog.text


def test_an_error_that_only_the_chains_meet_still_stops_the_run():
    @ek.term(compile=False)
    def late(graph, i, j):
        return [1.0][graph.n_ties > 100]

    with pytest.raises(ek.InputError, match="late failed: IndexError"):
        ek.simulate(ek.read_network(dataset="karate"), "late", [0], n=10, interval=1000, chains=2, threads=2)


@both_ways
def test_the_graph_cannot_be_changed(compile):
    @ek.term(compile=compile)
    def meddling(graph, i, j):
        graph.neighbours(i)[:] = 0
        return 0

    with pytest.raises(ek.InputError, match="read-only"):
        ek.statistics(random_network(6, False), "meddling")


def test_a_view_kept_past_its_call_is_closed():
    kept = []
    ek.term(lambda graph, i, j: kept.append(graph) or 0, name="hoarding", compile=False)
    ek.statistics(random_network(6, False), "hoarding")
    with pytest.raises(RuntimeError, match="only during the call"):
        kept[0].degree(0)


def test_without_numba_it_says_once_how_to_speed_up(monkeypatch, caplog):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    ek.term(my_gwesp)
    kernels._say_once.cache_clear()
    for decay in (0.25, 0.5):
        found = ek.statistics(random_network(9, False), f"my_gwesp({decay}) + gwesp({decay}, TRUE)")
        assert found[f"my_gwesp.{decay}"] == pytest.approx(found[f"gwesp.fixed.{decay}"])
    assert caplog.text.count('pip install ".[numba]"') == 1


def test_code_that_numba_cannot_compile_still_runs_and_says_why(caplog):
    @ek.term
    def fractional(graph, i, j):
        return Fraction(1, 2)

    assert ek.statistics(ek.read_network(dataset="karate"), "fractional") == {"fractional": 39}
    assert re.search(r"cannot compile it: .*Fraction.*line \d+ of test_python_terms.py", caplog.text)


WEIGHT = 1.0


def test_a_changed_global_is_compiled_again(monkeypatch):
    ek.term(lambda graph, i, j: WEIGHT, name="weighted")
    for weight in (1.0, 3.0):
        monkeypatch.setitem(globals(), "WEIGHT", weight)
        assert ek.statistics(ek.read_network(dataset="karate"), "weighted") == {"weighted": 78 * weight}


@both_ways
def test_arguments_of_every_kind_reach_the_function(compile, caplog):
    @ek.term(names=lambda g: g, compile=compile)
    def mixed(
        graph, i, j, g: ek.NodeLevels, w: ek.PairNumbers, k: tuple[int, ...], on=False, word: str = "a"
    ):
        change = np.zeros(3)
        change[g[i]] = w[i, j] * k.sum() * on * len(word)
        return change

    network = random_network(9, True)
    found = ek.statistics(network, "mixed('g', 'w', 1:3, on=TRUE, word='ab')")
    wanted = ek.statistics(network, "edgecov('w'):nodeofactor('g', levels=TRUE)")
    assert list(found) == [f"mixed.g.w.TRUE.ab.{level}" for level in range(3)]
    assert list(found.values()) == pytest.approx([12 * value for value in wanted.values()])
    assert "plain Python" not in caplog.text
    with pytest.raises(ek.InputError, match="on must be TRUE or FALSE"):
        ek.statistics(network, "mixed('g', 'w', 1, on='x')")


def test_a_function_term_travels_to_a_worker():
    ek.term(my_gwesp)
    model = model_of(random_network(9, False), "my_gwesp(0.5)")
    assert unpack(pack(model)).observed == model.observed


def gaps(x: ek.NodeNumbers, w: ek.PairNumbers, power: float = 1):
    return np.abs(x[0] - x[1]) ** power, w


@pytest.mark.parametrize(("cells", "compile"), [(functions.MOST_CELLS, True), (0, False), (0, True)])
@pytest.mark.parametrize("directed", [False, True])
def test_a_function_of_pairs_matches_the_built_ins(cells, compile, directed, monkeypatch, caplog):
    monkeypatch.setattr(functions, "MOST_CELLS", cells)
    ek.pair_term(gaps, names=["gap", "weight"], compile=compile)
    network = random_network(12, directed)
    mine, built_in = (
        ek.fit(network, f"edges + {terms}")
        for terms in ("gaps('x', 'w', 2)", "absdiff('x', 2) + edgecov('w')")
    )
    assert mine.params == pytest.approx(built_in.params)
    assert not mine.mc_error.any()
    assert "plain Python" not in caplog.text


def test_a_function_of_pairs_passes_the_checks_on_every_kind_of_network():
    @ek.pair_term(count=lambda ties, x: (ties * np.outer(x, x)).sum() / (1 + (ties == ties.T).all()))
    def product(x: ek.NodeNumbers):
        return x[0] * x[1]

    ek.pair_term(product.function, name="uncounted")
    assert len(check_term("uncounted('x')", trials=30)) == 3
    assert "matches its direct count" in check_term("product('x')", random_network(9, False), trials=30)[0]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (lambda x: x[0] - x[1], "order matters"),
        (lambda x: np.log(x[0] * x[1]), "not a finite number for . - "),
        (lambda x: x[0] + x[1] - x.mean(), "other pairs"),
        (lambda x: x[2], "IndexError"),
    ],
)
def test_a_wrong_function_of_pairs_is_refused(value, words):
    @ek.pair_term
    def wrong(x: ek.NodeNumbers):
        return value(x)

    with pytest.raises(ek.InputError, match=rf"wrong\('x'\): .*{words}"):
        ek.statistics(random_network(9, False), "wrong('x')")


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (lambda graph, i: 0, {}, "start with graph, i and j"),
        (lambda graph, i, j, count=1: 0, {}, "cannot be called count"),
        (lambda graph, i, j: 0, {"raech": "pair"}, "Did you mean 'reach'"),
        (lambda graph, i, j: 0, {"networks": "directd"}, "networks must be"),
        ("name", {}, "by keyword"),
    ],
)
def test_a_wrong_declaration_is_refused(function, options, words):
    with pytest.raises(ek.InputError, match=words):
        ek.term(function, **options)
