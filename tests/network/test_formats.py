"""Graph files as other programs save them, against those programs' own graphs."""

import json
import random
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pytest
from cases import data_folder
from named_ties import as_set, column, pairs, ties

from ergmkit.errors import InputError
from ergmkit.network import network_from_document, network_to_document, read_network

FROM_R = Path(__file__).parent / "files"
NAMES = ["Ann", "Bob Lee", "José", "007", "a&b <c>", "7", "Eve", "Isolate"]


def sample_graph(directed):
    graph = nx.gnm_random_graph(len(NAMES) - 1, 11, seed=1, directed=directed)
    graph.add_node(len(NAMES) - 1)
    for node in graph:
        graph.nodes[node].update(size=node / 4, team="xy"[node % 2])
    nx.set_edge_attributes(graph, 2.5, "weight")
    return nx.relabel_nodes(graph, dict(enumerate(NAMES)))


def write_with_igraph(graph, path, format):
    other = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    if format == "pajek":
        other.vs["id"] = other.vs["name"]
    other.write(path, format)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("program", ["networkx", "igraph"])
@pytest.mark.parametrize("format", ["graphml", "gml", "pajek"])
@pytest.mark.filterwarnings("ignore")
def test_files_from_graph_libraries(tmp_path, format, program, directed):
    graph, path = sample_graph(directed), str(tmp_path / "no_extension")
    if program == "networkx":
        getattr(nx, f"write_{format}")(graph, path)
    else:
        write_with_igraph(graph, path, format)
    network = read_network(path)
    assert (network.ids, network.directed, ties(network)) == (NAMES, directed, as_set(graph.edges, directed))
    if (format, program) != ("pajek", "igraph"):
        assert column(network, "team") == dict(graph.nodes(data="team"))
    if format != "pajek":
        assert column(network, "size") == dict(graph.nodes(data="size"))


@pytest.mark.parametrize("format", ["graphml", "gml", "pajek"])
@pytest.mark.filterwarnings("ignore")
def test_two_modes_from_igraph(tmp_path, format):
    graph = igraph.Graph.Bipartite([0, 1, 0, 1, 0], [(0, 1), (2, 1), (2, 3)])
    graph.vs["name"] = graph.vs["id" if format == "pajek" else "label"] = list("axbyc")
    graph.write(path := str(tmp_path / "file"), format)
    network = read_network(path)
    assert (network.ids, network.n_mode1, ties(network)) == (list("abcxy"), 3, pairs("a-x b-x b-y", False))


GRAPHML = (
    '<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/><node id="c"/>{}</graph></graphml>'
)
THREE = '*Vertices 3\n1 "a" 0.1 0.2 0.5 ic Red\n2 b\n3 "c"\n'
BY_HAND = [
    (GRAPHML.format('<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>'),
     "a-b b-c c-b"),
    ('graph [ directed 1 node [ id 5 label "a" graphics [ x 1e-05 ] ] node [ id 2 label "b" ] # why\n'
     "edge [ source 5 target 2 ] edge [ source 5 target 2 ] ]", "a-b"),
    ("% note\n*Network x\n" + THREE + "*Arcs\n1 2 1 c Blue\n*Edges\n2 3\n", "a-b b-c c-b"),
    (THREE + "*Arcslist\n1 2 3\n3\n*Edgeslist\n", "a-b a-c"),
    (THREE + "*Matrix\n0 1 0\n0 0 2.5\n0.0 0 0\n", "a-b b-c"),
    (THREE + "*Arcs\n*Edges\n1 2\n", "undirected a-b"),
    ("*Vertices 3 2\n*Matrix\n1\n1\n", "undirected 1-3 2-3"),
    ("dl n = 3 format = fullmatrix\nlabels:\na,b,c\ndata:\n0 1 0 0 0\n1 0 0 0", "a-b b-c"),
    ("DL N=3\nLABELS EMBEDDED\nDATA:\n a b c\na 0 1 0\nb 0 0 1\nc 0 0 0", "a-b b-c"),
    ('DL\nN=3\nFORMAT = FULLMATRIX DIAGONAL ABSENT\nROW LABELS:\n"a"\n"b"\n"c"\n'
     'COLUMN LABELS:\n"a"\n"b"\n"c"\nDATA:\n1 0\n0 1\n0 0', "a-b b-c"),
    ("dl n=3 format=lowerhalf\ndata:\n0\n1 0\n0 1 0", "undirected 1-2 2-3"),
    ("dl n=3 format=upperhalf diagonal=absent\ndata:\n0 1\n1", "undirected 1-3 2-3"),
    ("dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b 2\nB c 1\nc a 0", "a-b b-c"),
    ("dl n=3, format=nodelist1\nlabels:\na b c\ndata:\n1 2 3\n3 1", "a-b a-c c-a"),
    ("dl nr=2 nc=3\nrow labels:\na b\ncol labels:\nx y z\ndata:\n1 0 1\n0 1 0", "undirected a-x a-z b-y"),
    ("dl nr=2 nc=2 format=edgelist2\nlabels embedded\ndata:\na x\nb x\nb y", "undirected a-x b-x b-y"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), BY_HAND)
def test_the_dialects_of_each_format(saved, text, expected):
    network, directed = read_network(saved(text, "file.txt")), not expected.startswith("undirected")
    assert (network.directed, ties(network)) == (
        directed,
        pairs(expected.removeprefix("undirected"), directed),
    )


@pytest.mark.parametrize(
    "text",
    [
        "DL N=3 NM=2\nLEVEL LABELS:\nlikes\nhelps\nDATA:\n0 1 0 0 0 0 0 0 0\n0 0 0 0 0 1 0 0 0",
        "DL N=3 NM=2 FORMAT=EDGELIST1\nMATRIX LABELS:\nlikes,helps\nDATA:\n1 2\n!\n2 3\n",
        '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "helps"\n2 3\n',
        "*Network likes\n*Vertices 3\n*Arcs\n1 2\n*Network helps\n*Vertices 3\n*Arcs\n2 3\n",
    ],
)
def test_one_of_several_relations_is_chosen(saved, text):
    with pytest.raises(InputError, match=r"likes, helps.*object="):
        read_network(saved(text))
    assert ties(read_network(saved(text), object="helps")) == pairs("2-3")


def test_a_pajek_project_brings_its_partitions(saved):
    network = read_network(saved(THREE + "*Edges\n1 2\n*Partition team.clu\n*Vertices 3\n1\n2\n1\n", "x.paj"))
    assert column(network, "team") == {"a": 1, "b": 2, "c": 1}


PEOPLE = ["Ann", "Bob Lee", "José", "007", "Eve"]
FRIENDS = {(PEOPLE[tail], PEOPLE[head]) for tail, head in [(0, 1), (1, 0), (1, 2), (2, 3), (3, 0)]}


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("friends.rds", None),
        ("study.RData", "friends"),
        ("study.RData", "waves$first"),
        ("study.RData", "adjacency"),
        ("write_csv_matrix.csv", None),
        ("write_csv_mangled.csv", None),
        ("write_table_matrix.txt", None),
    ],
)
def test_networks_saved_by_r(file, name):
    network = read_network(FROM_R / file, object=name)
    assert (network.ids, ties(network), ties(network, "missing")) == (PEOPLE, FRIENDS, pairs("Ann-José"))


def test_statnet_attributes_and_modes():
    network = read_network(FROM_R / "friends.rds")
    assert {name: found.tolist() for name, found in network.attributes.items()} == {
        "vertex.names": PEOPLE,
        "age": [31, 45, None, 28, 52],
        "score": [0.5, None, 1.25, -2, 3],
        "group": ["a", "b", None, "a", "b"],
        "member": [True, False, True, None, False],
    }
    assert network.dyad_values("distance").at(np.array([[1, 4]])) == 10
    for file in ("events.rda", "write_csv_two_mode.csv"):
        events = read_network(FROM_R / file)
        assert (events.n_mode1, events.to_numpy().tolist()) == (3, [[1, 1], [0, 1], [1, 0]])
    assert read_network(FROM_R / "study.RData", object="empty").to_numpy().tolist() == [[0] * 3] * 3
    with pytest.raises(InputError, match=r"friends.*object="):
        read_network(FROM_R / "study.RData")


def test_tables_saved_by_r():
    for file in ("write_table_ties.txt", "write_csv2_ties.csv"):
        network = read_network(FROM_R / file, nodes=FROM_R / "write_csv2_nodes.csv", directed=True)
        assert (ties(network), column(network, "score")["José"]) == (FRIENDS, 1.25)
    workspace = FROM_R / "study.RData"
    network = read_network(
        workspace, object="ties", nodes={"file": workspace, "object": "nodes"}, directed=True
    )
    assert (ties(network), network.attribute("rank").order) == (FRIENDS, ("low", "mid", "high"))
    assert ties(read_network(FROM_R / "write_csv_unnamed.csv")) == pairs("1-2 2-1 2-3 3-4 4-1")


def test_published_files():
    folder = data_folder("../files")
    for file, entry in json.loads((folder / "expected.json").read_text()).items():
        for name, expected in entry.get("objects", {None: entry}).items():
            network = read_network(folder / file, object=name)
            found = {"nodes": network.n_nodes, "edges": network.n_edges, "directed": network.directed}
            assert found.items() <= expected.items(), file
            assert set(expected.get("node_attributes", ())) <= set(network.attributes)
            assert any("Weights" in note for note in network.notes) == expected.get("weighted", False)


def damaged(content, rng):
    pieces = [
        b"",
        b"\n",
        b",",
        b";",
        b" ",
        b'"',
        b"0",
        b"-1",
        b"NA",
        b"1e999",
        b"[",
        b"]",
        b"*",
        b"<",
        b"\xff",
    ]
    pieces += [b"#", b":", b"99999", b"\xc2\xb2", b"\t", b"!", b"."]
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([*pieces, content[other : other + 12]])
        content = content[:start] + piece + content[start + rng.choice([0, 1, 1, 2, 8, 1000]) :]
    return content


def test_a_damaged_file_is_read_or_refused(saved):
    rng, outcomes = random.Random(1), set()
    samples = [text.encode() for text, _ in BY_HAND]
    samples += 2 * [file.read_bytes() for file in sorted(FROM_R.glob("write_*"))]
    samples += 3 * [b"id,x\na,1\nb,2\nc,3\n", b"from,to,weight\na,b,1\nb,c,2\n", b"0 1 1\n1 0 0\n1 0 0\n"]
    for _ in range(1500):
        file = saved(damaged(rng.choice(samples), rng), "file.txt")
        base = {"file": [("a", "b"), ("b", "c")], "nodes": list("abc"), "directed": rng.random() < 0.5}
        options = rng.choice(
            [
                {"file": file},
                {"file": file, "directed": True},
                {"file": file, "bipartite": True},
                {"file": file, "format": "matrix", "symmetrize": "strong"},
                base | {rng.choice(["file", "nodes", "missing"]): file},
                base | {"dyad_covariates": {"x": file}},
            ]
        )
        try:
            network = read_network(**options)
            for name in network.dyad_covariates:
                network.dyad_values(name)
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert ties(network_from_document(network_to_document(network))) == ties(network)
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("name", ["x.xlsx", "x.RData", "x.rds", "x.csv.gz", "x.graphml", "x.xls"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(InputError, match=name):
        read_network(saved(b"PK\x03\x04 rubbish", name))
