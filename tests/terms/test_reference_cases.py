"""Statistics, names and pseudo-likelihood fits against the stored results of R's ergm."""

import json
from pathlib import Path

import numpy as np
import pytest
from cases import case_network, load_cases

from ergmkit.binding import bind_terms
from ergmkit.contracts import Reach
from ergmkit.engine.state import State
from ergmkit.model import build_model, statistics
from ergmkit.pseudolikelihood import Design
from ergmkit.terms import TERMS

FURTHER = [
    json.loads(line) for line in Path(__file__).with_name("further_cases.jsonl").read_text().splitlines()
]
UNCONSTRAINED = [case for case in load_cases("mple") if not case.get("constraints")]


@pytest.mark.parametrize("case", load_cases("statistics"), ids=lambda case: case["id"])
def test_statistics(case):
    network = case_network(case)
    found = statistics(network, case["formula"], TERMS)
    assert list(found) == case["names"]
    np.testing.assert_allclose(list(found.values()), case["values"], rtol=1e-10, atol=1e-10)
    # R calls the directed dyadcov dyad-independent, though the two ties of a pair interact.
    independent = case["dyad_independent"] and not (case["term"] == "dyadcov" and case["directed"])
    assert (
        all(term.reach == Reach.PAIR for term in bind_terms(case["formula"], network, TERMS)) == independent
    )


@pytest.mark.parametrize("case", UNCONSTRAINED, ids=lambda case: case["id"])
def test_pseudolikelihood_fits(case):
    offsets = [float(value) for value in case.get("offset_coef", [])]
    model = build_model(case_network(case), case["formula"], TERMS, offset_coef=offsets)
    assert list(model.names) == case["names"]
    fit = Design(model).fit()
    assert fit.finite != case.get("separated", False)
    if not fit.finite:
        return
    found = model.full(fit.params)
    np.testing.assert_allclose(found, np.array(case["coef"], float), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("case", FURTHER, ids=lambda case: case["formula"][:60])
def test_further_arguments(case):
    """What summary() gave in R's ergm 4.12 for arguments and operators that the other cases lack."""
    network = case_network(case)
    terms = bind_terms(case["formula"], network, TERMS, counts=True)
    state = State(network.n_nodes, network.directed, network.n_mode1, terms)
    state.set_edges(network.edges)
    assert [name for term in terms for name in term.names] == case["names"]
    np.testing.assert_allclose(state.statistics, case["values"], rtol=1e-6, atol=1e-9)
