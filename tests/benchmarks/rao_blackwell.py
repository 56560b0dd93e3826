"""Prints how far the MPLE and its Rao-Blackwellisation are from the reference MLE, as a Markdown table."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from cases import case_network, load_cases

import ergmkit as ek
from ergmkit.presentation import Table

NAMES = ["sampson", "davis", "kapferer", "lazega", "mesa", "ecoli", "florentine_gwesp", "karate_gwdegree"]


def gap(case, estimator):
    fit = ek.fit(case_network(case), case["formula"], estimator=estimator, seed=1)
    return np.max(np.abs(fit.params - case["coef"]) / case["std_error"]), np.isfinite(fit.bse).all().item()


if __name__ == "__main__":
    cases = {case["id"]: case for case in load_cases("mle")}
    naive = {"name": "mple", "covariance": "naive"}
    rows = [[name, gap(cases[name], naive)[0], *gap(cases[name], "rao-blackwell-mple")] for name in NAMES]
    heads = ["Case", "MPLE", "Rao-Blackwell", "Has standard errors"]
    print(Table("", heads, rows, decimals=2).to_markdown())
