import itertools

import networkx as nx
import numpy as np
import pytest
from cases import case_network, load_cases
from tiny import network

import ergmkit as ek
from ergmkit.diagnostics import census
from ergmkit.diagnostics.census import Census
from ergmkit.diagnostics.gof import goodness_of_fit
from ergmkit.results import FitOptions, ModelOptions
from ergmkit.terms.triads import TRIADS

KINDS = ("degree", "esp", "dsp", "distance", "triadcensus")
SAMPSON = "edges + mutual + nodematch('group') + gwesp(0.5, fixed=TRUE)"


def tables(net):
    found = Census(net, KINDS, np.random.default_rng(0))(net.edges)
    return {key: table.tolist() if key == "triadcensus" else trimmed(table) for key, table in found.items()}


def trimmed(table):
    return np.trim_zeros(np.asarray(table), "b").tolist()


def histogram(values):
    return trimmed(np.bincount(np.asarray(values, int)))


@pytest.mark.parametrize("case", load_cases("gof"), ids=lambda case: case["data"])
def test_observed_tables_match_r(case):
    features = ek.fit(case_network(case), case["formula"]).gof(20).features
    for key in features.keys() - {"model"}:
        expected = case[key] | ({"none": case["unreachable"]} if key == "distance" else {})
        found = dict(zip(features[key].labels, features[key].observed, strict=True))
        assert {k: v for k, v in found.items() if v} == {k: v for k, v in expected.items() if v}


@pytest.mark.parametrize("seed", range(24))
def test_tables_equal_direct_counts(seed):
    rng, directed, bipartite = np.random.default_rng(seed), seed % 3 == 1, seed % 3 == 2
    n = int(rng.choice([3, 9, 40, 70]))
    weights, first = rng.pareto(1.5, n) * rng.choice([0, 0.1, 1]), n // 3
    matrix = (rng.random((n, n)) < np.outer(weights, weights) + 0.03) & ~np.eye(n, dtype=bool)
    if bipartite:
        matrix[first:], matrix[:, :first] = False, False
    net = network(n, np.argwhere(matrix), directed, n_mode1=first if bipartite else None)
    matrix = (matrix if directed else matrix | matrix.T).astype(int)
    pairs = ~np.eye(n, dtype=bool) if directed else np.triu(np.ones((n, n), bool), 1)
    graph, paths, found = nx.DiGraph(matrix), matrix @ matrix, tables(net)
    assert found["distance"] == histogram(np.nan_to_num(nx.floyd_warshall_numpy(graph), posinf=0)[pairs])
    if bipartite:
        for mode, part in (("b1", slice(first)), ("b2", slice(first, n))):
            assert found[f"{mode}degree"] == histogram(matrix.sum(1)[part])
            assert found[f"{mode}dsp"] == histogram(paths[part, part][pairs[part, part]])
        return
    assert found["odegree" if directed else "degree"] == histogram(matrix.sum(1))
    assert found["dsp"] == histogram(paths[pairs])
    assert found["esp"] == histogram(paths[pairs & (matrix > 0)])
    triads = nx.triadic_census(graph)
    assert found["triadcensus"] == [triads[k] for k in (TRIADS if directed else ("003", "102", "201", "300"))]


def test_shared_hubs_are_counted_without_visiting_their_pairs():
    n = 200_000
    found = tables(network(n + 2, list(itertools.product([0, 1], range(2, n + 2)))))
    assert (found["dsp"][2], found["dsp"][n], found["esp"]) == (n * (n - 1) // 2, 1, [2 * n])


def test_sampled_sources_are_declared_and_close(monkeypatch):
    fit = ek.fit(ek.read_network(dataset="ecoli"), "edges", seed=1)
    exact = fit.gof(20, statistics=["distance"])
    monkeypatch.setattr(census, "MOST_SEARCH_STEPS", 0)
    sampled = fit.gof(20, statistics=["distance"])
    assert ("random nodes" in exact.verdict, "256 random nodes" in sampled.verdict) == (False, True)
    assert sampled.features["distance"].observed[:6] == pytest.approx(
        exact.features["distance"].observed[:6], 0.2
    )


def test_a_missing_term_is_found_and_named():
    gof = ek.fit(ek.read_network(dataset="kapferer"), "edges", seed=1).gof(formula="triangle + kstar(2)")
    assert {"esp", "formula"} <= set(gof.misfits)
    assert "model" not in gof.misfits
    assert gof.features["formula"].observed[0] == 201
    assert gof.features["formula"].simulated[:, 0].mean() == pytest.approx(9139 * (158 / 741) ** 3, rel=0.1)
    assert "does not reproduce" in gof.verdict
    assert len(gof.plot().axes) == len(gof.tables()) == 7


def rejection_rate(dataset, formula, params, count):
    net = ek.read_network(dataset=dataset)
    rejected = 0
    for seed, drawn in enumerate(ek.simulate(net, formula, params, n=count, seed=1, output="networks")):
        problem = FitOptions().problem(ModelOptions(formula).build(drawn), seed)
        rejected += bool(goodness_of_fit(problem, np.array(params), 100, None, None).misfits)
    return rejected / count


def test_networks_from_the_model_are_seldom_rejected():
    assert rejection_rate("sampson", SAMPSON, [-2.0, 1.4, 2.4, -0.2], 100) <= 0.12


@pytest.mark.slow
def test_the_level_is_five_per_cent():
    assert 0.025 < rejection_rate("karate", "edges + gwesp(0.25, fixed=TRUE)", [-3.0, 0.7], 1000) < 0.075


def test_unobserved_pairs_are_imputed():
    pairs = np.random.default_rng(1).permutation(list(itertools.combinations(range(40), 2)))
    gof = ek.fit(network(40, pairs[:100], missing=pairs[400:]), "edges", seed=1).gof()
    assert gof.features["model"].observed[0] == pytest.approx(100 + 380 / 4, abs=4)
    assert gof.features["esp"].observed.sum() == pytest.approx(gof.features["model"].observed[0])
    assert "imputed" in gof.verdict
    assert not gof.misfits


def test_constraints_hold_in_the_simulations():
    net = ek.read_network(dataset="sampson")
    degrees = ek.fit(net, "mutual", constraints="odegrees", seed=1).gof().features["odegree"]
    assert (degrees.simulated == degrees.observed).all()
    assert (degrees.p_values == 1).all()


def test_a_bipartite_network_has_tables_for_each_mode():
    fit = ek.fit(ek.read_network(dataset="davis"), "edges", seed=1)
    assert list(fit.gof(20).features) == ["b1degree", "b2degree", "b1dsp", "b2dsp", "distance", "model"]
    with pytest.raises(ek.InputError, match="no triangles"):
        fit.gof(statistics=["esp"])


def test_long_tails_are_grouped_without_losing_counts():
    degrees = ek.fit(ek.read_network(dataset="ecoli"), "edges", seed=1).gof(20).features["degree"]
    assert len(degrees.labels) <= 34
    assert degrees.labels[-1].endswith("72")
    assert {degrees.observed.sum(), *degrees.simulated.sum(1)} == {418}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"n": 3}, "20 or more"),
        ({"n": 10**9}, "limit"),
        ({"statistics": ["degre"]}, "degree"),
        ({"statistics": []}, "nothing to compare"),
        ({"formula": "triangel"}, "formula: .*triangle"),
    ],
)
def test_bad_options_are_named(keys, words):
    with pytest.raises(ek.InputError, match=words):
        ek.fit(ek.read_network(dataset="karate"), "edges").gof(**keys)
