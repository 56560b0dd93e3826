"""Estimated decays, and the reference cases with missing ties."""

import numpy as np
import pytest
from cases import case_network, load_cases
from scipy.optimize import minimize
from scipy.special import logsumexp
from tiny import PATH, every_network, fit, network, problem

import ergmkit as ek

CASES = [case for case in load_cases("mle") if {"curved", "missing"} & set(case["tags"])]
GWESP = "edges + gwesp(0.5, fixed=FALSE)"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_cases_converge_from_every_seed(case):
    net = case_network(case)
    for seed in range(10):
        found = fit(net, case["formula"], seed)
        assert (found.status, found.names) == ("converged", case["names"])
        assert np.abs((found.params - case["coef"]) / case["std_error"]).max() < 0.3
        assert found.bse == pytest.approx(case["std_error"], rel=0.2)


@pytest.mark.parametrize("start", ["auto", "annealed-mple", [-3.0, 0.2, 1.2], [-2.0, 0.5, 0.0]])
def test_karate_agrees_with_r_from_any_start(start):
    found = fit(ek.read_network(dataset="karate"), GWESP, start=start)
    params, errors = np.array([-3.1857, 0.9384, 0.3585]), np.array([0.3119, 0.2942, 0.2384])  # ergm 4.12
    assert np.abs((found.params - params) / errors).max() < 0.4
    assert found.bse == pytest.approx(errors, rel=0.2)
    assert (found.mc_error < 0.08 * found.bse).all()


def test_lazega_agrees_with_r():
    net = case_network({"data": "lazega", "directed": False})
    found = fit(net, "edges + nodematch('office') + gwesp(0.5, fixed=FALSE)")
    params, errors = [-4.1527, 0.7516, 1.0238, 0.7402], [0.4153, 0.1735, 0.3062, 0.1803]  # ergm 4.12
    assert np.abs((found.params - params) / errors).max() < 0.3
    assert found.bse == pytest.approx(errors, rel=0.2)


@pytest.mark.parametrize(("estimator", "tolerance"), [("exact", 1e-3), ("mcmle", 0.3)])
def test_the_curved_likelihood_is_maximised(estimator, tolerance):
    net = network(6, [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (1, 5), (2, 3)])
    counted = problem(net, "edges + esp(1:4)")
    values, counts = np.unique(every_network(counted.model)[1], axis=0, return_counts=True)

    def loss(params):
        edges, weight, decay = params
        natural = np.append(edges, weight * np.exp(decay) * (1 - (1 - np.exp(-decay)) ** np.arange(1, 5)))
        return logsumexp(values @ natural, b=counts) - counted.observed @ natural

    exact = minimize(loss, [0, 0.1, 0.5], bounds=[(None, None)] * 2 + [(0, 20)], tol=1e-13).x
    found = fit(net, GWESP, estimator=estimator)
    assert found.status == "converged"
    assert (np.abs(found.params - exact) < tolerance * found.bse).all()


def test_the_mple_maximises_the_curved_pseudolikelihood():
    net = ek.read_network(dataset="florentine_business")
    found = fit(net, GWESP, estimator={"name": "mple", "covariance": "naive"})

    def profile(decay):
        return problem(net, f"edges + gwesp({decay}, fixed=TRUE)").mple

    decay = found.params[2]
    assert found.params[:2] == pytest.approx(profile(decay).params, abs=1e-5)
    assert profile(decay).loglik > max(profile(decay - 1e-3).loglik, profile(decay + 1e-3).loglik)


def test_a_decay_at_its_lowest_has_no_standard_error():
    net = ek.read_network(dataset="molecule")
    found, fixed = fit(net, GWESP), fit(net, "edges + gwesp(0, fixed=TRUE)")
    assert (found.status, found.params[2]) == ("boundary", 0)
    assert np.isnan(found.bse[2])
    assert (np.abs(found.params[:2] - fixed.params) < 0.3 * fixed.bse).all()


@pytest.mark.parametrize("seed", [30, 31, 32])
def test_a_decay_that_creeps_to_zero_as_its_coefficient_grows_is_no_estimate(seed):
    ties = [(0, 2), (0, 6), (1, 2), (1, 3), (1, 5), (2, 5), (3, 4), (3, 5), (3, 6), (4, 5)]
    found = fit(network(7, ties), "edges + gwdegree(0.01, fixed=FALSE)", seed)
    assert found.status == "no-estimate"
    assert "falls to its lowest value" in found.message


def test_a_decay_that_runs_off_is_no_estimate():
    found = fit(ek.read_network(dataset="davis"), "edges + gwb2degree(0.5, fixed=FALSE)")
    assert found.status == "no-estimate"
    assert "infinity" in found.message


def test_the_decay_of_a_term_at_its_boundary_is_undefined():
    found = fit(network(6, PATH), GWESP)
    assert found.status == "boundary"
    np.testing.assert_array_equal(found.params[1:], [-np.inf, np.nan])


def test_an_interrupted_fit_says_how_far_it_got_and_resumes():
    net = ek.read_network(dataset="karate")

    def interrupt(progress):
        if progress.precision is not None:
            raise KeyboardInterrupt

    with pytest.raises(ek.FitError) as stop:
        ek.fit(net, GWESP, seed=1, progress=interrupt)
    stopped = stop.value.fit
    assert stopped.status == "stopped"
    assert np.isnan(stopped.bse).all()
    assert "Monte Carlo error was down to" in stopped.message
    assert "start = [" in stopped.message
    resumed = fit(net, GWESP, start=stopped.params)
    assert (np.abs(resumed.params - stopped.params) < resumed.bse).all()


@pytest.mark.slow
def test_a_model_near_degeneracy_is_not_condemned_by_its_linearisation():
    net = ek.read_network(dataset="kapferer")
    found = fit(net, GWESP)
    assert found.status == "converged"
    fixed = fit(net, f"edges + gwesp({found.params[2]}, fixed=TRUE)")
    assert (np.abs(found.params - [*fixed.params, found.params[2]]) < 0.3 * found.bse).all()
