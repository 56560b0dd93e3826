"""What other programs write, where a plain reading would give another network."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from named_ties import pairs, ties

import ergmkit as ek


def test_gephi_edges_among_arcs_go_both_ways(saved):
    path = saved("Source,Target,Type,Weight\na,b,Undirected,1\nb,c,Directed,2\nc,d,Undirected,0\n")
    for options in ({}, {"directed": True}):
        assert ties(ek.read_network(path, **options)) == pairs("a-b b-a b-c")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("who,where,went\np,u,1\nq,u,0\nr,u,0\np,v,0\nq,v,1\nr,v,0\n", "went"),
        ("from,to,Freq\np,u,3\nq,v,1\nr,w,0\n", "Freq"),
    ],
)
def test_rows_with_a_count_of_zero_are_not_taken_for_ties(saved, text, column):
    ends = dict(zip(("source", "target"), text.split(","), strict=False))
    with pytest.raises(ek.InputError, match=f'weight="{column}"'):
        ek.read_network(saved(text), directed=True, **ends)
    assert ties(ek.read_network(saved(text), directed=True, weight=column, **ends)) == pairs("p-u q-v")


@pytest.mark.parametrize(("first", "prefix"), [(0, ""), (1, ""), (1, "n")])
def test_row_numbers_without_a_header_are_not_taken_for_nodes(saved, first, prefix):
    edges = [(f"{prefix}{tail}", f"{prefix}{head}") for tail, head in nx.karate_club_graph().edges]
    path = saved("".join(f"{row},{tail},{head}\n" for row, (tail, head) in enumerate(edges, first)))
    with pytest.raises(ek.InputError, match="number the rows"):
        ek.read_network(path, directed=False)
    network = ek.read_network(path, directed=False, header=False, source="2", target="3")
    assert (network.n_nodes, network.n_edges) == (34, 78)


@pytest.mark.parametrize("length", [4, 30])
def test_a_weighted_path_is_not_taken_for_row_numbers(saved, length):
    path = saved("".join(f"{node} {node + 1} {node % 3 + 1}\n" for node in range(1, length + 1)))
    assert ek.read_network(path, directed=False).n_edges == length


@pytest.mark.parametrize("dense", [[[0, 1, 0], [1, 0, 0], [0, 0, 0]], [[0, 1, 0, 0], [1, 0, 1, 0]]])
def test_matrix_market_files_and_dok_matrices_keep_their_shape(tmp_path, dense):
    matrix = scipy.sparse.dok_array(np.array(dense))
    scipy.io.mmwrite(tmp_path / "net.mtx", matrix.tocoo())
    for source, first in ((tmp_path / "net.mtx", "1"), (matrix, "0")):
        network = ek.read_network(source)
        assert (network.to_numpy().tolist(), network.ids[0]) == (dense, first)


def test_a_list_of_networkx_ties_with_their_data():
    listed = [("a", "b", {"weight": 2}), ("b", "c", {}), ("c", "a", {"weight": 0})]
    assert ties(ek.read_network(listed, directed=True)) == pairs("a-b b-c")


def test_refusals_name_the_cause(saved):
    with pytest.raises(ek.InputError, match="2 rows and 4 columns"):
        ek.read_network(np.array([[0, 1, 2, 3], [1, 2, 3, 4]]), directed=True)
    with pytest.raises(ek.InputError, match="Did you mean 'directed'"):
        ek.read_network([("a", "b")], direted=True)
    with pytest.raises(ek.InputError, match="lgl files"):
        ek.read_network(saved("# a\nb 1\nc 2\n", "net.lgl"), directed=False)
    with pytest.raises(ek.InputError, match="Matrix Market"):
        ek.read_network(saved("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 9\n", "net.mtx"))


@pytest.mark.parametrize(
    ("cell", "message"), [("n/k", r"text \(n/k\) for node f\."), ("1e200", r"beyond 1e\+100 for node f\.")]
)
def test_a_stray_cell_of_a_covariate_is_named(saved, cell, message):
    nodes = saved(f"id,age\na,1\nb,2\nc,3\nd,4\ne,5\nf,{cell}\n")
    with pytest.raises(ek.InputError, match=message):
        ek.statistics(ek.read_network([("a", "b")], nodes=nodes, directed=False), "nodecov('age')")


@pytest.mark.parametrize("code", ["0", "-9", "999"])
def test_a_code_for_nobody_does_not_become_a_node(saved, code):
    path = saved(f"id,friend1,friend2\n1,2,{code}\n2,3,1\n3,{code},{code}\n")
    with pytest.raises(ek.InputError, match=f'na=\\["{code}"\\]'):
        ek.read_network(path, directed=True)
    assert ties(ek.read_network(path, directed=True, na=[code])) == pairs("1-2 2-3 2-1")


def test_a_series_counts_by_its_labels():
    distances = pd.Series({("a", "b"): 2.0, ("c", "b"): 5.0, ("a", "d"): 1.0})
    network = ek.read_network([("a", "b"), ("c", "d")], directed=False, dyad_covariates={"x": distances})
    assert ek.statistics(network, "edgecov('x')") == {"edgecov.x": 2}
    targets = {"edgecov.x": 3.5, "edges": 3}
    by_series, by_dict = (
        ek.fit(network, "edges + edgecov('x')", target_stats=given, seed=1).params
        for given in (pd.Series(targets), targets)
    )
    np.testing.assert_allclose(by_series, by_dict)
