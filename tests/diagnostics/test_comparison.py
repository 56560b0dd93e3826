import math

import pytest
from scipy.stats import chi2

import ergmkit as ek

NAIVE = {"name": "mple", "covariance": "naive"}


@pytest.fixture(scope="module")
def monks():
    return ek.read_network(dataset="sampson")


def fit(net, formula, **keys):
    return ek.fit(net, formula, seed=1, **keys)


def binomial(*cells):
    return sum(k * math.log(k / n) + (n - k) * math.log(1 - k / n) for k, n in cells)


def test_the_test_of_reciprocity_matches_the_dyad_census(monks):
    (test,) = ek.compare([fit(monks, "edges"), fit(monks, "edges + mutual")]).tests
    dyads = 28 * math.log(28 / 153) + 32 * math.log(16 / 153) + 93 * math.log(93 / 153)
    assert test.statistic == pytest.approx(2 * (dyads - binomial((88, 306))), abs=4 * test.mc_error)
    assert test.p_value == pytest.approx(chi2.sf(test.statistic, 1))


@pytest.mark.parametrize(
    ("small", "large", "nested"),
    [
        ("edges + nodematch('group')", "edges + nodematch('group', diff=TRUE)", True),
        ("edges + mutual", "edges + asymmetric + nodematch('group')", True),
        ("edges + mutual", "edges + nodematch('group', diff=TRUE)", False),
        ("edges + gwesp(0.5, fixed=TRUE)", "edges + mutual + gwesp(0.25, fixed=TRUE)", False),
    ],
)
def test_only_nested_models_are_tested(monks, small, large, nested):
    assert len(ek.compare([fit(monks, large), fit(monks, small)], error=1).tests) == nested


def test_offsets_count_as_restrictions(monks):
    fits = {
        "fixed": fit(monks, "edges + offset(nodematch('group'))", offset_coef=[1.0]),
        "free": fit(monks, "edges + nodematch('group')"),
        "other": fit(monks, "edges + nodeifactor('group')"),
    }
    assert [test[:2] for test in ek.compare(fits).tests] == [("fixed", "free")]


def test_a_decay_is_tested_against_a_fixed_one_but_not_against_no_term():
    net = ek.read_network(dataset="karate")
    base = "edges + nodematch('club')"
    terms = {"none": "", "fixed": " + gwesp(0.25, fixed=TRUE)", "curved": " + gwesp(0.25, fixed=FALSE)"}
    tests = ek.compare({name: fit(net, base + term) for name, term in terms.items()}, error=1).tests
    assert {test[:2] for test in tests} == {("none", "fixed"), ("fixed", "curved")}


def test_the_same_model_twice_is_refined_and_then_too_close(monks):
    fits = {"a": fit(monks, "edges + mutual"), "b": ek.fit(monks, "edges + asymmetric", seed=2)}
    comparison = ek.compare(fits)
    assert "too close to call" in comparison.verdict
    assert max(row.loglik_error for row in comparison.rows) < 0.034


def test_a_clear_ranking_is_not_refined(monks):
    fits = {"null": fit(monks, "edges"), "mutual": fit(monks, "edges + mutual")}
    before = fits["mutual"].loglik
    assert "AIC prefers mutual" in ek.compare(fits).verdict
    assert fits["mutual"].loglik == before


def test_different_constraints_are_never_ranked_together(monks):
    comparison = ek.compare([fit(monks, "edges"), fit(monks, "edges + mutual", constraints="bd(maxout=6)")])
    assert comparison.verdict == "Models under different constraints cannot be compared."
    assert not comparison.tests
    assert len(comparison.tables()) == 2


def test_an_estimate_that_is_not_the_maximum_is_not_tested(monks):
    comparison = ek.compare(
        {"null": fit(monks, "edges"), "quick": fit(monks, "edges + ctriple", estimator=NAIVE)}
    )
    assert not comparison.tests
    assert "not tested: quick" in comparison.notes[0]


def test_different_networks_are_refused(monks):
    with pytest.raises(ek.InputError, match="different networks"):
        ek.compare([fit(monks, "edges"), fit(monks.with_edges(monks.edges[1:]), "edges")])


def test_constraints_are_compared_by_meaning(monks):
    plain = fit(monks, "edges", constraints="blocks('group', levels2=2)")
    spelt = '~blocks("group", levels2 = 2L) + strat(attr=~group + cloisterville)  # as in the paper'
    (test,) = ek.compare([plain, fit(monks, "edges + nodematch('group')", constraints=spelt)]).tests
    assert test.df == 1
