import numpy as np
import pytest
from cases import case_network, load_cases
from small_models import listed, model_of, nine_nodes, small_network

import ergmkit as ek

EXACT = {"name": "exact", "penalty": "firth"}
SIMULATED = {"name": "firth", "method": "simulation"}
RING = [(node, (node + 1) % 8) for node in range(8)]
KITE = [*RING, (0, 2), (0, 4), (2, 4)]
ARCS = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (0, 2), (1, 3), (2, 4)]
MODES = [1] * 4 + [2] * 4
CROSS = [(0, 4), (0, 5), (1, 4), (1, 5), (2, 5), (2, 6), (3, 7), (0, 7)]

SMALL = {
    "interior": (8, KITE, {}, "edges + gwesp(0.5, fixed=TRUE) + nodematch('colour')", {}),
    "no triangles": (8, [*RING, (0, 4), (1, 5), (2, 6)], {}, "edges + triangle", {}),
    "no isolates": (8, RING, {}, "edges + isolates", {}),
    "no mutual ties": (5, ARCS, {"directed": True}, "edges + mutual", {}),
    "missing": (8, KITE, {"missing": [(1, 5), (3, 6), (1, 3)]}, "edges + degree(2)", {}),
    "bipartite": (8, CROSS, {"modes": MODES}, "edges + b1degree(2)", {}),
    "offset": (8, KITE, {}, "edges + triangle + offset(kstar(2))", {"offset_coef": [-0.3]}),
    "fixed ties": (8, KITE, {}, "triangle + degree(2)", {"constraints": "edges"}),
    "bounded": (8, KITE, {}, "edges + triangle", {"constraints": "bd(maxout=4)"}),
}


def penalised_loglik(rows, observed, params):
    logs = rows @ params
    weights = np.exp(logs - np.logaddexp.reduce(logs))
    covariance = np.atleast_2d(np.cov(rows.T, aweights=weights, ddof=0))
    return params @ observed - np.logaddexp.reduce(logs) + np.linalg.slogdet(covariance)[1] / 2


@pytest.mark.parametrize(
    "case", [case for case in load_cases("mple") if case.get("firth_coef")], ids=lambda case: case["id"]
)
def test_firth_mple_matches_the_reference(case):
    fit = ek.fit(case_network(case), case["formula"], estimator={"name": "firth-mple", "covariance": "naive"})
    assert fit.params == pytest.approx(case["firth_coef"], abs=1e-6)


def test_separated_pairs_get_half_a_tie_and_half_a_non_tie():
    network = small_network(8, [(0, 2), (2, 4), (1, 3)])
    fit = ek.fit(network, "edges + nodematch('colour')", estimator="firth")
    across, within = np.log(0.5 / 16.5), np.log(3.5 / 9.5)
    assert fit.params == pytest.approx([across, within - across], abs=1e-7)
    assert (fit.status, *fit.mc_error) == ("converged", 0, 0)


def test_independent_pairs_with_missing_ties_agree_with_enumeration():
    network = small_network(5, ARCS[:4], missing=[(0, 3), (1, 4)])
    logistic = ek.fit(network, "edges + nodecov('age')", estimator="firth")
    counted = ek.fit(
        network, "edges + nodecov('age') + offset(triangle)", offset_coef=[1e-12], estimator=EXACT
    )
    assert "networks" in counted.details
    assert logistic.params == pytest.approx(counted.params[:2], abs=1e-6)


@pytest.mark.parametrize("ties", [0, 2, 4, 8])
@pytest.mark.parametrize("formula", ["edges + triangle", "edges + kstar(2)"])
def test_the_exact_estimate_is_the_highest_point_of_a_grid(ties, formula):
    network = small_network(5, ARCS[:ties])
    model = model_of(network, formula)
    rows, params = listed(model), ek.fit(network, formula, estimator="firth").params
    grid = np.stack(np.meshgrid(np.linspace(-6, 8, 22), np.linspace(-4, 4, 22)), -1).reshape(-1, 2)
    others = [*grid, *(params + 1e-3 * np.vstack([np.eye(2), -np.eye(2)]))]
    best = max(penalised_loglik(rows, model.observed, other) for other in others)
    assert penalised_loglik(rows, model.observed, params) > best


@pytest.mark.parametrize("name", SMALL)
def test_simulation_agrees_with_enumeration(name):
    n, ties, reading, formula, options = SMALL[name]
    network = small_network(n, ties, **reading)
    exact = ek.fit(network, formula, estimator=EXACT, **options)
    fit = ek.fit(network, formula, estimator=SIMULATED, seed=1, **options)
    free = np.isfinite(exact.bse)
    assert fit.status == "converged"
    assert (fit.mc_error <= 0.05 * fit.bse)[free].all()
    assert (np.abs(fit.params - exact.params) < 4 * fit.mc_error)[free].all()
    assert fit.bse[free] == pytest.approx(exact.bse[free], rel=0.25)


@pytest.mark.parametrize("seeds", [60, pytest.param(600, marks=pytest.mark.slow)])
def test_the_monte_carlo_error_is_the_error_over_seeds(seeds):
    network = nine_nodes()
    fits = [ek.fit(network, "edges + triangle", estimator=SIMULATED, seed=seed) for seed in range(seeds)]
    errors = np.array([(fit.params - [-1.09961, 0.56717]) / fit.mc_error for fit in fits])
    assert np.sqrt((errors**2).mean(0)) == pytest.approx(1, abs=0.1 + 2 / np.sqrt(seeds))


def test_a_count_that_is_never_seen_gets_a_mean_of_one_half():
    fit = ek.fit(ek.read_network(dataset="ecoli"), "edges + isolates", estimator="firth", seed=1)
    assert fit.mean_values().mean[1] == pytest.approx(0.5, abs=0.15)


def test_a_structure_that_no_single_tie_completes():
    network, formula = small_network(8, [(0, 1), (2, 3), (4, 5), (6, 7)]), "edges + gwesp(0, fixed=TRUE)"
    with pytest.raises(ek.FitError, match=r"no-estimate.*gwesp.*firth"):
        ek.fit(network, formula, estimator="firth-mple")
    fit = ek.fit(network, formula, estimator=SIMULATED, seed=1)
    assert (np.abs(fit.params - ek.fit(network, formula, estimator=EXACT).params) < 4 * fit.mc_error).all()


def test_a_second_top_is_named():
    fit = ek.fit(small_network(8, [*RING, (0, 2), (1, 5)]), "edges + triangle", estimator="firth")
    assert "another top" in fit.message
