import numpy as np

import ergmkit as ek
from ergmkit.testing import check_proposal

SPEC = """
[network]
dataset = "sampson"
[model]
formula = "edges + mutual"
[fit]
start = { name = "shrunken-mple", factor = 0.25 }
proposal = { name = "both-ways", share = 0.3 }
loglik = false
"""


def test_the_proposal_draws_from_the_exact_distribution():
    check_proposal("both-ways")


def test_a_spec_with_both_finds_the_closed_form(tmp_path):
    (tmp_path / "spec.toml").write_text(SPEC)
    fit = ek.run(tmp_path / "spec.toml").fits["model"]
    counts = ek.statistics(ek.read_network(dataset="sampson"), "mutual + asymmetric")
    mutual, one_way = counts["mutual"], counts["asymmetric"] / 2
    null = 18 * 17 / 2 - mutual - 2 * one_way
    assert "shrunk by 0.25" in fit.details["route"]
    assert (
        np.abs(fit.params - np.log([one_way / null, mutual * null / one_way**2])) < 4 * fit.mc_error
    ).all()
