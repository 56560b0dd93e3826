"""The log-likelihood, by path sampling from the dyad-independent submodel."""

from __future__ import annotations

import math

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.autocorrelation import variance_of_mean
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway


def loglik(
    problem: Problem, params: FloatArray, error: float | None = None, steps: int | None = None
) -> tuple[float, float]:
    """The log-likelihood at the free coefficients `params`, and its Monte Carlo standard error."""
    model = problem.model
    if model.dyad_independent:
        return problem.design.at(params).loglik, 0.0
    simple = problem.derive(model=attrs.evolve(model, fixed=np.where(model.independent, model.fixed, 0.0)))
    origin = simple.model.full(simple.mple.params)[model.free]
    value, variance, sampler = simple.mple.loglik, 0.0, problem.new_sampler()
    nodes, weights = np.polynomial.legendre.leggauss(8)
    for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
        try:
            sample = sampler.draw(origin + node * (params - origin), 200)
        except Runaway:
            return math.nan, math.nan
        slopes = (problem.observed - sample.draws) @ (params - origin)
        value += weight * slopes.mean()
        variance += weight**2 * variance_of_mean(slopes[:, :, None])[0]
    return float(value), math.sqrt(variance)
