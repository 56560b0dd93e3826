"""Swaps in randomly restricted spaces, where few of the usual moves are possible."""

import itertools

import numpy as np
import pytest
from small_models import model_of, small_network

from ergmkit.testing import check_proposal


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 90))]
)
def test_a_random_free_set(seed):
    rng, directed = np.random.default_rng(seed), seed % 2 == 1
    n = int(rng.integers(6, 8 if directed else 10))
    pairs = rng.permutation(
        list((itertools.permutations if directed else itertools.combinations)(range(n), 2))
    )
    listed, name = (pairs[:18], "fixallbut") if seed % 4 < 2 or len(pairs) <= 18 else (pairs[18:], "fixedas")
    network = small_network(n, pairs[rng.random(len(pairs)) < 0.5].tolist(), directed)
    kept = "odegrees" if directed and seed % 3 == 0 else "degrees"
    formula = "gwesp(0.5, fixed=TRUE) + nodematch('colour')" + " + mutual + ctriple" * directed
    model = model_of(network, formula, constraints=f"{kept} + {name}({(listed + 1).tolist()})")
    check_proposal("auto", model, seed=seed)
