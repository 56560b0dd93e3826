"""Runs a job in ergmx or R's ergm, as a black box, and returns what it printed as JSON.

ERGMKIT_ERGMX_PYTHON names a Python with ergmx and igraph, and ERGMKIT_RSCRIPT an Rscript with ergm and
jsonlite. A peer that is not named is left out.
"""

import json
import os
import subprocess
from pathlib import Path

RUNNERS = {"ergmx": ("ERGMKIT_ERGMX_PYTHON", "peer_ergmx.py"), "ergm": ("ERGMKIT_RSCRIPT", "peer_ergm.R")}
ONE_THREAD = dict.fromkeys(["RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


def available():
    return [peer for peer, (variable, _) in RUNNERS.items() if os.environ.get(variable)]


def describe(network):
    return {
        "n": network.n_nodes,
        "directed": network.directed,
        "n_mode1": network.n_mode1,
        "edges": network.edges.tolist(),
        "missing": network.missing.tolist(),
        "attributes": {name: column.values.tolist() for name, column in network.attributes.items()},
    }


def run(peer, network, timeout, **job):
    """`seconds` of processor time and the job's results, or `seconds` and why it `failed`."""
    variable, script = RUNNERS[peer]
    command = [os.environ[variable], str(Path(__file__).with_name(script))]
    request = json.dumps({"network": describe(network), **job})
    try:
        done = subprocess.run(
            command,
            input=request,
            capture_output=True,
            text=True,
            timeout=timeout,
            env=os.environ | ONE_THREAD,
        )
    except subprocess.TimeoutExpired:
        return {"seconds": timeout, "failed": "timeout"}
    if done.returncode:
        return {"seconds": float("nan"), "failed": done.stderr.strip().splitlines()[-1][:80]}
    return json.loads(done.stdout.strip().splitlines()[-1])
