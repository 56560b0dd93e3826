"""One job from `peers.run`, in ergmx. Without a `task`, it simulates at `coef` if given, and else fits."""

import json
import sys

import ergmx
import igraph
import numpy as np
from measuring import step_nanoseconds, timed


def graph_of(given):
    edges, missing = given["edges"], given["missing"]
    graph = igraph.Graph(given["n"], edges + missing, given["directed"], vertex_attrs=given["attributes"])
    if missing:
        graph.es["na"] = [False] * len(edges) + [True] * len(missing)
    if given["n_mode1"]:
        graph.vs["type"] = [node >= given["n_mode1"] for node in range(given["n"])]
    return graph


def fit(graph, job, options):
    estimate = job.get("estimate", "MLE")
    found = ergmx.ergm(graph, job["formula"], estimate=estimate, eval_loglik=False, **options)
    return {"coef": [float(value) for value in dict(found.coef).values()]}


def simulate(graph, job, options):
    draws = ergmx.simulate(
        graph, job["formula"], job["coef"], job["n"], interval=job["interval"], output="stats", **options
    )
    return {"draws": np.asarray(draws).tolist()}


def assess(graph, job, options):
    """ergmx computes its log-likelihood only within a fit, so the same fit is timed with and without it."""
    formula, coef = job["formula"], job["coef"]
    _, without = timed(ergmx.ergm, graph, formula, init=coef, eval_loglik=False, **options)
    found, seconds = timed(ergmx.ergm, graph, formula, init=coef, **options)
    degrees = ["idegree", "odegree"] if graph.is_directed() else ["degree"]
    tables = [*degrees, "espartners", "dspartners", "distance", "model"]
    sampling = {"nsim": job["n"], "n_chains": 1, "interval": job["interval"]}
    gof, gof_seconds = timed(ergmx.gof, graph, formula, coef, stats=tables, **sampling, **options)
    draws = gof["model"].simulated.tolist()
    return {"measures": [seconds - without, found.loglik, found.loglik_se, gof_seconds, draws]}


def step(graph, job, options):
    """One step of a chain with tie/no-tie moves."""
    for name, matrix in job["matrices"].items():
        graph[name] = np.array(matrix)
    options |= {"output": "stats", "interval": 1, "triadic_weight": 0}

    def run(count):
        ergmx.simulate(graph, job["formula"], job["coef"], burnin=count, **options)

    return {"nanoseconds": step_nanoseconds(run, job["steps"])}


TASKS = {"fit": fit, "simulate": simulate, "assess": assess, "step": step}


def main():
    job = json.load(sys.stdin)
    options = {"seed": job.get("seed"), "constraints": job.get("constraints")}
    if job["network"]["n_mode1"]:
        options["bipartite"] = True
    task = TASKS[job.get("task", "simulate" if "coef" in job else "fit")]
    found, seconds = timed(task, graph_of(job["network"]), job, options)
    print(json.dumps({"seconds": seconds, **found}))


if __name__ == "__main__":
    main()
