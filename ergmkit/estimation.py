"""One fit from end to end: checks, the estimator's run, and its result in the coefficients that users see."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate, Estimator, NoEstimate, Status
from ergmkit.model import Model
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Runaway
from ergmkit.search.degeneracy import departure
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
    params: FloatArray
    covariance: FloatArray
    mc_error: FloatArray
    status: Status
    message: str
    loglik: float | None
    details: Mapping[str, Any]
    sample: Sample | None


def check_model(problem: Problem) -> Findings:
    return Findings()


def estimate(problem: Problem, estimator: Estimator) -> Outcome:
    return _outcome(problem.model, _run(problem, estimator))


def _run(problem: Problem, estimator: Estimator) -> Estimate:
    try:
        return estimator.fit(problem)
    except NoEstimate as ending:
        return ending.estimate
    except Runaway as runaway:
        message = (
            f"The estimator gave up: {departure(problem, runaway)}. The default, mcmle, recovers from this."
        )
        return Estimate(runaway.params, status="stopped", message=message)
    except (Stopped, KeyboardInterrupt) as stop:
        latest = problem.work.latest
        cause = "The time limit was reached" if isinstance(stop, Stopped) else "Interrupted"
        params = np.full(len(problem.model.free), np.nan)
        if latest.params is not None:
            params = latest.params[problem.model.free]
        return Estimate(params, status="stopped", message=f"{cause} while {latest.stage}.")


def _outcome(model: Model, found: Estimate) -> Outcome:
    size, free = len(model.names), model.free
    covariance, mc_error = np.full((size, size), np.nan), np.full(size, np.nan)
    if found.covariance is not None:
        covariance[np.ix_(free, free)] = found.covariance
        mc_error[free] = 0.0 if found.mc_error is None else found.mc_error
    params = model.reported(found.params)
    return Outcome(
        model,
        params,
        covariance,
        mc_error,
        found.status,
        found.message,
        found.loglik,
        found.details,
        found.sample,
    )
