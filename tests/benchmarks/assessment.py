"""The log-likelihood and goodness of fit against ergmx's, and goodness of fit on large networks.

    python tests/benchmarks/assessment.py [--cases mesa lazega] [--seeds 3]
    python tests/benchmarks/assessment.py --nodes 1000 10000 100000

The first form needs ERGMKIT_DATA, and ergmx (see peers.py). Times are CPU seconds at the reference
coefficients, scaled to a Monte Carlo error of 0.1 and to 100 effective networks.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import peers
from measuring import peak_megabytes, timed

import ergmkit as ek
from ergmkit import likelihood
from ergmkit.diagnostics.gof import goodness_of_fit
from ergmkit.network import Network
from ergmkit.network.network import tidy_pairs
from ergmkit.numerics.autocorrelation import effective_size
from ergmkit.results import FitOptions, ModelOptions

sys.path.insert(0, str(Path(__file__).parents[1]))
from cases import case_network, load_cases

PEER_SECONDS = 3600


def costs(seconds, value, error, gof_seconds, statistics):
    size = effective_size(np.array(statistics)[None]).min()
    return value, seconds * (error / 0.1) ** 2, gof_seconds * 100 / size


def against_ergmx(case, seed):
    """The log-likelihood and the two scaled times, for ergmkit and then for ergmx."""
    network, params = case_network(case), np.array(case["coef"])
    problem = FitOptions().problem(ModelOptions(case["formula"]).build(network), seed)
    (value, error), seconds = timed(likelihood.loglik, problem, params, 0.1 if network.n_nodes < 500 else 0.3)
    gof, gof_seconds = timed(goodness_of_fit, problem, params, 400, None, None)
    problem.sampler.draw(params, 50)
    job = {"formula": case["formula"], "coef": case["coef"], "n": 400, "seed": seed}
    interval = max(1024, round(problem.sampler.time))
    peer = peers.run("ergmx", network, PEER_SECONDS, task="assess", interval=interval, **job)
    if "failed" in peer:
        raise SystemExit(f"ergmx failed on {case['id']}: {peer['failed']}")
    return *costs(seconds, value, error, gof_seconds, gof.features["model"].simulated), *costs(
        *peer["measures"]
    )


def large(n):
    """Three ties a node, simulated with gwesp."""
    formula, params = "edges + gwesp(0.5, fixed=TRUE)", np.array([np.log(4.5 / n), np.log(n) / 3 - 1.8])
    ties = np.random.default_rng(1).integers(n, size=(3 * n, 2))
    network = Network(
        [str(node) for node in range(n)], tidy_pairs(ties[ties[:, 0] != ties[:, 1]], False), False
    )
    (network,) = ek.simulate(network, formula, params, n=1, seed=1, output="networks")
    problem = FitOptions().problem(ModelOptions(formula).build(network), 1)
    gof, gof_seconds = timed(goodness_of_fit, problem, params, 200, None, None)
    (_, error), seconds = timed(likelihood.loglik, problem, params)
    print(
        f"{n:,} nodes, {network.n_edges:,} ties: gof {gof_seconds:.1f} s (p = {gof.p_value:.2f}), "
        f"log-likelihood {seconds:.1f} s (error {error:.2f}), peak {peak_megabytes():.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--nodes", type=int, nargs="+")
    options = parser.parse_args()
    if options.nodes:
        for n in options.nodes:
            large(n)
        return
    heads = ["loglik", "ergmx", "seconds", "ergmx", "ratio", "gof s", "ergmx", "ratio"]
    print(f"{'case':14}", *(f"{head:>9}" for head in heads))
    for case in load_cases("mle"):
        if case["id"] in options.cases if options.cases else "standard" in case["tags"]:
            runs = [against_ergmx(case, seed) for seed in range(1, options.seeds + 1)]
            value, cost, gof, peer_value, peer_cost, peer_gof = np.mean(runs, axis=0)
            row = [value, peer_value, cost, peer_cost, peer_cost / cost, gof, peer_gof, peer_gof / gof]
            print(f"{case['id']:14}", *(f"{number:9.2f}" for number in row), flush=True)


if __name__ == "__main__":
    main()
