"""The tables of a spec that turn on a step for each model. A step's keys are its function's keywords."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

import attrs
import numpy as np

from ergmkit import annealing
from ergmkit.model import Model
from ergmkit.options import options_of
from ergmkit.presentation import Section, Table, as_section
from ergmkit.problem import Problem
from ergmkit.results import Fit, FitOptions, ModelResults
from ergmkit.results.generated import Annealing, NetworkFormat, Simulation
from ergmkit.results.means import MeanValues, mean_values_at
from ergmkit.results.progress import Listener
from ergmkit.results.settings import Numbers, given_params, target_statistics
from ergmkit.results.simulation import draw
from ergmkit.workers import Workers


@attrs.frozen
class Job:
    """One model of a running spec."""

    found: ModelResults
    options: FitOptions
    seed: int
    threads: int
    progress: Listener
    workers: Workers
    network_keys: Mapping[str, Any]


@attrs.frozen
class Step:
    run: Callable[..., Section | Table]
    """Takes the fit, or the job if `takes_job`, and then the table's keys."""
    takes_job: bool = False
    needs_fit: Callable[[Mapping[str, Any]], bool] = lambda keys: True

    @property
    def keys(self) -> list[str]:
        return [key for key in list(options_of(self.run))[1:] if key not in ("progress", "seed", "threads")]

    def section(self, job: Job, keys: Mapping[str, Any]) -> Section:
        listener = {"progress": job.progress} if "progress" in options_of(self.run) else {}
        return as_section(self.run(job if self.takes_job else job.found.fit, **keys, **listener))


def _simulate(
    job: Job,
    params: Numbers | None = None,
    n: int | None = None,
    interval: int | None = None,
    chains: int | None = None,
    output: Literal["statistics", "networks"] = "statistics",
    format: NetworkFormat = "csv",
) -> Simulation:
    fit, model = job.found.fit, job.found.model
    if params is None:
        assert fit is not None
        problem, free = fit.problem(progress=job.progress), fit.free_params
    else:
        model, free = model.at(given_params(model, params))
        problem = _problem(job, model)
    model = problem.model
    count = (1000 if output == "statistics" else 10) if n is None else n
    drawn = draw(problem, free, n=count, interval=interval, chains=chains, output=output)
    if output == "statistics":
        return Simulation(model, drawn)
    rows = np.array([model.with_edges(network.edges).observed for network in drawn])
    return Simulation(model, rows, networks=drawn, format=format)


def _mean_values(
    job: Job,
    params: Numbers | None = None,
    method: Literal["auto", "exact", "simulation"] = "auto",
    precision: float = 0.03,
) -> MeanValues:
    fit, model = job.found.fit, job.found.model
    if params is None:
        assert fit is not None
        return fit.mean_values(method, precision, progress=job.progress)
    model, free = model.at(given_params(model, params))
    problem = _problem(job, model, targets=target_statistics(model, job.found.options.target_stats))
    return mean_values_at(problem, free, problem.precision, method=method, precision=precision)


def _anneal(
    job: Job, origin: Literal["erdos-renyi", "observed"] = "erdos-renyi", format: NetworkFormat = "csv"
) -> Annealing:
    model = job.found.model
    targets = target_statistics(model, job.found.options.target_stats)
    annealed = annealing.anneal(_problem(job, model, targets=targets), origin)
    aims = model.observed if targets is None else targets
    return Annealing(model.names, aims, annealed, networks=[annealed.network], format=format)


def _study(job: Job, **keys: Any) -> Section:
    from ergmkit.studies import Setting, study_of

    run = (job.seed, job.threads, job.progress, job.workers)
    return study_of(keys).run(Setting(job.found, job.options, job.network_keys, *run))


def _study_needs_fit(keys: Mapping[str, Any]) -> bool:
    from ergmkit.studies import study_of

    return study_of(keys).needs_fit


def _problem(job: Job, model: Model, **others: Any) -> Problem:
    options = FitOptions(proposal=job.options.proposal)
    return options.problem(model, job.seed, job.threads, progress=job.progress, **others)


STEPS: dict[str, Step] = {
    "diagnostics": Step(Fit.diagnostics),
    "gof": Step(Fit.gof),
    "odds_ratios": Step(Fit.odds_ratios),
    "marginal_effects": Step(Fit.marginal_effects),
    "tie_probabilities": Step(Fit.tie_probabilities),
    "simulate": Step(_simulate, takes_job=True, needs_fit=lambda keys: "params" not in keys),
    "mean_values": Step(_mean_values, takes_job=True, needs_fit=lambda keys: "params" not in keys),
    "anneal": Step(_anneal, takes_job=True, needs_fit=lambda keys: False),
    "study": Step(_study, takes_job=True, needs_fit=_study_needs_fit),
}
