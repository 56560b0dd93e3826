"""One fit from end to end: checks, the estimator's run, and its result in the coefficients that users see."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.checks import Examination, check_offsets, examine
from ergmkit.checks.recentring import Recentred, basis_of
from ergmkit.checks.unobserved import false_boundaries, hidden_boundary
from ergmkit.contracts import Estimate, Estimator, NoEstimate, Status
from ergmkit.curved import DecaySearch, holding_decays, jacobian
from ergmkit.enumeration import exact_loglik, is_quick
from ergmkit.errors import InputError
from ergmkit.estimators.exact import Exact
from ergmkit.model import Model
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway
from ergmkit.search.degeneracy import departure
from ergmkit.search.vetting import vet
from ergmkit.starts.given import Given
from ergmkit.targets import at_targets
from ergmkit.work import Stopped


@attrs.frozen(eq=False)
class Findings:
    status: Status = "converged"
    message: str = ""
    notes: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Outcome:
    """Arrays have an entry for each of the model's names, and hold NaN where it is undefined."""

    model: Model
    """The problem's model or, for target statistics, the same at a network annealed to them."""
    params: FloatArray
    covariance: FloatArray
    mc_error: FloatArray
    status: Status
    message: str
    loglik: float | None = None
    details: Mapping[str, Any] = attrs.field(factory=dict)
    sample: Sample | None = None
    """Only if its columns are the free statistics of `model.at(params)`."""


def check_model(problem: Problem, always_finite: bool = False) -> Findings:
    """What `estimate` would find before it fits. Raises InputError as that would."""
    try:
        problem = _with_data(problem)
    except NoEstimate as ending:
        return Findings(ending.estimate.status, ending.estimate.message)
    found = _examine(problem, not always_finite)
    status: Status = "no-estimate" if found.obstacle else "boundary" if found.pins.any() else "converged"
    return Findings(status, found.message)


def estimate(problem: Problem, estimator: Estimator) -> Outcome:
    """Raises InputError for a model that no data could estimate. Every other ending is a status."""
    problem.work.report(stage="checking the model", params=None)
    try:
        problem = _with_data(problem)
        simulates = estimator.maximises_likelihood and not estimator.exhaustive
        if simulates and problem.model.quota and is_quick(problem.model):
            # The ties that fixed totals put at unobserved pairs can make or unmake a boundary.
            exact = estimate(problem, Exact())
            if exact.status != "converged":
                return exact
            return _fit_checked(problem.model, _examine(problem, limits=False), estimator)
        examined = _examine(problem, not estimator.always_finite)
        if estimator.exhaustive and (examined.obstacle or examined.pins.any()):
            unlimited = _fit_checked(problem.model, _examine(problem, limits=False), estimator)
            if unlimited.status == "converged":
                return unlimited
        return _fit_checked(problem.model, examined, estimator)
    except NoEstimate as ending:
        return _without_errors(problem.model, None, ending.estimate.status, ending.estimate.message)
    except (Stopped, KeyboardInterrupt) as stop:
        message = _how_far(problem, isinstance(stop, Stopped))
        outcome = _without_errors(problem.model, problem.work.latest.params, "stopped", message)
        return attrs.evolve(outcome, details={"interrupted": isinstance(stop, KeyboardInterrupt)})


def _with_data(problem: Problem) -> Problem:
    model = problem.model
    if not (model.n_observed_pairs if problem.targets is None else model.space.size):
        cause = (
            "every pair that could hold a tie is missing" if model.space.size else "no pair is free to vary"
        )
        raise InputError(f"there is nothing to fit: {cause}.")
    check_offsets(problem)
    return problem if problem.targets is None else at_targets(problem)


def _examine(problem: Problem, limits: bool) -> Examination:
    """The checks, with any decays held at their start."""
    start = problem.start
    given = start.values(problem.model) if isinstance(start, Given) else None
    model = holding_decays(problem.model, given)
    found = examine(problem if model is problem.model else problem.derive(model=model), limits)
    problem, pins = found.problem, found.pins.copy()
    if model.curves and not found.obstacle:
        # A decay means nothing once its term's coefficient is infinite, or if the slope cannot vary.
        fixed = problem.model.fixed.copy()
        for curve in model.curves:
            (pins if pins[curve.weight] else fixed)[curve.slope] = np.nan
        pins += examine(problem.derive(model=attrs.evolve(problem.model, fixed=fixed)), limits=False).pins
    if given is not None and isinstance(problem.model, Recentred):
        problem = attrs.evolve(problem, start=Given(problem.model.own(given)))
    return attrs.evolve(found, problem=problem, pins=pins)


def _fit_checked(shown: Model, examined: Examination, estimator: Estimator) -> Outcome:
    """With unobserved pairs, a fit can show that the checks put a boundary in the wrong place."""
    may_release = True
    while not examined.obstacle:
        model, found = _fit(examined, estimator)
        revised = None
        if estimator.maximises_likelihood and model.given_observed:
            revised = hidden_boundary(examined, model, found)
            if revised is None and may_release and found.status == "converged":
                false = false_boundaries(examined.problem.derive(model=model), found.params, examined.pins)
                revised = examined.without(false) if false.any() else None
        if revised is None:
            return _outcome(shown, examined, model, _with_exact_loglik(examined, model, found, estimator))
        examined, may_release = revised, False
    return _without_errors(shown, None, "no-estimate", examined.obstacle)


def _with_exact_loglik(
    examined: Examination, model: Model, found: Estimate, estimator: Estimator
) -> Estimate:
    """Several pins can leave a few networks so far apart that no chain passes between them."""
    wanted = estimator.maximises_likelihood and found.status == "converged" and found.loglik is None
    if not wanted or examined.problem.targets is not None:
        return found
    if not (estimator.exhaustive or (examined.pins.any() and is_quick(model))):
        return found
    return attrs.evolve(found, loglik=exact_loglik(model, found.params, examined.problem.work))


def _fit(examined: Examination, estimator: Estimator) -> tuple[Model, Estimate]:
    """The estimate, and the model in whose free coefficients it is given."""
    problem, model = examined.problem, examined.problem.model
    estimated: BoolArray = np.array([not examined.pins[curve.slope] for curve in model.curves], bool)
    if not estimated.any():
        return model, _run(estimator, problem)
    search = DecaySearch(problem, estimated)
    try:
        found = search.run(partial(_run, estimator), estimator)
    except NoEstimate as ending:
        found = ending.estimate
    return search.model, found


def _run(estimator: Estimator, problem: Problem) -> Estimate:
    if not len(problem.model.free):
        loglik = problem.design.at(np.empty(0)).loglik if problem.model.dyad_independent else None
        return Estimate(np.empty(0), loglik=loglik)
    try:
        found = estimator.fit(problem)
        claimed = estimator.maximises_likelihood and found.status == "converged"
        sure = found.vetted or estimator.exhaustive or problem.model.dyad_independent
        return vet(problem, found) if claimed and not sure else found
    except NoEstimate as ending:
        return ending.estimate
    except Runaway as runaway:
        message = (
            f"The estimator gave up: {departure(problem, runaway)}. The default, mcmle, recovers from this."
        )
        return Estimate(runaway.params, status="stopped", message=message)


def _outcome(shown: Model, examined: Examination, model: Model, found: Estimate) -> Outcome:
    params, usable = model.reported(found.params), found.status in ("converged", "boundary")
    message = " ".join(
        filter(None, [examined.message, found.message] if usable else [found.message, examined.message])
    )
    status: Status = "boundary" if usable and examined.pins.any() else found.status
    if found.status != "stopped":
        params[np.isnan(examined.pins)] = np.nan
    outcome = attrs.evolve(_without_errors(shown, params, status, message), details=found.details)
    if not usable:
        return outcome
    # The delta method, from the coefficients that were fitted to those that are reported.
    free, slope = model.free, (basis_of(model) @ jacobian(model, found.params))[model.free]
    errors = np.zeros(len(free)) if found.mc_error is None else found.mc_error
    if found.covariance is not None:
        covariance = slope @ found.covariance @ slope.T if model is not shown else found.covariance
        outcome.covariance[np.ix_(free, free)] = covariance
        # Monte Carlo errors are taken to be correlated as the estimates are.
        spread = np.sqrt(found.covariance.diagonal())
        scaled = slope * np.divide(errors, spread, out=np.zeros(len(free)), where=spread > 0)
        outcome.mc_error[free] = np.sqrt(((scaled @ found.covariance) * scaled).sum(1).clip(0))
    else:
        outcome.mc_error[free] = np.sqrt(slope**2 @ errors**2)
    plain = not (model.curves or isinstance(model, Recentred) or np.isnan(examined.pins).any())
    return attrs.evolve(outcome, loglik=found.loglik, sample=found.sample if plain else None)


def _without_errors(model: Model, params: FloatArray | None, status: Status, message: str) -> Outcome:
    size = len(model.names)
    params = model.fixed.copy() if params is None else params
    return Outcome(model, params, np.full((size, size), np.nan), np.full(size, np.nan), status, message)


def _how_far(problem: Problem, timed_out: bool) -> str:
    latest = problem.work.latest
    cause = (
        f"The time limit of {problem.work.time_limit:g} s was reached"
        if timed_out and problem.work.time_limit
        else "Interrupted"
    )
    sentences = [f"{cause} while {latest.stage}."]
    if latest.precision is not None and np.isfinite(latest.precision):
        sentences.append(
            f"The Monte Carlo error was down to {latest.precision:.2g} standard errors, "
            f"against the {problem.precision:g} asked for."
        )
    elif latest.distance is not None:
        sentences.append(
            f"After {latest.iteration} iterations the simulated statistics were {latest.distance:.2g} "
            "standard deviations from the observed ones."
        )
    if latest.params is None:
        sentences.append("There are no coefficients to resume from yet: run it again with more time.")
    else:
        values = ", ".join(f"{value:.6g}" for value in latest.params)
        sentences.append(f"To resume, fit again with start = [{values}], or start=fit.params in Python.")
    return " ".join(sentences)
