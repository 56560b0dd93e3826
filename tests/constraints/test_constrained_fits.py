"""Fits, simulation and annealing under constraints."""

import itertools

import numpy as np
import pytest
from cases import case_network, load_cases
from small_models import model_of, small_network

import ergmkit as ek
from ergmkit.annealing import anneal
from ergmkit.problem import Problem
from ergmkit.proposals import Auto
from ergmkit.starts import Mple

CASES = {case["id"]: case for case in load_cases("mle") if "constrained" in case["tags"]}
FORMULA = "mutual + ttriple"
GROUPS = "nodematch('group')"


@pytest.fixture(scope="module")
def sampson():
    return ek.read_network(dataset="sampson")


def degrees(network, end):
    return np.bincount(network.edges[:, end], minlength=network.n_nodes)


def across(network):
    groups = network.attribute("group").values[network.edges]
    return network.edges[groups[:, 0] != groups[:, 1]]


KEPT = {
    "edges": lambda network: network.n_edges,
    "odegrees": lambda network: degrees(network, 0),
    "idegrees": lambda network: degrees(network, 1),
    "degrees": lambda network: [degrees(network, 0), degrees(network, 1)],
    "bd(maxout=6)": lambda network: degrees(network, 0).max() <= 6,
    "bd(minout=3, maxout=6, minin=2)": lambda network: (
        np.isin(degrees(network, 0), range(3, 7)).all() and degrees(network, 1).min() >= 2
    ),
    f"Dyads(vary=~{GROUPS})": across,
    f"odegrees + Dyads(vary=~{GROUPS})": lambda network: [*across(network).ravel(), *degrees(network, 0)],
}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))])
@pytest.mark.parametrize("name", CASES)
def test_reference_estimates(name, seed):
    case = CASES[name]
    fit = ek.fit(case_network(case), case["formula"], constraints=case["constraints"], seed=seed)
    assert fit.status == "converged"
    assert np.abs((fit.params - case["coef"]) / case["std_error"]).max() < 0.3
    np.testing.assert_allclose(fit.bse, case["std_error"], rtol=0.2)


@pytest.mark.parametrize("constraints", KEPT)
def test_simulated_and_annealed_networks_keep_the_constraint(sampson, constraints):
    model = model_of(
        sampson, "edges + " * constraints.startswith(("bd", "Dy")) + FORMULA, constraints=constraints
    )
    annealed = anneal(Problem(model, Mple(), Auto(), seed=1))
    np.testing.assert_array_equal(annealed.statistics, model.observed)
    drawn = ek.simulate(
        sampson, FORMULA, [0.5, -0.1], n=20, constraints=constraints, seed=1, output="networks"
    )
    assert len({network.edges.tobytes() for network in [sampson, annealed.network, *drawn]}) == 22
    for network in [annealed.network, *drawn]:
        np.testing.assert_array_equal(KEPT[constraints](network), KEPT[constraints](sampson))


@pytest.mark.parametrize(
    ("constraints", "params"),
    [
        ("blocks('group', levels2=1)", [-1.94018, 2.41018]),
        ("blocks('group', levels2=2)", [-1.60944, 2.18278]),
        ("blocks('group', levels=1:2, levels2=-1)", [-1.53054, 1.99189]),
        (f"Dyads(fix=~{GROUPS})", [-2.42775, 2.02228]),
        (f"Dyads(vary=~{GROUPS})", [0.06062, 0.9348]),
        (f"Dyads(vary=~{GROUPS} + nodeofactor('cloisterville'))", [-1.27507, 1.96822]),
        (f"Dyads(fix=~{GROUPS}, vary=~nodeofactor('cloisterville'))", [-2.32008, 2.58578]),
        ("fixedas(present=rbind(c(1, 2)), absent=rbind(c(1, 4)))", [-1.75462, 2.29622]),
    ],
)
def test_the_mple_is_that_of_r(sampson, constraints, params):
    naive = {"name": "mple", "covariance": "naive"}
    fit = ek.fit(sampson, "edges + mutual", constraints=constraints, estimator=naive)
    np.testing.assert_allclose(fit.params, params, atol=2e-5)


def test_under_fixed_ties_the_mple_is_that_with_an_edges_term(sampson):
    naive = {"name": "mple", "covariance": "naive"}
    held = ek.fit(sampson, FORMULA, constraints="edges", estimator=naive)
    free = ek.fit(sampson, f"{FORMULA} + edges", estimator=naive)
    np.testing.assert_allclose([held.params, held.bse], [free.params[:2], free.bse[:2]], rtol=1e-5)


@pytest.mark.parametrize("estimator", ["mple", "firth-mple", "rao-blackwell-mple"])
@pytest.mark.parametrize("constraints", ["degrees", "odegrees"])
def test_under_fixed_degrees_the_mple_is_only_a_start(sampson, estimator, constraints):
    with pytest.raises(ek.InputError, match=r"no estimate under the constraint o?degrees.*mcmle"):
        ek.fit(sampson, FORMULA, constraints=constraints, estimator=estimator)
    assert ek.fit(sampson, "mutual", constraints=constraints, start="mple", seed=1).status == "converged"


def test_bounds_that_need_unobserved_ties():
    """The likelihood of Handcock and Gile, maximised over a list of all networks within the bounds."""
    ties, missing = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)], [(0, 5), (3, 5), (4, 5)]
    pairs = list(itertools.combinations(range(6), 2))
    tied = np.array(list(itertools.product([0, 1], repeat=15)))
    counts = tied @ np.array([[node in pair for node in range(6)] for pair in pairs])
    tied = tied[(counts.min(1) >= 1) & (counts.max(1) <= 4)]
    known = np.array([pair not in missing for pair in pairs])
    fits = (tied == [pair in ties for pair in pairs])[:, known].all(1)
    grid = np.linspace(-3, 3, 301)
    weights = np.exp(np.outer(grid, tied.sum(1)))
    best = grid[(weights[:, fits].sum(1) / weights.sum(1)).argmax()]
    fit = ek.fit(
        small_network(6, ties, missing=missing), "edges", constraints="bd(minout=1, maxout=4)", seed=1
    )
    assert abs(fit.params[0] - best) < 0.2 * fit.bse[0]
