"""Reading formulas: spellings, messages, limits and arbitrary text."""

import random
import re

import pytest

from ergmkit import limits
from ergmkit.binding import bind_terms
from ergmkit.engine.state import State
from ergmkit.errors import InputError
from ergmkit.formula import formula_text, label
from ergmkit.formula.arguments import parameters
from ergmkit.formula.expressions import FUNCTIONS
from ergmkit.model import statistics
from ergmkit.network import read_network
from ergmkit.terms import TERMS

FLORENTINE = read_network(dataset="florentine_marriage")


@pytest.mark.parametrize(
    "formula",
    [
        "flo ~ edges() + degree(d = c(1, 2)) + absdiff(attr='wealth', pow=2) + gwesp(decay=.5, fixed=T)",
        '~edges +  # the intercept\n degree([1, 2]) + absdiff("wealth", 2) + gwesp(1/2, fixed=True)',
        "edges + degree(seq(1, 2)) + absdiff(\u2018wealth\u2019, p=2L) + gwesp(alpha=5e-1, fix=TRUE)",
        "\ufeffy \u223c (edges + degree(1:2)) + absdiff(~wealth, 2) + dgwesp(0.5, TRUE)",
        formula_text(
            [
                "edges  # the intercept",
                {"name": "degree", "d": [1, 2]},
                {"name": "absdiff", "attr": "wealth", "pow": 2},
                {"name": "gwesp", "decay": 0.5, "fixed": True},
            ]
        ),
    ],
)
def test_spellings_of_one_model(formula):
    plain = "edges + degree(1:2) + absdiff('wealth', pow=2) + gwesp(0.5, fixed=TRUE)"
    assert statistics(FLORENTINE, formula, TERMS) == statistics(FLORENTINE, plain, TERMS)


def test_spelt_out_text_stays_text():
    text = "it's\\') + triangle #"
    formula = formula_text([{"name": "Label", "formula": {"name": "edges"}, "label": text, "pos": "replace"}])
    assert statistics(FLORENTINE, formula, TERMS) == {text: 20}


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.5, "0.5"), (1.0, "1"), (1e-5, "1e-05"), (1e5, "1e+05"), (1 / 3, "0.333333333333333"), (True, "TRUE")],
)
def test_values_print_as_in_r(value, text):
    assert label(value) == text


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("", "empty"),
        ("edges +", "ends after"),
        ("edges triangle", "character 7"),
        ("edges +\n nodecov('wealth)", "line 2, column 10"),
        ("edges - triangle", "not by '-'"),
        ("edges + triangel", "Did you mean 'triangle'?"),
        ("nodecov('welth')", "Did you mean 'wealth'?"),
        ("degree(1, 2, 3, 4, 5)", "c(1, 2)"),
        ("degree", "d is missing"),
        ("degree(1.5)", "whole number"),
        ("degree(-1)", "at least 0"),
        ("degree(1, bye='a')", "Did you mean 'by'?"),
        ("gwesp(0.5)", "gwesp(0.5, fixed=TRUE) to hold it at 0.5, or gwesp(0.5, fixed=FALSE)"),
        ("gwesp(fixed=TRUE)", "needs a decay"),
        ("gwesp(-1, TRUE)", "from 0 up"),
        ("offset(gwesp(0.5, FALSE))", "fixed=TRUE"),
        ("esp(1, type='XYZ')", "'OSP'"),
        ("mutual", "for directed networks, but this one is undirected"),
        ("idegree(1)", "Use degree"),
        ("edges:triangle", "triangle is not one"),
        ("F(~edges, ~triangle)", "dyad-independent"),
        ("F(~offset(edges), ~edges)", "outermost"),
        ("Sum(c(~edges, ~degree(1:2)), 'a')", "equally long"),
        ("nodecov(~system('ls'))", "system() is not among the functions"),
        ("nodecov(~__import__('os'))", "not among the functions"),
        ("nodecov(~log(priorates))", "not a finite number for nodes"),
    ],
)
def test_messages_name_the_cause(formula, words):
    with pytest.raises(InputError, match=re.escape(words)):
        bind_terms(formula, FLORENTINE, TERMS)


@pytest.mark.parametrize(
    "formula",
    [
        "(" * 50_000 + "edges" + ")" * 50_000,
        "Label(~" * 100 + "edges" + ", 'a')" * 100,
        "nodecov(~" + "-" * 5000 + "wealth)",
        "nodecov(~wealth" + "-1" * 5000 + ")",
        "edges" + " " * limits.MAX_FORMULA_LENGTH,
        "+".join(["edges"] * (limits.MAX_STATISTICS + 1)),
        "*".join(["edges"] * 30),
        "degree(0:1e12)",
        "degree(0:9e5)",
        "degree(rep(1, 1e9))",
        "cycle(1000000000)",
        "attrcov('wealth', matrix(0, 1e6, 1e6))",
        ":".join(["sociality"] * 5),
    ],
    ids=lambda formula: formula[:20],
)
def test_formulas_past_a_limit_are_refused(formula):
    with pytest.raises(InputError, match=r"limit|at most|nested more"):
        bind_terms(formula, FLORENTINE, TERMS)


@pytest.mark.parametrize(
    "formula",
    ["nodefactor('x')", "nodematch('x', TRUE)", "nodemix('x')", "mm('x')", "absdiffcat('x')", "sociality",
     "degree(1, 'x')", "triangle('x', TRUE)", "gwdegree(1, TRUE, 'x')"],
)  # fmt: skip
def test_a_column_of_distinct_values_is_refused_as_levels(formula):
    network = read_network([(0, 1)], nodes={"id": range(50_000), "x": range(50_000)}, directed=False)
    with pytest.raises(InputError, match="more than the limit"):
        bind_terms(formula, network, TERMS)
    assert statistics(network, "nodematch('x') + nodefactor('x', levels=1)", TERMS) == {
        "nodematch.x": 0,
        "nodefactor.x.0": 1,
    }


VALUES = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "-0.5",
    "1e300",
    "1e9",
    "Inf",
    "-Inf",
    "NA",
    "NULL",
    "TRUE",
    "FALSE",
    "1:3",
    "-(1:2)",
    "c()",
    "c(2,2)",
    "c(1,'a')",
    "c(TRUE,FALSE)",
    "'g'",
    "'x'",
    "'w'",
    "'m'",
    "'a'",
    "''",
    "c('g','x')",
    "~g",
    "~x",
    "~x>1",
    "~log(x)",
    "~1",
    "~m",
    "~'g'",
    "g~x",
    "g~.",
    ".~.",
    "~cbind(x,x)",
    "~poly(x,2)",
    "~cut(x,2)",
    "I(1)",
    "I",
    "LARGEST",
    "-SMALLEST(2)",
    "matrix(1,2,2)",
    "matrix(TRUE,2,2)",
    "matrix('a',2,2)",
    "[[1,2],[2,1]]",
    "[[1,'a']]",
    "'OSP'",
    "'abs'",
    "~edges",
    "~triangle",
    "~gwesp",
    "~degree(0:1)",
    "c(~edges,~isolates)",
    "2~edges",
    "'sum'~esp(0:1)",
    "~nodematch('g')",
    "~!edges",
    "~edges>'a'",
    "~offset(edges)",
    "1:2~3:5",
    "COLLAPSE_SMALLEST('g',1,'z')",
    "~mean(x)",
    "~c(x,x)",
    "~paste(g,x)",
]
FITTING = {
    **dict.fromkeys(["b1attr", "by", "label"], "'g'"),
    **dict.fromkeys(["a", "b", "formula", "formulas", "filter"], "~edges"),
    **{
        "attr": "'x'",
        "attrs": "~x>1",
        "x": "'w'",
        "d": "1",
        "from": "1",
        "k": "3",
        "cutoff": "2",
        "mat": "diag(2)",
    },
    **{"decay": "1", "lambda": "2", "fixed": "TRUE"},
}
"""Values that most terms accept, so that a wrong one beside them is reached."""


def small_networks():
    nodes = {"id": range(6), "g": list("abaabb"), "x": [1, 2, 2, 0, 5, 3], "m": [1, None, 1, 2, 2, 1]}
    nodes["mode"] = [1, 1, 1, 2, 2, 2]
    ties, covariates = [(0, 3), (0, 4), (1, 4), (2, 5), (1, 3)], {"w": [[1.0] * 6] * 6}
    kinds = [{"directed": False}, {"directed": True}, {"directed": False, "bipartite": "mode"}]
    return [read_network(ties, nodes=nodes, dyad_covariates=covariates, **kind) for kind in kinds]


def accepted(formula, network, counts=False):
    try:
        terms = bind_terms(formula, network, TERMS, counts=counts)
        State(network.n_nodes, network.directed, network.n_mode1, terms).set_edges(network.edges)
    except InputError as error:
        assert "failed" not in str(error), formula  # noqa: PT017
        return False
    except Exception as error:
        raise AssertionError(formula) from error
    return True


def test_arbitrary_arguments_raise_only_input_errors():
    rng, networks, valid = random.Random(1), small_networks(), 0
    for name, term in TERMS.items():
        for network in networks:
            known = parameters(term)
            for _ in range(20 * len(known)):
                given = {word: FITTING[word] for word in known if word in FITTING}
                given |= {word: rng.choice(VALUES) for word in rng.choices(list(known), k=rng.randint(1, 2))}
                formula = f"{name}({', '.join(f'{word}={value}' for word, value in given.items())})"
                valid += accepted(formula, network, rng.random() < 0.2)
    assert valid > 1000


def test_arbitrary_expressions_raise_only_input_errors():
    rng, network = random.Random(2), small_networks()[0]
    atoms = [
        "x",
        "x",
        "g",
        "m",
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e300",
        "Inf",
        "NA",
        "TRUE",
        "'a'",
        "NULL",
        "c()",
        "1:6",
    ]

    def expression(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(atoms)
        name, parts = (
            rng.choice([*FUNCTIONS, "poly"]),
            [expression(depth - 1) for _ in range(rng.randint(1, 3))],
        )
        return f"{name}({', '.join(parts)})" if name[0].isalpha() else f"({parts[0]} {name} {parts[-1]})"

    shapes = ["nodecov(~{})", "nodefactor(~{})", "S(~edges, ~{})", "degree({})", "nodemix('g', levels2={})",
              "attrcov('g', {})", "Sum({} ~ edges, 'a')", "nodematch('g', levels={})"]  # fmt: skip
    assert sum(accepted(rng.choice(shapes).format(expression(3)), network) for _ in range(6000)) > 300


def test_damaged_text_raises_only_input_errors():
    rng, network, valid = random.Random(3), small_networks()[0], 0
    whole = (
        "y ~ edges + F(~gwesp(.5, TRUE), ~!nodematch('g')) + nodecov(~x^2/3)*nodefactor(\"g\", levels=-c(1))"
    )
    for _ in range(4000):
        text = list(whole)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text))
            text[place : place + rng.randrange(4)] = rng.choices(
                "()[]~+*:,='\"`\\#%!-.1e \n\0é\u201c\u0663", k=rng.randrange(3)
            )
        valid += accepted("".join(text), network)
    assert valid > 100
