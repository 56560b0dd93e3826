"""Attributes, their transformations and the choice of levels."""

import math
import re

import numpy as np
import pandas as pd
import pytest

from ergmkit.binding import bind_terms
from ergmkit.errors import InputError
from ergmkit.model import build_model, statistics
from ergmkit.network import read_network
from ergmkit.terms import TERMS

TIES = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")]
NODES = {
    "id": list("abcde"),
    "race": ["White", "Hisp", "Hisp", "Black", "Hisp"],
    "grade": [10, 7, 7, 8, 10],
    "club": ["x", None, None, "x", "x"],
    "age": [1.5, None, 2, 3, 4],
}
NETWORK = read_network(TIES, nodes=NODES, directed=False)


def counts(formula, network=NETWORK):
    return {name.rpartition(".")[2]: value for name, value in statistics(network, formula, TERMS).items()}


@pytest.mark.parametrize(
    ("arguments", "levels"),
    [
        ("", ["8", "10"]),
        ("levels=NULL", ["7", "8", "10"]),
        ("base=0", ["7", "8", "10"]),
        ("base=2", ["7", "10"]),
        ("levels=c(3, 1)", ["10", "7"]),
        ("levels=-(1:2)", ["10"]),
        ("levels='8'", ["8"]),
        ("levels=I(c(8, 7))", ["8", "7"]),
        ("levels=[True, False, True]", ["7", "10"]),
        ("levels=-SMALLEST", ["7", "10"]),
        ("reference=10", ["7", "8"]),
        ("reference='8'", ["7", "10"]),
    ],
)
def test_choosing_levels(arguments, levels):
    ends = {"7": 5, "8": 2, "10": 3}
    assert list(counts(f"nodefactor('grade', {arguments})").items()) == [
        (level, ends[level]) for level in levels
    ]


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        ("nodefactor('race')", "the reference level is Black."),
        ("nodefactor('race', reference='Hisp')", "the reference level is Hisp."),
        ("nodefactor('race', levels=2)", "the reference levels are Black, White."),
        ("nodefactor('race', levels=TRUE)", ""),
        ("nodemix('race')", "the reference cell is Black.Black."),
        ("sociality", "the reference node is a."),
    ],
)
def test_the_reference_is_noted(formula, note):
    assert bind_terms(formula, NETWORK, TERMS)[0].note == note


def test_an_ordered_category_keeps_its_order():
    nodes = pd.DataFrame(NODES)
    nodes["race"] = pd.Categorical(nodes["race"], ["White", "Other", "Hisp", "Black"], ordered=True)
    network = read_network(TIES, nodes=nodes, directed=False)
    assert list(counts("nodefactor('race')", network).items()) == [("Hisp", 6), ("Black", 2)]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("nodefactor('race', levels='hisp')", "race has Black, Hisp, White. Did you mean 'Hisp'?"),
        ("nodefactor('race', reference='Asian')", "no such level"),
        ("nodefactor('grade', levels=8)", "write '8' in quotes"),
        ("nodefactor('grade', levels=c(1, -2))", "cannot be mixed"),
        ("nodefactor('grade', levels=c(1, 1))", "twice"),
        ("nodefactor('grade', levels=c(TRUE, FALSE))", "2 flags were given for 3 levels"),
        ("nodefactor(~grade > 0)", "no level is left"),
        ("nodecov('race')", "race holds text"),
        (
            "nodematch('club')",
            'club is missing for nodes b, c. Fill in the values, or set missing_values = {"club"',
        ),
        ("nodematch(c('race', 'club'))", '"unmatched"'),
        ("nodecov(~age / 2)", "age is missing for node b"),
    ],
)
def test_messages_name_the_cause(formula, words):
    with pytest.raises(InputError, match=re.escape(words)):
        bind_terms(formula, NETWORK, TERMS)


def test_an_unmatched_value_is_in_no_level():
    network = read_network(
        TIES, nodes=NODES, directed=False, missing_values={"club": "unmatched", "age": "unmatched"}
    )
    assert counts("nodematch('club') + nodefactor('club', levels=TRUE)", network) == {"club": 1, "x": 5}
    with pytest.raises(InputError, match="age is missing for node b"):
        bind_terms("absdiff('age')", network, TERMS)


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("log(grade)", np.log(NODES["grade"])),
        ("grade/36", np.divide(NODES["grade"], 36)),
        ("-grade^2", [-100, -49, -49, -64, -100]),
        ("(grade-mean(grade))/sd(grade)", (np.array(NODES["grade"]) - 8.4) / math.sqrt(2.3)),
        ('ifelse(race=="Hisp",0,grade)', [10, 0, 0, 8, 0]),
        ("as.numeric(factor(grade))", [3, 1, 1, 2, 3]),
        ('race%in%c("Black","White")&grade>8', [1, 0, 0, 0, 0]),
    ],
)
def test_transformations(expression, values):
    found = statistics(NETWORK, f"nodecov(~{expression})", TERMS)
    assert found == {f"nodecov.{expression}": pytest.approx(np.dot(values, [2, 2, 3, 2, 1]))}


def test_a_curved_term_is_bound_again_at_its_decays():
    curved = build_model(NETWORK, "edges + F(~gwesp, ~edges) + gwdegree(1, fixed=FALSE)", TERMS)
    assert [(curve.weight, curve.slope, curve.decay) for curve in curved.curves] == [(1, 2, 0.5), (3, 4, 1)]
    fixed = build_model(NETWORK, "gwesp(0.2, TRUE) + gwdegree(2, TRUE)", TERMS)
    np.testing.assert_allclose(curved.with_decays([0.2, 2]).observed[[1, 3]], fixed.observed)


def test_statistics_of_one_name_are_all_reported():
    found = statistics(NETWORK, "nodematch('race', levels=1) + nodematch('race', levels=2)", TERMS)
    assert found == {"nodematch.race": 0, "nodematch.race (2)": 1}
