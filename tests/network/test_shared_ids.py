"""Two modes that are each numbered from 1, with unobserved pairs and covariates numbered likewise."""

import itertools

import pytest

import ergmkit as ek

TIES = [(1, 1), (1, 2), (2, 2), (3, 1), (3, 3)]
PAIRS = list(itertools.product([1, 2, 3], repeat=2))


@pytest.mark.parametrize(
    "text", ["source,target\n2,1\n2,3\n1,1\n", "2,2:1\n2:3,2\n1,2:1\n", ",1,2,3\n1,1,0,0\n2,1,0,1\n3,0,0,0\n"]
)
def test_unobserved_pairs(saved, text):
    net = ek.read_network(TIES, bipartite=True, missing=saved(text))
    named = [(net.ids[tail], net.ids[head]) for tail, head in net.missing]
    assert (named, net.n_edges) == ([("1", "2:1"), ("2", "2:1"), ("2", "2:3")], 4)


def test_a_table_of_values():
    values = [(i, j, 10 * i + j) for i, j in PAIRS]
    net = ek.read_network(TIES, bipartite=True, dyad_covariates={"w": values})
    assert ek.statistics(net, "edgecov('w')") == {"edgecov.w": sum(10 * i + j for i, j in TIES)}
    assert not any("does not list" in note for note in net.notes)


def test_a_triangular_matrix_is_not_mirrored(saved):
    matrix = saved(",1,2,3\n1,1,2,4\n2,0,8,16\n3,0,0,32\n")
    net = ek.read_network(TIES, bipartite=True, dyad_covariates={"w": matrix})
    assert ek.statistics(net, "edgecov('w')") == {"edgecov.w": 1 + 2 + 8 + 0 + 32}


def test_pairs_within_a_mode_do_not_count_as_listed():
    values = [("a", "b", 1), ("x", "y", 1), ("a", "x", 2), ("b", "y", 3)]
    net = ek.read_network([("a", "x"), ("b", "y")], bipartite=True, dyad_covariates={"w": values})
    assert "The dyad covariate 'w' is 0 for the 2 pairs that it does not list." in net.notes
