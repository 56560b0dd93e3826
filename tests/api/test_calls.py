"""The calls of `import ergmkit as ek`."""

import math
import subprocess
import sys

import numpy as np
import pytest

import ergmkit as ek

DEPENDENT = "edges + gwesp(0.5, fixed=TRUE)"


@pytest.fixture(scope="module")
def net():
    return ek.read_network(dataset="florentine_marriage")


def test_every_public_name_exists():
    assert all(getattr(ek, name) is not None for name in ek.__all__)


def test_help_and_a_small_fit_load_nothing_heavy():
    script = (
        "import sys, ergmkit.cli\n"
        "assert not {'numpy', 'rich'} & set(sys.modules)\n"
        "import ergmkit as ek\n"
        "print(ek.fit(ek.read_network(dataset='karate'), 'edges'))\n"
        "assert not {'scipy.stats', 'pandas', 'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).stderr == b""


def test_the_first_fit_imports_nothing():
    script = (
        "import sys, ergmkit as ek\n"
        "net, fit = ek.read_network(dataset='karate'), ek.fit\n"
        "before = set(sys.modules)\n"
        f"fit(net, {DEPENDENT!r}, seed=1)\n"
        "print(sorted(set(sys.modules) - before))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "[]\n"


def test_a_table_says_which_estimator_and_standard_errors_it_shows(net):
    fit = ek.fit(net, DEPENDENT, estimator="mple", seed=1)
    assert "sandwich" in fit.summary().note
    assert "estimated by mple" in ek.table([fit, ek.fit(net, "edges")]).note


def test_a_formula_may_be_spelt_out(net):
    terms = ["edges", {"name": "kstar", "k": 2}]
    degrees = np.bincount(net.edges.ravel())
    assert ek.statistics(net, terms) == {"edges": 20, "kstar2": (degrees * (degrees - 1) / 2).sum()}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"precison": 0.1}, "Did you mean 'precision'"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"threads": 0}, "threads must be 1 or more"),
        ({"estimator": {"name": "mple", "covarience": "naive"}}, "Did you mean 'covariance'"),
        ({"target_stats": {"edge": 3}}, "Did you mean 'edges'"),
        ({"target_stats": [math.inf]}, "finite"),
        ({"start": ["a"]}, "start must be a list"),
    ],
)
def test_bad_keywords_are_named(net, keys, words):
    with pytest.raises(ek.InputError, match=words):
        ek.fit(net, "edges", **keys)


def test_simulated_ties_are_binomial(net):
    ties = ek.simulate(net, "edges", {"edges": -1.0}, n=2000, seed=1)[:, 0]
    p = 1 / (1 + math.e)
    assert ties.mean() == pytest.approx(120 * p, abs=0.6)
    assert ties.var() == pytest.approx(120 * p * (1 - p), rel=0.2)


def test_simulated_networks_keep_their_nodes(net):
    drawn = ek.simulate(net, DEPENDENT, [-1.7, 0.1], n=3, seed=1, output="networks")
    assert [(list(one.ids), list(one.attributes)) for one in drawn] == [
        (list(net.ids), list(net.attributes))
    ] * 3


def test_params_may_not_contradict_an_offset(net):
    with pytest.raises(ek.InputError, match="disagree"):
        ek.simulate(net, "edges + offset(triangle)", [-1, 0.2], offset_coef=[0.1])


def test_annealing_meets_its_targets(net):
    annealed = ek.anneal(net, "edges + triangle", {"triangle": 9, "edges": 25}, seed=1)
    assert ek.statistics(annealed.network, "edges + triangle") == {"edges": 25, "triangle": 9}
    assert annealed.distance == 0


def test_a_fractional_target_is_fitted_exactly(net):
    fit = ek.fit(net.with_edges([]), "edges", target_stats=[30.5], seed=1)
    error = np.nan_to_num(fit.mc_error[0])
    assert fit.params[0] == pytest.approx(math.log(30.5 / 89.5), abs=4 * error + 1e-6)
    assert math.isnan(fit.loglik)


def test_a_fit_to_targets_simulates_them(net):
    fit = ek.fit(net.with_edges([]), DEPENDENT, target_stats=[25, 14.5], seed=1)
    draws = fit.simulate(2000)
    assert (abs(draws.mean(axis=0) - [25, 14.5]) < 0.25 * draws.std(axis=0)).all()


def test_check_reports_a_boundary_without_fitting(net):
    found = ek.check(net, "edges + degree(9)")
    assert found.usable
    assert found.findings["model"].status == "boundary"
    assert "degree9" in str(found)


def test_models_stand_side_by_side(net):
    fits = {"null": ek.fit(net, "edges"), "wealth": ek.fit(net, "edges + nodecov('wealth')")}
    frame = ek.table(fits).to_frame().set_index("Term")
    assert frame.loc["edges", "null"] == pytest.approx(math.log(20 / 100))
    assert math.isnan(frame.loc["nodecov.wealth", "null"])
    assert frame.loc["nodecov.wealth", "SE (wealth)"] == fits["wealth"].bse[1]
    assert frame.loc["AIC", "wealth"] == fits["wealth"].aic
    assert "$(0.245)^{***}$" in ek.table(fits).to_latex()
