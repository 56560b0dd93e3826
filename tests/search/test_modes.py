"""Other modes: their weight, against a closed form, and those that only a giant hub opens."""

import math

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import ergmkit as ek
from ergmkit.model import build_model
from ergmkit.network.network import Attribute
from ergmkit.problem import Problem
from ergmkit.proposals import Auto
from ergmkit.search.umbrella import log_weight_ratio
from ergmkit.starts import Auto as AutoStart
from ergmkit.terms import ergmkit_terms
from ergmkit.work import Stopped


def exact_ratio(n, edges, isolates):
    """Z sums C(n, j) (e^isolates - 1)^j (1 + e^edges)^C(n - j, 2) over the number j of nodes set aside."""
    aside = np.arange(n + 1)
    terms = -gammaln(aside + 1) - gammaln(n - aside + 1) + aside * math.log(math.expm1(isolates))
    terms += (n - aside) * (n - aside - 1) / 2 * math.log1p(math.exp(edges))
    return logsumexp(terms[n // 2 :]) - logsumexp(terms[: n // 2])


@pytest.mark.parametrize("n", [100, 400, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("isolates", [3.8, 4.2])
def test_the_weight_is_on_the_right_side_of_a_threshold(n, isolates):
    params, rng = np.array([math.log(8 / (n - 8)), isolates]), np.random.default_rng(1)
    network = ek.read_network(np.triu(rng.random((n, n)) < 8 / n, 1) * 1, directed=False)
    problem = Problem(build_model(network, "edges + isolates", ergmkit_terms()), AutoStart(), Auto(), seed=1)
    home, sampler = problem.new_sampler().draw(params, 100), problem.new_sampler(1)
    sampler.place([network.edges[:0]])
    sampler.tune(params)
    rival, exact = sampler.run(50, 20 * n)[0].mean(0), exact_ratio(n, *params)
    edges, margin = sampler.save()[0], 5 + n / 50
    for threshold in (exact - margin, exact + margin):
        weight = log_weight_ratio(sampler, params, home, edges, rival, threshold)
        assert (weight > threshold) == (exact > threshold)


@pytest.mark.parametrize(
    ("n", "triangles", "warned"), [(3000, 0.3, False), (3000, 1.5, True), (700, 1.0, True)]
)
def test_a_mode_around_a_giant_hub_is_named_and_the_fit_stands(n, triangles, warned):
    formula = "edges + gwesp(0.25, fixed=TRUE)"
    truth = np.array([math.log(4 / n), triangles])
    pair = ek.Network([str(node) for node in range(n)], np.array([[0, 1]], np.int32), False, None, {})
    network = ek.simulate(pair, formula, truth, 1, output="networks", seed=1)[0]
    fit = ek.fit(network, formula, precision=0.1, seed=1)
    assert fit.status == "converged"
    assert (np.abs(fit.params - truth) < 4 * fit.bse).all()
    assert ("hub" in fit.message) == warned
    assert "largest Monte Carlo error" in " ".join(str(fit).split())


def test_short_runs_of_a_chain_still_watch_the_clock():
    model = build_model(ek.read_network(dataset="karate"), "edges + triangle", ergmkit_terms())
    sampler = Problem(model, AutoStart(), Auto(), time_limit=0.2).new_sampler(1)
    sampler.tune(np.array([-2.0, 0]))
    with pytest.raises(Stopped):
        [sampler.chains[0].run(1, 1000, sampler.work.tick) for _ in range(200_000)]


def test_a_node_with_many_fixed_ties_is_not_a_giant_hub():
    ties = np.triu(np.random.default_rng(1).random((1000, 1000)) < 0.005, 1)
    ties[0, 1:200] = True
    groups = {"new": Attribute((np.arange(1000) >= 900) * 1, np.zeros(1000, bool))}
    network = ek.Network([str(node) for node in range(1000)], np.argwhere(ties), False, None, groups)
    constraints = "Dyads(vary=~nodecov('new'))"
    fit = ek.fit(network, "edges + gwesp(0.25, fixed=TRUE)", constraints=constraints, seed=1)
    assert (fit.status, fit.message) == ("converged", "")
