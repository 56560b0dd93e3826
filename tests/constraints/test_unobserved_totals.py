"""Fixed totals in a network with unobserved pairs."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from small_models import model_of, small_network

import ergmkit as ek
from ergmkit.testing import check_proposal

TIES = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (1, 4)]
MISSING = [(0, 5), (1, 5), (3, 5), (1, 3)]
ARCS, MISSING_ARCS = [(0, 1), (1, 0), (1, 2), (2, 3), (0, 2)], [(3, 0), (3, 1), (3, 2), (2, 0)]


@pytest.mark.parametrize("proposal", ["auto", "tnt"])
@pytest.mark.parametrize(
    ("directed", "constraints"),
    [
        (False, "edges"),
        (False, "degrees"),
        (False, "edges + bd(minout=1, maxout=4)"),
        (False, "degrees + bd(maxout=3)"),
        (True, "edges"),
        (True, "odegrees"),
        (True, "degrees"),
    ],
)
def test_both_samplers_draw_from_the_exact_distribution(proposal, directed, constraints):
    ties, missing = (ARCS, MISSING_ARCS) if directed else (TIES, MISSING)
    network = small_network(4 if directed else 6, ties, directed, missing=missing)
    formula = "nodematch('colour') + " + ("mutual + ttriple" if directed else "triangle")
    model = model_of(network, formula, constraints=constraints)
    assert 0 < model.quota[0].empty < len(missing)
    check_proposal(proposal, model, draws=20_000)
    check_proposal(proposal, model.given_observed, draws=20_000)


@pytest.mark.parametrize("estimator", ["exact", "mcmle"])
def test_the_likelihood_sums_over_the_unobserved_pairs(estimator):
    pairs = list(itertools.combinations(range(6), 2))
    tied = np.array(list(itertools.product([0, 1], repeat=15)))
    known = np.array([pair not in MISSING for pair in pairs])
    expected = round(len(MISSING) * len(TIES) / known.sum())
    tied = tied[(tied[:, known].sum(1) == len(TIES)) & (tied[:, ~known].sum(1) == expected)]
    triangles = sum(
        tied[:, [pairs.index(pair) for pair in itertools.combinations(trio, 2)]].all(1)
        for trio in itertools.combinations(range(6), 3)
    )
    agree = (tied == [pair in TIES for pair in pairs])[:, known].all(1)
    best = minimize_scalar(lambda x: np.log(np.exp(x * triangles).sum() / np.exp(x * triangles[agree]).sum()))
    network = small_network(6, TIES, missing=MISSING)
    fit = ek.fit(network, "triangle", constraints="edges", estimator=estimator, seed=1)
    assert abs(fit.params[0] - best.x) < (1e-4 if estimator == "exact" else 0.2) * fit.bse[0]
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-6 if estimator == "exact" else 0.3)
    assert "4 unobserved pairs" in " ".join(str(fit.summary()).split())


@pytest.mark.parametrize(("term", "constraints"), [("edges", "edges"), ("nodecov('age')", "degrees")])
def test_a_term_that_varies_only_at_unobserved_pairs_is_refused(term, constraints):
    with pytest.raises(ek.InputError, match="same value in every network"):
        ek.fit(small_network(6, TIES, missing=MISSING), f"{term} + triangle", constraints=constraints)


def test_a_forbidden_unobserved_pair_holds_no_tie():
    network = small_network(6, [(0, 2), (2, 4), (1, 3), (3, 5)], missing=[(0, 1), (2, 3), (4, 5), (0, 3)])
    formula = "triangle + offset(absdiff('colour'))"
    assert model_of(network, formula, constraints="edges", offset_coef=[-np.inf]).quota[0].empty == 0


def test_a_boundary_that_only_the_unobserved_ties_reach():
    network = small_network(5, [(0, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)], missing=[(0, 1)])
    fit, exact = (
        ek.fit(network, "cycle(4)", constraints="edges", estimator=name, seed=1, time_limit=20)
        for name in ("mcmle", "exact")
    )
    assert fit.params[0] == exact.params[0] == np.inf
    assert fit.loglik == pytest.approx(exact.loglik)


def test_a_pinned_statistic_counts_the_unobserved_ties():
    network = small_network(5, [(0, 1), (1, 3), (2, 3), (2, 4)], missing=[(0, 3), (0, 4)])
    fit = ek.fit(network, "kstar(2)", constraints="edges", seed=1)
    assert fit.status == "boundary"
    assert np.isfinite(fit.loglik)
