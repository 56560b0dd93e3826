import numpy as np
import pytest
from small_models import listed, model_of, nine_nodes, small_network

import ergmkit as ek

TIES = [(0, 1), (1, 2), (2, 3), (0, 2), (3, 4)]


@pytest.mark.parametrize("method", ["exact", "simulation"])
@pytest.mark.parametrize(
    ("formula", "params"),
    [
        ("edges + triangle + nodecov('age')", [-1.0, 0.4, 0.2]),
        ("edges + absdiff('age')", [0.3, -1.0]),
        ("edges + triangle", [0.5, -np.inf]),
        ("edges + nodematch('colour')", [0.5, -np.inf]),
    ],
)
def test_means_are_those_of_the_listed_networks(formula, params, method):
    network = small_network(5, TIES)
    rows = listed(model_of(network, formula))
    weights = np.exp(rows @ np.maximum(params, -1e3))
    mean = np.average(rows, axis=0, weights=weights)
    sd = np.sqrt(np.average((rows - mean) ** 2, axis=0, weights=weights))
    found = ek.mean_values(network, formula, params, method=method, seed=1)
    assert (np.abs(found.mean - mean) <= 4 * found.mc_error + 1e-9).all()
    assert found.sd == pytest.approx(sd, rel=0.1 if found.draws else 1e-9, abs=1e-9)
    assert (found.mc_error <= 0.03 * found.sd).all()
    assert bool(found.draws) == (method == "simulation")


def test_the_mle_passes_the_check_and_the_mple_does_not():
    network, formula = ek.read_network(dataset="karate"), "edges + gwesp(0.5, fixed=TRUE)"
    assert ek.fit(network, formula, seed=1).mean_values().matches
    pseudo = ek.fit(network, formula, estimator={"name": "mple", "covariance": "naive"}, seed=1).mean_values()
    assert not pseudo.matches
    assert "not the MLE" in pseudo.verdict


@pytest.mark.parametrize("formula", ["edges + triangle", "edges + nodecov('age')"])
def test_with_missing_ties_the_target_is_the_mean_given_the_rest(formula):
    fit = ek.fit(small_network(5, TIES[:4], missing=[(0, 4), (3, 4)]), formula, estimator="exact")
    found = fit.mean_values()
    assert found.observed[0] > 4
    assert found.mean == pytest.approx(found.observed, abs=1e-7)


def test_a_fit_to_targets_is_checked_against_them():
    fit = ek.fit(nine_nodes(), "edges + triangle", target_stats=[17.5, 12.25], estimator="exact", seed=1)
    found = fit.mean_values()
    assert found.mean == pytest.approx([17.5, 12.25])
    assert found.observed.tolist() == [17.5, 12.25]


@pytest.mark.parametrize(("keys", "mean"), [("", 20), ("params = [0.0]", 60)])
def test_a_spec_table(tmp_path, keys, mean):
    spec = tmp_path / "spec.toml"
    spec.write_text(
        f'[network]\ndataset = "florentine_marriage"\n[model]\nformula = "edges"\n[mean_values]\n{keys}'
    )
    document = ek.run(spec).to_document()["models"][0]["mean_values"]
    assert document["mean"] == pytest.approx([mean])
    assert document["matches"] == (mean == 20)


def test_bad_options_are_named():
    with pytest.raises(ek.InputError, match="precision must be above 0"):
        ek.mean_values(nine_nodes(), "edges", [0.0], precision=0)
    with pytest.raises(ek.InputError, match="too many to enumerate"):
        ek.mean_values(ek.read_network(dataset="karate"), "triangle", [0.0], method="exact")
