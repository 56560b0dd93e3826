"""Slips in a formula that would otherwise be fitted as another model."""

import pytest

import ergmkit as ek


@pytest.mark.parametrize(
    "term", ["triangle", "gwesp(0.5, fixed=TRUE)", "gwesp(fixed=FALSE)", "esp(1:2)", "cycle(c(3, 5))"]
)
def test_a_structure_that_two_modes_cannot_form_has_no_coefficient(term):
    davis = ek.datasets.load("davis")
    assert not any(ek.statistics(davis, term).values())
    with pytest.raises(ek.InputError, match="same value in every network"):
        ek.fit(davis, f"edges + {term}", estimator="mple")


def test_a_decimal_comma_in_a_decay_is_not_read_as_a_cutoff():
    karate = ek.datasets.load("karate")
    for term in ("gwesp(0,5, fixed=TRUE)", "gwdsp(decay=0,5, fixed=TRUE)"):
        with pytest.raises(ek.InputError, match=r"with a point, as 0\.5"):
            ek.statistics(karate, term)
    assert ek.statistics(karate, "gwesp(1, TRUE, 5)") == ek.statistics(karate, "gwesp(1, fixed=TRUE)")


def test_the_name_that_was_meant_is_offered():
    karate = ek.datasets.load("karate")
    with pytest.raises(ek.InputError, match="Did you mean 'gwesp'"):
        ek.statistics(karate, "gwsep(0.5, fixed=TRUE)")
    with pytest.raises(ek.InputError, match="Did you mean 'mcmle'"):
        ek.fit(karate, "edges", estimator="MLE")


def test_named_numbers_are_never_read_by_position():
    import pandas as pd

    network, named = ek.read_network(dataset="karate"), pd.Series({"kstar2": 0.0, "edges": -2.0})
    with pytest.raises(ek.InputError, match="offset_coef"):
        ek.fit(network, "offset(edges) + offset(kstar(2)) + nodematch('club')", offset_coef=named)


def test_goodness_of_fit_takes_the_names_that_r_uses():
    fit = ek.fit(ek.read_network(dataset="sampson"), "edges", seed=1)
    ours, theirs = (fit.gof(20, statistics=names) for names in (["degree", "esp"], ["idegree", "espartners"]))
    assert str(theirs) == str(ours)
    assert "odegree" in theirs.tables()
