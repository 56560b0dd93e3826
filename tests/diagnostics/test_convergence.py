import math

import attrs
import numpy as np
import pytest
from cases import case_network, load_cases
from doors import ergmkit

import ergmkit as ek

MLE = {case["id"]: case for case in load_cases("mle")}
SPEC = """
[network]
dataset = "florentine_marriage"
[models.wealth]
formula = "edges + nodecov('wealth')"
[models.closure]
formula = "edges + nodecov('wealth') + gwesp(0.5, fixed=TRUE)"
[diagnostics]
[gof]
n = 40
formula = "kstar(2)"
[marginal_effects]
[tie_probabilities]
"""


def fitted(name, **keys):
    case = MLE[name]
    return ek.fit(case_network(case), case["formula"], constraints=case.get("constraints"), seed=1, **keys)


@pytest.mark.parametrize("name", ["sampson", "sampson_missing", "karate_fixed_degrees", "florentine_markov"])
def test_converged_fits_pass(name):
    found = fitted(name).diagnostics()
    assert (found.mixed, found.matched) == (True, True)
    assert found.effective_size.min() > 200


def test_a_wrong_estimate_fails():
    fit = fitted("sampson")
    found = attrs.evolve(fit, params=fit.params + np.array([0, 1, 0, 0]) * fit.bse).diagnostics()
    assert (found.mixed, found.matched) == (True, False)
    assert "mutual" in found.verdict
    assert "Do not rely" in found.verdict


def test_chains_that_disagree_fail():
    found = fitted("sampson").diagnostics()
    apart = attrs.evolve(found, draws=found.draws + np.outer([1, 0, 1, 0], [0, 9, 0, 0])[:, None])
    assert not apart.mixed
    assert "do not mix, above all in mutual" in apart.verdict
    assert len(apart.plot().axes) == 8


def test_a_loaded_fit_and_more_threads_give_the_same_numbers(tmp_path):
    fit = fitted("kapferer")
    fit.save(tmp_path / "fit.json")
    loaded = attrs.evolve(ek.load(tmp_path / "fit.json"), threads=2)
    assert str(loaded.diagnostics()) == str(fit.diagnostics())
    assert str(loaded.gof(40)) == str(fit.gof(40))
    assert loaded.loglik == fit.loglik


def test_target_statistics_are_what_must_be_matched():
    net = ek.read_network(dataset="florentine_marriage")
    fit = ek.fit(net, "edges + gwesp(0.5, fixed=TRUE)", target_stats=[25, 14.5], seed=1)
    assert fit.diagnostics().observed.tolist() == [25, 14.5]
    assert fit.diagnostics().matched
    with pytest.raises(ek.InputError, match="target_stats"):
        fit.gof()


def test_an_estimate_whose_chains_run_away_gets_words_and_no_numbers(tmp_path):
    estimator = {"name": "mple", "covariance": "naive"}
    fit = ek.fit(
        ek.read_network(dataset="karate"), "edges + kstar(2) + triangle", estimator=estimator, seed=1
    )
    assert math.isnan(fit.aic)
    assert "cannot be computed" in " ".join(str(fit.summary()).split())
    sections = {"diagnostics": fit.diagnostics(), "gof": fit.gof()}
    for section in sections.values():
        assert "run away" in section.verdict
        assert not section.tables()
    assert "run away" in ek.write_report(fit, tmp_path, **sections).read_text(encoding="utf-8")


def test_every_step_runs_from_a_spec(tmp_path):
    (tmp_path / "spec.toml").write_text(SPEC)
    finished = ergmkit("run", tmp_path / "spec.toml", "--json")
    assert finished.status == 0, finished.err
    closure = finished.document["models"][1]
    assert closure["diagnostics"]["matched"]
    assert closure["gof"]["tables"]["formula"]["observed"] == [47]
    assert len(closure["marginal_effects"]["rows"]) == 2
    assert len(closure["tie_probabilities"]["rows"]) == 20
    (test,) = finished.document["comparison"]["tests"]
    assert (test["smaller"], test["larger"], test["df"]) == ("wealth", "closure", 1)
