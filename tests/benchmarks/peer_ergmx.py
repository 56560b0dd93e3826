"""One job from `peers.run`, in ergmx."""

import json
import sys
import time

import ergmx
import igraph
import numpy as np

job = json.load(sys.stdin)
given = job["network"]
graph = igraph.Graph(given["n"], given["edges"] + given["missing"], directed=given["directed"])
for name, values in given["attributes"].items():
    graph.vs[name] = values
if given["missing"]:
    graph.es["na"] = [False] * len(given["edges"]) + [True] * len(given["missing"])
options = {"seed": job.get("seed"), "constraints": job.get("constraints")}
if given["n_mode1"]:
    graph.vs["type"] = [node >= given["n_mode1"] for node in range(given["n"])]
    options["bipartite"] = True

start = time.process_time()
if "coef" in job:
    draws = ergmx.simulate(
        graph, job["formula"], job["coef"], job["n"], interval=job["interval"], output="stats", **options
    )
    found = {"draws": np.asarray(draws).tolist()}
else:
    fit = ergmx.ergm(graph, job["formula"], estimate=job.get("estimate", "MLE"), eval_loglik=False, **options)
    found = {"coef": [float(value) for value in dict(fit.coef).values()]}
print(json.dumps({"seconds": time.process_time() - start, **found}))
