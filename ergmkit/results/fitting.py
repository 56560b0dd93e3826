"""From options to a fit: target statistics, resuming, and the estimator's run."""

from __future__ import annotations

from pathlib import Path

import attrs
import numpy as np

from ergmkit.estimation import estimate
from ergmkit.estimators.contrastive import Cd
from ergmkit.estimators.covariance import PseudoEstimator
from ergmkit.model import Model
from ergmkit.registry import default_registry
from ergmkit.results.checkpoint import Checkpoint
from ergmkit.results.document import floats
from ergmkit.results.fit import RELATIVE_LOGLIK, Fit
from ergmkit.results.progress import Listener
from ergmkit.results.settings import FitOptions, ModelOptions, by_coefficient, checked_seed, target_statistics
from ergmkit.starts.given import Given
from ergmkit.work import Progress, Stopped, Work
from ergmkit.workers import Workers

ONE_NETWORK = (
    "This estimator reads the ties of one network annealed to the targets, so its estimate changes with the "
    "seed. That of mcmle depends on the targets alone."
)
RESUMED = "Resumed from a checkpoint, so the numbers differ within Monte Carlo error from an unbroken run's."


def check_start(model: Model, options: FitOptions) -> None:
    """Refuse a list of the wrong length even where the estimator has no use for a start."""
    if isinstance(options.start, Given):
        by_coefficient("start", options.start.params, model, model.fixed)


def fit_model(
    model: Model,
    model_options: ModelOptions,
    options: FitOptions,
    *,
    seed: int | None,
    threads: int,
    progress: Listener,
    checkpoint: Path | None = None,
    workers: Workers | None = None,
) -> Fit:
    """A fit of any status. With a checkpoint, it starts where the same job last stood."""
    options, given_seed, seed = options.resolved(), seed, checked_seed(seed)
    check_start(model, options)
    if checkpoint is None:
        return _estimate(model, model_options, options, seed, threads, progress, workers)

    # A user may change how long to run for without losing the place.
    job = attrs.evolve(options, time_limit=None, precision=1.0, loglik=True, loglik_error=None).to_document()
    keeper = Checkpoint(checkpoint, model.network, {"seed": given_seed, **model_options.to_document(), **job})
    saved = keeper.saved
    if "finished" in saved and saved["precision"] == options.precision and model_options.target_stats is None:
        return attrs.evolve(
            Fit.from_document(saved["finished"], model, model_options, options), threads=threads
        )

    def listener(report: Progress) -> None:
        keeper.note(report)
        progress(report)

    resumed = options
    if saved:
        place = floats(saved["params"])
        resumed = attrs.evolve(options, start=np.where(np.isnan(place), 0, place))
    fit = _estimate(model, model_options, resumed, seed, threads, listener, workers)
    fit.fit_options = options
    if saved and (fit.mc_error > 0).any():
        fit.notes += (RESUMED,)
        if "route" in fit.details:
            route = fit.details["route"].replace("the given start", "the checkpoint")
            fit.details = {**fit.details, "route": route}
    if fit.usable:
        keeper.save(fit.params, finished=fit.to_document(), precision=options.precision)
    elif not fit.resumable:
        checkpoint.unlink(missing_ok=True)
    elif keeper.save(fit.params):
        fit.notes += (f"Or just run it again: it will carry on from {checkpoint}.",)
    return fit


def add_loglik(fit: Fit, seconds_spent: float, progress: Listener) -> None:
    """Compute the log-likelihood in what is left of the time limit. The estimate stands either way."""
    limit = fit.fit_options.time_limit

    def listener(report: Progress) -> None:
        if limit is not None and seconds_spent + report.elapsed > limit:
            raise Stopped
        progress(report)

    try:
        fit.refine_loglik(progress=listener)
    except Stopped:
        fit.notes += ("The time limit was reached before the log-likelihood was known.",)


def _estimate(
    model: Model,
    model_options: ModelOptions,
    options: FitOptions,
    seed: int,
    threads: int,
    progress: Listener,
    workers: Workers | None,
) -> Fit:
    targets = target_statistics(model, model_options.target_stats)
    problem = options.problem(
        model, seed, threads, targets=targets, progress=progress, workers=workers or Workers()
    )
    outcome = estimate(problem, options.estimator)
    from_ties = isinstance(options.estimator, PseudoEstimator | Cd) and not model.dyad_independent
    notes: tuple[str, ...] = (ONE_NETWORK,) * (from_ties and targets is not None)
    loglik = outcome.loglik if targets is None else None
    if loglik is not None and model.conserved:
        from ergmkit import likelihood

        # An enumerated value must compare with the simulated ones of other fits.
        if likelihood.is_relative(model):
            loglik -= likelihood.uniform_loglik(attrs.evolve(problem, work=Work(threads)))
            notes += (RELATIVE_LOGLIK,)
    return Fit(
        model=outcome.model,
        model_options=model_options,
        fit_options=options,
        seed=seed,
        threads=threads,
        estimator=default_registry().estimators.identify(options.estimator)[0],
        status=outcome.status,
        message=outcome.message,
        params=outcome.params,
        covariance=outcome.covariance,
        mc_error=outcome.mc_error,
        details=outcome.details,
        notes=notes,
        sample=outcome.sample,
        known_loglik=None if loglik is None else (loglik, 0.0),
    )
