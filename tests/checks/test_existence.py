"""Boundaries and faces of the convex hull, against enumeration."""

import itertools
import json
import math

import numpy as np
import pytest
from cases import REFERENCE
from tiny import PATH, check, every_network, fit, network, problem, true_verdict

import ergmkit as ek
from ergmkit.checks import examine

MODELS = [
    ("edges + triangle", False),
    ("edges + kstar(2) + triangle", False),
    ("edges + nodematch('g') + gwesp(0.5, fixed=TRUE)", False),
    ("edges + nodecov('x') + nodematch('g', diff=TRUE)", False),
    ("edges + degree(1:2) + absdiff('x')", False),
    ("edges + gwdegree(0.7, fixed=TRUE) + gwdsp(0.3, fixed=TRUE)", False),
    ("edges + mutual + ttriple", True),
]


def with_columns(n, edges, directed=False):
    return network(n, edges, directed, g="aaabbb"[-n:], x=[1.5, -2, 0.3, 4, 1, 7][:n])


@pytest.mark.parametrize(("formula", "directed"), MODELS)
def test_verdicts_on_random_networks_agree_with_enumeration(formula, directed):
    n, rng = 4 if directed else 6, np.random.default_rng(1)
    model = problem(with_columns(n, [], directed), formula).model
    statistics, pairs = every_network(model)[1], model.space.pairs()
    for _ in range(15):
        edges = pairs[rng.random(len(pairs)) < rng.uniform(0.1, 0.9)]
        posed = problem(with_columns(n, edges, directed), formula)
        found, (status, pins) = examine(posed), true_verdict(statistics, posed.observed)
        assert (bool(found.obstacle) or found.pins.any()) == (status != "converged"), edges
        if status == "no-estimate":
            assert found.obstacle, edges
        if not found.obstacle:
            np.testing.assert_array_equal(found.pins, pins)


def test_an_infinite_mple_does_not_condemn_the_mle():
    cases = json.loads((REFERENCE / "nine_node_networks.json").read_text())
    posed = [problem(network(9, np.array(case["edges"]) - 1), "edges + triangle") for case in cases]
    assert not all(each.mple.usable for each in posed)
    assert not any(examine(each).obstacle or examine(each).pins.any() for each in posed)


@pytest.mark.parametrize("n", [8, 200])
@pytest.mark.parametrize("estimator", ["mcmle", "mple"])
def test_a_ring_lies_on_a_face_that_no_single_statistic_shows(n, estimator):
    ring = network(n, [(i, (i + 1) % n) for i in range(n)])
    found = fit(ring, "edges + kstar(2)", estimator=estimator)
    assert found.status == "no-estimate"
    assert "kstar(2)" in found.message
    assert "firth" in found.message
    assert np.isnan(found.bse).all()


def test_separation_names_only_the_terms_at_fault():
    found = check(with_columns(6, [(0, 1), (1, 2), (0, 2), (3, 4)]), "edges + absdiff('x') + nodematch('g')")
    assert found.status == "no-estimate"
    assert "nodematch.g - edges" in found.message
    assert "absdiff" not in found.message


def test_firth_needs_no_limiting_model():
    found = fit(with_columns(6, [(0, 1), (1, 2), (3, 4)]), "edges + nodematch('g')", estimator="firth")
    # Half a tie and half a non-tie are added to each of the two cells.
    assert found.status == "converged"
    assert found.params == pytest.approx([math.log(0.5 / 9.5), -math.log(0.5 / 9.5)], abs=1e-5)


def test_one_pin_can_put_another_statistic_at_its_boundary():
    # No tie leaves a group of h, and inside those groups every pair that matches on g is tied.
    net = network(8, [(0, 1), (2, 3), (4, 5), (6, 7), (0, 2), (5, 6), (5, 7)], g="aabbaabb", h="ppppqqqq")
    found = fit(net, "edges + nodematch('g') + nodemix('h', levels2=2)")
    assert found.status == "boundary"
    assert found.params == pytest.approx([math.log(3 / 5), np.inf, -np.inf])
    assert found.loglik == pytest.approx(3 * math.log(3 / 8) + 5 * math.log(5 / 8))
    assert (found.simulate(200)[:, 1:] == [4, 0]).all()


def test_a_statistic_that_a_pin_makes_constant_is_undefined():
    found = fit(with_columns(6, []), "edges + nodecov('x')")
    assert found.status == "boundary"
    assert found.loglik == 0
    np.testing.assert_array_equal(found.params, [-np.inf, np.nan])


def test_a_level_without_pairs_is_undefined_and_changes_nothing_else():
    net = network(6, PATH[1:], g="aaabbc")
    found = fit(net, "edges + nodematch('g', diff=TRUE, levels=c('a', 'c'))")
    assert found.status == "boundary"
    assert "nodematch.g.c" in found.message
    assert found.params[:2] == pytest.approx([math.log(3 / 9), math.log(1 / 2) - math.log(3 / 9)])
    assert np.isnan(found.params[2])


def test_an_extreme_that_comes_from_a_constraint():
    rng = np.random.default_rng(0)
    named = [(i, (i + 1 + j) % 12) for i in range(12) for j in rng.choice(11, 3, replace=False)]
    net = network(12, named, directed=True)
    found = fit(net, "edges + mutual", constraints="bd(maxout=3)")
    same = fit(net, "mutual", constraints="odegrees")
    assert (found.status, found.params[0]) == ("boundary", np.inf)
    assert found.params[1] == pytest.approx(same.params[0], abs=0.3 * same.bse[0])


def test_an_extreme_among_networks_with_the_same_degrees():
    # The degrees in each group have an odd sum, so one tie must cross.
    net = network(8, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7)], g="aaaabbbb")
    found = check(net, "nodematch('g')", constraints="degrees")
    assert found.status == "boundary"
    assert "largest" in found.message


def test_a_healthy_model_is_left_as_it_is():
    posed = problem(ek.read_network(dataset="karate"), "edges + gwesp(0.5, fixed=TRUE)")
    assert examine(posed).problem is posed


def test_a_model_of_offsets_alone_has_a_likelihood():
    found = fit(network(6, PATH), "offset(edges)", offset_coef=[-2.0])
    assert found.status == "converged"
    assert found.loglik == pytest.approx(-10 - 15 * math.log1p(math.exp(-2)))


def test_a_network_with_no_observed_pair_is_refused():
    with pytest.raises(ek.InputError, match="every pair"):
        fit(network(4, [], missing=list(itertools.combinations(range(4), 2))), "edges")


@pytest.mark.parametrize(
    ("formula", "coefficient", "words"),
    [
        ("edges + offset(nodematch('g'))", -np.inf, "forbids the observed ties v0 -- v1"),
        ("edges + offset(nodematch('g'))", np.inf, "demands the absent ties v3 -- v5, v4 -- v5"),
        ("edges + offset(triangle)", -np.inf, "forbids the observed ties v0 -- v1, v0 -- v2, v1 -- v2"),
    ],
)
def test_data_that_an_offset_rules_out_are_named(formula, coefficient, words):
    with pytest.raises(ek.InputError, match=words):
        fit(with_columns(6, [(0, 1), (1, 2), (0, 2), (3, 4)]), formula, offset_coef=[coefficient])


@pytest.mark.parametrize("terms", ["degree(20)", "degree(20:21)", "esp(9)"])
def test_a_structure_seen_once_is_not_at_its_maximum(terms):
    hubs = [(0, j) for j in range(2, 22)] + [(1, j) for j in range(30, 51)]
    book = [(60, 61)] + [(end, page) for end in (60, 61) for page in range(62, 71)]
    path = [(i, i + 1) for i in range(80, 200)]
    assert check(network(400, hubs + book + path), f"edges + {terms}").status == "converged"
