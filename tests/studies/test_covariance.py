"""The MPLE's standard errors against known answers, and the Rao-Blackwellised MPLE against the MLE."""

import numpy as np
import pytest
from cases import case_network, load_cases

import ergmkit as ek
from ergmkit.estimators import covariance

CASES = {case["id"]: case for case in load_cases("mle")}


def reciprocated(n, shares, seed=0):
    """Independent dyads that are null, one way, the other way or mutual, and the covariance of the MLE."""
    tails, heads = np.triu_indices(n, 1)
    kinds = np.random.default_rng(seed).choice(4, len(tails), p=shares)
    arcs = np.vstack([np.c_[tails, heads][kinds % 2 == 1], np.c_[heads, tails][kinds >= 2]])
    network = ek.read_network(np.zeros((n, n)), directed=True).with_edges(arcs)
    null, single, mutual = np.sum(kinds == 0), np.isin(kinds, [1, 2]).sum(), np.sum(kinds == 3)
    return network, np.sqrt([1 / single + 1 / null, 1 / mutual + 1 / null + 4 / single])


@pytest.mark.parametrize("name", ["mple", "firth-mple"])
@pytest.mark.parametrize("kind", ["sandwich", "bootstrap"])
def test_honest_errors_are_those_of_the_mle_where_the_two_coincide(name, kind):
    network, exact = reciprocated(40, [0.7, 0.1, 0.1, 0.1])
    fit = ek.fit(network, "edges + mutual", estimator={"name": name, "covariance": kind}, seed=1)
    np.testing.assert_allclose(fit.bse, exact, rtol=0.17)
    assert fit.details["covariance"] == kind


def test_the_naive_error_is_too_small_and_says_so():
    network, exact = reciprocated(40, [0.7, 0.1, 0.1, 0.1])
    fit = ek.fit(network, "edges + mutual", estimator={"name": "mple", "covariance": "naive"})
    assert fit.bse[1] < 0.8 * exact[1]
    assert "too small" in fit.message


def test_a_large_network_needs_no_simulation(monkeypatch):
    monkeypatch.setattr(covariance, "pilot", None)
    network, exact = reciprocated(1000, [0.993, 0.003, 0.003, 0.001])
    fit = ek.fit(network, "edges + mutual", estimator="mple", precision=0.03, seed=1)
    np.testing.assert_allclose(fit.bse, exact, rtol=0.1)


def test_the_two_sandwiches_agree_under_transitivity():
    formula, truth = "edges + gwesp(0.25, fixed=TRUE) + gwdegree(0.5, fixed=TRUE)", [-6.6, 2.0, 0.5]
    empty = ek.read_network(np.zeros((1100, 1100)), directed=False)
    (network,) = ek.simulate(empty, formula, truth, 1, output="networks", seed=1)
    direct, simulated, naive = (
        ek.fit(network, formula, estimator={"name": "mple"} | options, seed=1).bse
        for options in ({}, {"draws": 200}, {"covariance": "naive"})
    )
    np.testing.assert_allclose(direct, simulated, rtol=0.2)
    assert naive[1] < 0.8 * direct[1]


@pytest.mark.parametrize("kind", ["sandwich", "bootstrap"])
@pytest.mark.parametrize("name", ["ecoli", "ecoli_hummel", "karate_gwdegree"])
def test_an_mple_that_simulates_other_networks_keeps_its_estimate_and_has_no_errors(name, kind):
    network, formula = case_network(CASES[name]), CASES[name]["formula"]
    fit = ek.fit(network, formula, estimator={"name": "mple", "covariance": kind}, seed=1)
    naive = ek.fit(network, formula, estimator={"name": "mple", "covariance": "naive"})
    np.testing.assert_array_equal(fit.params, naive.params)
    assert np.isnan(fit.bse).all()
    assert "no standard errors" in fit.message


def test_independent_pairs_have_the_exact_covariance():
    fit = ek.fit(ek.read_network(dataset="karate"), "edges", estimator="mple")
    np.testing.assert_allclose(fit.bse, [np.sqrt(1 / 78 + 1 / (561 - 78))])


def test_rao_blackwell_is_near_the_mle_where_the_mple_is_not():
    case = CASES["ecoli"]
    estimator = {"name": "rao-blackwell-mple", "replicates": 30}
    fit = ek.fit(case_network(case), case["formula"], estimator=estimator, seed=1)
    assert (np.abs(fit.params - case["coef"]) < 0.5 * np.array(case["std_error"])).all()
    np.testing.assert_allclose(fit.bse, case["std_error"], rtol=0.2)
    assert (fit.mc_error > 0).all()
