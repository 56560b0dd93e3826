"""Bundled and downloaded networks. Downloads come from a server that the test starts on loopback."""

import http.server
import threading

import numpy as np
import pytest
from cases import data_folder
from named_ties import notes

from ergmkit.errors import InputError
from ergmkit.network import datasets


@pytest.mark.parametrize("name", datasets.names())
def test_each_data_set_is_as_listed(name):
    entry = datasets.info(name)
    if not entry.bundled:
        data_folder(name)
    network = datasets.load(name)
    assert repr(network) == f"<Network: {entry.kind}, {entry.n_nodes:,} nodes, {entry.n_edges:,} ties>"
    assert entry.credit in notes(network)
    assert entry.credit in datasets.describe()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The files that the server has, by name."""
    files = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            content = files.get(self.path.rpartition("/")[2], b"")
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(datasets, "DOWNLOAD_ROOT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ERGMKIT_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield files
        server.shutdown()


def rebuilt_originals(name, network):
    """The Pajek file and the column of codes. Their pinned checksums show that they are the originals."""
    rows = "".join(f"{tail} {head}\r\n" for tail, head in network.edges + 1)
    if name == "polblogs":
        vertices = "".join(f'{id} "{id}"\r\n' for id in network.ids)
        codes = "".join(f"{int(side != 'liberal')}\r\n" for side in network.attribute("leaning").values)
        return [f"*Vertices 1490\r\n{vertices}*Arcs\r\n{rows}", f"value\r\n{codes}"]
    codes = ("NA" if code is None else code for code in network.attribute("cellular_component").tolist())
    return [
        "*Vertices 11517\r\n*Edges\r\n" + rows,
        "cellularComponent\n" + "".join(f"{code}\n" for code in codes),
    ]


@pytest.mark.parametrize("name", ["lazega", "mesa", "magnolia", "desert", "dixon", "polblogs", "hippie"])
def test_a_download_equals_the_tables_and_is_kept(served, monkeypatch, name):
    data_folder(name)
    expected, originals = datasets.load(name), datasets.info(name).originals
    if name in ("polblogs", "hippie"):
        contents = [text.encode() for text in rebuilt_originals(name, expected)]
    else:
        contents = [(data_folder("../files/originals") / file.name).read_bytes() for file in originals]
    served.update(zip((file.name for file in originals), contents, strict=True))
    monkeypatch.delenv("ERGMKIT_DATA")
    network = datasets.load(name)
    assert (network.ids, network.directed) == (expected.ids, expected.directed)
    assert np.array_equal(network.edges, expected.edges)
    for column, attribute in expected.attributes.items():
        assert network.attribute(column).tolist() == attribute.tolist()
    if name == "lazega":
        served.clear()
        assert datasets.load(name).n_edges == 115


def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(served, monkeypatch, tmp_path):
    monkeypatch.delenv("ERGMKIT_DATA", raising=False)
    with pytest.raises(
        InputError, match=rf"(?s)failed.*faux\.mesa\.high\.RData.*{tmp_path.name}.*ERGMKIT_DATA"
    ):
        datasets.load("mesa")
    served["faux.mesa.high.RData"] = b"something else"
    with pytest.raises(InputError, match="checksum"):
        datasets.load("mesa")
    assert not list(tmp_path.iterdir())


def test_a_misspelt_name():
    with pytest.raises(InputError, match="Did you mean 'ecoli'"):
        datasets.load("e.coli")
