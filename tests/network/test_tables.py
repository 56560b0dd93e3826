"""Edge lists and node tables, as people save them."""

import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from named_ties import column, notes, pairs, ties

from ergmkit import limits
from ergmkit.errors import InputError
from ergmkit.network import read_network
from ergmkit.network.vocabulary import Vocabulary

EDGE_LISTS = {
    "clean": "source,target\na,b\nb,é\né,a\n",
    "bom and crlf": "\ufeffSource,Target\r\na,b\r\nb,é\r\né,a",
    "old mac": "FROM,TO\ra,b\rb,é\ré,a\r",
    "swapped columns": "year,to,from\n1,b,a\n2,é,b\n3,a,é\n",
    "decorated names": "Source ID,Target ID\na,b\nb,é\né,a\n",
    "other names": "gene1,gene2,evidence\na,b,x\nb,é,y\né,a,z\n",
    "no header": "a,b\nb,é\né,a\n",
    "semicolons": "source;target;weight\na;b;0,5\nb;é;1.200,5\né;a;2\nb;a;0,0\n",
    "sep line": "sep=;\nsource;target\na;b\nb;é\né;a\n",
    "tabs": "source\ttarget\na\tb\nb\té\né\ta\n",
    "spaces": "# a, comment\n% another\na  b\n b é  # why\né\ta\n",
    "stray spaces": 'source , target\n a, "b" \nb\u00a0,e\u0301\né ,a \n',
    "empty rows": "\n,\nsource,target,,\n\na,b,,\n,\nb,é\né,a\n\n",
    "title": "Friends, 2019\nExported today,\n\nsource,target\na,b\nb,é\né,a\n\nSource: our survey\n",
    "index column": ",source,target\n0,a,b\n1,b,é\n2,é,a\n",
    "joined files": "source,target\na,b\nsource,target\nb,é\né,a\n",
    "networkx": "a b {}\nb é {'weight': 2.5, 'kind': 'x y'}\né a {'kind': 'z'}\nb a {'weight': 0}\n",
}


@pytest.mark.parametrize("text", EDGE_LISTS.values(), ids=EDGE_LISTS)
def test_every_spelling_gives_the_same_network(saved, text):
    network = read_network(saved(text), directed=True)
    assert (network.ids, ties(network)) == (["a", "b", "é"], pairs("a-b b-é é-a"))
    assert "isolates cannot be seen" in notes(network)


@pytest.mark.parametrize(
    ("content", "options", "message", "settled"),
    [
        ("source,target\na,é\n".encode("cp1252"), {"encoding": "cp1252"}, "line 2.*encoding=", "a-é"),
        ("source,target\na,é\n".encode("utf-16"), {"encoding": "utf-16"}, "encoding=", "a-é"),
        ("wer,wen\na,b\n", {"header": True}, "header=true", "a-b"),
        ("year,x,y,z\n1,a,b,c\n", {"source": "X", "target": "z"}, "source= and target=", "a-c"),
        ("source,target,weight\na,b,-1\nb,c,2\n", {"threshold": 0}, "a, b.*threshold", "b-c"),
        ("source,target,weight\na,b,\nb,c,2\n", {"weight": False}, "line 2.*weight=false", "a-b b-c"),
        ('source,target,weight\na,b,"1,234"\n', {"decimal": ","}, "1,234.*decimal=", "a-b"),
        ("source:target\na:b\n", {"delimiter": ":"}, "delimiter=", "a-b"),
        ("from,to,tie\na,b,1\na,c,0\na,d,0\nb,c,0\nb,d,0\nc,d,1\n", {"weight": "tie"}, "weight=", "a-b c-d"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(saved, content, options, message, settled):
    with pytest.raises(InputError, match=f"data.csv: .*{message}"):
        read_network(saved(content), directed=True)
    assert ties(read_network(saved(content), directed=True, **options)) == pairs(settled)


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        ("source,target\n1,77\n", "id\n1\n2\n", "lacks.*'77'"),
        ("source,target\n1,7\n", "id\n1\n007\n", "'7' is not '007'"),
        ("source,target\n1,2\n", "id\n1\n2\n2\n", "repeat: '2'"),
        ("source,target\n1,2\n", "id,x,x\n1,1,1\n2,1,1\n", "two columns"),
        ("source,target\n1,2\n", "id,x\n1,1\n2,1,5\n", "line 3 has more cells"),
        ("source,target\n1,2\n", "id,x\n1,1\n2,1\n,3\n", "no id"),
        ('source,target\n1,"2\n2,1\n', "id\n1\n2\n", "quotation mark"),
        ("source,target\n1,2\n2;1\n", "id\n1\n2\n", "line 3 has too few"),
        ("", "id\n1\n2\n", "empty"),
    ],
)
def test_faults_are_named(saved, edges, nodes, message):
    with pytest.raises(InputError, match=message):
        read_network(saved(edges), nodes=saved(nodes, "nodes.csv"), directed=False)


def test_direction_is_required_unless_the_file_says_it(saved):
    with pytest.raises(InputError, match="directed=true"):
        read_network(saved("source,target\n1,2\n"))
    assert read_network(saved("% asym unweighted\n1 2\n", "out.x")).directed
    assert not read_network(saved("Source,Target,Type\n1,2,Undirected\n")).directed
    two_mode = read_network(saved("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n", "out.x"))
    assert (two_mode.n_mode1, ties(two_mode)) == (2, pairs("1-2:1 1-2:2 2-2:2", False))


def test_nodes_join_by_id_and_keep_their_types(saved):
    nodes = "Our people\nname;id;zip;age;size;ok;kind\n"
    nodes += "x;7;01;3;1,5;TRUE;None\ny;007;02;.;NA;false;NA\nz;NA;03;5;2;;b\n"
    network = read_network(saved("source,target\n007,NA\n"), nodes=saved(nodes, "n.csv"), directed=False)
    assert (network.ids, ties(network)) == (["7", "007", "NA"], pairs("007-NA", False))
    assert {name: found.tolist() for name, found in network.attributes.items()} == {
        "name": ["x", "y", "z"],
        "zip": ["01", "02", "03"],
        "age": [3, None, 5],
        "size": [1.5, None, 2],
        "ok": [True, False, None],
        "kind": ["None", None, "b"],
    }


def test_the_id_column_is_the_one_that_the_ties_use(saved):
    nodes = saved("id,name\n1,Ann Lee\n2,Bob\n", "n.csv")
    network = read_network(saved("source,target\nBob,Ann Lee\n"), nodes=nodes, directed=True)
    assert column(network, "id") == {"Ann Lee": 1, "Bob": 2}
    network = read_network(saved("from,to\n1.0,1e+05\n"), nodes=saved("100000\n1\n3\n", "n"), directed=True)
    assert (network.n_nodes, ties(network)) == (3, pairs("1-100000"))


def test_what_was_done_is_noted(saved):
    file = saved("source,target,weight\na,b,3\nb,a,1\nc,c,1\nb,c,0\nc,d,NA\nd,a,2\ne,,\n")
    network = read_network(file, directed=False)
    assert (ties(network), ties(network, "missing")) == (pairs("a-b a-d", False), pairs("c-d", False))
    assert network.n_nodes == 5
    for words in ("1 repeated tie", "1 loop", "Weights were reduced", "1 pair unobserved", "only one node"):
        assert words in notes(network)
    assert ties(read_network(file, directed=False, threshold=2)) == pairs("a-b", False)


def test_a_workbook_with_sheets_for_ties_and_nodes(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Edges": [["Our survey"], [], [None, "From", "To"], [None, 1, "007"], [None, 2.0, 1]],
        "Nodes": [["id", "size"], [1, 1.234], [2, 2.345], ["007", None]],
        "Later": [["From", "To"], [2, "007"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := tmp_path / "study.xlsx")
    network = read_network(file, nodes=file, directed=True)
    assert (ties(network), column(network, "size")) == (
        pairs("1-007 2-1"),
        {"1": 1.234, "2": 2.345, "007": None},
    )
    later = read_network(file, sheet="Later", nodes={"file": file, "sheet": "Nodes"}, directed=True)
    assert ties(later) == pairs("2-007")


def test_packed_files_and_limits(saved, monkeypatch):
    file = saved(gzip.compress(b"source,target\n" + b"1,2\n2,3\n" * 500), "edges.csv.gz")
    assert ties(read_network(file, directed=True)) == pairs("1-2 2-3")
    for limit, value in {
        "MAX_FILE_BYTES": 1000,
        "MAX_TIES": 10,
        "MAX_NODES": 2,
        "MAX_MATRIX_CELLS": 99,
    }.items():
        with monkeypatch.context() as patch:
            patch.setattr(limits, limit, value)
            with pytest.raises(InputError, match="limit"):
                read_network(file, directed=True)
    with pytest.raises(InputError, match="limit"):
        read_network(saved("*Vertices 99999999999\n*Edges\n"))
    with pytest.raises(InputError, match="far more than the others"):
        read_network(saved("1,2\n" * 5000 + "1," * 5000), directed=True)


def test_a_small_file_needs_no_heavy_library():
    script = "import sys, ergmkit.network as n; n.read_network(dataset='davis'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "scipy", "networkx", "openpyxl"} & set(modules)


def test_the_vocabulary_numbers_words_as_a_dict_does():
    rng, vocabulary, seen = np.random.default_rng(1), Vocabulary(), {"": 0}
    for _ in range(20):
        cells = [
            "".join("a\0é"[letter] for letter in rng.integers(3, size=size))
            for size in rng.integers(12, size=500)
        ]
        assert vocabulary.codes(cells).tolist() == [seen.setdefault(cell, len(seen)) for cell in cells]
    assert vocabulary.words == list(seen)


def test_a_row_of_nominations_for_each_node(saved):
    expected = (list("abcd"), pairs("a-b a-c b-a"))
    survey = saved("age,id,friend1,friend2\n9,a,b,c\n9,b,NA,a\n8,d,,\n")
    others = saved("who,x1,x2,x3\na,b,c,\nb,,,a\nd,,,\n", "others.csv")
    lists = "a b c\nb a\nd\n"
    for file, options in [
        (survey, {}),
        (others, {"target": ["x1", "x2", "x3"]}),
        (saved(lists, "x.adjlist"), {}),
        (saved(lists, "x.txt"), {"format": "adjlist"}),
    ]:
        network = read_network(file, directed=True, **options)
        assert (network.ids, ties(network)) == expected
    with pytest.raises(InputError, match="adjlist"):
        read_network(saved("1 2 3\n2 1\n"), directed=True)
    with pytest.raises(InputError, match="target="):
        read_network(others, directed=True)


def test_totals_are_skipped_but_a_node_called_total_stays(saved):
    matrix = read_network(saved(",a,b,c,Total\na,0,1,1,2\nb,0,0,1,1\nc,0,0,0,0\nTotal,0,1,2,3\n"))
    assert ties(matrix) == pairs("a-b a-c b-c")
    for total, count in [(5, 2), (4, 3)]:
        nodes = saved(f"id,size\nShell,2\nEni,3\nTotal,{total}\n")
        assert read_network([("Shell", "Eni")], nodes=nodes, directed=True).n_nodes == count


def test_words_that_look_alike_are_noted(saved):
    assert "'ANN' and 'Ann'" in notes(read_network(saved("from,to\nAnn,Bob\nBob,ANN\n"), directed=True))
    assert "'red' and 'Red'" in notes(read_network([], nodes=saved("a,red\nb,Red\nc,red\n"), directed=True))
