"""Adjacency and incidence matrices, and dyad covariates."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from named_ties import column, notes, pairs, ties
from scipy import sparse

from ergmkit.errors import InputError
from ergmkit.network import read_network

PATH = "a-b b-c c-d"


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0\n",
        "Friends\n\nid;d;c;b;a\na;0;0;1;-\nb;0;1;-;1\nc;1;-;1;0\nd;-;1;0;0\n",
        "a,b,c,d\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n",
        "a,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0\n",
        "  a b c d\na 0 1 0 0\nb 1 0 1 0\nc 0 1 0 1\nd 0 0 1 0\n",
        ",a,b,c,d\na,,1,,\nb,1,,1,\nc,,1,,1\nd,,,1,\n",
        ",a,b,c,d\na,,,,\nb,1,,,\nc,0,1,,\nd,0,0,1,\n",
        ",a,b,c,d\na,0\nb,1,0\nc,0,1,0\nd,0,0,1,0\n",
        ",a,b,c,d\na,,2.5,0,0\nb,,,1,0\nc,,,,7\nd,,,,\n",
        ",a,b,c,d\na,FALSE,TRUE,FALSE,FALSE\nb,TRUE,FALSE,TRUE,FALSE\nc,FALSE,TRUE,FALSE,TRUE\nd,FALSE,FALSE,TRUE,FALSE",
    ],
)
def test_labelled_matrices(saved, text):
    network = read_network(saved(text))
    assert (network.ids, network.directed, ties(network)) == (list("abcd"), False, pairs(PATH, False))
    assert not len(network.missing)
    assert "symmetric" in notes(network)


@pytest.mark.parametrize("size", [2, 3, 4, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_matrices_as_numpy_and_pandas_save_them(tmp_path, size, weighted):
    rng = np.random.default_rng(size)
    for _ in range(10):
        matrix = rng.integers(2, size=(size, size)) * (1 - np.eye(size, dtype=int))
        matrix[0, 1], matrix[1, 0] = 1, 0
        matrix *= rng.integers(1, 30, size=matrix.shape) if weighted else 1
        np.savetxt(tmp_path / "a.txt", matrix)
        pd.DataFrame(matrix).to_csv(tmp_path / "b.csv")
        pd.DataFrame(matrix).to_csv(tmp_path / "c.csv", index=False, header=False)
        for source in [*tmp_path.iterdir(), matrix, sparse.csr_array(matrix), pd.DataFrame(matrix)]:
            network = read_network(source)
            assert network.directed
            assert np.array_equal(network.to_numpy(), matrix > 0)


def test_na_is_an_unobserved_pair(saved):
    network = read_network(saved(",a,b,c\na,NA,1,NA\nb,1,NA,0\nc,NA,0,NA\n"))
    assert (ties(network), ties(network, "missing")) == (pairs("a-b", False), pairs("a-c", False))
    network = read_network(saved(",a,b,c\na,0,1,99\nb,0,0,0\nc,1,0,0\n"), na=[99])
    assert ties(network, "missing") == pairs("a-c")


@pytest.mark.parametrize(("rule", "combine"), [("weak", max), ("strong", min)])
def test_symmetrize_follows_three_valued_logic(rule, combine):
    for forward, backward in itertools.product([0, 0.5, 1], repeat=2):
        matrix = np.array([[0, forward, 0], [backward, 0, 0], [0, 0, 0]])
        network = read_network(np.where(matrix == 0.5, np.nan, matrix), symmetrize=rule)
        assert not network.directed
        assert network.n_edges + len(network.missing) / 2 == combine(forward, backward)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (",a,b,c\na,0,1,0\nb,0,0,1\nc,1,0,0\n", {"directed": False}, "not symmetric.*symmetrize"),
        (",a,b,x\na,0,1,0\nb,0,0,1\nc,1,0,0\n", {}, "not both a row and a column: c, x"),
        (",x,y,z\na,0,1,0\nb,0,0,1\nc,1,0,0\n", {}, "bipartite=true"),
        (",a,b,c\na,0,1,0\nb,0,0,yes\nc,1,0,0\n", {}, "line 3: 'yes'"),
        (",a,b,c\na,0,1,0\nb,0,1\nc,1,0,0\n", {}, "line 3 has 3 cells"),
        ("0,1,0,0,1\n1,0,1,0,0\n0,1,0,1,0\n0,0,1,0,1\n", {}, "not square"),
    ],
)
def test_faulty_matrices(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_network(saved(text), **options)


def test_incidence_matrices(saved):
    network = read_network(saved("who,x,y\na,1,0\nb,1,1\nc,0,0\n"))
    assert (network.n_mode1, network.n_nodes, ties(network)) == (3, 5, pairs("a-x b-x b-y", False))
    network = read_network(saved("1 0 1\n0 1 0\n1 1 0\n"), bipartite=True, nodes={"id": list("abcxyz")})
    assert ties(network) == pairs("a-x a-z b-y c-x c-y", False)


def test_a_node_table_joins_a_matrix_by_label_or_else_by_position(saved):
    nodes = saved("id,x\nc,3\na,1\nb,2\n", "nodes.csv")
    network = read_network(saved(",a,b,c\na,0,1,0\nb,0,0,0\nc,0,0,0\n"), nodes=nodes)
    assert (ties(network), column(network, "x")) == (pairs("a-b"), {"a": 1, "b": 2, "c": 3})
    bare = saved("0,1,0\n0,0,0\n0,0,0\n")
    assert ties(read_network(bare, nodes=nodes)) == pairs("c-a")
    with pytest.raises(InputError, match="out of order"):
        read_network(bare, nodes={"id": [3, 1, 2]})


def covariate(source, directed=False, **options):
    options = {"nodes": list("abcd")} | options
    network = read_network(
        [("a", "b"), ("c", "d")], directed=directed, dyad_covariates={"x": source}, **options
    )
    values, ids = network.dyad_values("x"), network.ids
    every = np.array(list(itertools.permutations(range(network.n_nodes), 2)))
    return {ids[tail] + ids[head]: value for (tail, head), value in zip(every, values.at(every), strict=True)}


VALUES = np.outer([1, 2, 3, 4], [1, 2, 3, 4])
FRAME = pd.DataFrame(VALUES, list("abcd"), list("abcd"))
PRODUCTS = {a + b: FRAME.loc[a, b] for a, b in itertools.permutations("abcd", 2)}
LONG = [(pair[0], pair[1], value) for pair, value in PRODUCTS.items() if pair[0] < pair[1]]


@pytest.mark.parametrize("directed", [False, True])
def test_every_form_of_covariate_gives_the_same_values(saved, directed):
    graph = nx.Graph()
    graph.add_weighted_edges_from(LONG)
    larger = FRAME.reindex(index=list("ecadb"), columns=list("bdeca"))
    files = [
        larger.to_csv(),
        FRAME.where(np.tri(4, k=-1) > 0).to_csv(sep=";", decimal=","),
        "1\n2,4\n3,6,9\n4,8,12,16\n",
        "one,other,km\n" + "".join(f"{a},{b},{value}\n" for a, b, value in LONG),
    ]
    sources = [saved(text, f"{place}.csv") for place, text in enumerate(files)]
    sources += [VALUES, VALUES.tolist(), sparse.coo_array(VALUES), larger, graph, LONG]
    sources += [pd.DataFrame(LONG, columns=["from", "to", "km"]), FRAME.stack().to_frame("km")]
    for source in sources:
        assert covariate(source, directed) == PRODUCTS


def test_a_covariate_without_labels_follows_the_nodes_when_they_are_sorted_or_dropped():
    nodes = {"id": list("abcd"), "side": [2, 1, 1, 2]}
    assert covariate(VALUES, keep=["b", "d"]) == {"bd": 8, "db": 8}
    found = covariate(VALUES, nodes=nodes, bipartite="side")
    assert [found[pair] for pair in ("ba", "bd", "ca", "cd")] == [2, 8, 3, 12]
    nodes = {"id": list("abcde"), "side": [2, 1, 1, 2, 2]}
    found = covariate(np.array([[1.5, 2, 3], [4, 5, 6]]), nodes=nodes, bipartite="side")
    assert [found[pair] for pair in ("ba", "be", "cd")] == [1.5, 3, 5]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (np.arange(16).reshape(4, 4), {}, "symmetric"),
        (sparse.coo_array(np.roll(np.eye(4), 1, axis=0)), {}, "symmetric"),
        (FRAME.iloc[:3, :3], {}, "no row for 'd'"),
        (FRAME.mask(FRAME == 6), {}, "b, c has no finite value"),
        (np.ones((3, 3)), {}, "needs 4 rows"),
        (VALUES, {"nodes": None}, "no one order"),
        ([("a", "b", 1), ("b", "a", 2)], {}, "two values"),
        ([("a", "e", 1)], {}, "lacks these nodes: 'e'"),
    ],
)
def test_faulty_covariates(source, options, message):
    with pytest.raises(InputError, match=f"dyad covariate 'x'.*{message}"):
        covariate(source, **options)


def test_a_covariate_may_use_the_names_of_the_nodes():
    network = read_network(dataset="florentine_marriage")
    names, wealth = network.attribute("name").values, network.attribute("wealth").values
    frame = pd.DataFrame(np.outer(wealth, wealth), names, names).iloc[::-1, ::-1]
    values = read_network(network, dyad_covariates={"x": frame}).dyad_values("x")
    assert np.array_equal(values.at(network.edges), wealth[network.edges].prod(axis=1))


def test_a_matrix_of_levels_is_matched_by_label():
    network = read_network([(1, 2)], directed=True, dyad_covariates={"mix": FRAME})
    assert network.level_matrix("mix", ["d", "a"]).tolist() == [[16, 4], [4, 1]]


def test_sparse_input_stays_sparse():
    count = 200_000
    ring = sparse.eye_array(count, k=1)
    network = read_network(ring, dyad_covariates={"x": 2 * ring})
    assert network.dyad_values("x").dense is None
    assert network.dyad_values("x").at(network.edges).sum() == 2 * (count - 1)
    assert (network.to_sparse() != ring).nnz == 0
    with pytest.raises(InputError, match="limit"):
        network.to_numpy()


def test_a_covariate_of_unequal_modes_needs_no_square():
    matrix = np.random.default_rng(1).integers(3, size=(30_000, 4))
    network = read_network(matrix, dyad_covariates={"x": matrix})
    assert np.array_equal(network.dyad_values("x").at(network.edges), matrix[matrix > 0])


def test_narrow_arrays_and_frames(saved):
    graph = nx.path_graph(5)
    rows = np.array(graph.edges)
    for source in (rows, np.column_stack([rows, [0.5] * 4]), graph.edges, graph.edges(data=True)):
        assert ties(read_network(source, directed=True)) == pairs("0-1 1-2 2-3 3-4")
    assert ties(read_network(graph, missing=np.array([[0, 1], [2, 4]])), "missing") == pairs("0-1 2-4", False)
    two_mode = read_network(pd.crosstab(pd.Series([1, 1, 2, 3]), pd.Series(list("xyyx"))))
    assert ties(two_mode) == pairs("1-x 1-y 2-y 3-x", False)
    for source in (np.array([[1, 2], [3, 1], [2, 3]]), saved("1,2\n3,1\n2,3\n")):
        values = read_network(two_mode, dyad_covariates={"x": source}).dyad_values("x")
        assert values.at(two_mode.edges).tolist() == [1, 2, 1, 2]
