"""Bias and spread of estimators on networks simulated from a known truth (Hummel and Hunter 2010)."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimator
from ergmkit.errors import InputError, listing, located
from ergmkit.estimation import estimate
from ergmkit.estimators.mcmle import Mcmle
from ergmkit.problem import Problem
from ergmkit.replication import Record, replicate
from ergmkit.replication.networks import Source, as_observed
from ergmkit.results.settings import Numbers, given_params, target_statistics
from ergmkit.sampler import Runaway
from ergmkit.sampling import warm_sampler
from ergmkit.search.degeneracy import departure
from ergmkit.studies import base
from ergmkit.studies.bias_results import BiasResults, Space
from ergmkit.studies.moments import simulated_mean

TRUTH_PRECISION = 0.01
PILOT_SIZE = 200


@attrs.frozen
class Bias(base.Study):
    """The truth is `params`, or the coefficients with the mean statistics `mean_values`, or else the fit."""

    replicates: int = attrs.field(default=200, validator=base.a_count)
    estimators: base.Choices = attrs.field(
        factory=lambda: ["mcmle", "firth", "mple", "firth-mple"], validator=base.valid_choices
    )
    """Efficiency is relative to the first `mcmle`, or else to the first."""
    params: Numbers | None = None
    mean_values: Numbers | None = None

    def __attrs_post_init__(self) -> None:
        if self.params is not None and self.mean_values is not None:
            raise InputError("give the truth as either params or mean_values, not both.")

    @property
    def needs_fit(self) -> bool:
        return self.params is None and self.mean_values is None

    def run(self, setting: base.Setting) -> BiasResults:
        problem, estimators = attrs.evolve(setting.problem, targets=None), base.labelled(self.estimators)
        model, truth = problem.model, self._truth(setting)
        shown = base.estimated(model)
        names = [model.names[column] for column in shown]
        if not np.isfinite(truth[shown]).all():
            infinite = listing(np.array(names)[~np.isfinite(truth[shown])])
            raise InputError(
                f'the truth must be finite, and is not for {infinite}. Give params, or fit with "firth".'
            )
        task = partial(_replicate, truth, _source(problem, truth), tuple(estimators.values()))
        records = replicate(problem, task, self.replicates, "replicates")
        fits = base.Fits.by_label(records, estimators)

        def space(title: str, truths: FloatArray, values: str, errors: str) -> Space:
            estimates, bse = (
                {label: base.stacked(records, f"{number}.{key}") for number, label in enumerate(estimators)}
                for key in (values, errors)
            )
            return Space(title, names, truths, estimates, bse, reference, statistics - means)

        reference = next((label for label, e in estimators.items() if e == Mcmle()), next(iter(estimators)))
        statistics, means = base.stacked(records, "statistics"), base.stacked(records, "mean")
        spaces = {
            "natural": space("natural parameters", np.tile(truth[shown], (len(means), 1)), "params", "bse")
        }
        # A curved term's statistic changes with its decay, so its means cannot be compared.
        if not model.curves:
            spaces["mean_value"] = space("mean-value parameters", means, "mean", "mean_bse")
        return BiasResults(names, statistics, fits, spaces)

    def _truth(self, setting: base.Setting) -> FloatArray:
        problem = setting.problem
        if self.params is not None:
            return given_params(problem.model, self.params)
        if self.mean_values is None:
            return setting.reference.params
        targets = target_statistics(problem.model, self.mean_values, "mean_values")
        with located("mean_values"):
            found = estimate(attrs.evolve(problem, targets=targets, precision=TRUTH_PRECISION), Mcmle())
            if found.details.get("interrupted"):
                raise KeyboardInterrupt
            if found.status != "converged":
                raise InputError(
                    f"no coefficients were found that have them ({found.status}). {found.message}"
                )
        return found.params


def _source(problem: Problem, truth: FloatArray) -> Source:
    problem.work.report(stage="simulating from the truth")
    model, params = problem.model.at(truth)
    sampler = warm_sampler(problem.derive(model=model), params)
    sample = sampler.draw(params, PILOT_SIZE, patience=5)
    if sample.effective_size < PILOT_SIZE / 10:
        raise InputError(
            "chains at the true coefficients do not mix, so the replicates would not be draws from them. "
            "The model may be degenerate there."
        )
    return Source.of(sampler, params)


def _replicate(
    truth: FloatArray, source: Source, estimators: tuple[Estimator, ...], problem: Problem, number: int
) -> Record:
    true_problem, shown = problem.derive(model=problem.model.at(truth)[0]), base.estimated(problem.model)
    try:
        edges, sample = source.draw(true_problem)
    except Runaway as runaway:
        raise InputError(f"at the true coefficients {departure(true_problem, runaway)}.") from None
    data, records = as_observed(problem.model, edges), []
    for estimator in estimators:
        record, outcome = base.try_fit(problem, estimator, model=data)
        if not data.curves:
            record["mean"], record["mean_bse"] = simulated_mean(problem, outcome, source.time)
        records.append(record)
    statistics = true_problem.model.with_edges(edges).observed[shown]
    return base.joined(records) | {"statistics": statistics, "mean": sample.mean}
