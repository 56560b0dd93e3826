"""Every registered proposal, in every kind of sample space, against enumeration."""

import itertools
import math

import attrs
import numpy as np
import pytest
from small_models import model_of, small_network

import ergmkit as ek
from ergmkit.chains import new_chain
from ergmkit.contracts import Proposal
from ergmkit.proposals import Auto, toggles
from ergmkit.proposals.exchanges import Blend, Cycle, Swap
from ergmkit.proposals.kernels import Mixture, Sweep
from ergmkit.proposals.rounds import Rounds
from ergmkit.proposals.screening import N_DEGREES, Screen
from ergmkit.proposals.swaps import Swaps
from ergmkit.proposals.weights import PairWeights
from ergmkit.registry import default_registry
from ergmkit.testing import check_proposal

PROPOSALS = sorted(default_registry().proposals)
TIES = {
    "U": (6, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (1, 5)], False),
    "U5": (5, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)], False),
    "D": (4, [(0, 1), (1, 0), (1, 2), (2, 3), (3, 1), (0, 2)], True),
    "D5": (5, [(0, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 2), (0, 3), (4, 0)], True),
    "B": (7, [(0, 3), (0, 4), (1, 4), (1, 5), (1, 6), (2, 6)], False),
}
MODELS = {
    "U": ("edges + gwesp(0.5, fixed=TRUE) + nodematch('colour') + kstar(2)", [-0.8, 0.5, 0.9, -0.1]),
    "D": ("edges + mutual + ttriple + ctriple + nodematch('colour')", [-0.8, 0.8, 0.3, -0.4, 0.9]),
    "B": ("edges + cycle(4) + nodematch('colour') + b1star(2)", [-0.5, 0.4, 0.9, -0.2]),
}
SOME = "fixedas(rbind(c(1, 2), c(2, 5), c(4, 1)))"
SOME_B = "fixedas(rbind(c(1, 4), c(3, 5)))"
FEW = "fixallbut(rbind(c(1, 2), c(2, 3), c(1, 3), c(3, 4), c(4, 1), c(4, 2), c(3, 1)))"
UNSWAPPED = [
    *[("U5", text) for text in ("", SOME, FEW, "bd(maxout=3)", "bd(minout=1)", f"bd(maxout=3) + {SOME}")],
    *[("D", text) for text in ("", FEW, "bd(maxout=2, maxin=2)", "bd(minout=1, maxout=2)")],
    ("D5", "blocks('colour', levels2=c(1, 2))"),
    ("U", "Dyads(~nodematch('colour'))"),
    ("U", "Dyads(vary=~nodematch('colour'))"),
    ("B", ""),
    ("B", SOME_B),
]
SWAPPED = [
    *itertools.product(["U", "D", "B"], ["edges"]),
    *itertools.product(["U", "D", "D5", "B"], ["degrees"]),
    *itertools.product(["D", "D5"], ["odegrees", "idegrees"]),
    *[
        ("B", f"{text}{more}")
        for text in ("b1degrees", "b2degrees", "degrees")
        for more in ("", f" + {SOME_B}")
    ],
    *[("U", f"{text} + {SOME}") for text in ("edges", "degrees", "bd(minout=2, maxout=3)")],
    *[("D5", f"{text} + {SOME}") for text in ("odegrees", "idegrees", "degrees")],
    *[("D", f"{text} + {FEW}") for text in ("edges", "odegrees", "idegrees")],
    ("U", "degrees + Dyads(~nodematch('colour', levels=1))"),
    ("U", "edges + Dyads(vary=~nodematch('colour'))"),
    ("D5", "odegrees + blocks('colour', levels2=2)"),
    ("U", "edges + bd(maxout=3)"),
    ("U5", "bd(minout=1, maxout=3)"),
    ("D", "bd(minout=c(2, 1, 1, 1), maxout=2, minin=1)"),
    ("D", "odegrees + bd(maxin=2)"),
    ("D5", "degrees + bd(attribs='colour', maxout=c(2, 2, 1, 1, 2))"),
    ("B", "b1degrees + bd(minout=1)"),
]


def case(kind, constraints, more="", offset_coef=None, **options):
    if kind == "B":
        options["modes"] = [1, 1, 1, 2, 2, 2, 2]
    formula, params = MODELS[kind[0]]
    network = small_network(*TIES[kind], **options)
    return model_of(network, formula + more, constraints=constraints, offset_coef=offset_coef), params


@pytest.fixture
def never_sweep(monkeypatch):
    monkeypatch.setattr(toggles, "PAIRS_PER_TIE_FOR_SWEEP", 0)


@pytest.mark.parametrize("name", PROPOSALS)
def test_standard_models(name):
    check_proposal(name)


@pytest.mark.parametrize(("kind", "constraints"), UNSWAPPED + SWAPPED)
@pytest.mark.parametrize("name", PROPOSALS)
@pytest.mark.parametrize("effort", [1, pytest.param(10, marks=pytest.mark.slow)])
def test_every_proposal_in_every_space(effort, name, kind, constraints):
    check_proposal(name, *case(kind, constraints), draws=effort * (40_000 if name == "auto" else 8000))


@pytest.mark.parametrize(("kind", "constraints"), UNSWAPPED)
def test_the_rounds_of_auto(kind, constraints, never_sweep):
    check_proposal("auto", *case(kind, constraints))


@pytest.mark.parametrize(("kind", "constraints"), UNSWAPPED)
def test_the_rounds_for_large_networks(kind, constraints, never_sweep, monkeypatch):
    monkeypatch.setattr(toggles, "TIES_IN_CACHE", 0)
    model, params = case(kind, constraints)
    assert constraints or isinstance(Auto().prepare(model)(np.array(params), 1)[0], Rounds)
    check_proposal("auto", model, params)


def test_both_branches_of_auto_are_reached(monkeypatch):
    model, params = case("D", "")
    assert isinstance(Auto().prepare(model)(np.array(params), 1)[0], Sweep)
    monkeypatch.setattr(toggles, "PAIRS_PER_TIE_FOR_SWEEP", 0)
    assert isinstance(Auto().prepare(model)(np.array(params), 1)[0], Rounds)
    assert PairWeights(model, np.array(params)).labels.any()


@pytest.mark.parametrize("edges", [-4.0, 4.0])
@pytest.mark.parametrize("name", PROPOSALS)
def test_nearly_empty_and_nearly_full(name, edges, never_sweep):
    model, params = case("D", "")
    check_proposal(name, model, [edges, *params[1:]])


@pytest.mark.parametrize("constraints", ["edges", "odegrees", "degrees"])
@pytest.mark.parametrize("ties", [[], list(itertools.permutations(range(4), 2))])
def test_a_space_of_one_network(constraints, ties):
    empty = small_network(4, [(0, 1)], True)
    check_proposal(
        "auto", model_of(empty.with_edges(ties), "mutual + ttriple", constraints=constraints), draws=400
    )


@pytest.mark.parametrize("constraints", ["bd(maxout=3)", "edges", "degrees", "bd(minout=1, maxout=3)"])
@pytest.mark.parametrize(
    ("offset", "value"), [("nodecov('age')", 0.3), ("degree(0)", -np.inf), ("absdiffcat(~age > 2)", 0.5)]
)
def test_with_offsets(constraints, offset, value):
    check_proposal("auto", *case("U5", constraints, f" + offset({offset})", [value]), draws=20_000)


@pytest.mark.parametrize("constraints", ["edges", "degrees", "bd(minout=1, maxout=3)"])
def test_with_forbidden_pairs(constraints):
    offset = " + offset(nodematch(~age > 1.2 & age < 1.5 | age > 2.1 & age < 2.3, levels='TRUE'))"
    check_proposal("auto", *case("U", constraints, offset, [-np.inf]))


@pytest.mark.parametrize("constraints", ["bd(maxout=3)", "bd(minout=2)", "bd(minout=2, maxout=3)"])
def test_unobserved_pairs_given_the_rest(constraints):
    model, params = case("U5", constraints, missing=[(4, 0), (4, 1), (3, 0), (3, 1)])
    check_proposal("auto", model, params)
    check_proposal("auto", model.given_observed, params)


def test_a_directed_triangle_is_reversed():
    network = small_network(3, [(0, 1), (1, 2), (2, 0)], True)
    check_proposal("auto", model_of(network, "diff('age', pow=3)", constraints="degrees"))


def ring(n, directed):
    """Only the whole ring of free pairs can be toggled."""
    pairs = [(i, (i + 1) % n) if i % 2 == 0 else ((i + 1) % n, i) for i in range(n)]
    free = ", ".join(f"c({i + 1}, {j + 1})" for i, j in pairs)
    network = small_network(n, pairs[::2], directed)
    return model_of(network, "absdiff('age')", constraints=f"degrees + fixallbut(rbind({free}))")


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n", [6, 20])
def test_a_long_alternating_cycle(n, directed):
    check_proposal("auto", ring(n, directed))


def test_a_trail_that_meets_a_node_twice():
    free = "rbind(c(1, 2), c(2, 3), c(1, 3), c(3, 4), c(4, 5), c(3, 5))"
    network = small_network(5, [(0, 1), (2, 3), (2, 4)])
    check_proposal("auto", model_of(network, "absdiff('age')", constraints=f"degrees + fixallbut({free})"))


@attrs.frozen
class Outside(Proposal):
    build: object

    def prepare(self, model):
        return lambda params, count: [self.build(model) for _ in range(count)]


def all_pairs(model):
    return np.array(list(itertools.combinations(range(model.network.n_nodes), 2)), np.int32)


def only_swaps(model):
    return Blend([Swap(Swaps(model, None, (), False)._plain)], [1], model.conserved)


@pytest.mark.parametrize(
    ("build", "model", "cause"),
    [
        (lambda model: Mixture([0.5, 0.25, 0, 0]), ("U5", ""), "the mean of .* is .* move.ratio"),
        (lambda model: Sweep(all_pairs(model)[1:]), ("U5", ""), "never reaches|should be"),
        (lambda model: Sweep(all_pairs(model)), ("U5", "fixedas(c(2, 5))"), "not free, such as 1 - 4"),
        (
            lambda model: Blend([Sweep(all_pairs(model))], [1], model.conserved),
            ("U5", "edges"),
            "breaks the constraints",
        ),
    ],
)
def test_a_wrong_proposal_is_caught(build, model, cause):
    with pytest.raises(AssertionError, match=cause):
        check_proposal(Outside(build), *case(*model))


def test_plain_swaps_are_caught_where_they_cannot_pass():
    with pytest.raises(AssertionError, match="do not join the sample space"):
        check_proposal(Outside(only_swaps), ring(6, False))


def test_an_outside_toggle_is_refused_where_ties_are_conserved():
    toggle = Outside(lambda model: Sweep(all_pairs(model)))
    with pytest.raises(
        ek.InputError, match="Outside does not say that its moves keep to the constraint degrees"
    ):
        ek.fit(small_network(*TIES["U"]), "triangle", constraints="degrees", proposal=toggle)


def test_an_outside_toggle_is_right_within_tight_bounds():
    toggle = Outside(lambda model: Sweep(all_pairs(model)))
    check_proposal(toggle, *case("U5", "bd(minout=c(2, 2, 2, 2, 1), maxout=c(2, 2, 3, 2, 2))"))


def only_cycles(model, distortion=1.0):
    swaps = Swaps(model, None, (), False)
    return Blend([Cycle(swaps._plain.partners[0], swaps._room * distortion)], [1], model.conserved)


@pytest.mark.parametrize(("kind", "constraints"), [each for each in SWAPPED if each[1].startswith("degrees")])
def test_cycles_alone(kind, constraints):
    """In a blend they are too rare for an error in their ratio to show."""
    check_proposal(Outside(only_cycles), *case(kind, constraints), draws=200_000)


def test_cycles_with_a_wrong_ratio_are_caught():
    wrong = Outside(lambda model: only_cycles(model, np.linspace(0.2, 1, 6)))
    with pytest.raises(AssertionError, match="standard errors away"):
        check_proposal(wrong, *case("U", "degrees"), draws=200_000)


BY_DEGREES = {
    "U": ("edges + degree(1:2) + nodematch('colour')", [-1.0, 1.5, -1.0, 0.9]),
    "D": ("edges + idegree(1) + odegree(0) + nodematch('colour')", [-1.0, 1.5, -1.0, 0.9]),
    "B": ("edges + b1degree(1) + b2degree(1) + nodematch('colour')", [-0.5, -1.0, 1.5, 0.9]),
}


@pytest.mark.parametrize(
    "noise", [0, 0.2, 3], ids=["as fitted", "a little wrong", "so wrong that it is dropped"]
)
@pytest.mark.parametrize(("kind", "constraints"), [("U", ""), ("U5", SOME), ("D", ""), ("B", "")])
def test_screening_by_degrees(kind, constraints, noise, never_sweep, monkeypatch):
    fitted, errors = Screen.at, np.exp(np.random.default_rng(0).normal(0, noise, (2, N_DEGREES)))
    monkeypatch.setattr(toggles, "LEAST_TIES_TO_SCREEN", 0)
    monkeypatch.setattr(Screen, "at", lambda *arguments: fitted(*arguments) * errors)
    monkeypatch.setitem(MODELS, kind[0], BY_DEGREES[kind[0]])
    check_proposal("auto", *case(kind, constraints))


@pytest.mark.parametrize("start", [0, 40, 600], ids=["empty", "usual", "dense"])
@pytest.mark.parametrize("mean", [5, 40, 1500])
def test_rounds_follow_any_number_of_ties(start, mean):
    n, pairs = 100, 4950
    everywhere = np.random.default_rng(0).permutation(np.column_stack(np.triu_indices(n, 1)))
    model = model_of(small_network(n, everywhere[:40].tolist(), False), "edges + triangle")
    chain, chance = new_chain(model, np.random.default_rng(1)), mean / pairs
    params = np.array([np.log(chance / (1 - chance)), 0])
    chain.tune(params, Auto().prepare(model)(params, 1)[0])
    chain.run(1, 100, lambda: None)
    chain.set_edges(everywhere[:start])
    draws = chain.run(1100, 20 * mean + 300, lambda: None)[100:]
    exact = [mean, math.comb(n, 3) * chance**3]
    assert (np.abs(draws.mean(0) - exact) < 4.5 * np.sqrt((draws.var(0) + exact) / 2000)).all()
    assert draws[:, 0].var() == pytest.approx(mean * (1 - chance), rel=0.2)


def test_a_wrong_guess_about_hubs_does_not_freeze_them():
    ties = np.triu(np.random.default_rng(1).random((1000, 1000)) < 0.004, 1)
    ties[0, 1:81] = True
    job = ek.read_network(ties * 1, directed=False), "edges + kstar(2)", [-4, -0.2], 400
    screened, plain = (np.asarray(ek.simulate(*job, proposal=name, seed=1)) for name in ("auto", "tnt"))
    assert (np.abs(screened.mean(0) - plain.mean(0)) < 0.35 * plain.std(0)).all()
