import itertools

import numpy as np
import pytest
from small_models import model_of, nine_nodes, small_network

import ergmkit as ek

FORMULA = "edges + triangle"
TIES = [*((node, (node + 1) % 7) for node in range(7)), (0, 2), (0, 4), (2, 4)]
NAIVE = {"name": "mple", "covariance": "naive"}


def cd(network, formula, k, order="sweep", seed=1, **options):
    return ek.fit(network, formula, estimator={"name": "cd", "k": k, "order": order}, seed=seed, **options)


@pytest.mark.parametrize(
    ("data", "formula", "options"),
    [
        ("karate", "edges + gwesp(0.5, fixed=TRUE) + gwdegree(0.5, fixed=TRUE)", {}),
        ("sampson", "edges + mutual + offset(ctriple)", {"offset_coef": [-0.1]}),
        ("sampson", "edges + mutual", {"constraints": "bd(maxout=6)"}),
        ("davis", "edges + b1star(2)", {}),
    ],
)
def test_one_update_in_a_sweep_is_the_mple(data, formula, options):
    network = ek.read_network(dataset=data)
    fit = cd(network, formula, 1, **options)
    assert fit.params == pytest.approx(ek.fit(network, formula, estimator=NAIVE, **options).params, abs=1e-7)
    assert np.nanmax(fit.mc_error) == 0
    assert np.isnan(fit.bse).all()


def test_more_updates_come_closer_to_the_mle():
    fits = [cd(nine_nodes(), FORMULA, k, precision=0.02) for k in (1, 8, 36, 720)]
    gaps = [np.abs(fit.params - [-0.62406, 0.33751]) for fit in fits]
    assert (np.diff(gaps, axis=0) < 0).all()
    assert (gaps[-1] < 4 * fits[-1].mc_error).all()


@pytest.mark.parametrize("order", ["sweep", "random"])
def test_two_updates_solve_the_equation_written_out(order):
    network, formula = small_network(5, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)]), "edges + triangle"
    model, fit = model_of(network, formula), cd(network, formula, 2, order, precision=0.01)
    pairs = [tuple(pair) for pair in model.space.pairs().tolist()]

    def statistics(ties):
        return model.state(np.array(sorted(ties))).statistics

    def expected(ties, updates, params):
        if not updates:
            return statistics(ties)
        other = ties ^ {updates[0]}
        chance = 1 / (1 + np.exp(params @ (statistics(ties) - statistics(other))))
        return chance * expected(other, updates[1:], params) + (1 - chance) * expected(
            ties, updates[1:], params
        )

    def drift(params):
        runs = itertools.permutations(pairs, 2) if order == "sweep" else itertools.product(pairs, repeat=2)
        start = set(map(tuple, network.edges.tolist()))
        return np.mean([expected(start, run, params) for run in runs], axis=0) - model.observed

    here = drift(fit.params)
    slope = np.transpose([drift(fit.params + nudge) - here for nudge in 1e-5 * np.eye(2)]) / 1e-5
    assert (np.abs(np.linalg.solve(slope, here)) < 4 * fit.mc_error).all()


@pytest.mark.parametrize("k", [1, 4])
def test_the_sweep_has_the_lower_variance(k):
    def variance_of_a_pass(order):
        fits = [cd(nine_nodes(), FORMULA, k, order, seed) for seed in range(30)]
        return np.var([fit.params for fit in fits], axis=0) * np.mean([fit.details["passes"] for fit in fits])

    assert (variance_of_a_pass("sweep") < variance_of_a_pass("random") / 1.5).all()


@pytest.mark.parametrize("seeds", [50, pytest.param(500, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("k", "order"), [(8, "random"), (36, "sweep"), (400, "sweep")])
def test_the_monte_carlo_error_is_the_spread_over_seeds(k, order, seeds):
    network = nine_nodes()
    fits = [cd(network, FORMULA, k, order, seed) for seed in range(seeds)]
    stated = np.sqrt(np.mean([fit.mc_error**2 for fit in fits], axis=0))
    assert np.std([fit.params for fit in fits], axis=0) == pytest.approx(stated, rel=0.1 + 2 / np.sqrt(seeds))


@pytest.mark.parametrize("k", [200, 1000])
def test_long_runs_with_missing_ties_reach_the_mle(k):
    network, formula = small_network(7, TIES, missing=[(1, 5), (3, 6), (1, 3)]), "edges + degree(2)"
    fit = cd(network, formula, k)
    assert (np.abs(fit.params - ek.fit(network, formula, estimator="exact").params) < 4 * fit.mc_error).all()


def test_an_infinite_mple_is_no_estimate():
    network = small_network(7, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)])
    with pytest.raises(ek.FitError, match="no-estimate"):
        cd(network, FORMULA, 1)


def test_threads_change_nothing():
    network, formula = ek.read_network(dataset="karate"), "edges + gwesp(0.5, fixed=TRUE)"
    assert np.array_equal(*(cd(network, formula, None, threads=threads).params for threads in (1, 2)))


def test_as_a_start():
    fit = ek.fit(nine_nodes(), FORMULA, start="cd", seed=1)
    assert fit.details["route"] == "contrastive divergence"
    assert (np.abs(fit.params - [-0.62406, 0.33751]) < 0.25 * fit.bse).all()


def test_pairings_without_meaning_are_explained():
    with pytest.raises(ek.InputError, match=r"one pair at a time.*constraint edges"):
        cd(nine_nodes(), "triangle", 4, constraints="edges")
    with pytest.raises(ek.InputError, match="k must be above 0"):
        cd(nine_nodes(), FORMULA, 0)


def test_a_search_that_comes_to_a_halt_ends():
    ties = [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (4, 6), (2, 4), (1, 6), (2, 7), (1, 7), (3, 7)]
    nodes = {"id": list(range(1, 8)), "x": [0.3, 1.2, -0.7, 2.0, 0.1, -1.4, 0.9]}
    net = ek.read_network(ties, nodes=nodes, directed=False)
    with pytest.raises(ek.FitError) as ending:
        ek.fit(net, "edges + gwdegree + nodecov('x')", estimator="cd", seed=1, time_limit=60)
    assert ending.value.fit.status == "no-estimate"
