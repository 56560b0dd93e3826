"""An outside estimator's claim to have found the MLE is put to the built-in tests."""

import attrs
import numpy as np
import pytest
from cases import case_network, load_cases

import ergmkit as ek
from ergmkit.contracts import Estimate, Estimator

TIES = [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (4, 6), (6, 7), (2, 4)]


@attrs.frozen
class Claim(Estimator):
    params: tuple[float, ...]
    maximises_likelihood: bool = True

    def fit(self, problem):
        return Estimate(np.array(self.params))


def ending(net, formula, params, seed=1, **options):
    try:
        return ek.fit(net, formula, estimator=Claim(tuple(params), **options), seed=seed)
    except ek.FitError as error:
        return error.fit


@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_mode_is_found(seed):
    (case,) = (case for case in load_cases("degenerate") if case["id"] == "sampson_hidden_mode")
    found = ending(case_network(case), case["formula"], case["evidence"]["coef"], seed)
    assert found.status == "degenerate"
    assert "ttriple" in found.message


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("missing", [None, [(1, 5), (2, 7)]])
def test_only_the_mle_passes_and_its_numbers_stay(missing, seed):
    net, formula = ek.read_network(TIES, directed=False, missing=missing), "edges + triangle"
    exact = ek.fit(net, formula, estimator="exact")
    right = ending(net, formula, exact.params, seed)
    assert (right.status, right.is_mle) == ("converged", True)
    assert (right.params == exact.params).all()
    wrong = ending(net, formula, exact.params - exact.bse, seed)
    assert wrong.status == "stopped"
    assert "standard errors away" in wrong.message


def test_an_estimator_that_makes_no_claim_is_not_vetted():
    found = ending(
        ek.read_network(TIES, directed=False), "edges + triangle", [-3, 0], maximises_likelihood=False
    )
    assert (found.status, found.is_mle) == ("converged", False)
