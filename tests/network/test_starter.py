"""The spec that `ergmkit init` writes."""

import networkx as nx
import pytest
import tomli

from ergmkit.errors import InputError
from ergmkit.network import datasets, read_network
from ergmkit.spec.starter import starter_spec, write_starter


def starter(name, folder):
    datasets.load(name).write(folder / "net.csv")
    return tomli.loads(starter_spec(folder / "net.csv"))


def test_the_node_table_is_found_and_gives_the_model(tmp_path):
    spec = starter("sampson", tmp_path)
    assert spec["network"] == {"file": "net.csv", "directed": True, "nodes": "net.nodes.csv"}
    terms = spec["model"]["formula"].split(" + ")
    assert terms[:4] == ["edges", "mutual", "nodematch('cloisterville')", "nodematch('group')"]
    assert "nodematch('group3')" not in terms  # Its groups are those of `group` again.


def test_two_modes_get_their_own_terms(tmp_path):
    datasets.load("bipartite_synthetic").write(file := tmp_path / "net.graphml")
    formula = tomli.loads(starter_spec(file))["model"]["formula"]
    assert "b1factor('group')" in formula
    assert "node" not in formula


def test_an_open_choice_is_made_and_marked(saved):
    text = starter_spec(saved('*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "helps"\n2 3\n', "two.net"))
    assert tomli.loads(text)["network"]["object"] == "likes"
    assert "CHECK THIS: the file holds likes, helps" in text


def test_settings_and_another_folder(saved, tmp_path):
    file = saved("from,to\né,b\nb,c\n".encode("cp1252"))
    spec, text = write_starter(file, tmp_path / "specs" / "a.toml", ["encoding=cp1252", "directed=true"])
    keys = tomli.loads(spec.read_text(encoding="utf-8"))["network"]
    assert keys == {"file": "../data.csv", "encoding": "cp1252", "directed": True}
    assert read_network(**keys | {"file": spec.parent / keys["file"]}).n_edges == 2
    with pytest.raises(InputError, match="exists"):
        write_starter(file, spec, ["encoding=cp1252"])
    assert spec.read_text(encoding="utf-8") == text


def test_names_in_the_data_cannot_add_keys(tmp_path):
    graph = nx.path_graph(6)
    nx.set_node_attributes(graph, dict(enumerate(["a\nseed = 2"] * 3 + ["b"] * 3)), 'x"y')
    nx.write_graphml(graph, file := tmp_path / "net.graphml")
    assert tomli.loads(starter_spec(file)) == {
        "seed": 1,
        "network": {"file": "net.graphml"},
        "model": {"formula": "edges + nodematch('x\"y')"},
    }
