import itertools
import math

import attrs
import numpy as np
import pytest
from cases import case_network, load_cases

import ergmkit as ek

CURVED = "edges + nodematch('club') + gwesp(0.25, fixed=FALSE)"


def column(table, name):
    return np.array([row[list(table.columns).index(name)] for row in table.rows])


def gradient(function, params):
    steps = 1e-5 * np.eye(len(params))
    return np.array([function(params + step) - function(params - step) for step in steps]).T / 2e-5


def test_probabilities_of_cells_are_their_shares():
    net = ek.read_network(dataset="sampson")
    table = ek.fit(net, "edges + nodematch('group')").tie_probabilities("all")
    chances, errors, tied = (
        column(table, "Probability"),
        column(table, "Std. error"),
        column(table, "Observed"),
    )
    assert len(chances) == 306
    for cell in (chances > 0.3, chances < 0.3):
        share = (tied[cell] == "tie").mean()
        assert chances[cell] == pytest.approx(share)
        assert errors[cell] == pytest.approx(math.sqrt(share * (1 - share) / cell.sum()), rel=1e-4)


def test_a_curved_fit_agrees_with_direct_counts_and_differences():
    net = ek.read_network(dataset="karate")
    fit, club = ek.fit(net, CURVED, seed=1), net.attribute("club").values
    pairs = list(itertools.combinations(range(34), 2))
    graphs = np.zeros((2, len(pairs), 34, 34))
    graphs[:, :, *net.edges.T] = 1
    graphs[:, range(len(pairs)), *np.transpose(pairs)] = [[0], [1]]
    graphs += graphs.swapaxes(2, 3)
    partners, matched = graphs @ graphs * graphs, np.array([club[i] == club[j] for i, j in pairs])

    def chances(params):
        without, with_tie = math.exp(params[3]) * (1 - (1 - math.exp(-params[3])) ** partners).sum((2, 3)) / 2
        return 1 / (1 + np.exp(-params[0] - params[1] * matched - params[2] * (with_tie - without)))

    def effects(params):
        return params[1:3] * np.mean(chances(params) * (1 - chances(params)))

    for table, name, function in (
        (fit.tie_probabilities("all"), "Probability", chances),
        (fit.marginal_effects(), "Effect", effects),
    ):
        slopes = gradient(function, fit.params)
        assert column(table, name) == pytest.approx(function(fit.params))
        errors = np.sqrt(np.diag(slopes @ fit.cov_params() @ slopes.T))
        assert column(table, "Std. error") == pytest.approx(errors, rel=1e-4)


def test_an_unobserved_tie_is_averaged_over_the_other_unobserved_ones():
    net = ek.read_network(dataset="sampson")
    hidden = np.isin(net.edges, [0, 1]).all(1)
    net = attrs.evolve(net, edges=net.edges[~hidden], missing=np.array([[0, 1], [1, 0]], np.int32))
    fit = ek.fit(net, "edges + mutual", seed=1)
    one, both = math.exp(fit.params[0]), math.exp(2 * fit.params[0] + fit.params[1])
    found = column(fit.tie_probabilities("missing"), "Probability")
    assert found == pytest.approx([(one + both) / (1 + 2 * one + both)] * 2, abs=0.05)


def test_a_bound_forbids_further_ties():
    case = next(case for case in load_cases("mle") if case["id"] == "sampson_maxout")
    net = case_network(case)
    table = ek.fit(net, "edges + mutual", constraints="bd(maxout=6)", seed=1).tie_probabilities("all")
    full = np.array(net.ids)[np.bincount(net.edges[:, 0]) == 6]
    barred = np.isin(column(table, "From"), full) & (column(table, "Observed") == "no tie")
    assert ((column(table, "Probability") == 0) == barred).all()
    assert (np.isnan(column(table, "Std. error")) == barred).all()


def test_bad_requests_are_named():
    net = ek.read_network(dataset="karate")
    with pytest.raises(ek.InputError, match="no node is called 'nobody'"):
        ek.fit(net, "edges").tie_probabilities([[net.ids[0], "nobody"]])
    with pytest.raises(ek.InputError, match="no probability of its own"):
        ek.fit(net, "nodematch('club')", constraints="edges", seed=1).marginal_effects()
