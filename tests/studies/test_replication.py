"""Replicated work gives the same numbers wherever it runs and however it is interrupted."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import attrs
import numpy as np
import pytest

import ergmkit as ek
from ergmkit.replication import ledger, replicate
from ergmkit.results import FitOptions, ModelOptions
from ergmkit.results.document import plain
from ergmkit.workers import Workers

FORMULA = "edges + gwesp(0.25, fixed=TRUE)"
STUDY = {
    "kind": "bias",
    "replicates": 16,
    "params": [-1.8, 0.2],
    "estimators": ["mcmle", {"name": "mple", "covariance": "naive"}],
}
SPEC = f"""
seed = 3
[network]
dataset = "florentine_marriage"
[model]
formula = "{FORMULA}"
[fit]
precision = 0.2
loglik = false
[study]
kind = "bias"
replicates = 16
params = [-1.8, 0.2]
estimators = ["mcmle", {{ name = "mple", covariance = "naive" }}]
"""
SCRIPT = """
import json, sys, attrs, ergmkit as ek
from ergmkit.contracts import Estimate, Estimator
from ergmkit.registry import default_registry
from beside import Shifted

@ek.register
@attrs.frozen
class Halved(Estimator):
    def fit(self, problem):
        return Estimate(problem.mple.params / 2)

ek.register(type("OwnEdges", (default_registry().terms["edges"],), {"__module__": "__main__"}))
ek.register(Shifted)
ek.term(lambda graph, i, j: graph.shared_partners(i, j), name="closed")
for executor in (None, sys.argv[1]):
    found = ek.study({"dataset": "karate"}, "own_edges + closed", "bias", params=[-2, 0.05], replicates=3,
                     estimators=["halved", "shifted"], seed=1, executor=executor)
    print(json.dumps({label: [fits.status, fits.params.tolist()] for label, fits in found.fits.items()}))
"""
BESIDE = """
import attrs
from ergmkit.contracts import Estimate, Estimator

@attrs.frozen
class Shifted(Estimator):
    def fit(self, problem):
        return Estimate(problem.mple.params + 1)
"""


def study(**keys):
    found = ek.study({"dataset": "florentine_marriage"}, FORMULA, **STUDY, precision=0.2, seed=3, **keys)
    return plain(found.to_document())


def saved_lines(out):
    return sum(len(file.read_bytes().splitlines()) for file in out.glob("replicates/*.jsonl"))


@pytest.fixture(scope="module")
def expected():
    return study()


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    addresses = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", **addresses
    ) as started:
        yield started


def test_threads_and_executors_agree(expected):
    assert study(threads=2) == expected
    with ThreadPoolExecutor(2) as threads:
        assert study(executor=threads) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert study(executor=processes) == expected


def test_a_spec_runs_on_dask(expected, cluster, tmp_path):
    (tmp_path / "spec.toml").write_text(f'{SPEC}[compute]\nscheduler = "{cluster.scheduler_address}"')
    before = cluster.scheduler.n_tasks
    assert ek.run(tmp_path / "spec.toml").to_document()["models"][0]["study"] == expected
    assert cluster.scheduler.n_tasks > before + STUDY["replicates"]


def test_a_killed_worker_changes_nothing(expected, cluster):
    with cluster.get_client() as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(progress):
            if victims and ", 2 of" in progress.stage:
                os.kill(victims.pop(), signal.SIGKILL)

        assert study(executor=client, progress=kill_one) == expected
    assert not victims


@pytest.mark.parametrize("estimator", [{"name": "mple", "covariance": "bootstrap"}, "rao-blackwell-mple"])
def test_estimators_replicate_on_dask(cluster, estimator):
    network, formula = ek.read_network(dataset="sampson"), "edges + mutual + offset(gwesp(0.5, fixed=TRUE))"
    keys = {"estimator": estimator, "offset_coef": -0.1, "constraints": "bd(maxout=7)", "seed": 1}
    keys["estimator"] = (
        estimator | {"draws": 12} if isinstance(estimator, dict) else {"name": estimator, "replicates": 12}
    )
    here, there = (ek.fit(network, formula, **keys, executor=e) for e in (None, cluster.scheduler_address))
    assert np.isfinite(here.bse[:2]).all()
    np.testing.assert_array_equal([here.params, here.bse], [there.params, there.bse])


def test_plugins_of_a_script_reach_the_workers(cluster, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "beside.py").write_text(BESIDE)
    command = [sys.executable, tmp_path / "script.py", cluster.scheduler_address]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    here, there = map(json.loads, done.stdout.splitlines())
    assert here == there
    assert here["halved"][0] == here["shifted"][0] == ["converged"] * 3
    np.testing.assert_allclose(2 * np.array(here["halved"][1]) + 1, here["shifted"][1])


def test_a_killed_run_resumes(expected, tmp_path):
    spec, out = tmp_path / "spec.toml", tmp_path / "out"
    spec.write_text(SPEC)
    command = [sys.executable, "-m", "ergmkit", "run", spec, "--out", out, "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while saved_lines(out) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert 2 <= saved_lines(out) < STUDY["replicates"]
    with next(out.glob("replicates/*")).open("a") as file:
        file.write('["15 15", {"0.par')
    assert ek.run(spec, out).to_document()["models"][0]["study"] == expected
    assert saved_lines(out) == STUDY["replicates"] + 1
    assert (out / "figures" / "study-natural.png").exists()


def test_an_absent_scheduler_is_bad_input():
    dask = pytest.importorskip("dask")
    pytest.importorskip("distributed")
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ek.InputError, match="no Dask scheduler answers"):
            study(executor=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    for executor in ("slurm", 4):
        with pytest.raises(ek.InputError, match="scheduler's address"):
            study(executor=executor)


CALLS = []


@attrs.frozen
class Task:
    scale: float = 1.0

    def __call__(self, problem, number):
        CALLS.append(number)
        record = {"drawn": self.scale * problem.rng.random(), "odd": [np.inf, -np.inf, np.nan], "text": "é\n"}
        return record | ({ledger.UNFINISHED: "time"} if number == 4 else {})


@pytest.fixture
def calls(tmp_path):
    """Runs a task with a ledger, and returns the records and the replicates that had to be computed."""

    def run(count=3, task=Task(), seed=1, formula="edges", ties=slice(None), **options):
        network = ek.read_network(dataset="karate")
        model = ModelOptions(formula).build(network.with_edges(network.edges[ties]))
        CALLS.clear()
        problem = FitOptions(**options).problem(model, seed, workers=Workers(folder=tmp_path))
        return replicate(problem, task, count, "testing"), sorted(CALLS)

    return run


def test_saved_replicates_are_strict_json_and_are_extended(calls, tmp_path):
    first, _ = calls()
    again, computed = calls(5)
    assert computed == [3, 4]
    np.testing.assert_equal(again[:3], first)
    np.testing.assert_equal(again[0]["odd"], [np.inf, -np.inf, np.nan])
    assert len({record["drawn"] for record in again}) == 5
    assert calls(5)[1] == [4]
    for line in next(tmp_path.iterdir()).read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"task": Task(2.0)},
        {"formula": "edges + triangle"},
        {"ties": slice(1, None)},
        {"precision": 0.1},
        {"proposal": "toggle"},
        {"start": [0.0]},
    ],
    ids=str,
)
def test_a_change_reuses_nothing(calls, change):
    calls()
    assert calls(**change)[1] == [0, 1, 2]
    assert calls()[1] == []


def test_another_version_or_edited_code_reuses_nothing(calls, monkeypatch, tmp_path):
    calls()
    monkeypatch.setattr(ledger, "__version__", "0.0")
    assert calls()[1] == [0, 1, 2]
    module = sys.modules[Task.__module__]
    (tmp_path / "edited.py").write_text("edited")
    monkeypatch.setattr(module, "__file__", str(tmp_path / "edited.py"))
    assert calls()[1] == [0, 1, 2]


def test_ctrl_c_keeps_only_whole_replicates(expected, tmp_path):
    def interrupt(progress):
        if ", 3 of" in progress.stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(out=tmp_path, threads=2, progress=interrupt)
    assert saved_lines(tmp_path) == 3
    assert study(out=tmp_path) == expected
