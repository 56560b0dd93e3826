"""Mean-value parameters: the expected statistics at given coefficients."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.enumeration import census, is_quick
from ergmkit.numerics.autocorrelation import variance_of_mean
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.sampler import N_CHAINS
from ergmkit.sampling import simulate, within_walls

Method = Literal["auto", "exact", "simulation"]

LEAST_DRAWS = 200
MOST_ROUNDS = 3


class Means(NamedTuple):
    """Each array has an entry for each of the model's names."""

    mean: FloatArray
    sd: FloatArray
    mc_error: FloatArray
    draws: int
    """0 if the values are exact."""

    @property
    def precision(self) -> float:
        """The largest Monte Carlo error, in standard deviations."""
        return float((self.mc_error / np.where(self.sd > 0, self.sd, 1)).max(initial=0))


def expected_statistics(
    problem: Problem, params: FloatArray, method: Method = "auto", precision: float = 0.03
) -> Means:
    """Exact where that is quick. Chains that mix too slowly for `precision` end with a larger error."""
    model = problem.model
    independent = model.dyad_independent and model.independent.all()
    if method == "simulation" or (method == "auto" and not (independent or is_quick(model))):
        return _simulated(problem, params, precision)
    model = within_walls(problem, params).model
    if independent:
        design = Design(model, problem.work, model.network.edges)
        coefficients = design.coefficients()
        coefficients[model.free] = params
        _, score, information = design.sums(coefficients)
        mean, variance = model.observed - score[:-1], information.diagonal()[:-1]
    else:
        table = census(model, problem.work)
        weights = table.family.at(params).weights
        mean = weights @ table.statistics
        variance = weights @ (table.statistics - mean) ** 2
    return Means(mean, np.sqrt(variance), np.zeros(len(mean)), 0)


def _simulated(problem: Problem, params: FloatArray, precision: float) -> Means:
    wanted = max(1.3 / precision**2, LEAST_DRAWS)
    for _ in range(MOST_ROUNDS):
        length = math.ceil(wanted / N_CHAINS)
        rows = simulate(problem, params, length * N_CHAINS)
        # A running sum gathers rounding even where its statistic is constant.
        varies = np.ptp(rows, axis=0) > 1e-9 * np.abs(rows[0])
        error = np.sqrt(variance_of_mean(rows.reshape(N_CHAINS, length, -1)))
        found = Means(rows.mean(0), rows.std(0, ddof=1) * varies, error * varies, len(rows))
        if found.precision <= precision:
            break
        wanted *= min(1.3 * (found.precision / precision) ** 2, 5)
    return found
