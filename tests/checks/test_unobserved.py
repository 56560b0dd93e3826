"""Boundaries when some pairs are missing, against the enumerated likelihood."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp
from tiny import every_network, fit, network, problem

from ergmkit.network.network import pair_keys


def exact_estimate(net, formula):
    """Cut off at 15, which stands for infinity."""
    model = problem(net, formula).model
    (ties, statistics), keys = every_network(model), pair_keys(model.space.pairs())
    seen, tied = ~np.isin(keys, pair_keys(net.missing)), np.isin(keys, pair_keys(net.edges))
    given = statistics[(ties[:, seen] == tied[seen]).all(1)]
    values, counts = np.unique(statistics, axis=0, return_counts=True)

    def loss(params):
        return logsumexp(values @ params, b=counts) - logsumexp(given @ params)

    return minimize(loss, [0, 0], bounds=[(-15, 15)] * 2, tol=1e-12).x


@pytest.mark.parametrize(
    ("formula", "edges", "missing", "status"),
    [
        ("edges + triangle", "01 05 12 13 24", "03 04 25 35", "boundary"),
        ("edges + triangle", "02 03 13 15 25", "05 12 14 23 34", "converged"),
        ("edges + concurrent", "02 04 05 15 23 34 45", "01 12 13", "boundary"),
        ("edges + kstar(2)", "02 03 12 13 14 15 23 24 25 34 35 45", "04 05", "no-estimate"),
    ],
)
def test_the_verdict_is_that_of_the_exact_likelihood(formula, edges, missing, status):
    edges, missing = ([tuple(map(int, pair)) for pair in text.split()] for text in (edges, missing))
    net = network(6, edges, missing=missing)
    found, exact = fit(net, formula), exact_estimate(net, formula)
    assert found.status == status
    assert (np.abs(exact).max() > 10) == (status != "converged")
    if found.usable:
        finite = np.abs(exact) < 10
        assert (found.params[~finite] == np.sign(exact[~finite]) * np.inf).all()
        assert (np.abs(found.params - exact) < 0.3 * found.bse)[finite].all()


def test_someone_who_did_not_answer_is_not_taken_to_have_named_nobody():
    named = [(i, (i + step) % 9) for i in range(1, 9) for step in ((1, 2, 8) if i % 2 else (1, 4))]
    net = network(9, named, directed=True, missing=[(0, j) for j in range(1, 9)])
    found = fit(net, "edges + odegree(0)")
    assert (found.status, found.params[1]) == ("boundary", -np.inf)
    assert (found.simulate(100)[:, 1] == 0).all()
