import numpy as np
import pytest

import ergmkit as ek


def test_it_finds_the_exact_estimate():
    ties = [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (4, 6), (6, 7), (2, 4)]
    network = ek.read_network(ties, directed=False)
    exact = ek.fit(network, "edges + triangle", estimator="exact")
    fit = ek.fit(network, "edges + triangle", estimator="robbins-monro", start=[0, 0], seed=1)
    assert (fit.mc_error <= 0.05 * fit.bse).all()
    assert (np.abs(fit.params - exact.params) < 4 * fit.mc_error).all()
    assert fit.bse == pytest.approx(exact.bse, rel=0.15)


def test_it_agrees_with_the_default_from_a_spec(tmp_path):
    model = '[network]\ndataset = "kapferer"\n[model]\nformula = "edges + gwesp(0.25, fixed=TRUE)"\n'
    fits = []
    for estimator in ('"mcmle"', '{ name = "robbins-monro", gain = 0.3 }'):
        (tmp_path / "spec.toml").write_text(f"{model}[fit]\nloglik = false\nestimator = {estimator}\n")
        fits += ek.run(tmp_path / "spec.toml").fits.values()
    assert fits[1].estimator == "robbins-monro"
    assert (np.abs(fits[0].params - fits[1].params) < 4 * np.hypot(*(fit.mc_error for fit in fits))).all()


def test_it_says_when_it_has_not_arrived():
    feeble = {"name": "robbins-monro", "gain": 1e-4, "rounds": 1}
    with pytest.raises(ek.FitError, match="stopped"):
        ek.fit(ek.read_network(dataset="sampson"), "edges + mutual", estimator=feeble, start=[0, 0], seed=1)


@pytest.mark.parametrize(
    ("option", "words"),
    [({"gain": 2}, "'gain' must be <= 1"), ({"gian": 1}, "Did you mean 'gain'"), ({"rounds": "x"}, "whole")],
)
def test_options_are_checked(option, words):
    with pytest.raises(ek.InputError, match=words):
        ek.fit(ek.read_network(dataset="sampson"), "edges", estimator={"name": "robbins-monro", **option})


def test_a_hidden_mode_is_not_called_converged():
    formula = "edges + mutual + ttriple + twopath + istar(2)"
    with pytest.raises(ek.FitError, match="degenerate"):
        ek.fit(ek.read_network(dataset="sampson"), formula, estimator="robbins-monro", start="mple", seed=1)
