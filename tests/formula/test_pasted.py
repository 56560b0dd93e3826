"""Formulas as scripts write them, and operators whose names and numbers come from ergm 4.12."""

import numpy as np
import pytest
from small_models import model_of

import ergmkit as ek

DISTANCE = np.abs(np.subtract.outer(np.arange(16), np.arange(16)))
FLORENTINE = ek.read_network(dataset="florentine_marriage", dyad_covariates={"dist": DISTANCE})


@pytest.mark.parametrize(
    "formula",
    [
        "nets[[1]] ~ edges + edgecov(covs[['dist']])",
        "m1 <- data$net ~ edges + # baseline\n  edgecov(covs$dist);  # distance",
        'f = as.formula("flo ~ edges + edgecov(as.matrix(dist))")',
        'formula(flo ~ edges + edgecov(flo %n% "dist"))',
    ],
)
def test_what_surrounds_the_terms_changes_nothing(formula):
    assert ek.statistics(FLORENTINE, formula) == ek.statistics(FLORENTINE, "edges + edgecov('dist')")


def test_a_whole_call_is_refused_lest_its_constraints_be_lost():
    with pytest.raises(ek.InputError, match="only the formula"):
        ek.statistics(FLORENTINE, "m <- ergm(flo ~ triangle, constraints=~edges)")


def test_the_first_variable_of_a_loop_varies_slowest():
    found = ek.statistics(FLORENTINE, "For(~absdiff(a, pow=pow), a=c('wealth', 'priorates'), pow=1:2)")
    names = ["absdiff.wealth", "absdiff2.wealth", "absdiff.priorates", "absdiff2.priorates"]
    assert list(found.items()) == list(zip(names, [1146, 91570, 638, 26756], strict=True))


@pytest.mark.parametrize(
    ("formula", "params"),
    [
        ("Offset(~edges + nodecov('wealth'), coef=-2, which=1)", [-2, 0.00583674]),
        ("edges + Curve(~nodecov('wealth') + nodecov('priorates'), list(a=0), 'rep')", [-2.875787, 0.008401]),
    ],
)
def test_given_and_tied_coefficients(formula, params, tmp_path):
    fit = ek.fit(FLORENTINE, formula)
    np.testing.assert_allclose(fit.params, params, rtol=1e-3)
    fit.save(tmp_path / "fit.json")
    np.testing.assert_array_equal(ek.load(tmp_path / "fit.json", network=FLORENTINE).params, fit.params)


@pytest.mark.parametrize(
    ("dataset", "formula"),
    [
        ("florentine_marriage", "hamming + gwesp(0.5, fixed=FALSE)"),
        ("davis", "coincidence(active=6) + gwb1degree(0.5, fixed=FALSE)"),
    ],
)
def test_a_term_keeps_to_the_ties_that_it_was_read_against(dataset, formula):
    model = model_of(ek.read_network(dataset=dataset), formula)
    other = model.with_edges(model.network.edges[::2])
    np.testing.assert_array_equal(other.with_decays([0.5]).observed, other.observed)


def test_a_two_mode_covariate_keeps_its_shape():
    davis = ek.read_network(dataset="davis", dyad_covariates={"w": np.arange(18 * 14.0).reshape(18, 14)})
    assert davis.dyad_values("w").dense.shape == (18, 14)
    assert ek.statistics(davis, "edgecov('w')") == {"edgecov.w": (davis.edges @ [14, 1] - 18).sum()}
