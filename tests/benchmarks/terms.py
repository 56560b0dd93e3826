"""Nanoseconds for one step of a chain with each term, beside ergmx if ERGMKIT_ERGMX_PYTHON names its Python.

    python tests/benchmarks/terms.py [--nodes 300] [--steps 100000] [WORD ...]

Each model is `edges` and one term, whose coefficient is too small to matter, so both tools run tie/no-tie
moves on random networks of mean degree 6. A time is the processor time of a long run less that of a short
one, the best of three. ergmx's set-up grows with the square of --nodes, so large networks need more --steps.
A term that recounted the network would slow down in step with --nodes.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time

import numpy as np

MEAN_DEGREE = 6
NUMBER, LEVEL, DECAY = "('x')", "('g')", "(0.5, fixed=TRUE)"
ARGUMENTS = {
    "cov": NUMBER,
    "covrange": NUMBER,
    "factor": LEVEL,
    "factordistinct": LEVEL,
    "nodematch": LEVEL,
    "sociality": "(nodes=2:20)",
    "degrange": "(2, 5)",
    "degree": "(2:4)",
    "starmix": "(2, 'g')",
    "twostar": LEVEL,
    "sp": "(1:3)",
    "star": "(2:3)",
}
"""By the end of a term's name."""
SPELT_OUT = {
    **dict.fromkeys(["absdiff", "diff"], NUMBER),
    **dict.fromkeys(["nodemix", "mm"], LEVEL),
    **dict.fromkeys(["edgecov", "dyadcov", "hamming", "localtriangle"], "('w')"),
    **dict.fromkeys(["sender", "receiver"], "(nodes=2:20)"),
    **dict.fromkeys(["Exp", "Log"], "(~meandeg)"),
    **dict.fromkeys(["Sum", "Prod"], "(c(~edges, ~triangle), 'both')"),
    **{"absdiffcat": "('k')", "smalldiff": "('x', 0.5)", "attrcov": "('g', matrix(1, 3, 3))", "cycle": "(4)"},
    **{"altkstar": "(2, fixed=TRUE)", "coincidence": "(levels=1:50)", "m2star": "", "offset": "(triangle)"},
    **{"F": "(~triangle, ~nodematch('g'))", "S": "(~triangle, ~half)", "NodematchFilter": "(~triangle, 'g')"},
    **{"Label": "(~triangle, 'a')", "I": "(~triangle)", "Symmetrize": "(~triangle)"},
}
VARIANTS = [
    ("nodecov('x'):nodematch('g')", "U"),
    ("triangle('g')", "UD"),
    ("kstar(2, 'g')", "U"),
    ("degree(1:3, 'g', TRUE)", "U"),
    ("gwesp(0.5, fixed=FALSE)", "U"),
    ("b1nodematch('g', alpha=0.5)", "B"),
    ("b1nodematch('g', beta=0.5)", "B"),
    *(
        (f"gw{on}sp(0.5, fixed=TRUE, type='{kind}')", "D")
        for on in "ed"
        for kind in ("ITP", "RTP", "OSP", "ISP")
    ),
]


def random_network(kind, n):
    rng = np.random.default_rng(0)
    size, half = n * MEAN_DEGREE // (1 if kind == "D" else 2), n // 2
    ties = (
        rng.integers(n, size=(size, 2))
        if kind != "B"
        else rng.integers(half, size=(size, 2)) + np.array([0, half])
    )
    ties = np.unique(ties if kind == "D" else np.sort(ties), axis=0)
    k = rng.integers(3, size=n)
    nodes = {"g": ["abc"[level] for level in k], "k": k.tolist(), "x": rng.normal(size=n).tolist()}
    nodes |= {"half": [node % 2 == 0 for node in range(n)], "mode": [node >= half for node in range(n)]}
    marked = np.triu(rng.random((n, n)) < 0.3, 1) if n <= 2000 else None
    pairs = half * (n - half) if kind == "B" else n * (n - 1) / (1 if kind == "D" else 2)
    return ties[ties[:, 0] != ties[:, 1]], nodes, marked, math.log(size / pairs)


def nanoseconds(run, steps):
    def seconds(count):
        start = time.process_time()
        run(count)
        return time.process_time() - start

    return 1e9 * (min(seconds(steps + 1) for _ in range(3)) - min(seconds(1) for _ in range(2))) / steps


def models(words):
    from ergmkit.terms import TERMS

    found = []
    for name, term in TERMS.items():
        ending = next((text for end, text in ARGUMENTS.items() if name.endswith(end)), "")
        if name == term.name and name != "Interaction":
            arguments = SPELT_OUT.get(name, DECAY if name.startswith("gw") else ending)
            found.append((name + arguments, term.networks.replace("B", "") or "B"))
    chosen = [pair for pair in found + VARIANTS if not words or any(word in pair[0] for word in words)]
    return [(formula, kind) for formula, kinds in chosen for kind in kinds]


def time_ours(formula, kind, n, steps):
    from ergmkit.chains import new_chain
    from ergmkit.model import build_model
    from ergmkit.network import read_network
    from ergmkit.proposals import TieNoTie
    from ergmkit.terms import TERMS

    ties, nodes, marked, intercept = random_network(kind, n)
    network = read_network(
        ties.tolist(),
        nodes={"id": list(range(n)), **nodes},
        directed=kind == "D",
        bipartite="mode" if kind == "B" else None,
        dyad_covariates={"w": 1.0 * (marked | marked.T)} if "'w'" in formula else {},
    )
    model = build_model(
        network, f"edges + {formula}", TERMS, offset_coef=[1e-9] if "offset" in formula else None
    )
    params = np.append(intercept, np.full(len(model.names) - 1, 1e-12))
    chain = new_chain(model, np.random.default_rng(1))
    chain.tune(params, TieNoTie().prepare(model)(params[model.free], 1)[0])
    return nanoseconds(lambda count: chain.run(1, count, lambda: None), steps), len(params)


def serve_ergmx():
    """Answer each line of standard input with a time, or with null if ergmx refuses the model."""
    import ergmx
    import igraph

    for line in sys.stdin:
        formula, kind, n, steps, width = json.loads(line)
        ties, nodes, marked, intercept = random_network(kind, n)
        graph = igraph.Graph(n, ties.tolist(), directed=kind == "D", vertex_attrs=nodes)
        graph["w"] = None if marked is None else 1.0 * (marked | marked.T)
        arguments = (graph, f"edges + {formula}", [intercept] + [1e-12] * (width - 1))
        options = {"output": "stats", "interval": 1, "triadic_weight": 0, "seed": 1}
        options["bipartite"] = "mode" if kind == "B" else None
        try:
            found = nanoseconds(
                lambda count, a=arguments, o=options: ergmx.simulate(*a, burnin=count, **o), steps
            )
        except Exception:
            found = None
        print(json.dumps(found), flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="time only the models that contain one of these")
    parser.add_argument("--nodes", type=int, default=300)
    parser.add_argument("--steps", type=int, default=100_000)
    options = parser.parse_args()
    python, pipes = (
        os.environ.get("ERGMKIT_ERGMX_PYTHON"),
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    peer = python and subprocess.Popen(
        [python, "-Wignore", __file__, "--serve"], text=True, bufsize=1, **pipes
    )
    print(f"{'Term':<44}{'Net':>4}{'ergmkit':>9}{'ergmx':>9}{'Ratio':>7}")
    ratios = []
    for formula, kind in models(options.words):
        if options.nodes > 2000 and ("'w'" in formula or "coincidence" in formula):
            continue
        ours, width = time_ours(formula, kind, options.nodes, options.steps)
        theirs = None
        if peer:
            print(json.dumps([formula, kind, options.nodes, options.steps, width]), file=peer.stdin)
            theirs = json.loads(peer.stdout.readline())
        ratios += [theirs / ours] if theirs else []
        beside = f"{theirs:9.0f}{ratios[-1]:7.1f}" if theirs else f"{'-':>9}"
        print(f"{formula:<44}{kind:>4}{ours:9.0f}{beside}", flush=True)
    if peer:
        peer.communicate()
    if ratios:
        print(f"Ratio over {len(ratios)} models: least {min(ratios):.1f}, median {np.median(ratios):.1f}")


if __name__ == "__main__":
    serve_ergmx() if sys.argv[1:] == ["--serve"] else main()
