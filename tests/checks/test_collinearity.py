"""Exact relations are named, and a covariate's scale and mean change nothing."""

import itertools

import numpy as np
import pytest
from tiny import fit, network

import ergmkit as ek

RNG = np.random.default_rng(0)
EDGES = [pair for pair in itertools.combinations(range(24), 2) if RNG.random() < 0.2]
X = RNG.integers(0, 20, 24).astype(float)
NET = network(24, EDGES, g="ab" * 12, x=X + 1e9, y=2 * X + 0.1, same=np.full(24, 0.1))


@pytest.mark.parametrize(
    ("formula", "constraints", "words"),
    [
        ("edges + nodecov('same')", None, r"nodecov.same - 0.2 \* edges"),
        ("edges + triangle + kstar(1)", None, r"kstar1 - 2 \* edges"),
        ("edges + nodecov('x') + nodecov('y')", None, r"nodecov.y - 2 \* nodecov.x"),
        ("edges + triangle + triangle", None, "same statistic twice"),
        ("edges + absdiff('same')", None, "absdiff.same has the same value"),
        ("edges + nodematch('g')", "edges", "edges has the same value .* constraints"),
        ("edges + nodematch('g')", "blocks('g', levels2=2)", "nodematch.g - edges .* constraints"),
    ],
)
def test_the_relation_is_named(formula, constraints, words):
    with pytest.raises(ek.InputError, match=words):
        fit(NET, formula, constraints=constraints)


@pytest.mark.parametrize(("scale", "mean"), [(1e-12, 0), (1e12, 0), (1, 1e5), (1, 1e12), (1e-12, 1e-4)])
@pytest.mark.parametrize("rest", ["edges", "edges + gwesp(0.5, fixed=TRUE)"])
def test_a_covariate_may_have_any_scale_and_mean(scale, mean, rest):
    plain, moved = (fit(network(24, EDGES, x=x), f"nodecov('x') + {rest}") for x in (X, X * scale + mean))
    undo = np.eye(len(plain.params))
    undo[:2, 0] = scale, 2 * mean
    exact = rest == "edges"
    assert moved.status == "converged"
    assert (np.abs(undo @ moved.params - plain.params) < (1e-3 if exact else 0.3) * plain.bse).all()
    assert moved.bse[0] * scale == pytest.approx(plain.bse[0], rel=1e-4 if exact else 0.2)


def test_a_given_start_is_in_the_formulas_own_coefficients():
    formula = "edges + nodecov('x') + gwesp(0.5, fixed=TRUE)"
    first = fit(NET, formula)
    again = fit(NET, formula, seed=2, start=first.params)
    assert again.details["route"] == "the given start"
    assert (np.abs(again.params - first.params) < 0.3 * first.bse).all()


@pytest.mark.parametrize("estimator", ["mple", "firth-mple", "firth", "mcmle"])
@pytest.mark.parametrize("mean", [1e6, 1e10])
def test_a_large_mean_does_not_matter_under_a_fixed_total(mean, estimator):
    formula, options = (
        "nodecov('x') + gwesp(0.5, fixed=TRUE)",
        {"constraints": "edges", "estimator": estimator},
    )
    plain, moved = (fit(network(24, EDGES, x=x), formula, **options) for x in (X, X + mean))
    assert moved.status == "converged"
    assert (np.abs(moved.params - plain.params) < (1e-3 if "mple" in estimator else 0.3) * plain.bse).all()
    assert moved.bse == pytest.approx(plain.bse, rel=0.2)
