"""The networks that each constraint admits, against its definition on adjacency matrices."""

import itertools

import numpy as np
import pytest
from small_models import model_of, small_network

import ergmkit as ek
from ergmkit.constraints import pairs as pair_constraints
from ergmkit.testing.proposals import Exact

NETWORKS = {
    "U": (5, [(0, 2), (2, 4), (0, 4), (1, 3)], False, None),
    "D": (4, [(0, 2), (2, 0), (1, 3), (0, 1), (3, 2)], True, None),
    "B": (6, [(0, 4), (2, 4), (1, 3), (1, 5)], False, [1, 1, 1, 2, 2, 2]),
}


def network_of(kind, **options):
    n, ties, directed, modes = NETWORKS[kind]
    return small_network(n, ties, directed, **options, **({"modes": modes} if modes else {}))


def matrix(network, edges):
    found = np.zeros((network.n_nodes, network.n_nodes), int)
    found[tuple(np.reshape(edges, (-1, 2)).astype(int).T)] = 1
    return found if network.directed else found | found.T


def all_matrices(network):
    n, first = network.n_nodes, network.n_mode1
    pairs = (itertools.permutations if network.directed else itertools.combinations)(range(n), 2)
    pairs = np.array([(i, j) for i, j in pairs if first is None or i < first <= j])
    return np.array(
        [matrix(network, pairs[list(on)]) for on in itertools.product([False, True], repeat=len(pairs))]
    )


def same(summary):
    return lambda y, seen: (summary(y) == summary(seen[None])).reshape(len(y), -1).all(1)


def fixed(where):
    """`where(i, j)` says which pairs stay as observed."""
    return same(lambda y: y * np.fromfunction(where, y.shape[1:], dtype=int))


def listed(i, j):
    return (i * j == 0) & (i + j == 4) | (i * j == 3) & (i + j == 4) | (i * j == 0) & (i + j == 3)


def by_colour(y):
    return np.stack([y[:, :, ::2].sum(2), y[:, :, 1::2].sum(2)], 2)


PAIRS = "rbind(c(1, 5), c(4, 2), c(1, 4))"
RULES = {
    "edges": ("UDB", same(lambda y: y.sum((1, 2)))),
    "degrees": ("UDB", same(lambda y: np.hstack([y.sum(1), y.sum(2)]))),
    "odegrees": ("D", same(lambda y: y.sum(2))),
    "idegrees": ("D", same(lambda y: y.sum(1))),
    "b1degrees": ("B", same(lambda y: y.sum(2)[:, :3])),
    "b2degrees": ("B", same(lambda y: y.sum(2)[:, 3:])),
    "bd(maxout=2)": ("UDB", lambda y, _: y.sum(2).max(1) <= 2),
    "bd(minout=1)": ("UDB", lambda y, _: y.sum(2).min(1) >= 1),
    "bd(minin=1, maxin=2)": ("D", lambda y, _: np.isin(y.sum(1), (1, 2)).all(1)),
    "bd(maxout=c(2, NA, 1, Inf))": ("D", lambda y, _: (y.sum(2) <= [2, 9, 1, 9]).all(1)),
    "bd(minout=c(2, 1, 1, 1), maxout=c(2, 1, 1, 1))": ("D", same(lambda y: y.sum(2))),
    "bd(maxout=~2 - colour)": ("UD", lambda y, _: (y.sum(2) <= 2 - np.arange(y.shape[1]) % 2).all(1)),
    "bd(attribs='colour', maxout=1)": ("D", lambda y, _: by_colour(y).max((1, 2)) <= 1),
    "bd(attribs='colour', maxin=cbind(rep(1, 4), c(0, NA, 1, 1)))": (
        "D",
        lambda y, _: (by_colour(y.transpose(0, 2, 1)) <= [[1, 0], [1, 9], [1, 1], [1, 1]]).all((1, 2)),
    ),
    "bd(attribs=cbind(c(TRUE, TRUE, TRUE, FALSE, FALSE), c(FALSE, FALSE, TRUE, TRUE, TRUE)), maxout=2)": (
        "U",
        lambda y, _: (y[:, :, :3].sum(2).max(1) <= 2) & (y[:, :, 2:].sum(2).max(1) <= 2),
    ),
    "blockdiag('colour')": ("UB", fixed(lambda i, j: (i + j) % 2)),
    "blocks('colour', levels2=2)": ("U", fixed(lambda i, j: (i + j) % 2)),
    "blocks('colour', levels2=3)": ("D", fixed(lambda i, j: (i % 2 == 0) & (j % 2 == 1))),
    "blocks('colour', levels2=diag(2))": ("UDB", fixed(lambda i, j: (i + j + 1) % 2)),
    f"fixedas({PAIRS})": ("UB", fixed(listed)),
    "fixedas(present=c(1, 3), absent=[['1', '0']])": ("D", fixed(lambda i, j: np.isin(4 * i + j, (2, 4)))),
    f"fixallbut({PAIRS})": ("UB", fixed(lambda i, j: ~listed(i, j))),
    "Dyads(~nodematch('colour'))": ("UDB", fixed(lambda i, j: (i + j + 1) % 2)),
    "Dyads(vary=~nodematch('colour'))": ("UDB", fixed(lambda i, j: (i + j) % 2)),
    "Dyads(fix=~nodematch('colour'), vary=~nodefactor('colour'))": (
        "UD",
        fixed(lambda i, j: (i % 2 == 0) & (j % 2 == 0)),
    ),
}
SINGLES = [(kind, (text,)) for text, (kinds, _) in RULES.items() for kind in kinds]
DOUBLES = [
    (kind, texts)
    for texts in itertools.combinations(RULES, 2)
    for kind in sorted(set(RULES[texts[0]][0]) & set(RULES[texts[1]][0]))
]


@pytest.fixture(scope="module")
def everything():
    return {kind: (network_of(kind), all_matrices(network_of(kind))) for kind in NETWORKS}


def admitted(network, constraints):
    exact = Exact(model_of(network, "edges", constraints=constraints), np.zeros(1))
    return {matrix(network, exact.edges(code)).tobytes() for code in exact.codes}


def test_each_constraint_and_each_pair_of_them(everything):
    for kind, texts in SINGLES + DOUBLES:
        network, matrices = everything[kind]
        seen = matrix(network, network.edges)
        wanted = matrices[np.all([RULES[text][1](matrices, seen) for text in texts], axis=0)]
        try:
            found = admitted(network, " + ".join(texts))
        except ek.InputError as error:
            found = {seen.tobytes()} if "no pair free" in str(error) else error
        assert found == {each.tobytes() for each in wanted}, (kind, texts)


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("text", ["Dyads(~nodematch('colour'))", "Dyads(~nodefactor(~age < 1.2))"])
def test_pairs_asked_one_by_one_match_those_by_class(kind, text, monkeypatch):
    network = network_of(kind)
    by_class = model_of(network, "edges", constraints=text).space
    monkeypatch.setattr(pair_constraints, "MOST_CLASSES", 0)
    monkeypatch.setattr(pair_constraints, "CELLS_AT_ONCE", 8)
    by_pair = model_of(network, "edges", constraints=text).space
    assert len(by_pair.listed)
    assert sorted(by_pair.pairs().tolist()) == sorted(by_class.pairs().tolist())


def test_pairs_from_a_dyad_covariate():
    network = network_of("U", dyad_covariates={"m": matrix(network_of("U"), [(0, 1), (2, 4)])})
    for text in ("fixallbut('m')", "Dyads(vary=~edgecov('m'))"):
        assert model_of(network, "edges", constraints=text).space.pairs().tolist() == [[0, 1], [2, 4]]
    assert model_of(network, "edges", constraints="fixedas('m')").space.size == 8


def test_runs_of_a_level_can_be_blocks_of_their_own():
    network = small_network(6, [(0, 1), (4, 5)])
    text = "blockdiag(~age < 1.5 | age > 2.1{})"
    assert model_of(network, "edges", constraints=text.format("")).space.size == 7
    assert model_of(network, "edges", constraints=text.format(", noncontig='split'")).space.size == 3


def test_hints_change_nothing():
    assert (
        model_of(network_of("U"), "edges", constraints="~. + sparse + strat(attr='colour')").space.size == 10
    )


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("U", "bd(maxout=1)", r"constraints: bd\(maxout=1\): .* node 0 has 2 ties, but maxout is 1.* 2, 4"),
        ("D", "bd(minin=2)", "node 0 has 1 ties?, but minin is 2"),
        ("U", "bd(maxin=3)", "for directed networks"),
        ("U", "bd(5)", "needs maxout"),
        ("U", "bd(maxout=c(3, 3))", "one for each of the 5 nodes"),
        ("U", "bd(maxout=2.5)", "whole number"),
        ("U", "bd(maxout=-1)", "whole number"),
        ("U", "bd(minout=3, maxout=2)", "above maxout"),
        ("U", "bd(attribs=c(1, 2), maxout=2)", "5 rows"),
        ("D", "blockdiag('colour')", "ties between blocks: 0 -> 1, 3 -> 2"),
        ("U", "blocks('colour')", "levels2"),
        ("U", "odegrees", "Use degrees"),
        ("D", "b1degrees", "odegrees"),
        ("U", "degree", "no such constraint. Did you mean 'degrees'"),
        ("U", "fixedas(present=c(1, 2))", "not tied in the observed network: 0 - 1"),
        ("U", "fixedas(absent=c(3, 1))", "but tied in the observed network: 0 - 2"),
        ("U", "fixedas(c(0, 1))", "positions from 1 to 5"),
        ("U", "fixedas(c('0', 'x'))", "no node is called 'x'"),
        ("B", "fixallbut(c(1, 2))", "no tie can join 0 - 1"),
        ("U", "fixallbut(3)", "name of a dyad covariate"),
        ("U", "Dyads(~triangle)", "triangle is not one"),
        ("U", "Dyads(~edges)", "no pair free"),
    ],
)
def test_bad_constraints(kind, text, message):
    with pytest.raises(ek.InputError, match=message):
        model_of(network_of(kind), "edges", constraints=text)


def test_a_breach_is_an_error_exactly_if_no_completion_mends_it():
    rng, outcomes = np.random.default_rng(0), set()
    pairs = np.array(list(itertools.combinations(range(5), 2)))
    for _ in range(60):
        ties, missing = np.split(rng.permutation(pairs)[:8], [2])
        network = small_network(5, ties.tolist(), missing=[tuple(pair) for pair in missing.tolist()])
        least, most = rng.integers(1, 3), rng.integers(2, 4)
        degrees = [
            matrix(network, np.vstack([ties, missing[list(on)]])).sum(0)
            for on in itertools.product([False, True], repeat=6)
        ]
        possible = any(least <= each.min() and each.max() <= most for each in degrees)
        outcomes.add(possible)
        if possible:
            model_of(network, "edges", constraints=f"bd(minout={least}, maxout={most})")
        else:
            with pytest.raises(ek.InputError, match="bd"):
                model_of(network, "edges", constraints=f"bd(minout={least}, maxout={most})")
    assert outcomes == {True, False}


def test_an_unobserved_pair_given_as_present_is_a_tie():
    model = model_of(network_of("U", missing=[(0, 1)]), "edges", constraints="fixedas(present=c(1, 2))")
    assert model.observed.tolist() == [5]
    assert model.given_observed is None
