"""Names from R that ergmkit lacks are refused with advice, through every door."""

import pytest
from doors import MODEL, NETWORK, ergmkit, write_spec

import ergmkit as ek


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"formula": "Form(~edges) + Persist(~edges)"}, r"Form\(~edges\): .* tergm are not supported"),
        ({"formula": "edges + offset(Diss(~edges))"}, "tergm are not supported"),
        ({"formula": "N(~edges, lm=~log(n))"}, "ergm.multi are not supported"),
        ({"formula": "sum + nonzero"}, "Valued ties"),
        ({"constraints": "~degreedist"}, "degreedist: .* fix each node's degree"),
        ({"constraints": "~observed"}, "missing"),
        ({"response": "weight"}, "'response'. Valued ties"),
        ({"reference": "~Poisson"}, "'reference'. Valued ties"),
        ({"control": {"MCMC.burnin": 1000}}, "precision, time_limit"),
        ({"MCMC_samplesize": 1000}, "precision, time_limit"),
        ({"estimate": "MPLE"}, 'estimator = "mcmle", "mple"'),
        ({"estimater": "mple"}, "Did you mean 'estimator'"),
    ],
)
def test_in_python(keys, words):
    with pytest.raises(ek.InputError, match=words):
        ek.fit(ek.read_network(dataset="karate"), **{"formula": "edges"} | keys)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("response = 'weight'", "model: unknown key 'response'. Valued ties"),
        ("estimate = 'MPLE'", 'estimator = "mcmle", "mple"'),
        ("[fit]\nMCMLE.maxit = 60", "time_limit"),
        ("[fit]\neval.loglik = false", "the option loglik"),
        ("[control]\nseed = 1", "In place of R's controls"),
        ("offset.coef = [1]", "Did you mean 'offset_coef'"),
    ],
)
def test_in_a_spec(tmp_path, lines, words):
    done = ergmkit("run", write_spec(tmp_path, NETWORK + MODEL + lines))
    assert done.status == 2
    assert words in done.err


def test_in_the_list_of_terms():
    assert "tergm are not supported" in ergmkit("terms", "Persist").err
