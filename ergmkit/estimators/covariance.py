"""Covariances for estimates that maximise a pseudo-likelihood (Schmid and Hunter 2020).

The logistic regression's own covariance takes the pairs to be independent, which they are not.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import partial
from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Estimate, Estimator
from ergmkit.errors import InputError
from ergmkit.estimators.interactions import interaction_sandwich
from ergmkit.numerics.logistic import Sums, fit_logistic
from ergmkit.numerics.metric import Metric
from ergmkit.options import at_least
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.replication import Record, replicate
from ergmkit.replication.networks import Source, as_observed
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway, Sampler
from ergmkit.search.degeneracy import departure
from ergmkit.work import Stopped

MOST_TIES_SIMULATED, MOST_PAIRS_SIMULATED = 2000, 500_000
LEAST_DRAWS = 100
PILOT_SIZE = 20
NEAR, FAR = 2.0, 12.0
"""Standard deviations. Draws this near can stand for the data, and draws this far refute the model."""
UNLIKE = "networks simulated at this estimate are unlike the observed one"
ADVICE = "The default estimator, mcmle, does not have this problem."
MOST_MISMATCH = 2.5
"""The factor by which a standard error may depend on whose information is used: the data's or the draws'."""
MOST_FAILURES = 0.05
"""The share of a bootstrap's estimates that may be infinite before the rest understate the spread."""


class Untrustworthy(Exception):
    """No honest standard error can be given. The message says why."""


def refuse_fixed_degrees(problem: Problem) -> None:
    if problem.model.conserved - {"edges"}:
        raise InputError(
            f"the pseudo-likelihood is no estimate under the constraint {problem.model.constraints}: it "
            "models one pair given all others, which fixed degrees decide, so its coefficients would take "
            'up the differences between degrees. Use the default, estimator = "mcmle". The MPLE can still '
            "be its start."
        )


@attrs.frozen(kw_only=True)
class PseudoEstimator(Estimator):
    """The options and covariances that pseudo-likelihood estimators share."""

    covariance: Literal["sandwich", "naive", "bootstrap"] = "sandwich"
    draws: int | None = attrs.field(default=None, validator=at_least(10))
    """Networks to simulate. By default, enough for standard errors with a relative error of `precision`."""

    @abstractmethod
    def naive(self, problem: Problem) -> Estimate:
        """The estimate, with the covariance of the logistic regression."""

    def fit(self, problem: Problem) -> Estimate:
        refuse_fixed_degrees(problem)
        found = self.naive(problem)
        if found.status != "converged" or not len(found.params):
            return found
        kind, message = self.covariance, ""
        covariance = found.covariance
        try:
            if problem.model.dyad_independent and kind != "bootstrap":
                kind = "naive"
            elif kind == "naive":
                message = (
                    "Naive standard errors ignore the dependence between pairs, and are often too small."
                )
            else:
                problem.work.report(
                    stage="finding standard errors", params=problem.model.reported(found.params)
                )
                covariance, message = self._honest(problem, found.params)
        except Untrustworthy as reason:
            covariance, message = None, f"There are no standard errors, because {reason}"
        except Stopped:
            covariance, message = None, "There are no standard errors, because the time limit was reached."
        return attrs.evolve(
            found,
            covariance=covariance,
            message=f"{found.message} {message}".strip(),
            details={**found.details, "covariance": None if covariance is None else kind},
        )

    def _honest(self, problem: Problem, params: FloatArray) -> tuple[FloatArray, str]:
        model = problem.model
        large = model.n_free_ties > MOST_TIES_SIMULATED or model.space.size > MOST_PAIRS_SIMULATED
        if large and self.covariance == "sandwich" and self.draws is None:
            reason, advice = "the network is large", "To simulate, give the estimator the option draws = 200."
            message = "Standard errors come from the data alone: no simulation has checked the model."
            return _without_simulation(problem, params, reason, advice), message
        draws = self.draws or max(math.ceil(0.5 / problem.precision**2), LEAST_DRAWS, 4 * len(params))
        if draws <= len(params):
            raise InputError(f"draws must be more than the {len(params)} coefficients, not {draws}.")
        try:
            sampler = pilot(problem, params)
            if self.covariance == "bootstrap":
                return self._bootstrap(problem, Source.of(sampler, params), draws)
            covariance = _sandwich(problem, sampler, params, draws)
        except Runaway as runaway:
            raise Untrustworthy(f"{UNLIKE}: {departure(problem, runaway)}. {ADVICE}") from None
        if covariance is not None:
            return covariance, ""
        message = f"Standard errors come from the data alone, because {UNLIKE}."
        return _without_simulation(problem, params, UNLIKE, ADVICE), message

    def _bootstrap(self, problem: Problem, source: Source, draws: int) -> tuple[FloatArray, str]:
        plain = attrs.evolve(self, covariance="naive", draws=None)
        records = replicate(problem, partial(_refit, plain, source), draws, "bootstrap")
        if strays := [record["stray"] for record in records if "stray" in record]:
            raise Runaway(strays[0], source.params)
        finite = [record["params"] for record in records if "params" in record]
        failures = f"{draws - len(finite):,} of the {draws:,} bootstrap estimates are infinite"
        if len(finite) < (1 - MOST_FAILURES) * draws:
            raise Untrustworthy(f'{failures}. Those of estimator = "firth-mple" never are.')
        return np.atleast_2d(np.cov(finite, rowvar=False)), f"{failures}, and left out." * (
            len(finite) < draws
        )


def _refit(estimator: PseudoEstimator, source: Source, problem: Problem, number: int) -> Record:
    try:
        edges, _ = source.draw(problem)
    except Runaway as runaway:
        return {"stray": runaway.statistics}
    found = estimator.naive(problem.derive(model=as_observed(problem.model, edges), targets=None))
    return {"params": found.params} if found.status == "converged" else {}


def pilot(problem: Problem, params: FloatArray) -> Sampler:
    """Warm chains. Raises Untrustworthy if they do not mix, and Runaway if they are FAR from the data."""
    sampler = problem.new_sampler()
    for _ in range(4):
        sample = sampler.draw(params, PILOT_SIZE, patience=3)
        if sample.effective_size > PILOT_SIZE / 2:
            break
        sampler.tune(params)
    else:
        raise Untrustworthy("chains at this estimate do not mix. The model may be degenerate there.")
    if _strays_by(problem, sample) > FAR:
        raise Runaway(sample.mean, params)
    return sampler


def _strays_by(problem: Problem, sample: Sample) -> float:
    """Standard deviations between the data and the draws, beyond what chance gives."""
    given = problem.given_observed
    data = given.new_sampler().draw(sample.params, PILOT_SIZE).mean if given else problem.observed
    return sample.metric.distance(sample.mean - data) - math.sqrt(len(sample.params))


def _sandwich(problem: Problem, sampler: Sampler, params: FloatArray, draws: int) -> FloatArray | None:
    """Godambe's H^-1 J H^-1: the pseudo-score has the variance J and the mean slope -H at `params`.

    The data's own H would not match a J that comes from simulated networks, and its intervals cover less.
    None if the simulated networks are too different from the data to stand for them.
    """
    assert sampler.latest
    if _strays_by(problem, sampler.latest) > NEAR:
        return None
    model, design, work = problem.model, problem.design, problem.work
    coefficients = design.coefficients()
    varying = np.flatnonzero(np.isnan(coefficients))
    coefficients[model.free] = params
    if np.isnan(coefficients[-1]):
        coefficients[-1] = fit_logistic(design.sums, coefficients, model.density).params[0]

    def sums(edges: IntArray) -> Sums:
        if len(model.network.missing):
            return Design(as_observed(model, edges), work).sums(coefficients)
        return Design(model, work, edges).sums(coefficients)

    scores: list[FloatArray] = []
    block, total = np.ix_(varying, varying), np.zeros((len(varying), len(varying)))
    while len(scores) < draws:
        sampler.run(1, math.ceil(sampler.time))
        for _, score, information in work.map(sums, sampler.save(), heavy=model.n_free_ties > 500):
            scores.append(score[varying])
            total += information[block]
    spread, size = np.atleast_2d(np.cov(scores, rowvar=False)), len(params)
    observed, simulated = (
        (bread @ spread @ bread)[:size, :size]
        for information in (design.sums(coefficients).information[block], total / len(scores))
        for bread in [Metric(information, 1e-14).inverse]
    )
    ratios = (observed.diagonal() + 1e-300) / (simulated.diagonal() + 1e-300)
    alike = np.abs(np.log(ratios)).max() < 2 * math.log(MOST_MISMATCH) and simulated.diagonal().all()
    return np.asarray(simulated) if alike else None


def _without_simulation(problem: Problem, params: FloatArray, reason: str, advice: str) -> FloatArray:
    constrained = problem.model.conserved or problem.model.bounds
    covariance = None if constrained else interaction_sandwich(problem, params)
    if covariance is None:
        fault = "does not hold under these constraints" if constrained else "is not stable here"
        raise Untrustworthy(f"{reason}, and the sandwich that needs no simulation {fault}. {advice}")
    return covariance
