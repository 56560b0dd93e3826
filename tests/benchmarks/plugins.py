"""gwesp as the guide writes it in Python and in Cython, beside the built-in: time for each step of a chain.

python tests/benchmarks/plugins.py [DATASET ...]
"""

import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import timed

import ergmkit as ek
from ergmkit.registry import default_registry

BUILDS = runpy.run_path(str(Path(__file__).parents[1] / "plugin_builds.py"))
MODELS = {
    "kapferer": "edges",
    "mesa": "edges + nodematch('Grade') + nodematch('Race') + nodematch('Sex')",
    "magnolia": "edges + nodematch('Grade') + nodematch('Race') + nodematch('Sex')",
}
TERMS = {
    "built-in": "gwesp(0.25, fixed=TRUE)",
    "Cython": "fast_gwesp(0.25)",
    "numba": "my_gwesp(0.25)",
    "callback": "slow_gwesp(0.25)",
}
STEPS, REPEATS = 3_000_000, 7


def register_terms(folder):
    BUILDS["install"]([BUILDS["write_guides_package"](folder)], folder / "site")
    default_registry()
    sys.path.append(str(folder / "site"))
    ek.register(__import__("ergmkit_fast_gwesp"))
    names = {"__name__": "__main__"}
    exec(BUILDS["guides_python_term"](), names)
    options = {"reach": "partners", "exchangeable": True, "closes": "transitive", "compile": False}
    ek.term(names["my_gwesp"].function, name="slow_gwesp", **options)


def compare(name):
    network = ek.read_network(dataset=name)
    formulas = {kind: f"{MODELS.get(name, 'edges')} + {term}" for kind, term in TERMS.items()}
    params = ek.fit(network, formulas["built-in"], seed=1).params
    observed = [list(ek.statistics(network, formula).values()) for formula in formulas.values()]
    assert np.allclose(observed, observed[0])
    best = dict.fromkeys(TERMS, np.inf)
    for _ in range(REPEATS):  # In turns, so that all meet the same load.
        for kind, formula in formulas.items():
            steps = STEPS // 20 if kind == "callback" else STEPS
            _, seconds = timed(
                ek.simulate, network, formula, params, 100, interval=steps // 100, chains=1, seed=1
            )
            best[kind] = min(best[kind], seconds / steps)
    cells = (f"{kind} {step * 1e9:,.0f} ns ({step / best['built-in']:.2f}x)" for kind, step in best.items())
    print(f"{name:10}", *cells, sep="   ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        register_terms(Path(temporary))
        karate = ek.read_network(dataset="karate")
        print(f"Importing numba: {timed(__import__, 'numba')[1]:.2f} s")
        print(
            f"Compiling and checking the Python term: {timed(ek.statistics, karate, TERMS['numba'])[1]:.2f} s"
        )
        print(f"Checking the Cython term: {timed(ek.statistics, karate, TERMS['Cython'])[1]:.3f} s")
        for dataset in sys.argv[1:] or MODELS:
            compare(dataset)
