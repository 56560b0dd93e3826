"""Nanoseconds for one step of a chain with each term, beside ergmx (see peers.py).

    python tests/benchmarks/terms.py [--nodes 300] [--steps 100000] [WORD ...]

Each model is `edges` and one term, whose coefficient is too small to matter, so both tools run tie/no-tie
moves on random networks of mean degree 6. A time is the processor time of a long run less that of a short
one, the best of three. ergmx's set-up grows with the square of --nodes, so large networks need more --steps.
A term that recounted the network would slow down in step with --nodes.
"""

import argparse
import math

import numpy as np
import peers
from measuring import step_nanoseconds

from ergmkit.chains import new_chain
from ergmkit.model import build_model
from ergmkit.network import read_network
from ergmkit.proposals import TieNoTie
from ergmkit.terms import TERMS

MEAN_DEGREE = 6
PEER_SECONDS = 600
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
    **{"For": "(~esp(k), k=1:3)", "Offset": "(~triangle, 1e-9)", "Project": "(~nonzero, 1)"},
    **dict.fromkeys(["Proj1", "Proj2"], "(~nonzero)"),
    "Parametrize": "(~esp(1:3), 'a', 'rep')",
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


def models(words):

    found = []
    for name, term in TERMS.items():
        ending = next((text for end, text in ARGUMENTS.items() if name.endswith(end)), "")
        if name == term.name and name != "Interaction":
            arguments = SPELT_OUT.get(name, DECAY if name.startswith("gw") else ending)
            found.append((name + arguments, term.networks.replace("B", "") or "B"))
    chosen = [pair for pair in found + VARIANTS if not words or any(word in pair[0] for word in words)]
    return [(formula, kind) for formula, kinds in chosen for kind in kinds]


def time_both(formula, kind, n, steps):
    """ergmx's time is None if it is absent, or refuses the model."""

    ties, nodes, marked, intercept = random_network(kind, n)
    matrices = {"w": 1.0 * (marked | marked.T)} if "'w'" in formula else {}
    network = read_network(
        ties.tolist(),
        nodes={"id": list(range(n)), **nodes},
        directed=kind == "D",
        bipartite="mode" if kind == "B" else None,
        dyad_covariates=matrices,
    )
    model = build_model(
        network, f"edges + {formula}", TERMS, offset_coef=[1e-9] if "offset" in formula else None
    )
    params = np.append(intercept, np.full(len(model.names) - 1, 1e-12))
    chain = new_chain(model, np.random.default_rng(1))
    chain.tune(params, TieNoTie().prepare(model)(params[model.free], 1)[0])
    ours = step_nanoseconds(lambda count: chain.run(1, count, lambda: None), steps)
    if "ergmx" not in peers.available():
        return ours, None
    job = {"formula": model.formula, "coef": params.tolist(), "steps": steps, "seed": 1}
    job["matrices"] = {name: matrix.tolist() for name, matrix in matrices.items()}
    return ours, peers.run("ergmx", network, PEER_SECONDS, task="step", **job).get("nanoseconds")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="time only the models that contain one of these")
    parser.add_argument("--nodes", type=int, default=300)
    parser.add_argument("--steps", type=int, default=100_000)
    options = parser.parse_args()
    print(f"{'Term':<44}{'Net':>4}{'ergmkit':>9}{'ergmx':>9}{'Ratio':>7}")
    ratios = []
    for formula, kind in models(options.words):
        if options.nodes > 2000 and ("'w'" in formula or "coincidence" in formula):
            continue
        ours, theirs = time_both(formula, kind, options.nodes, options.steps)
        ratios += [theirs / ours] if theirs else []
        beside = f"{theirs:9.0f}{ratios[-1]:7.1f}" if theirs else f"{'-':>9}"
        print(f"{formula:<44}{kind:>4}{ours:9.0f}{beside}", flush=True)
    if ratios:
        print(f"Ratio over {len(ratios)} models: least {min(ratios):.1f}, median {np.median(ratios):.1f}")


if __name__ == "__main__":
    main()
