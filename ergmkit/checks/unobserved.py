"""Boundaries that unobserved pairs put in doubt.

With missing pairs the likelihood is not concave. A dyad-dependent statistic may look extreme only because the
ties that would move it were not observed, and then the likelihood rises again away from the limit. Or it may
be extreme only once those ties are filled in. Both are settled after a fit, by simulation.
"""

from __future__ import annotations

import math

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.checks.examination import Examination, examine
from ergmkit.contracts import Estimate
from ergmkit.model import Model
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway

RARE = 0.12
"""Steps off the extreme in an average network, at which the score stands for its value in the limit."""
SIZES = (200, 1500, 10_000)
CLEAR = 3.0
VAGUE = 3.0
IMPUTATIONS = 100


def false_boundaries(problem: Problem, params: FloatArray, pins: FloatArray) -> BoolArray:
    """The pins whose release may raise the likelihood above that of the limiting fit `params`."""
    model, false = problem.model, np.zeros(len(pins), bool)
    if model.given_observed is not None:
        for column in np.flatnonzero(np.isinf(pins) & ~model.independent):
            try:
                false[column] = _rises_inwards(problem, model.full(params), int(column))
            except Runaway:
                continue
    return false


def _rises_inwards(problem: Problem, coefficients: FloatArray, column: int) -> bool:
    """The score E[T | observed pairs] - E[T], at a coefficient that mostly keeps T at its extreme."""
    fixed, sign = problem.model.fixed.copy(), np.sign(coefficients[column])
    fixed[column], coefficients[column] = np.nan, 0.0
    loose = problem.derive(model=attrs.evolve(problem.model, fixed=fixed))
    given, free, extreme = loose.given_observed, loose.model.free, loose.model.observed[column]
    assert given is not None
    place = int(np.searchsorted(free, column))

    def depth(sample: Sample) -> tuple[float, float]:
        """The mean distance from the extreme, and its Monte Carlo variance."""
        return sign * (extreme - sample.mean[place]), sample.covariance[place, place] / sample.effective_size

    for _ in range(10):
        pilot = loose.sampler.draw(coefficients[free], SIZES[0])
        mean, variance = depth(pilot)[0], pilot.covariance[place, place]
        # For a count of rare events, variance / mean is the size of one and mean^2 / variance their number.
        if mean**2 <= 2 * RARE * variance or not variance:
            break
        coefficients[column] += sign * math.log(mean**2 / variance / RARE) * mean / variance
    for size in SIZES:
        whole, whole_noise = depth(loose.sampler.draw(coefficients[free], size))
        part, part_noise = depth(given.sampler.draw(coefficients[free], size))
        if abs(part - whole) >= CLEAR * math.sqrt(whole_noise + part_noise):
            return bool(part > whole)
    # Where the likelihood is this flat, a free fit decides.
    return True


def hidden_boundary(examined: Examination, model: Model, found: Estimate) -> Examination | None:
    """The boundary that a fit of `model` ran off to, if its imputed networks all lie on one."""
    if model.given_observed is None or model.dyad_independent or not len(model.free):
        return None
    problem = examined.problem.derive(model=model)
    if not np.isfinite(found.params).all() or (found.status == "converged" and not _is_vague(problem, found)):
        return None
    assert problem.given_observed is not None
    sampler, verdicts = problem.given_observed.sampler, {}
    for _ in range(IMPUTATIONS // len(sampler.chains)):
        sampler.tune(found.params)
        try:
            ends = sampler.run(1, math.ceil(5 * sampler.time))[:, 0]
        except Runaway:
            return None
        for statistics, edges in zip(ends, sampler.save(), strict=True):
            key = tuple(statistics.astype(np.float32))
            if key not in verdicts:
                verdicts[key] = examine(problem.derive(model=_filled(examined.problem.model, edges)))
            if not verdicts[key].obstacle and not verdicts[key].pins.any():
                return None
    pins = np.array([verdict.pins for verdict in verdicts.values()])
    shared = np.where(np.isinf(pins[0]) & (pins == pins[0]).all(axis=0), pins[0], 0.0)
    obstacles = [verdict.obstacle for verdict in verdicts.values() if verdict.obstacle]
    if shared.any() and not obstacles:
        return examined.with_pins(shared)
    preamble = "The fit fills in the unobserved pairs so as to put the network at an extreme."
    return attrs.evolve(examined, obstacle=f"{obstacles[0]} {preamble}") if obstacles else None


def _filled(model: Model, edges: IntArray) -> Model:
    """Totals hold over the observed pairs alone, so under them the others must stay marked."""
    filled = model.with_edges(edges)
    if not model.quota:
        return filled
    return attrs.evolve(model, network=attrs.evolve(filled.network, missing=model.network.missing))


def _is_vague(problem: Problem, found: Estimate) -> bool:
    """Whether the data leave the log-odds of a typical tie open by several units."""
    return found.covariance is not None and bool((found.covariance * problem.scale.toggle).sum() > VAGUE**2)
