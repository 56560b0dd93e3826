"""The output folder and its page."""

import csv
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from doors import NETWORK, NODES, ergmkit, write_spec

import ergmkit as ek
from ergmkit.network import Network
from ergmkit.report.drawing import MOST_NODES, _part, layout
from ergmkit.report.methods import REFERENCES

LEVELS = ["<script>", "a_b&c", "=1+1", "$x^$"]
TITLE = "title = '</title><script>'\n"


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(1)
    ids = [f"{LEVELS[i % 4]}{i}" for i in range(16)]
    nodes = "id,g\n" + "".join(f"{id},{LEVELS[i % 4]}\n" for i, id in enumerate(ids))
    edges = "source,target\n" + "".join(
        f"{a},{b}\n" for a in ids for b in ids if a < b and rng.random() < 0.3
    )
    models = "[models.'=1+1']\nformula = 'edges'\n"
    models += "[models.'<script>']\nformula = \"nodefactor('g', levels=TRUE)\"\n"
    models += "[gof]\nn = 20\nstatistics = ['model']\n[tie_probabilities]"
    done = ergmkit("run", write_spec(folder, TITLE + NETWORK + models, nodes, edges), "--out", folder / "out")
    assert done.status == 0, done.err
    return folder / "out"


def test_the_page_is_self_contained_and_names_stay_text(out):
    page = Parsed((out / "report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert "</title><script>" in page.text
    assert all(f"nodefactor.g.{level}" in page.text for level in LEVELS)
    assert all(link.startswith(("#", "data:image/png")) for link in page.links)
    assert sum(link.startswith("data:") for link in page.links) == len(list(out.glob("figures/*.png"))) >= 4
    assert "exact maximum likelihood" in page.text


def test_no_cell_of_a_csv_file_is_a_formula(out):
    cells = [
        cell
        for file in out.glob("tables/*.csv")
        for row in csv.reader(file.read_text(encoding="utf-8-sig").splitlines())
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_latex_is_escaped(out):
    text = (out / "tables/models.tex").read_text(encoding="utf-8")
    assert r"nodefactor.g.a\_b\&c" in text
    assert r"\textless{}script\textgreater{}" in text


def test_without_matplotlib_the_report_says_how_to_get_figures(tmp_path, monkeypatch):
    for module in ("matplotlib", "matplotlib.figure"):
        monkeypatch.setitem(sys.modules, module, None)
    done = ergmkit("run", write_spec(tmp_path), "--out", tmp_path / "out")
    assert done.status == 0
    assert "pip install" in done.err
    assert "nodematch.g" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_python_writes_the_same_report_and_cites_what_was_used(tmp_path):
    net = ek.read_network(dataset="sampson")
    fit = ek.fit(net, "edges + mutual", seed=1, loglik=True)
    text = Parsed(ek.write_report(fit, tmp_path, odds=fit.odds_ratios(0.1)).read_text(encoding="utf-8")).text
    cited = {key for key, reference in REFERENCES.items() if reference in text}
    assert cited == {"Geyer & Thompson 1992", "Hunter & Handcock 2006", "Gelman & Meng 1998"}
    assert re.search(r"Odds ratio\s*5%\s*95%", text)
    assert ek.load(tmp_path, network=net).params.tolist() == fit.params.tolist()


def test_the_layout_keeps_tied_nodes_near():
    ring = np.column_stack([np.arange(100), np.arange(1, 101) % 100])
    points = layout(100, ring)
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    assert gaps[tuple(ring.T)].mean() < 0.25 * gaps.mean()


def test_a_large_network_is_drawn_in_part():
    path = np.column_stack([np.arange(9999), np.arange(1, 10_000)]).astype(np.int32)
    nodes, ties = _part(Network([str(i) for i in range(10_000)], path, directed=False))
    assert (len(nodes), len(ties)) == (MOST_NODES, MOST_NODES - 1)
    assert (abs(np.diff(nodes[ties])) == 1).all()


def test_letters_that_the_font_lacks_get_one_notice(tmp_path):
    spec = write_spec(tmp_path, nodes=NODES.replace(",a,", ",東京,").replace(",b,", ",_b,"))
    done = ergmkit("run", spec, "--out", tmp_path / "out")
    assert (done.status, done.err.count("font lacks")) == (0, 1)
    assert "東京" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
