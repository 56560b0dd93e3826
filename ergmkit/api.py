"""The calls that a script makes. A network may be anything that `read_network` takes on its own."""

from __future__ import annotations

import functools
import importlib
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ergmkit import annealing
from ergmkit.arrays import FloatArray
from ergmkit.errors import FitError
from ergmkit.from_r import refuse_r_arguments
from ergmkit.model import Model
from ergmkit.model import statistics as count_statistics
from ergmkit.network import as_network
from ergmkit.options import build, check_keys, check_value, checked_count, options_of
from ergmkit.presentation import Table
from ergmkit.problem import Problem
from ergmkit.registry import default_registry, preload
from ergmkit.results import Fit, FitOptions, Fits, ModelOptions, fit_model, load, named_fits
from ergmkit.results.checking import Check, check_models
from ergmkit.results.data import read_network
from ergmkit.results.fitting import add_loglik
from ergmkit.results.means import MeanValues, mean_values_at
from ergmkit.results.progress import Listener, listening
from ergmkit.results.settings import checked_seed, given_params, target_statistics
from ergmkit.results.simulation import draw
from ergmkit.results.summary import models_table
from ergmkit.workers import Workers

__all__ = ["anneal", "check", "fit", "load", "mean_values", "read_network", "simulate", "statistics", "table"]

Formula = str | Sequence[str | Mapping[str, Any]]
"""R's formula text, or the list that a spec calls `terms`."""
Numbers = Sequence[float] | Mapping[str, float] | FloatArray | float


def statistics(network: Any, formula: Formula) -> dict[str, float]:
    """The network's value of each statistic in the formula, by name."""
    data = as_network(network)
    return count_statistics(data, ModelOptions.of(formula).vetted(data), default_registry().terms)


def check(
    network: Any,
    formula: Formula,
    *,
    constraints: str | None = None,
    offset_coef: Numbers | None = None,
    target_stats: Numbers | None = None,
    estimator: Any = "mcmle",
) -> Check:
    """Describe the data and look for what would spoil a fit, without fitting."""
    options = ModelOptions.of(
        formula, constraints=constraints, offset_coef=offset_coef, target_stats=target_stats
    )
    model = options.build(as_network(network))
    return check_models(model.network, {"model": (model, options, FitOptions(estimator).resolved())})


def fit(
    network: Any,
    formula: Formula | None = None,
    *,
    terms: Formula | None = None,
    constraints: str | None = None,
    offset_coef: Numbers | None = None,
    target_stats: Numbers | None = None,
    estimator: Any = "mcmle",
    start: Any = "auto",
    proposal: Any = "auto",
    precision: float = 0.05,
    loglik: bool = False,
    loglik_error: float | None = None,
    time_limit: float | None = None,
    seed: int | None = None,
    threads: int = 1,
    progress: Listener | bool | None = None,
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **unknown: Any,
) -> Fit:
    """Estimate the model's coefficients. The keywords are the keys of a spec's [model] and [fit].

    `precision` is the largest Monte Carlo error of a coefficient, in its standard errors. `loglik` computes
    the log-likelihood now rather than on first use. Without a `seed`, a fresh one is drawn and kept in the
    fit. With a `checkpoint` file, the same call carries on from where it was stopped or killed.
    Replicated work, such as a bootstrap, runs on `executor` if there is one, as in `study`.

    Raises InputError for bad input, and FitError when there is no usable estimate.
    """
    if unknown:
        refuse_r_arguments(unknown)
        check_keys(unknown, [key for key in options_of(fit) if key != "**"])
    model_options = ModelOptions.of(
        formula, terms=terms, constraints=constraints, offset_coef=offset_coef, target_stats=target_stats
    )
    plugins = {"estimator": estimator, "start": start, "proposal": proposal}
    effort = {
        "precision": precision,
        "loglik": loglik,
        "loglik_error": loglik_error,
        "time_limit": time_limit,
    }
    options = build(FitOptions, plugins | effort)
    with listening(progress) as listener:
        started = time.monotonic()
        result = fit_model(
            model_options.build(as_network(network)),
            model_options,
            options,
            seed=seed,
            threads=checked_count("threads", threads),
            progress=listener,
            checkpoint=None if checkpoint is None else Path(checkpoint),
            workers=Workers(executor, None if checkpoint is None else Path(f"{checkpoint}.replicates")),
        )
        if loglik:
            add_loglik(result, time.monotonic() - started, listener)
    if not result.usable:
        raise FitError(result)
    return result


def simulate(
    network: Any,
    formula: Formula,
    params: Numbers,
    n: int = 1000,
    *,
    constraints: str | None = None,
    offset_coef: Numbers | None = None,
    proposal: Any = "auto",
    interval: int | None = None,
    chains: int | None = None,
    output: Literal["statistics", "networks"] = "statistics",
    seed: int | None = None,
    threads: int = 1,
    progress: Listener | bool | None = None,
) -> Any:
    """Draw `n` networks on the nodes of `network`: an array with a row of statistics for each, or a list.

    `params` has a value for each coefficient, in order or by name. `interval` is the number of steps between
    draws; by default it is chosen so that they are nearly independent.
    """
    model = ModelOptions.of(formula, constraints=constraints, offset_coef=offset_coef).build(
        as_network(network)
    )
    with listening(progress) as listener:
        model, free = model.at(given_params(model, params))
        problem = _problem(model, proposal, seed, threads, progress=listener)
        return draw(problem, free, n=n, interval=interval, chains=chains, output=output)


def mean_values(
    network: Any,
    formula: Formula,
    params: Numbers,
    *,
    method: Literal["auto", "exact", "simulation"] = "auto",
    precision: float = 0.03,
    constraints: str | None = None,
    offset_coef: Numbers | None = None,
    seed: int | None = None,
    threads: int = 1,
    progress: Listener | bool | None = None,
) -> MeanValues:
    """The expected statistics at `params`: `.mean`, `.sd`, `.mc_error`, and whether it `.matches` the data.

    They are exact where that is quick, and else simulated to `precision` standard deviations.
    """
    options = ModelOptions.of(formula, constraints=constraints, offset_coef=offset_coef)
    model = options.build(as_network(network))
    with listening(progress) as listener:
        model, free = model.at(given_params(model, params))
        problem = _problem(model, "auto", seed, threads, progress=listener)
        return mean_values_at(problem, free, problem.precision, method=method, precision=precision)


def anneal(
    network: Any,
    formula: Formula,
    target_stats: Numbers | None = None,
    *,
    origin: Literal["erdos-renyi", "observed"] = "erdos-renyi",
    constraints: str | None = None,
    offset_coef: Numbers | None = None,
    seed: int | None = None,
    threads: int = 1,
    progress: Listener | bool | None = None,
) -> annealing.Annealed:
    """Search for a network with the target statistics, by default the observed ones.

    The result has the `network`, its `statistics` and the `distance` left, which is 0 for an exact match.
    """
    check_value("origin", origin, options_of(anneal)["origin"].annotation)
    model = ModelOptions.of(formula, constraints=constraints, offset_coef=offset_coef).build(
        as_network(network)
    )
    with listening(progress) as listener:
        targets = target_statistics(model, target_stats)
        return annealing.anneal(
            _problem(model, "auto", seed, threads, targets=targets, progress=listener), origin
        )


def table(fits: Fits) -> Table:
    """One fit or several side by side, for `.to_text`, `_markdown`, `_latex`, `_csv`, `_html` or `_frame`."""
    return models_table(named_fits(fits))


@functools.cache
def prepare() -> None:
    """Pay on import what the first fit would otherwise pay: the plugins, and the parts that NumPy defers."""
    for part in ("fft", "ma", "random"):
        importlib.import_module(f"numpy.{part}")
    if preload():
        build(FitOptions, {}).resolved()
        options_of(ModelOptions)


def _problem(model: Model, proposal: Any, seed: int | None, threads: int, **others: Any) -> Problem:
    options = FitOptions(proposal=proposal)
    return options.problem(model, checked_seed(seed), checked_count("threads", threads), **others)
