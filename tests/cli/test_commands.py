"""Each command, from its arguments to its output and exit status."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cases import load_cases
from doors import MODEL, NETWORK, ergmkit, strict_json, write_spec

import ergmkit as ek

ECOLI = Path(__file__).parents[2] / "specs/ecoli.toml"
FAMILIES = "[network]\ndataset = 'florentine_marriage'\n"
DEPENDENT = "formula = 'edges + gwesp(0.5, fixed=TRUE)'\n"


def test_the_ecoli_spec_gives_the_reference_estimate():
    command = [sys.executable, "-m", "ergmkit", "run", ECOLI, "--json"]
    done = subprocess.run(command, capture_output=True, timeout=120, check=True)
    document = strict_json(done.stdout)
    (case,) = [case for case in load_cases("mle") if case["id"] == "ecoli"]
    fit = document["models"][0]["fit"]
    assert (document["network"]["n_nodes"], document["network"]["n_edges"]) == (418, 519)
    assert (fit["status"], fit["names"]) == ("converged", case["names"])
    assert (abs(np.subtract(fit["params"], case["coef"])) < 0.25 * np.array(case["std_error"])).all()
    assert document["plugins"]["ergmkit"] == ek.__version__


def test_the_three_doors_give_the_same_numbers_on_any_threads(tmp_path):
    spec = write_spec(tmp_path, FAMILIES + "[model]\n" + DEPENDENT)
    one, two = (ergmkit("run", spec, "--json", "--seed", 7, "--threads", threads) for threads in (1, 2))
    assert one.out == two.out
    assert ek.run(spec, seed=7).to_document() == one.document
    fit = ek.fit(ek.read_network(dataset="florentine_marriage"), "edges + gwesp(0.5, fixed=TRUE)", seed=7)
    assert (fit.params.tolist(), fit.loglik) == (one.fit["params"], one.fit["loglik"])
    assert ergmkit("run", spec, "--json", "--seed", 8).fit["params"] != one.fit["params"]


def test_several_models_are_fitted_and_can_be_loaded(tmp_path):
    models = "[models.null]\nformula = 'edges'\n[models.'same group']\nformula = \"edges + nodematch('g')\""
    done = ergmkit("run", write_spec(tmp_path, NETWORK + models), "--out", tmp_path / "out")
    assert done.status == 0
    assert "SE (same group)" in done.out
    assert (tmp_path / "out/tables/same_group-coefficients.tex").exists()
    assert ek.load(tmp_path / "out", "null").params == pytest.approx([math.log(7 / 14)])
    with pytest.raises(ek.InputError, match="null, same group"):
        ek.load(tmp_path / "out/results.json")
    (tmp_path / "edges.csv").write_text("source,target\n1,2\n")
    with pytest.raises(ek.InputError, match="data differ"):
        ek.load(tmp_path / "out", "null")


def test_bad_input_in_a_later_model_keeps_the_earlier_fit(tmp_path):
    models = "[models.a]\nformula = 'edges'\n[models.b]\nformula = \"edges + nodefactor('g', levels=TRUE)\""
    done = ergmkit("run", write_spec(tmp_path, NETWORK + models), "--json")
    assert (done.status, done.fit["status"]) == (2, "converged")
    assert "models.b" in done.err
    assert "models.b" in done.document["unfinished"]


def test_python_raises_where_the_command_exits_3(tmp_path):
    spec = write_spec(tmp_path, edges="source,target\n1,2\n4,5\n")
    with pytest.raises(ek.FitError, match="no-estimate"):
        ek.run(spec, tmp_path / "out")
    assert "no-estimate" in (tmp_path / "out/results.json").read_text()


def test_fit_false_gives_the_statistics_alone(tmp_path):
    done = ergmkit("run", write_spec(tmp_path, "fit = false\n" + NETWORK + MODEL), "--json")
    assert (done.status, done.fit) == (0, None)
    assert done.document["models"][0]["statistics"] == {"edges": 7, "nodematch.g": 6}


@pytest.mark.parametrize("format", ["csv", "graphml"])
def test_networks_simulated_from_given_coefficients_are_written(tmp_path, format):
    step = f"[simulate]\nparams = [-1, 1]\nn = 3\noutput = 'networks'\nformat = '{format}'"
    done = ergmkit("run", write_spec(tmp_path, NETWORK + MODEL + step), "--json", "--out", tmp_path / "out")
    assert (done.status, done.fit) == (0, None)
    folder = tmp_path / "out/simulate"
    keys = {"nodes": folder / "nodes.csv", "directed": False} if format == "csv" else {}
    networks = [ek.read_network(file, **keys) for file in sorted(folder.glob("network-*"))]
    counts = [list(ek.statistics(network, "edges + nodematch('g')").values()) for network in networks]
    assert counts == done.document["models"][0]["simulate"]["statistics"]


def test_the_anneal_step_meets_target_statistics(tmp_path):
    spec = write_spec(tmp_path, NETWORK + MODEL + "target_stats = [9, 4]\n[anneal]")
    assert ergmkit("run", spec, "--json").document["models"][0]["anneal"]["statistics"] == [9, 4]


def test_check_describes_the_data(tmp_path):
    spec = write_spec(tmp_path)
    text = ergmkit("check", spec).out
    assert "7 nodes and 7 ties" in text
    assert "a (3), b (4)" in text
    assert ergmkit("check", spec, "--json").document["models"][0]["check"]["status"] == "ok"


def test_init_writes_a_spec_that_runs_and_keeps_an_existing_one(tmp_path):
    write_spec(tmp_path)
    assert ergmkit("init", tmp_path / "edges.csv").status == 0
    assert ergmkit("run", tmp_path / "edges.toml").status == 0
    (tmp_path / "edges.toml").write_text("# mine")
    assert ergmkit("init", tmp_path / "edges.csv").status == 2
    assert (tmp_path / "edges.toml").read_text() == "# mine"


def test_terms_and_plugins_are_listed():
    assert "gwesp" in ergmkit("terms").out
    assert "decay" in ergmkit("terms", "gwesp").out
    assert "Did you mean 'gwesp'" in ergmkit("terms", "gwesb").err
    rows = [line.split()[:3] for line in ergmkit("plugins").out.splitlines()]
    assert ["estimator", "mcmle", "ergmkit"] in rows
    assert ["start", "annealed-mple", "ergmkit"] in rows


def test_goodness_of_fit_is_printed_briefly_and_stored_in_full(tmp_path):
    text = '[network]\ndataset = "kapferer"\n[model]\nformula = "edges"\n[gof]\nn = 200\n'
    spec = write_spec(tmp_path, text)
    printed = ergmkit("run", spec).out.partition("Goodness of fit: Misfit")[2]
    stored = ergmkit("run", spec, "--json").document["models"][0]["gof"]["tables"]
    assert len(printed.splitlines()) < 18 < len(stored["degree"]["labels"])
    esp = stored["esp"]
    row = next(line for line in printed.splitlines() if line.startswith("Edgewise shared partners  "))
    misfits, _, cells, label, observed, *_, p = row.split()[3:]
    assert (int(misfits), int(cells)) == (sum(p <= 0.05 for p in esp["p"]), len(esp["p"]))
    assert float(observed) == esp["observed"][esp["labels"].index(label)]
    assert float(p) == pytest.approx(min(esp["p"]), abs=1e-3)
