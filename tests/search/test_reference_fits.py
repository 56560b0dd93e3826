"""Default fits against long simulations and enumeration."""

import json

import numpy as np
import pytest
from cases import REFERENCE, case_network, load_cases

import ergmkit as ek
from ergmkit.model import build_model
from ergmkit.problem import Problem
from ergmkit.proposals import Auto
from ergmkit.search import guesses
from ergmkit.starts import Auto as AutoStart
from ergmkit.terms import ergmkit_terms

NINE_NODE_MLE, NINE_NODE_ERRORS = np.array([-0.62406, 0.33751]), np.array([0.62540, 0.29411])


def cases(*tags):
    chosen = [case for case in load_cases("mle") if set(case["tags"]) & set(tags)]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


def fits(case, seeds):
    network = case_network(case)
    return [ek.fit(network, case["formula"], seed=seed) for seed in range(seeds)]


def errors(case, found):
    return np.array([(fit.params - case["coef"]) / case["std_error"] for fit in found])


@cases("standard", "bipartite", "hard")
def test_fit_matches_the_reference(case):
    found = fits(case, 3 if "hard" in case["tags"] else 1)
    assert np.abs(errors(case, found)).max() < 0.3
    for fit in found:
        assert fit.status == "converged"
        assert fit.bse == pytest.approx(case["std_error"], rel=0.15)
        assert (fit.mc_error <= 0.05 * fit.bse).all()


@pytest.mark.slow
@cases("standard", "hard")
def test_errors_over_seeds_are_as_stated(case):
    found = fits(case, 20)
    missed, stated = errors(case, found), np.array([fit.mc_error / fit.bse for fit in found])
    # The root mean square of 20 normal values passes 1.5 times their spread once in a thousand.
    assert np.sqrt((missed**2).mean(0)).max() < 1.5 * np.hypot(0.05, case["mc_error_in_se"])
    assert np.abs(missed).max() < 0.3
    assert 0.65 < np.sqrt(missed.var(0, ddof=1).sum() / (stated**2).mean(0).sum()) < 1.4


@pytest.mark.parametrize("case", load_cases("degenerate"), ids=lambda case: case["id"])
def test_degenerate_model_is_named(case):
    with pytest.raises(ek.FitError) as caught:
        fits(case, 1)
    fit = caught.value.fit
    assert fit.status == "degenerate"
    assert ("ttriple" if case["directed"] else "triangle") in fit.message
    assert "gwesp" in fit.message
    assert np.isnan(fit.bse).all()


def test_every_nine_node_network_reaches_the_one_mle():
    networks = json.loads((REFERENCE / "nine_node_networks.json").read_text(encoding="utf-8"))
    for index, given in enumerate(networks):
        network = ek.Network(list("123456789"), np.empty((0, 2), np.int32), directed=False)
        network = network.with_edges(np.array(given["edges"]) - 1)
        for seed in range(5 * index, 5 * index + 5):
            fit = ek.fit(network, "edges + triangle", seed=seed)
            assert np.abs((fit.params - NINE_NODE_MLE) / NINE_NODE_ERRORS).max() < 0.25


@pytest.mark.parametrize("name", ["ecoli", "lazega_missing", "karate_gwdegree"])
def test_threads_do_not_change_the_numbers(name):
    case = next(case for case in load_cases("mle") if case["id"] == name)
    one, two = (ek.fit(case_network(case), case["formula"], seed=7, threads=count) for count in (1, 2))
    assert one.params.tolist() == two.params.tolist()
    assert one.bse.tolist() == two.bse.tolist()


def test_a_hidden_mode_is_found_beside_an_infinite_offset():
    case = next(case for case in load_cases("degenerate") if case["id"] == "sampson_hidden_mode")
    network = case_network(case)
    tied = {tuple(pair) for pair in network.edges.tolist()}
    forbidden = np.zeros((18, 18))
    forbidden[next((0, j) for j in range(1, 18) if (0, j) not in tied)] = 1
    network = ek.read_network(network, dyad_covariates={"forbidden": forbidden})
    with pytest.raises(ek.FitError, match="degenerate"):
        ek.fit(network, case["formula"] + " + offset(edgecov('forbidden'))", offset_coef=[-np.inf], seed=1)


def test_a_large_network_is_not_fitted_in_the_shadow_of_the_complete_one():
    rng, ids = np.random.default_rng(0), [str(node) for node in range(3000)]
    pairs = np.vstack(
        [rng.integers(3000, size=(6000, 2)), np.arange(30)[:, None] + [0, 1], np.arange(15)[:, None] + [0, 2]]
    )
    network = ek.Network(ids, np.empty((0, 2), np.int32), False).with_edges(pairs[pairs[:, 0] != pairs[:, 1]])
    with pytest.raises(ek.FitError, match=r"degenerate.*cannot reach.*triangle"):
        ek.fit(network, "edges + triangle", seed=1)


@pytest.mark.parametrize("name", ["ecoli", "ecoli_hummel"])
def test_the_default_start_passes_over_an_atypical_mple(name):
    case = next(case for case in load_cases("mle") if case["id"] == name)
    problem = Problem(build_model(case_network(case), case["formula"], ergmkit_terms()), AutoStart(), Auto())
    start = guesses.typical(problem)
    assert start.route == guesses.POOL
    assert np.abs((start.params - case["coef"]) / case["std_error"]).max() < 2
    assert np.abs((problem.mple.params - case["coef"]) / case["std_error"]).max() > 10
