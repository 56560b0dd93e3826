"""Long runs: the time limit, Ctrl-C and a kill each leave a place to carry on from."""

import signal
import subprocess
import sys
import time

import pytest
from doors import ergmkit, strict_json, write_spec

import ergmkit as ek

SPEC = """
[network]
dataset = "karate"
[models.null]
formula = "edges"
[models.closure]
formula = "edges + gwesp(0.25, fixed=TRUE)"
[models.last]
formula = "edges + degree(2)"
fit.precision = 0.1
[fit]
loglik = false
"""
ENDLESS = SPEC + "precision = 0.0001\n"


def statuses(document):
    return [model["fit"] and model["fit"]["status"] for model in document["models"]]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_run_that_was_ended_carries_on(tmp_path, ending):
    spec, out = write_spec(tmp_path, ENDLESS), tmp_path / "out"
    command = [sys.executable, "-m", "ergmkit", "run", spec, "--out", out, "--json", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=_hear_ctrl_c) as process:
        try:
            while process.poll() is None and not (out / "checkpoint-closure.json").exists():
                time.sleep(0.05)
            process.send_signal(getattr(signal, ending))
            printed = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    if ending == "SIGINT":
        assert process.returncode == 3
        assert statuses(strict_json(printed)) == ["converged", "stopped", None]
        assert strict_json(printed) == strict_json((out / "results.json").read_text())

    done = ergmkit("run", write_spec(tmp_path, SPEC), "--out", out, "--json")
    assert statuses(done.document) == ["converged"] * 3
    assert ["Resumed" in str(model["fit"]["notes"]) for model in done.document["models"]] == [
        False,
        True,
        False,
    ]
    assert not list(out.glob("checkpoint*"))


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.


def test_the_time_limit_stops_one_model_and_not_the_next(tmp_path):
    text = ENDLESS.replace("[models.last]", "fit.time_limit = 0.5\n[models.last]")
    done = ergmkit("run", write_spec(tmp_path, text), "--json")
    assert (done.status, statuses(done.document)) == (3, ["converged", "stopped", "converged"])
    assert set(done.document["models"][1]["fit"]["bse"]) == {None}
    assert "--out" in done.err


def test_a_checkpoint_serves_only_its_own_job(tmp_path):
    net, file = ek.read_network(dataset="karate"), tmp_path / "place.json"
    formula = "edges + gwesp(0.25, fixed=TRUE)"
    first = ek.fit(net, formula, seed=1, checkpoint=file)
    reports = []
    again = ek.fit(net, formula, seed=1, checkpoint=file, progress=reports.append)
    assert (again.to_document(), reports) == (first.to_document(), [])
    for network, model, seed in [
        (net, formula, 2),
        (net, formula.replace("25", "3"), 2),
        (net.with_edges(net.edges[1:]), formula.replace("25", "3"), 2),
    ]:
        fresh = ek.fit(network, model, seed=seed)
        assert ek.fit(network, model, seed=seed, checkpoint=file).to_document() == fresh.to_document()


def test_a_checkpoint_does_not_replace_a_saved_fit(tmp_path):
    net = ek.read_network(dataset="karate")
    ek.fit(net, "edges").save(tmp_path / "fit.json")
    with pytest.raises(ek.InputError, match="not a checkpoint"):
        ek.fit(net, "edges", checkpoint=tmp_path / "fit.json")


def test_the_time_limit_also_ends_the_loglik_and_keeps_the_estimate():
    net = ek.read_network(dataset="florentine_marriage")
    fit = ek.fit(net, "edges + triangle", seed=1, loglik=True, loglik_error=1e-6, time_limit=1.5)
    assert (fit.status, fit.known_loglik) == ("converged", None)
    assert "before the log-likelihood" in str(fit)
