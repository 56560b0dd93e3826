"""The reference cases in tests/reference, and the networks that they name."""

import json
import os
from pathlib import Path

import pytest

from ergmkit.network import datasets, read_network

REFERENCE = Path(__file__).parent / "reference"


def load_cases(kind):
    """The cases of statistics, mple, mle, degenerate, gof or traps."""
    lines = (REFERENCE / f"{kind}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def data_folder(name):
    """The folder of a data set under ERGMKIT_DATA. Skips the test without it."""
    root = os.environ.get("ERGMKIT_DATA")
    if not root or not (Path(root) / name).is_dir():
        pytest.skip(f"needs the folder {name} under ERGMKIT_DATA")
    return Path(root) / name


def case_network(case):
    """The network of a case, with its unobserved pairs and matrices."""
    name = case["data"]
    if name not in datasets.BUNDLED:
        data_folder(name)
    matrices = {**(case.get("dyad_covariates") or {}), **(case.get("level_matrices") or {})}
    network = read_network(
        dataset=name,
        directed=case["directed"],
        missing=case.get("missing"),
        dyad_covariates={key: REFERENCE / path for key, path in matrices.items()},
    )
    assert network.n_mode1 == case.get("bipartite", network.n_mode1)
    return network
