import csv
import os
import tomllib
from collections import Counter, defaultdict
from math import exp
from pathlib import Path

import numpy as np
import pytest

import ergmkit as ek
from ergmkit.testing import check_term

SPECS = Path(__file__).parents[3] / "specs"
MODEL = tomllib.loads((SPECS / "supreme-court.toml").read_text())["model"]
needs_data = pytest.mark.skipif("ERGMKIT_DATA" not in os.environ, reason="ERGMKIT_DATA is not set")


def count_statistics(cases, citations, overrulings, last):
    """The 14 statistics, from their definitions. `cases` has a row of text for each id."""
    cited, received = defaultdict(set), Counter(j for _, j in citations)
    for i, j in citations:
        cited[i].add(j)
    term = {id: int(row["term"]) for id, row in cases.items()}
    overruled = Counter(j for i, j in overrulings if i in cases)

    def over_citations(value):
        return sum(value(i, j) for i, j in citations)

    def of_receiver(column):
        return over_citations(lambda i, j: float(cases[j][column]))

    def same(column):
        return over_citations(lambda i, j: cases[i][column] == cases[j][column] != "")

    def geometric(decay, count):
        return exp(decay) * (1 - (1 - exp(-decay)) ** count)

    return [
        len(citations),
        over_citations(lambda i, j: i in cited[j]) / 2,
        over_citations(lambda i, j: len(cited[j]) * (term[j] != last)),
        over_citations(
            lambda i, j: term[i] != term[j] and any(term[k] != term[i] and j in cited[k] for k in cited[i])
        ),
        sum(geometric(1, count) for count in received.values()),
        over_citations(lambda i, j: geometric(0.15, len(cited[i] & cited[j]))),
        over_citations(lambda i, j: abs(float(cases[i]["mq_median"]) - float(cases[j]["mq_median"]))),
        over_citations(lambda i, j: abs(term[i] - term[j])),
        over_citations(lambda i, j: (term[i] - term[j]) ** 2),
        of_receiver("mq_range"),
        of_receiver("majority_votes"),
        over_citations(lambda i, j: overruled[j]),
        same("opinion_writer"),
        same("issue_area"),
    ]


def rows_of(name):
    with (Path(os.environ["ERGMKIT_DATA"]) / "scotus" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_changes_match_the_direct_count():
    assert "matches its direct count" in check_term("different_term_transitivity", trials=500)[0]


@needs_data
def test_the_statistics_of_1990_match_a_direct_count():
    cases = {row["id"]: row for row in rows_of("nodes") if 1946 <= int(row["term"]) <= 1990}
    citations, overrulings = (
        [tuple(row.values()) for row in rows_of(name)] for name in ("edges", "overruled")
    )
    citations = [(i, j) for i, j in citations if i in cases and j in cases]
    found = ek.statistics(ek.read_network(dataset="supreme-court"), MODEL["formula"])
    assert list(found.values()) == pytest.approx(count_statistics(cases, citations, overrulings, 1990))


@needs_data
@pytest.mark.parametrize(
    ("term", "cases", "free_pairs", "free_citations"),
    [(1950, 1974, 195_327, 649), (1990, 7884, 1_016_907, 2195), (2000, 8796, 703_600, 826)],
)
def test_only_the_last_terms_citations_are_free(term, cases, free_pairs, free_citations):
    network = ek.read_network(dataset={"name": "supreme-court", "term": term, "first": 1937})
    model = ek.fit(network, "edges", constraints=MODEL["constraints"]).model
    assert (network.n_nodes, model.space.size, model.n_free_ties) == (cases, free_pairs, free_citations)


@needs_data
def test_the_independent_model_matches_a_logistic_regression():
    formula = "edges + absdiff('mq_median')" + MODEL["formula"].partition("absdiff('mq_median')")[2]
    fit = ek.fit(ek.read_network(dataset="supreme-court"), formula, constraints=MODEL["constraints"])
    regression = [-5.234, 0.100, -0.062, 0.0004, 0.000, -0.092, 0.938, 0.610, 1.858]
    assert fit.params == pytest.approx(regression, abs=6e-4)


def test_absent_data_and_bad_options_are_explained(monkeypatch):
    monkeypatch.delenv("ERGMKIT_DATA", raising=False)
    with pytest.raises(ek.InputError, match="set ERGMKIT_DATA"):
        ek.read_network(dataset="supreme-court")
    with pytest.raises(ek.InputError, match="Did you mean 'term'"):
        ek.read_network(dataset={"name": "supreme-court", "trem": 1990})
    with pytest.raises(ek.InputError, match="from 1937 to 2015"):
        ek.read_network(dataset={"name": "synthetic-citations", "cases": 800, "term": 2016})


def test_the_synthetic_network_is_seeded_and_cites_no_later_term():
    spec = tomllib.loads((SPECS / "synthetic-citations.toml").read_text())
    first, again = (ek.read_network(**spec["network"]) for _ in range(2))
    other = ek.read_network(dataset={"name": "synthetic-citations", "seed": 2})
    assert spec["model"] == MODEL
    assert first.n_nodes == 10_020
    assert np.array_equal(first.edges, again.edges)
    assert not np.array_equal(first.edges, other.edges)
    assert (np.diff(first.attribute("term").values[first.edges]) <= 0).all()
    assert min(ek.statistics(first, MODEL["formula"]).values()) > 0
