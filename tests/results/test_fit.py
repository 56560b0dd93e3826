"""A fit's numbers against closed forms, and its round trip through JSON."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
from doors import strict_json, write_spec
from scipy import stats

import ergmkit as ek
from ergmkit.results.progress import describe, listening
from ergmkit.work import Progress

DEPENDENT = "edges + gwesp(0.5, fixed=TRUE)"


@pytest.fixture
def net(tmp_path):
    write_spec(tmp_path)
    return ek.read_network(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv", directed=False)


@pytest.fixture(scope="module")
def families():
    return ek.read_network(dataset="florentine_marriage")


def test_a_two_by_two_table_has_its_textbook_numbers(net):
    # 1 of the 12 pairs across groups is tied, and 6 of the 9 within.
    fit = ek.fit(net, "edges + nodematch('g')")
    params = np.array([math.log(1 / 11), math.log(6 / 3 * 11)])
    bse = np.sqrt([1 + 1 / 11, 1 + 1 / 11 + 1 / 6 + 1 / 3])
    loglik = math.log(1 / 12) + 11 * math.log(11 / 12) + 6 * math.log(2 / 3) + 3 * math.log(1 / 3)
    assert fit.names == ["edges", "nodematch.g"]
    assert fit.params == pytest.approx(params)
    assert fit.bse == pytest.approx(bse, rel=1e-5)
    assert fit.pvalues == pytest.approx(2 * stats.norm.sf(abs(params / bse)), rel=1e-4)
    assert fit.conf_int(0.1) == pytest.approx(np.transpose(stats.norm.interval(0.9, params, bse)), rel=1e-4)
    assert (fit.loglik, fit.loglik_error) == pytest.approx((loglik, 0))
    assert (fit.aic, fit.bic) == pytest.approx((4 - 2 * loglik, 2 * math.log(21) - 2 * loglik))
    assert fit.odds_ratios().to_frame()["Odds ratio"].tolist() == pytest.approx([1 / 11, 22])
    assert fit.summary().to_frame()["Estimate"].tolist() == fit.params.tolist()


def test_an_offset_is_listed_but_not_counted(net):
    fit = ek.fit(net, "edges + offset(nodematch('g'))", offset_coef=1)
    assert (fit.params[1], fit.n_params) == (1, 1)
    assert np.isnan([fit.bse[1], fit.pvalues[1]]).all()


def test_the_summary_names_the_reference_level(net):
    text = str(ek.fit(net, "edges + nodefactor('g', reference='b')").summary())
    (line,) = [line for line in text.splitlines() if "reference level" in line.lower()]
    assert "b" in line.rpartition("level")[2]


def test_a_fit_without_an_estimate_shows_no_inference(net):
    separated = net.with_edges([(0, 1), (0, 2), (3, 4)])
    with pytest.raises(ek.FitError, match="no-estimate") as raised:
        ek.fit(separated, "edges + nodematch('g')")
    fit = raised.value.fit
    assert np.isnan([*fit.bse, *fit.pvalues, *fit.conf_int().ravel(), fit.loglik, fit.aic]).all()
    assert "Std. error" not in str(fit)
    assert ek.table(fit).to_frame().iloc[:, 1:].isna().all(axis=None)


def test_the_loglik_is_computed_once_and_refined_on_demand(families):
    fit = ek.fit(families, DEPENDENT, seed=1)
    assert fit.known_loglik is None
    first = fit.loglik, fit.loglik_error
    assert fit.refine_loglik(2 * first[1]) == first
    value, error = fit.refine_loglik(first[1] / 2)
    assert error < 0.75 * first[1]
    assert value == pytest.approx(first[0], abs=5 * first[1])
    assert fit.loglik == value


def test_a_fresh_seed_is_kept_and_repeats_the_fit(families):
    fit = ek.fit(families, DEPENDENT)
    assert ek.fit(families, DEPENDENT, seed=fit.seed, threads=2).params.tolist() == fit.params.tolist()


def test_successive_simulations_differ_but_follow_from_the_seed(families):
    one, other = (ek.fit(families, DEPENDENT, seed=4) for _ in range(2))
    first = one.simulate(20)
    assert (first != one.simulate(20)).any()
    assert (first == other.simulate(20)).all()


@pytest.mark.parametrize(
    ("formula", "keys"),
    [
        (DEPENDENT, {"loglik": True}),
        ("edges + offset(nodematch('wealth'))", {"offset_coef": [1.0], "time_limit": math.inf}),
        ("edges + offset(degree(9))", {"offset_coef": [-math.inf], "start": [-1.0, -math.inf]}),
        ("edges + degree(9)", {}),
        (DEPENDENT, {"estimator": {"name": "mple", "covariance": "naive"}}),
        (DEPENDENT, {"target_stats": [25, 12.0]}),
    ],
)
def test_a_loaded_fit_is_the_saved_one(families, tmp_path, formula, keys):
    fit = ek.fit(families, formula, seed=1, **keys)
    fit.save(tmp_path / "fit.json")
    strict_json((tmp_path / "fit.json").read_text())
    loaded = ek.load(tmp_path / "fit.json")
    assert loaded.to_document() == fit.to_document()
    assert str(loaded) == str(fit)
    assert (loaded.simulate(10, seed=2) == fit.simulate(10, seed=2)).all()
    np.testing.assert_equal(loaded.loglik, fit.loglik)
    loaded.save(tmp_path / "fit.json")


def test_save_does_not_replace_a_users_file(net, tmp_path):
    before = (tmp_path / "edges.csv").read_bytes()
    with pytest.raises(ek.InputError, match="not be overwritten"):
        ek.fit(net, "edges").save(tmp_path / "edges.csv")
    assert (tmp_path / "edges.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-9], "not JSON"),
        (lambda text: "[1]", "not written by ergmkit"),
        (lambda text: text.replace('"format": 1', '"format": 2', 1), "format 2"),
        (lambda text: text.replace('"params"', '"x"'), "damaged"),
    ],
)
def test_a_damaged_file_is_bad_input(net, tmp_path, damage, words):
    path = tmp_path / "fit.json"
    ek.fit(net, "edges").save(path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(ek.InputError, match=words):
        ek.load(path)


def test_progress_gives_a_forecast():
    line = describe(Progress("sampling", 3, elapsed=42, precision=0.11, seconds_left=600))
    assert line == "sampling 3, 42 s, about 10 min left, precision 0.11"


@pytest.mark.parametrize("live", [True, False])
def test_a_terminal_line_is_redrawn_and_cleared_while_a_log_grows(live, capsys, monkeypatch):
    clock = itertools.count(step=20)
    monkeypatch.setattr("ergmkit.results.progress.time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr("ergmkit.results.progress._is_terminal", lambda: live)
    with listening(True, "full") as listener:
        listener(Progress("annealing"))
        listener(Progress("refining"))
    redrawn = "\rfull: annealing, 0 s\rfull: refining, 0 s \r" + " " * 19 + "\r"
    assert capsys.readouterr() == ("", redrawn if live else "full: annealing, 0 s\nfull: refining, 0 s\n")
