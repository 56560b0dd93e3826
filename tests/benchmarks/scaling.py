"""Time and peak memory of each step on networks of growing size, each step in a process of its own.

    python tests/benchmarks/scaling.py [--nodes 1000 10000 100000] [--threads 2] [STEP ...]

The networks are simulated from FORMULA, with ten groups and a mean degree near six. A fit also prints its
largest distance from the true coefficients, in standard errors. `small-world` is the MPLE of a Watts-Strogatz
network and `hippie` that of a protein network, both beside the peers (see peers.py). `hippie-fit` is a
default fit of the latter.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import peers
from measuring import peak_megabytes

import ergmkit as ek
from ergmkit.network.network import Attribute

FORMULA = "edges + nodematch('group') + gwesp(0.25, fixed=TRUE)"
WITH_DEGREES = "edges + {}gwdegree(0.5, fixed=TRUE) + gwesp(0.5, fixed=TRUE)"
STEPS = ["loading", "statistics", "mple", "annealing", "simulation", "fitting", "gof"]


def truth(n):
    """The triangle coefficient grows with log n, which keeps the clustering about the same."""
    return np.array([math.log(6 / n) - 0.635, 1.5, 0.3 * math.log(n) - 1.0])


def small_world(n):
    """A ring with six neighbours a node, one tie in five rewired."""
    rng, nodes = np.random.default_rng(1), np.repeat(np.arange(n), 3)
    heads = np.where(
        rng.random(3 * n) < 0.2, rng.integers(n, size=3 * n), (nodes + np.tile([1, 2, 3], n)) % n
    )
    groups = {"group": Attribute(rng.integers(10, size=n), np.zeros(n, bool))}
    empty = ek.Network([str(node) for node in range(n)], np.empty((0, 2), np.int32), False, None, groups)
    return empty.with_edges(np.column_stack([nodes, heads])[nodes != heads])


def read(folder):
    return ek.read_network(folder / "net.csv", nodes=folder / "net.nodes.csv", directed=False)


def perform(step, n, folder, threads):
    """Returns a remark. The clock starts once the network is at hand."""
    options, remark, naive = {"seed": 1, "threads": threads}, "", {"name": "mple", "covariance": "naive"}
    if step == "making":
        drawn = ek.simulate(small_world(n), FORMULA, truth(n), 1, output="networks", seed=2)
        drawn[0].write(folder / "net.csv")
        return 0, f"{drawn[0].n_edges:,} ties"
    ek.statistics(small_world(10), FORMULA)
    start = time.perf_counter()
    special = {"small-world": lambda: small_world(n), "hippie": lambda: ek.read_network(dataset="hippie")}
    network = special.get(step.removesuffix("-fit"), lambda: read(folder))()
    start = start if step == "loading" else time.perf_counter()
    if step in special:
        formula = WITH_DEGREES.format("nodematch('group') + " * (step == "small-world"))
        params = ek.fit(network, formula, estimator=naive, seed=1).params
        seconds = time.perf_counter() - start
        for peer in ["ergmx"] * ("ergmx" in peers.available() and network.n_nodes <= 50_000):
            theirs = peers.run(peer, network, 600, formula=formula, estimate="MPLE", seed=1)
            gap = np.abs(params - theirs["coef"]).max()
            remark = f"one thread; {peer} {theirs['seconds']:.1f} s, differing by {gap:.0e}"
        return seconds, remark
    if step == "hippie-fit":
        remark = ek.fit(network, "edges + gwesp(0.25, fixed=TRUE)", **options).status
    elif step == "statistics":
        ek.statistics(network, FORMULA)
    elif step == "mple":
        ek.fit(network, FORMULA, estimator=naive, **options)
    elif step == "annealing":
        remark = f"distance {ek.anneal(network, FORMULA, **options).distance:.2g}"
    elif step == "simulation":
        ek.simulate(network, FORMULA, truth(n), 20, **options)
    elif step == "fitting":
        fit = ek.fit(network, FORMULA, **options)
        remark = f"{np.abs((fit.params - truth(n)) / fit.bse).max():.1f} standard errors from the truth"
        fit.save(folder / "fit.json")
    elif step == "gof":
        ek.load(folder / "fit.json").gof(**options)
    return time.perf_counter() - start, remark


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("steps", nargs="*", default=STEPS)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.folder:
        seconds, remark = perform(options.steps[0], options.nodes[0], options.folder, options.threads)
        print(json.dumps([seconds, peak_megabytes(), remark]))
        return
    for n in options.nodes:
        with tempfile.TemporaryDirectory() as folder:
            for step in ["making"] * bool(set(options.steps) & set(STEPS)) + options.steps:
                settings = ["--nodes", str(n), "--threads", str(options.threads), "--folder", folder]
                seconds, peak, remark = json.loads(
                    subprocess.check_output([sys.executable, __file__, step, *settings])
                )
                print(f"{n:>9,} nodes  {step:<12}{seconds:9.3f} s {peak:7,.0f} MB  {remark}", flush=True)


if __name__ == "__main__":
    main()
