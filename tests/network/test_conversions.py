"""Options, and the ways out of a network and back in."""

import csv
import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from named_ties import as_set, column, notes, pairs, ties

from ergmkit.errors import InputError
from ergmkit.network import network_from_document, network_hash, network_to_document, read_network

IDS = ["=1+1", "007", "#tag", 'a,"b"', "<é>"]
NODES = {
    "id": IDS,
    "size": [1.5, None, -3, np.inf, 0.1 + 0.2],
    "count": [1, 2, 3, 4, -5],
    "kind": ["@x", "a&b", None, "two\nlines", "@x"],
    "member": [True, False, True, False, None],
    "side": [1, 2, 1, 2, 2],
}
KINDS = [{"directed": True}, {"directed": False}, {"bipartite": "side"}]


def sample(kind, **options):
    edges = [(IDS[0], IDS[1]), (IDS[2], IDS[1]), (IDS[2], IDS[3])]
    return read_network(edges, nodes=NODES, missing=[(IDS[0], IDS[3])], **kind, **options)


def assert_same(first, second):
    assert (first.ids, first.directed, first.n_mode1) == (second.ids, second.directed, second.n_mode1)
    assert (ties(first), ties(first, "missing")) == (ties(second), ties(second, "missing"))
    for name in first.attributes:
        assert column(first, name) == column(second, name)


@pytest.mark.parametrize("kind", KINDS)
def test_objects_round_trip(kind):
    network = sample(kind)
    assert_same(network, read_network(network))
    assert_same(network, read_network(network.to_networkx()))
    assert_same(network, read_network(network.to_igraph()))
    edges, nodes = network.to_frames()
    assert_same(network, read_network(edges, nodes=nodes, **kind))
    assert_same(network, read_network(edges, nodes=nodes.set_index("id"), **kind))
    for matrix in (network.to_numpy(), network.to_sparse()):
        assert_same(network, read_network(matrix, nodes=nodes, **kind))


@pytest.mark.parametrize("kind", KINDS)
def test_files_round_trip_and_other_programs_agree(tmp_path, kind):
    network = sample(kind)
    edges, nodes, missing = network.write(tmp_path / "net.csv")
    assert_same(network, read_network(edges, nodes=nodes, missing=missing, **kind))
    with nodes.open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
    (graphml,) = network.write(tmp_path / "net.graphml")
    assert_same(network, read_network(graphml))
    assert_same(network, read_network(nx.read_graphml(graphml)))
    assert as_set(nx.read_graphml(graphml).edges, network.directed) == ties(network)
    assert igraph.Graph.Read_GraphML(str(graphml)).ecount() == network.n_edges
    with pytest.raises(InputError, match="exists"):
        network.write(graphml)


def test_a_simulated_network_has_the_nodes_of_the_graph_it_came_from():
    graph = nx.karate_club_graph()
    drawn = read_network(graph).with_edges([[3, 1]]).to_networkx()
    assert (dict(drawn.nodes(data=True)), list(drawn.edges)) == (dict(graph.nodes(data=True)), [(1, 3)])
    assert read_network(nx.davis_southern_women_graph()).n_mode1 == 18


@pytest.mark.parametrize("kind", KINDS)
def test_the_document_is_strict_and_complete(kind):
    matrix = np.where(np.eye(5) > 0, np.nan, 2.5)
    options = {"dyad_covariates": {"full": matrix, "few": [(IDS[0], IDS[1], 3)]}, "levels": {"side": [2, 1]}}
    network = sample(kind, missing_values={"kind": "unmatched"}, **options)
    again = network_from_document(json.loads(json.dumps(network_to_document(network), allow_nan=False)))
    assert_same(network, again)
    assert network_hash(network) == network_hash(again) != network_hash(sample(kind, **options))
    assert (again.attribute("side").order, again.attribute("kind").unmatched) == ((2, 1), True)
    assert again.dyad_values("few").at(again.edges).sum() == 3


@pytest.mark.parametrize("fault", [{"edges": [0, 9]}, {"edges": [1, 1]}, {"n_mode1": 2}, {"ids": ["a"] * 5}])
def test_a_damaged_document_is_refused(fault):
    with pytest.raises(InputError, match="damaged"):
        network_from_document(network_to_document(sample({"directed": True})) | fault)


def test_an_ordered_category_keeps_its_order():
    rank = pd.Categorical(["high", "low", None], ["low", "mid", "high"], ordered=True)
    nodes = pd.DataFrame({"rank": rank, "n": pd.array([1, None, 3], "Int64")}, index=list("abc"))
    network = read_network(pd.DataFrame({"from": ["a"], "to": ["b"]}), nodes=nodes, directed=True)
    assert (network.attribute("rank").order, network.attribute("n").tolist()) == (
        ("low", "high"),
        [1, None, 3],
    )
    assert list(network.to_frames()[1]["rank"].cat.categories) == ["low", "high"]
    with pytest.raises(InputError, match="lacks the level 'high'"):
        read_network(network, levels={"rank": ["low"]})


def small(**options):
    nodes = {"id": list("abcdef"), "grade": [10, 9, None, 9, 12, 10]}
    return read_network([("a", "b"), ("b", "c"), ("d", "e")], nodes=nodes, directed=True, **options)


def test_policies_for_missing_values():
    dropped = small(missing_values={"grade": "drop"})
    assert (dropped.ids, ties(dropped)) == (list("abdef"), pairs("a-b d-e"))
    assert "1 node and 1 tie" in notes(dropped)
    level = small(missing_values={"grade": "level"}).attribute("grade")
    assert (level.order, level.values[2], level.missing.any()) == (
        ("9", "10", "12", "missing"),
        "missing",
        False,
    )
    assert small(missing_values={"grade": "unmatched"}).attribute("grade").unmatched
    with pytest.raises(InputError, match="Did you mean 'grade'"):
        small(missing_values={"Grade": "drop"})


def test_dropping_spares_the_mode_that_a_column_does_not_describe():
    nodes = {"id": list("abxy"), "mode": [1, 1, 2, 2], "age": [3, None, None, None]}
    network = read_network([("a", "x")], nodes=nodes, bipartite="mode", missing_values={"age": "drop"})
    assert (network.ids, network.n_mode1) == (list("axy"), 1)


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ({"grade": 9}, "bd"),
        ({"grade": [10, 12]}, "aef"),
        ({"grade": {"max": 10}}, "abdf"),
        (["e", "d"], "de"),
        ("largest-component", "abc"),
        ("non-isolates", "abcde"),
    ],
)
def test_the_node_filter(keep, kept):
    network = small(keep=keep)
    assert network.ids == list(kept)
    assert ties(network) == {pair for pair in ties(small()) if set(pair) <= set(kept)}


def test_two_modes():
    network = read_network([("p", "x"), ("q", "x")], bipartite=True)
    assert (network.ids, network.n_mode1, network.n_pairs) == (list("pqx"), 2, 2)
    with pytest.raises(InputError, match="within a mode, such as a, b"):
        read_network([("a", "b")], nodes={"id": list("abc"), "m": [1, 1, 2]}, bipartite="m")
    with pytest.raises(InputError, match="mode of these nodes: b"):
        read_network([("a", "b"), ("b", "c")], bipartite=True)


def test_unobserved_pairs_replace_ties():
    network = small(missing=[("a", "b"), ("f", "a")])
    assert (ties(network), ties(network, "missing")) == (pairs("b-c d-e"), pairs("a-b f-a"))
    assert ties(small(missing=np.eye(6, k=5)), "missing") == pairs("a-f")
    assert ties(small(missing=[])) == ties(small())
    with pytest.raises(InputError, match=r"missing.*'z'"):
        small(missing=[("a", "z")])


def test_any_value_of_any_option_is_used_or_refused():
    values = [
        0,
        2,
        -1.5,
        np.nan,
        True,
        "",
        "x",
        "a\0b",
        [],
        [1],
        [[1]],
        {},
        {"grade": 1},
        {"grade": {}},
        object(),
    ]
    values += [
        np.zeros(3),
        np.zeros((0, 2)),
        pd.DataFrame(),
        pd.Series([1]),
        nx.Graph(),
        {"file": "x", "y": 1},
    ]
    base = {"file": [("a", "b")], "nodes": {"id": list("ab"), "grade": [1, 2]}, "directed": True}
    outcomes = set()
    for option in ["file", *read_network.__kwdefaults__]:
        for value in values:
            try:
                outcomes.add(read_network(**base | {option: value}).n_edges <= 1)
            except InputError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}
