"""Wrong terms are caught, with the cause and a small graph, by the full check and before a fit."""

import re

import numpy as np
import pytest
from doors import ergmkit, write_spec

import ergmkit as ek
from ergmkit.contracts import BoundTerm, Term
from ergmkit.terms.kernels.pairs import Constant
from ergmkit.testing import check_term

KARATE = ek.read_network(dataset="karate")


def stars(graph, i, j):
    return graph.degree(i) + graph.degree(j)


def count_stars(ties):
    return (ties.sum(0) * (ties.sum(0) - 1)).sum() / 2


def popular_ends(graph, i, j):
    """Of the sum over ties of the product of the degrees, which depends on the neighbours' degrees."""
    around = [*graph.neighbours(i), *graph.neighbours(j)]
    return (graph.degree(i) + 1) * (graph.degree(j) + 1) + sum(map(graph.degree, around))


WRONG = {
    "sign": (lambda graph, i, j: -stars(graph, i, j), {"count": count_stars}, "The sign is wrong", 1),
    "forgotten end": (lambda graph, i, j: graph.degree(i), {}, "order in which the ties are toggled", 1),
    "forgotten case": (lambda graph, i, j: min(graph.shared_partners(i, j), 1), {}, "case is missing", 4),
    "node": (lambda graph, i, j: 0 * graph.degree(i - 1), {}, "there is no node -1", 0),
    "index": (lambda graph, i, j: [0, 1, 2][graph.degree(i)] * 0, {}, "list index out of range", 3),
    "width": (lambda graph, i, j: (1, 2), {}, "returned 2 values", 0),
    "empty": (stars, {"count": count_stars, "empty": 3}, "Set `empty`", 0),
    "bound": (stars, {"upper": 2}, "past its declared bound of 2", 2),
    "pair reach": (stars, {"reach": "pair"}, "declares the reach 'pair'", 1),
    "partners reach": (stars, {"reach": "partners"}, "declares the reach 'partners'", 1),
    "degrees reach": (popular_ends, {"reach": "degrees"}, "declares the reach 'degrees'", 2),
    "classes": (lambda graph, i, j: i + j, {"exchangeable": True}, "exchangeable", 0),
    "count": (stars, {"count": lambda ties: ties[99]}, "direct count raised IndexError", 0),
}


@pytest.mark.parametrize(("function", "options", "words", "fewest_ties"), WRONG.values(), ids=WRONG)
def test_a_wrong_term_is_caught(function, options, words, fewest_ties):
    ek.term(function, name="wrong", networks="undirected", compile=False, **options)
    with pytest.raises(AssertionError, match=f"the term wrong fails its check: .*{words}") as caught:
        check_term("wrong")
    assert re.search("ties: (.*)", str(caught.value))[1].count(" - ") == fewest_ties
    for formula in ("edges + wrong", "edges + Sum(~wrong + triangle, 'both')"):
        with pytest.raises(ek.InputError, match=words):
            ek.fit(KARATE.induced(np.arange(30)), formula, estimator="mple")


def test_right_terms_pass_with_their_tightest_promises():
    options = {"networks": "undirected", "compile": False, "lower": 0, "exchangeable": True}
    assert check_term(ek.term(stars, count=count_stars, reach="degrees", **options)) == [
        "stars matches its direct count in 200 undirected graphs."
    ]
    assert "no direct count" in check_term(ek.term(popular_ends, **options), trials=40)[0]


def test_a_large_network_is_counted_on_a_few_nodes_where_the_term_allows():
    ek.term(lambda graph, i, j: -stars(graph, i, j), name="negated", count=count_stars, compile=False)
    with pytest.raises(ek.InputError, match="The sign is wrong"):
        ek.statistics(KARATE, "negated")
    sizes = np.arange(KARATE.n_nodes)
    options = {"count": lambda ties: sizes @ ties.sum(0), "compile": False}
    ek.term(lambda graph, i, j: sizes[i] + sizes[j], name="sized", **options)
    assert ek.statistics(KARATE, "sized") == {"sized": KARATE.edges.sum()}


def test_a_fault_at_high_degrees_is_found_in_the_observed_network():
    ek.term(lambda graph, i, j: 1 + (graph.degree(i) > 12) * j, name="hub", compile=False)
    with pytest.raises(ek.InputError, match="in the observed network"):
        ek.fit(KARATE, "hub")


def test_compiled_code_that_differs_from_python_is_caught():
    ek.term(lambda graph, i, j, power=-1: 2**power, name="half")
    with pytest.raises(AssertionError, match=r"0 when compiled, but 0\.5 as plain Python"):
        check_term("half", trials=2)


def test_a_term_that_passed_is_not_checked_before_the_next_fit():
    counted = []
    ek.term(
        lambda graph, i, j: 1, name="ties", compile=False, count=lambda y: counted.append(y) or y.sum() / 2
    )
    ek.check(KARATE, "ties")
    assert counted
    counted.clear()
    ek.check(KARATE, "ties")
    assert not counted


def test_a_class_needs_no_registration_and_a_count_may_be_given():
    class Double(Term):
        def bind(self, context):
            context.require("D")
            return BoundTerm(["double"], lambda: Constant(2.0))

    check_term(Double(), count=lambda ties: 2 * ties.sum())
    with pytest.raises(AssertionError, match="is 2, but the direct count changes by 1"):
        check_term(Double, count=lambda ties: ties.sum())
    with pytest.raises(AssertionError, match="mutual is 0, but the direct count changes by 1"):
        check_term("edges + mutual", count=lambda ties: [ties.sum(), ties.sum()])


def test_the_command(tmp_path):
    passed = ergmkit("check-term", "nodematch('any') + edgecov('thing')", "--trials", 20)
    assert (passed.status, passed.out.count("bipartite")) == (0, 2)
    assert ergmkit("check-term", "nodefactor('g', levels='b')", "--spec", write_spec(tmp_path)).status == 0
    assert "Did you mean 'triangle'" in ergmkit("check-term", "triangel").err

    @ek.term(compile=False)
    def lopsided(graph, i, j, x: ek.NodeNumbers):
        return graph.degree(i) * x[i]

    failed = ergmkit("check-term", "lopsided('size')")
    assert failed.status == 2
    assert re.search(r"ties: .*\n.*pair: .*\n +size:  \d: \d", failed.err)
