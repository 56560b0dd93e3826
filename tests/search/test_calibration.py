"""Default fits of random small models, against enumeration."""

import random

import numpy as np
import pytest

import ergmkit as ek
from ergmkit.enumeration import census
from ergmkit.network.network import Attribute
from ergmkit.space import PairSpace

GW = "({}, fixed=TRUE)"
TERMS = {
    "undirected": [
        "triangle",
        "kstar(2)",
        "kstar(3)",
        "degree(2)",
        "gwesp" + GW,
        "gwdegree" + GW,
        "gwdsp" + GW,
    ],
    "directed": ["mutual", "ttriple", "ctriple", "istar(2)", "twopath", "gwesp" + GW, "gwodegree" + GW],
    "bipartite": ["b1star(2)", "b2star(2)", "gwb1degree" + GW, "gwb2dsp" + GW, "cycle(4)"],
}
TAME = 3.0
"""A well-behaved MLE has at most this many times the normal distribution's fourth moment."""


def random_case(index):
    pick = random.Random(index)
    kind = pick.choice(["undirected", "undirected", "directed", "bipartite"])
    n = pick.choice({"undirected": [6, 7, 8], "directed": [5], "bipartite": [8, 9]}[kind])
    terms = [
        term.format(pick.choice([0.25, 0.7, 1.5])) for term in pick.sample(TERMS[kind], pick.randint(1, 3))
    ]
    terms += ["nodematch('g')"] * (n < 8 and pick.random() < 0.4)
    groups = {"g": Attribute(np.arange(n) % 2, np.zeros(n, bool))}
    modes, none = 4 if kind == "bipartite" else None, np.empty((0, 2), np.int32)
    network = ek.Network([str(node) for node in range(n)], none, kind == "directed", modes, groups)
    # Nodes differ in their pull, which gives hubs and cores as well as even networks.
    pull, density = [pick.gauss(0, 0.7) for _ in range(n)], pick.uniform(-1, 0.5)
    pairs = PairSpace.of(network).pairs().tolist()
    ties = [(i, j) for i, j in pairs if pick.random() < 1 / (1 + np.exp(-density - pull[i] - pull[j]))]
    return network.with_edges(ties), " + ".join(["edges", *terms])


def attempt(network, formula, **options):
    try:
        return ek.fit(network, formula, **options)
    except ek.FitError as error:
        return error.fit


def well_behaved(exact):
    model, params = exact.model.at(exact.params)
    family = census(model).family
    moments = family.at(params)
    gaps = family.rows + family.centre - moments.mean
    squares = np.einsum("ij,jk,ik->i", gaps, np.linalg.inv(moments.covariance), gaps)
    return moments.weights @ squares**2 < TAME * len(params) * (len(params) + 2)


def compare(index):
    """For each coefficient: its error in stated Monte Carlo errors, and the ratio of the standard errors."""
    network, formula = random_case(index)
    try:
        exact = attempt(network, formula, estimator="exact")
    except ek.InputError:  # collinear on so few nodes
        return []
    fit, place = attempt(network, formula, seed=index), f"case {index}: {formula}"
    if not exact.usable:
        assert not fit.usable, place
        return []
    if not fit.usable:
        assert not well_behaved(exact), f"{place}: {fit.message}"
        return []
    assert np.isinf(fit.params).tolist() == np.isinf(exact.params).tolist(), place
    kept = np.isfinite(exact.params) & (fit.mc_error > 0)
    error = fit.params[kept] - exact.params[kept]
    assert (np.abs(error) < 0.3 * exact.bse[kept]).all(), place
    return list(zip(error / fit.mc_error[kept], fit.bse[kept] / exact.bse[kept], strict=True))


@pytest.mark.parametrize("count", [30, pytest.param(500, marks=pytest.mark.slow)])
def test_stated_errors_are_calibrated(count):
    scores, ratios = np.array([row for index in range(count) for row in compare(index)]).T
    slack = 3 / np.sqrt(count)
    spread, covered = np.sqrt(np.mean(scores**2)), np.mean(np.abs(scores) < 1.96)
    print(f"{len(scores)} coefficients: RMS {spread:.3f}, {covered:.3f} within 1.96")
    assert len(scores) > count
    assert spread == pytest.approx(1, abs=slack)
    assert covered > 0.95 - slack / 4
    assert np.quantile(np.abs(np.log(ratios)), 0.95) < 0.15


def test_a_step_that_overshoots_into_a_second_mode_is_halved():
    network, formula = random_case(73)
    assert {attempt(network, formula, seed=seed).status for seed in range(60, 80)} == {"converged"}
