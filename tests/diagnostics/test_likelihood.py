import itertools
import math

import numpy as np
import pytest
from cases import REFERENCE, case_network, load_cases
from tiny import network

import ergmkit as ek
from ergmkit import likelihood
from ergmkit.likelihood import path, quadrature
from ergmkit.results import FitOptions, ModelOptions

TIES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (1, 4), (4, 5)]
NO_TRIANGLE = [(0, 1), (1, 2), (2, 3), (3, 4), (1, 4), (4, 5)]
ARCS = [(0, 1), (1, 0), (1, 2), (2, 3), (0, 2)]
MLE = {case["id"]: case for case in load_cases("mle")}


def loglik(net, formula, params, error, seed=0, **options):
    model, free = ModelOptions(formula, **options).build(net).at(params)
    return likelihood.loglik(FitOptions().problem(model, seed), free, error)


def enumerated(net, params, statistics, allowed=lambda graphs: True):
    """The log-likelihood and the log of the number of allowed networks, from every adjacency matrix."""
    n, choose = net.n_nodes, itertools.permutations if net.directed else itertools.combinations
    pairs = list(choose(range(n), 2))
    bits = np.arange(1 << len(pairs))[:, None] >> np.arange(len(pairs)) & 1
    graphs = np.zeros((len(bits), n, n), int)
    graphs[(slice(None), *np.transpose(pairs))] = bits
    graphs = graphs if net.directed else graphs + graphs.transpose(0, 2, 1)
    known = [list(pair) not in net.missing.tolist() for pair in pairs]
    agrees = (bits == [list(pair) in net.edges.tolist() for pair in pairs])[:, known].all(1)
    inside = np.ones(len(bits), bool) & allowed(graphs)
    logs = np.array(params) @ np.array(statistics(graphs))
    total = np.logaddexp.reduce
    return total(logs[agrees & inside]) - total(logs[inside]), math.log(inside.sum())


def edges(graphs):
    return graphs.sum((1, 2)) / 2


def triangles(graphs):
    return (graphs @ graphs * graphs).sum((1, 2)) / 6


def stars(graphs):
    return (graphs.sum(2) * (graphs.sum(2) - 1)).sum(1) / 2


def markov(graphs):
    return edges(graphs), triangles(graphs)


def assert_agrees(found, expected, error=0.0):
    assert found[0] == pytest.approx(expected, abs=4 * math.hypot(found[1], error) + 1e-9)


@pytest.mark.parametrize("missing", [(), [(0, 3), (1, 3), (2, 5), (0, 5)]])
@pytest.mark.parametrize(
    ("constraints", "allowed"),
    [
        (None, lambda graphs: True),
        ("bd(maxout=3)", lambda graphs: graphs.sum(2).max(1) <= 3),
        ("bd(minout=1, maxout=4)", lambda graphs: ((graphs.sum(2) >= 1) & (graphs.sum(2) <= 4)).all(1)),
    ],
)
def test_bounds_and_missing_ties_agree_with_enumeration(missing, constraints, allowed):
    net = network(6, TIES, missing=missing)
    found = loglik(net, "edges + triangle", [-0.8, 0.9], 0.02, constraints=constraints)
    assert 0 < found[1] <= 0.02
    assert_agrees(found, enumerated(net, [-0.8, 0.9], markov, allowed)[0])


def test_a_bound_that_only_an_unobserved_tie_can_meet():
    net = network(6, TIES[:-1], missing=[(4, 5), (0, 5)])
    found = loglik(net, "edges + triangle", [-0.8, 0.5], 0.02, constraints="bd(minout=1)")
    assert_agrees(found, enumerated(net, [-0.8, 0.5], markov, lambda graphs: graphs.sum(2).min(1) >= 1)[0])


def test_offsets_and_a_model_without_an_edges_term():
    net = network(6, TIES)
    found = loglik(net, "kstar(2) + offset(triangle)", [-0.2, 0.7], 0.02, offset_coef=[0.7])
    assert_agrees(found, enumerated(net, [-0.2, 0.7], lambda graphs: (stars(graphs), triangles(graphs)))[0])


def test_an_infinite_coefficient():
    net = network(6, NO_TRIANGLE)
    found = loglik(net, "edges + kstar(2) + triangle", [0.6, -0.2, -math.inf], 0.02)
    expected, _ = enumerated(net, [0.6, -0.2], lambda g: (edges(g), stars(g)), lambda g: triangles(g) == 0)
    assert_agrees(found, expected)


def test_a_fixed_number_of_ties_is_counted():
    net = network(6, TIES)
    found = loglik(net, "triangle", [1.2], 0.02, constraints="edges")
    assert_agrees(found, enumerated(net, [1.2], lambda g: [triangles(g)], lambda g: edges(g) == 7)[0])


@pytest.mark.parametrize(("constraints", "axis"), [("odegrees", 2), ("idegrees", 1)])
def test_fixed_degrees_of_one_side_are_counted(constraints, axis):
    net, degrees = network(4, ARCS, True), np.bincount(np.array(ARCS)[:, 2 - axis], minlength=4)
    expected, _ = enumerated(
        net, [1.5], lambda g: [edges(g * g.transpose(0, 2, 1))], lambda g: (g.sum(axis) == degrees).all(1)
    )
    assert_agrees(loglik(net, "mutual", [1.5], 0.02, constraints=constraints), expected)


def test_fixed_degrees_give_a_relative_value_and_say_so():
    net, degrees = network(6, TIES), np.bincount(np.ravel(TIES))
    expected, size = enumerated(net, [1.2], lambda g: [triangles(g)], lambda g: (g.sum(2) == degrees).all(1))
    assert_agrees(loglik(net, "triangle", [1.2], 0.02, constraints="degrees"), expected + size)
    fit = ek.fit(ek.read_network(dataset="karate"), "gwesp(0.5, fixed=TRUE)", constraints="degrees", seed=1)
    assert fit.loglik > -0.5
    assert "relative to a uniform choice" in " ".join(str(fit.summary()).split())


def nine_nodes(params):
    counts = np.loadtxt(REFERENCE / "nine_node_counts.csv", delimiter=",", skiprows=1)
    net = network(9, [*itertools.combinations(range(4), 2), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8)])
    constant = np.logaddexp.reduce(counts[:, :2] @ params + np.log(counts[:, 2]))
    return net, np.dot([11, 4], params) - constant


@pytest.mark.parametrize("firmness", path.FIRMNESS)
@pytest.mark.parametrize("params", [(-0.62406, 0.33751), (-1.6, 0.7)])
def test_every_path_gives_the_value_of_a_model_with_two_modes(params, firmness, monkeypatch):
    monkeypatch.setattr(path, "FIRMNESS", (firmness, 1.0))
    net, expected = nine_nodes(params)
    assert_agrees(loglik(net, "edges + triangle", params, 0.05), expected)


@pytest.mark.slow
def test_the_error_is_the_spread_between_seeds():
    net, expected = nine_nodes((-1.3, 0.55))
    found = np.array([loglik(net, "edges + triangle", (-1.3, 0.55), 0.07, seed) for seed in range(80)])
    scores = (found[:, 0] - expected) / found[:, 1]
    assert abs(scores.mean()) < 0.45
    assert 0.7 < scores.std() < 1.35


@pytest.mark.parametrize("name", [name for name, case in MLE.items() if "loglik" in case])
def test_reference_values(name):
    case = MLE[name]
    assert_agrees(
        loglik(case_network(case), case["formula"], case["coef"], 0.3 if name == "mesa" else 0.2),
        case["loglik"],
        case["loglik_error"],
    )


@pytest.mark.parametrize("name", [name for name, case in MLE.items() if "hard" in case["tags"]])
def test_hard_cases_agree_between_the_default_path_and_a_tapered_one(name, monkeypatch):
    case = MLE[name]
    arguments = case_network(case), case["formula"], case["coef"], 0.15
    default = loglik(*arguments)
    monkeypatch.setattr(path, "FIRMNESS", (2.0, 6.0))
    assert_agrees(loglik(*arguments, seed=1), *default)


def test_a_curved_fit_has_the_likelihood_of_its_decay():
    net = network(6, TIES)
    model = ModelOptions("edges + gwesp(0.2, fixed=FALSE)").build(net)
    model, free = model.at([-1.0, 0.6, 0.9])

    def statistics(graphs):
        weights = math.exp(0.9) * (1 - (1 - math.exp(-0.9)) ** (graphs @ graphs))
        return edges(graphs), edges(graphs * weights)

    found = likelihood.loglik(FitOptions().problem(model, 0), free, 0.02)
    assert_agrees(found, enumerated(net, [-1.0, 0.6], statistics)[0])


def test_weight_on_the_complete_network_gives_its_value_or_none():
    net = ek.read_network(dataset="karate")
    value, error = loglik(net, "edges + triangle", [-2.6, 0.7], None)
    bound = -2.6 * (78 - 561) + 0.7 * (45 - math.comb(34, 3))
    assert math.isnan(value) or value == pytest.approx(bound, abs=4 * error + 0.1)


def test_a_phase_that_chains_from_the_data_never_reach_is_noticed():
    """The complete network outweighs all those like the data, yet chains stay with them."""
    net, params = ek.read_network(dataset="karate"), [-2.2, 0.22]
    assert params @ np.array([561, math.comb(34, 3)]) > 561 * math.log1p(math.exp(params[0])) + 15
    assert math.isnan(loglik(net, "edges + triangle", params, None)[0])
    assert math.isfinite(loglik(net, "edges + triangle", [-2.2, 0.18], None)[0])


def test_quadrature_integrates_cubics_and_notices_a_jump():
    points = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16]) / 16
    assert quadrature.weights(points) @ (points**3 - points) == pytest.approx(-0.25)
    assert quadrature.squared_errors(points, points**3, 0 * points).sum() == pytest.approx(0)
    for place in (0.02, 0.2, 0.4, 0.6, 0.9):
        step = (points > place).astype(float)
        miss = quadrature.weights(points) @ step - (1 - place)
        assert abs(miss) < 3 * math.sqrt(quadrature.squared_errors(points, step, 0 * points).sum())


@pytest.mark.parametrize("n", [8, 30])
def test_a_pin_that_only_a_bound_makes_extreme(n):
    """Everyone names as many as they may, so all such networks are equally likely."""
    net = network(n, [(node, (node + step) % n) for node in range(n) for step in (1, 2, 4)], True)
    fit = ek.fit(net, "edges", constraints="bd(maxout=3)", seed=1)
    assert fit.params[0] == math.inf
    assert fit.refine_loglik(0.2)[0] == pytest.approx(-n * math.log(math.comb(n - 1, 3)), abs=0.8)


def test_stacked_pins_in_a_tiny_network_have_the_exact_likelihood():
    two_triangles = network(6, [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)])
    fit = ek.fit(two_triangles, "edges + triangle", constraints="bd(maxout=2)", seed=1)
    assert fit.status == "boundary"
    assert fit.loglik == pytest.approx(-math.log(math.comb(6, 3) / 2))
