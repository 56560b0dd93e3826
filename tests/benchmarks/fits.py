"""Default fits, or effective draws a second, on one core beside the peers (see peers.py).

    python tests/benchmarks/fits.py [--seeds 3] [--mixing] [--peers ergmx ergm] [TAG or CASE ...]

Times are processor seconds without the log-likelihood, the median over seeds. An error is the root mean
square, over seeds and coefficients, of the distance from the reference estimate in standard errors. The tag
`other` selects models that have no reference, which a fit at a precision of 0.015 then stands in for.
"""

import argparse
import math
import os
import sys
import time
from pathlib import Path

import peers

os.environ.update(peers.ONE_THREAD)
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from cases import case_network, load_cases

import ergmkit as ek
from ergmkit.numerics.autocorrelation import effective_size

RUN_ONCE = 10
"""Seconds above which a run is not repeated with further seeds."""
FIXED = "fixed=TRUE"
OTHERS = {
    "desert": f"edges + mutual + nodematch('grade') + nodefactor('sex') + gwesp(0.25, {FIXED})",
    "ecoli_directed": f"edges + gwidegree(0.5, {FIXED}) + gwodegree(0.25, {FIXED})",
    "mesa": f"edges + nodemix('Sex') + nodematch('Grade') + gwdegree(0.5, {FIXED}) + gwesp(0.25, {FIXED})",
    "karate": f"edges + nodematch('club') + gwesp(0.25, {FIXED})",
    "florentine_marriage": "edges + nodecov('wealth') + triangle",
    "molecule": f"edges + gwdegree(0.5, {FIXED}) + gwdsp(0.5, {FIXED})",
    "bipartite_synthetic": f"edges + gwb1degree(0.5, {FIXED}) + gwb2dsp(0.25, {FIXED})",
}
DIRECTED = {"desert", "ecoli_directed"}


def other_cases():
    return [
        {
            "id": f"other_{data}",
            "data": data,
            "directed": data in DIRECTED,
            "formula": formula,
            "tags": ["other"],
        }
        for data, formula in OTHERS.items()
    ]


def ours(network, formula, seed, constraints, coef=None, n=None, interval=None):
    start = time.process_time()
    if coef is None:
        found = {"coef": ek.fit(network, formula, constraints=constraints, seed=seed).params}
    else:
        options = {"constraints": constraints, "interval": interval, "chains": 1, "seed": seed}
        found = {"draws": ek.simulate(network, formula, coef, n, **options)}
    return {"seconds": time.process_time() - start, **found}


def measure(tool, case, network, options):
    """The cost, by which tools are ranked, and the table's cell."""
    job = {"formula": case["formula"], "constraints": case.get("constraints")}
    if options.mixing:
        job |= {"coef": list(case["coef"]), "n": 4000, "interval": 4 * network.n_edges}
    runs = []
    for seed in range(1, options.seeds + 1):
        if tool == "ergmkit":
            runs.append(ours(network, seed=seed, **job))
        else:
            runs.append(peers.run(tool, network, options.timeout, seed=seed, **job))
        if runs[-1].get("failed") == "timeout":
            return options.timeout, f"over {options.timeout:g} s"
        if runs[-1]["seconds"] > RUN_ONCE:
            break
    good = [run for run in runs if "failed" not in run]
    if 2 * len(good) <= len(runs):
        return math.inf, "failed"
    if options.mixing:
        # The slowest coefficient: the statistics in the coordinates of the inverse covariance.
        series = [np.array(run["draws"]) @ np.linalg.pinv(np.cov(np.array(run["draws"]).T)) for run in good]
        sizes = [effective_size(draws[None]).min() for draws in series]
        cost = np.median([run["seconds"] / size for run, size in zip(good, sizes, strict=True)])
        return cost, f"{1 / cost:,.0f} a second"
    cost = np.median([run["seconds"] for run in good])
    error = np.sqrt(
        np.mean([((np.array(run["coef"]) - case["coef"]) / case["std_error"]) ** 2 for run in good])
    )
    return cost, f"{cost:.3g} s ({error:.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=["standard"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=90)
    parser.add_argument("--mixing", action="store_true")
    parser.add_argument("--peers", nargs="*", default=peers.available())
    options = parser.parse_args()
    ek.statistics(ek.read_network(dataset="karate"), "edges")  # Imports are not part of a fit.
    tools, ratios = ["ergmkit", *options.peers], []
    print(f"| Case | {' | '.join(tools)} | Times the faster peer |\n|---|{'---:|' * (len(tools) + 1)}")
    for case in load_cases("mle") + other_cases():
        if not {case["id"], *case["tags"]} & set(options.cases):
            continue
        network = case_network(case)
        if "coef" not in case:
            precise = ek.fit(network, case["formula"], precision=0.015, seed=0)
            case |= {"coef": precise.params, "std_error": precise.bse}
        costs, cells = zip(*(measure(tool, case, network, options) for tool in tools), strict=True)
        ratio = min(costs[1:], default=math.inf) / costs[0]
        ratios += [ratio] * math.isfinite(ratio)
        print(
            f"| {case['id']} | {' | '.join(cells)} | {f'{ratio:.3g}' if ratio < math.inf else ''} |",
            flush=True,
        )
    if ratios:
        print(f"\nGeometric mean {math.exp(np.log(ratios).mean()):.3g}, least {min(ratios):.3g}")


if __name__ == "__main__":
    main()
