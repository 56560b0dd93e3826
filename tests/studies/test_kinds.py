"""Each kind of study against what can be worked out directly."""

import io
import json
import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest
from cases import data_folder
from scipy.stats import binom

import ergmkit as ek
from ergmkit.contracts import Estimate, Estimator
from ergmkit.hookspecs import hookimpl
from ergmkit.registry import SCRIPT, default_registry
from ergmkit.spec import read_spec
from ergmkit.studies.performance import performance

SPECS = Path(__file__).parents[2] / "specs"
FLORENTINE = {"dataset": "florentine_marriage"}


def empty(n):
    return ek.read_network(np.zeros((n, n)), directed=False)


def drawn(section):
    for figure in section.figures().values():
        figure.savefig(io.BytesIO(), dpi=30)
    return str(section)


def test_bias_of_a_log_odds_is_that_of_the_binomial():
    pairs, truth = 15, -1.5
    found = ek.study(
        empty(6), "edges", "bias", params=[truth], replicates=300, estimators=["mcmle", "firth"], seed=1
    )
    ties = np.arange(pairs + 1)
    chances = binom.pmf(ties, pairs, 1 / (1 + np.exp(-truth)))
    natural, means = (found.spaces[key].performance for key in ("natural", "mean_value"))

    observed = found.statistics[:, 0]
    assert found.fits["mcmle"].counts["boundary"] == (observed == 0).sum() > 0
    assert natural["mcmle"][0].finite == (observed > 0).sum()
    assert natural["firth"][0].finite == means["mcmle"][0].finite == 300

    inner = slice(1, -1)
    exact = {
        "mcmle": np.average(np.log(ties[inner] / (pairs - ties[inner])), weights=chances[inner]) - truth,
        "firth": chances @ np.log((ties + 0.5) / (pairs - ties + 0.5)) - truth,
    }
    for label, bias in exact.items():
        for value, error in (natural[label][0].bias, natural[label][0].controlled_bias):
            assert abs(value - bias) < 3.5 * error
    value, error = means["mcmle"][0].controlled_bias
    assert abs(value) < 3.5 * error < 0.15
    value, error = means["firth"][0].controlled_bias
    assert abs(value - (chances @ (pairs * (ties + 0.5) / (pairs + 1) - ties))) < 3.5 * error
    assert "boundary" in drawn(found)


def test_monte_carlo_errors_match_the_spread_of_repeated_studies():
    rng, found = np.random.default_rng(1), []
    for _ in range(300):
        luck = rng.normal(size=(150, 2))
        reference = luck[:, 0] + 0.2 * luck[:, 0] ** 2
        estimates = np.where(luck[:, 0] > 1.8, np.inf, reference + 0.5 * rng.normal(size=150))
        truths = 0.2 * rng.normal(size=150)
        found.append(
            attrs.astuple(performance(estimates, np.ones(150), reference, truths, luck), recurse=False)[1:]
        )
    values, errors = np.transpose(found, (2, 0, 1))
    np.testing.assert_allclose(errors.mean(0), values.std(0), rtol=0.2)
    assert abs(values[:, 0].mean() - values[:, 1].mean()) < 0.015


def test_failures_of_a_third_party_estimator_are_counted_and_shown():
    @attrs.frozen
    class Fussy(Estimator):
        def fit(self, problem):
            if problem.observed[0] % 2:
                raise ZeroDivisionError("odd")
            return Estimate(problem.mple.params)

    found = ek.study(FLORENTINE, "edges", "bias", replicates=12, estimators={"<fussy> $": Fussy()}, seed=1)
    odd = int((found.statistics % 2).sum())
    assert found.fits["<fussy> $"].counts == {"error": odd, "converged": 12 - odd}
    assert f"{odd} error" in found.verdict
    assert "ZeroDivisionError: odd" in drawn(found)


def test_the_truth_can_be_given_as_mean_values():
    found = ek.study(FLORENTINE, "edges", "bias", mean_values=[30], replicates=2, estimators=["mple"], seed=1)
    np.testing.assert_allclose(found.spaces["natural"].truth, [np.log(30 / 90)], atol=0.01)


def test_a_bias_study_takes_decays_offsets_and_unobserved_pairs():
    network = ek.read_network(dataset="karate", missing=[(1, 2), (3, 30)])
    formula = "edges + offset(isolates) + gwesp(0.5, fixed=FALSE)"
    keys = {"params": [-2.8, 0.5, 0.4], "offset_coef": -1, "precision": 0.3}
    found = ek.study(network, formula, "bias", **keys, replicates=3, estimators=["mple"], seed=1)
    assert found.names == ["edges", "gwesp", "gwesp.decay"]
    assert "error" not in found.fits["mple"].counts
    assert list(found.spaces) == ["natural"]


def test_a_cloud_holds_the_mples_of_networks_with_the_observed_statistics():
    origins = ["erdos-renyi", {"origin": "observed", "temperature": 0.5}]
    formula = "edges + triangle"
    found = ek.study(FLORENTINE, formula, "mple-cloud", replicates=8, origins=origins, drawings=True, seed=1)
    params = np.vstack([cloud.params for cloud in found.clouds.values()])
    observed, *annealed = found.networks.values()
    for network in annealed:
        assert ek.statistics(network, formula) == ek.statistics(observed, formula)
        mple = ek.fit(network, formula, estimator={"name": "mple", "covariance": "naive"}).params
        assert np.nanmin(np.abs(params - mple).max(1)) < 1e-6
    assert len(annealed) == 2
    assert "temperature 0.5" in drawn(found)


def test_the_nine_node_spec(tmp_path):
    shutil.copy(SPECS / "nine-nodes.csv", tmp_path)
    (tmp_path / "spec.toml").write_text((SPECS / "nine-nodes.toml").read_text().replace("= 300", "= 10"))
    found = ek.run(tmp_path / "spec.toml").models["model"].sections["study"]
    np.testing.assert_allclose(found.cloud.mple, [-1.3, 0.702], atol=1e-3)
    np.testing.assert_allclose(found.cloud.mean_values(found.cloud.centre[None]), [[18, 13]], atol=1e-6)
    assert found.succeeded("default").all()
    for label in found.fits:
        assert (sum(found.groups(label).values()) == 1).all()
    assert "plain MCMLE" in drawn(found)


def test_the_spectrum_runs_from_the_mple_towards_the_mle():
    network, formula = (
        ek.read_network(dataset="kapferer"),
        "edges + gwesp(0.25, fixed=TRUE) + gwdsp(0.25, fixed=TRUE)",
    )
    found = ek.study(network, formula, "cd-spectrum", k=[1, 3000], precision=0.1, seed=1)
    mple = ek.fit(network, formula, estimator={"name": "mple", "covariance": "naive"})
    np.testing.assert_allclose(found.fits.params[0], mple.params, atol=1e-4)
    assert found.distances[1] < found.distances[0] / 2
    assert "k = 3,000" in drawn(found)


@pytest.fixture
def stars():
    """A data set with an option: a star of `size` arcs among 8 nodes, one of them returned from size 3 on."""

    def star(size: int):
        arcs = [(0, leaf) for leaf in range(1, size + 1)] + [(1, 0)] * (size >= 3)
        return ek.read_network(np.zeros((8, 8)), directed=True).with_edges(arcs)

    class Hooks:
        @hookimpl
        def ergmkit_datasets(self):
            return {"stars": star}

    default_registry().add(Hooks(), SCRIPT)
    yield star
    del default_registry().datasets.claims["stars"]


SERIES = """
[network]
dataset = { name = "stars", size = 4 }
[model]
formula = "edges + mutual"
[study]
kind = "series"
vary = { size = { first = 2, last = 4 } }
estimators = ["mcmle", "firth"]
[study.published]
file = "theirs.csv"
where = { model = "full" }
names = { ties = "edges" }
"""


def test_a_series_shows_boundaries_and_published_values(stars, tmp_path):
    (tmp_path / "spec.toml").write_text(SERIES)
    rows = [
        "size;model;statistic;estimate;std_error",
        "3;full;ties;-3,25;0,5",
        "3;small;ties;9;1",
        "2;full;mutual;-9;",
    ]
    (tmp_path / "theirs.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    ek.run(tmp_path / "spec.toml", tmp_path / "out")
    found = json.loads((tmp_path / "out" / "results.json").read_text())["models"][0]["study"]
    ours = found["estimators"]["mcmle"]
    assert found["labels"] == ["2", "3", "4"]
    assert ours["status"] == ["boundary", "converged", "converged"]
    assert ours["params"][0][1] == "-inf"
    assert np.isfinite(found["estimators"]["firth"]["params"]).all()
    assert ours["params"][2] == ek.fit(stars(4), "edges + mutual", seed=1).params.tolist()
    assert found["published"]["params"] == [[None, -9], [-3.25, None], [None, None]]

    (tmp_path / "spec.toml").write_text(SERIES.replace('where = { model = "full" }', ""))
    with pytest.raises(ek.InputError, match="lines 2 and 3 both give edges for 3"):
        ek.run(tmp_path / "spec.toml")


def test_a_series_of_files_may_differ_in_its_levels(tmp_path):
    (tmp_path / "ties.csv").write_text("from,to\n1,2\n2,3\n3,4\n1,5\n")
    for name, groups in {"a": "xxyyx", "b": "xxyzz"}.items():
        (tmp_path / f"{name}.csv").write_text(
            "id,g\n" + "".join(f"{i},{g}\n" for i, g in enumerate(groups, 1))
        )
    (tmp_path / "more.csv").write_text("from,to\n1,2\n2,3\n3,4\n1,5\n2,5\n")
    head = '[network]\nfile = "ties.csv"\nnodes = "a.csv"\ndirected = false\n'
    head += '[model]\nformula = "%s"\n[study]\nkind = "series"\n'

    def run(formula, keys):
        (tmp_path / "spec.toml").write_text(head % formula + keys)
        return ek.run(tmp_path / "spec.toml").models["model"].sections["study"]

    found = run("edges", 'files = ["ties.csv", "more.csv"]')
    assert found.labels == ["ties", "more"]
    np.testing.assert_allclose(found.fits["mcmle"].params[:, 0], [np.log(4 / 6), 0], atol=1e-8)
    found = run("edges + nodefactor('g')", 'networks = { before = "ties.csv", after = { nodes = "b.csv" } }')
    assert found.names == ["edges", "nodefactor.g.y", "nodefactor.g.z"]
    assert np.isnan(found.fits["mcmle"].params[:, 2]).tolist() == [True, False]
    assert "before" in drawn(found)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "needs a kind"),
        ('kind = "bais"', "Did you mean 'bias'"),
        ('kind = "bias"\nreplicate = 5', "Did you mean 'replicates'"),
        ('kind = "bias"\nreplicates = 1', "2 or more"),
        ('kind = "bias"\nreplicates = 1e12', "limit"),
        ('kind = "bias"\nthreads = 2', r"belongs under \[compute\]"),
        ('kind = "bias"\nestimators = ["frith"]', "Did you mean 'firth'"),
        ('kind = "bias"\nestimators = ["mple", "mple"]', "twice"),
        ('kind = "bias"\nparams = [1, 2]', "needs 1 values"),
        ('kind = "bias"\nparams = [-inf]', "must be finite"),
        ('kind = "bias"\nparams = [1]\nmean_values = [1]', "not both"),
        ('kind = "cd-spectrum"\nk = [0]', "above 0"),
        ('kind = "series"', "one of vary"),
        ('kind = "series"\nfiles = ["absent.csv"]', "no such file"),
        ('kind = "bias"\n[compute]\nscheduler = "slurm"', "scheduler's address"),
    ],
)
def test_bad_keys_are_named(tmp_path, keys, message):
    (tmp_path / "spec.toml").write_text(
        f'[network]\ndataset = "karate"\n[model]\nformula = "edges"\n[study]\n{keys}'
    )
    with pytest.raises(ek.InputError, match=message):
        ek.run(tmp_path / "spec.toml")


def test_the_lazega_mle_is_that_of_the_slides():
    data_folder("lazega")
    spec = read_spec(SPECS / "lazega-bias-study.toml")
    fit = ek.fit(ek.read_network(**spec.network), spec.models["model"].options.text, precision=0.02, seed=1)
    # The slides' values have a Monte Carlo error of their own, of about 0.015 standard errors.
    assert (
        np.abs(fit.params - spec.steps["study"]["params"]) < 3 * np.hypot(fit.mc_error, 0.015 * fit.bse)
    ).all()


@pytest.mark.slow
def test_the_lazega_mle_is_unbiased_in_mean_values():
    data_folder("lazega")
    spec = read_spec(SPECS / "lazega-bias-study.toml")
    keys = spec.steps["study"] | {"estimators": ["mcmle"], "replicates": 300}
    found = ek.study(spec.network, spec.models["model"].options.text, **keys, precision=0.1, seed=1)
    assert found.spaces["mean_value"].overall("mcmle").biased == 0
    assert found.spaces["natural"].overall("mcmle").biased >= 4
