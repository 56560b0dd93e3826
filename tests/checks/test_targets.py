"""Fits to target statistics, with no observed ties."""

import math

import numpy as np
import pytest
from tiny import fit, network

import ergmkit as ek

NOBODY = network(200, [], g="ab" * 100)
WITHIN, BETWEEN = 9900, 10000


@pytest.mark.parametrize("estimator", ["mcmle", "mple", "cd", "exact"])
@pytest.mark.parametrize(("edges", "matched"), [(150, 100), (150.5, 100.2)])
def test_independent_targets_give_the_log_odds(edges, matched, estimator):
    found = fit(NOBODY, "edges + nodematch('g')", target_stats=[edges, matched], estimator=estimator)
    across = math.log((edges - matched) / (BETWEEN - edges + matched))
    exact = np.array([across, math.log(matched / (WITHIN - matched)) - across])
    assert found.params == pytest.approx(exact, abs=1e-6)


def test_the_statistics_of_a_network_give_its_estimate():
    net, formula = ek.read_network(dataset="karate"), "edges + gwesp(0.5, fixed=TRUE)"
    direct, targets = fit(net, formula), list(ek.statistics(net, formula).values())
    found = fit(net.with_edges([]), formula, target_stats=targets)
    assert (np.abs(found.params - direct.params) < 0.3 * direct.bse).all()
    rough = fit(net.with_edges([]), formula, target_stats=targets, estimator="mple")
    assert rough.network.n_edges == net.n_edges
    assert rough.status == "converged"
    assert "changes with the seed" in rough.notes[0]
    assert not found.notes


def test_a_target_at_its_bound_is_a_boundary():
    found = fit(NOBODY, "edges + triangle", target_stats=[100, 0])
    assert (found.status, found.params[1]) == ("boundary", -np.inf)


@pytest.mark.parametrize("targets", [[-1, 0], [150, 170], [150, 150.4], [30000, 100]])
def test_targets_that_no_network_has_are_no_estimate(targets):
    found = fit(NOBODY, "edges + nodematch('g')", target_stats=targets)
    assert found.status == "no-estimate"
    assert "target" in found.message


def test_targets_cannot_determine_a_decay():
    with pytest.raises(ek.InputError, match="fixed=TRUE"):
        fit(NOBODY, "edges + gwesp(0.5, fixed=FALSE)", target_stats=[100, 10, 1])
