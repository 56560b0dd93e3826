"""Stored files must open in every later release, so those in format_1/ are never rewritten."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import ergmkit as ek

STORED = Path(__file__).parent / "format_1"


def stored_fits(name):
    return {model["name"]: model["fit"] for model in json.loads((STORED / name).read_text())["models"]}


def keys_of(document, place=""):
    if isinstance(document, list):
        return {key for item in document for key in keys_of(item, place)}
    if not isinstance(document, dict) or place.endswith(".details"):
        return {place}
    return {place}.union(*(keys_of(value, f"{place}.{key}") for key, value in document.items()))


@pytest.mark.parametrize(
    ("name", "model"), [("results.json", "wealth"), ("results.json", "closure"), ("fit.json", "model")]
)
def test_a_stored_fit_opens_with_its_numbers_and_can_be_used(name, model):
    fit, stored = ek.load(STORED / name, model), stored_fits(name)[model]
    assert (fit.status, fit.names, fit.loglik) == (stored["status"], stored["names"], stored["loglik"])
    assert (fit.aic, fit.bic) == pytest.approx((stored["aic"], stored["bic"]))
    for key in ("params", "bse", "mc_error", "pvalues"):
        np.testing.assert_allclose(getattr(fit, key), np.array(stored[key], float), rtol=1e-12)
    assert fit.simulate(3).shape == (3, len(fit.names))
    assert fit.gof(20).tables()


def test_a_stored_network_is_whole():
    network = ek.load(STORED / "fit.json").network
    assert (list(network.ids), network.n_edges, network.missing.tolist()) == (list("abcdefg"), 8, [[0, 6]])
    assert network.attribute("age").missing.tolist() == [False, True] + [False] * 5
    assert ek.statistics(network, "edgecov('distance')") == {"edgecov.distance": 7}


def test_a_stored_spec_gives_the_stored_estimates_and_every_stored_key():
    results, stored = ek.run(STORED / "spec.toml"), json.loads((STORED / "results.json").read_text())
    assert keys_of(stored) <= keys_of(results.to_document())
    assert results.fits["wealth"].params[-1] == -math.inf
    for name, then in stored_fits("results.json").items():
        gaps = (results.fits[name].params[:2] - then["params"][:2]) / then["bse"][:2]
        assert abs(gaps).max() < 4 * math.sqrt(2) * 0.05
