"""Annealed networks have the statistics that they are said to have."""

import numpy as np
import pytest

import ergmkit as ek

WHOLE = {
    "ecoli": "edges + degree(c(2,3,4,6))",
    "karate": "edges + triangle + kstar(2) + nodematch('club')",
    "kapferer": "edges + kstar(2:3) + triangle",
    "sampson": "edges + mutual + ttriple + ctriple + nodematch('group')",
    "davis": "edges + b1star(2) + b2star(2)",
    "florentine_marriage": "edges + triangle + nodecov('wealth')",
}


@pytest.mark.parametrize("origin", ["erdos-renyi", "observed"])
@pytest.mark.parametrize("name", WHOLE)
def test_whole_statistics_are_met_exactly(name, origin):
    network = ek.read_network(dataset=name)
    for seed in range(3):
        annealed = ek.anneal(network, WHOLE[name], origin=origin, seed=seed)
        assert ek.statistics(annealed.network, WHOLE[name]) == ek.statistics(network, WHOLE[name])
        assert annealed.distance == 0
        assert not np.array_equal(annealed.network.edges, network.edges)


def test_continuous_statistics_come_within_a_toggle():
    network, formula = ek.read_network(dataset="ecoli"), WHOLE["ecoli"] + " + gwdegree(0.25, fixed=TRUE)"
    annealed = ek.anneal(network, formula, seed=1)
    reached, observed = (list(ek.statistics(each, formula).values()) for each in (annealed.network, network))
    assert reached[:-1] == observed[:-1]
    assert reached[-1] == pytest.approx(observed[-1], abs=0.3)
    assert 0 < annealed.distance < 1


def test_targets_far_from_the_network_are_met():
    network = ek.read_network(dataset="karate")
    annealed = ek.anneal(network, "edges + triangle + isolates", [200, 300, 2], seed=1)
    assert list(ek.statistics(annealed.network, "edges + triangle + isolates").values()) == [200, 300, 2]


def test_impossible_targets_leave_a_distance():
    annealed = ek.anneal(ek.read_network(dataset="karate"), "edges + triangle", [10, 100], seed=1)
    assert annealed.distance > 3
