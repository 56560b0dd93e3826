"""What every study is given, and the fits that its replicates make."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Estimator
from ergmkit.errors import InputError, located
from ergmkit.estimation import Outcome, estimate
from ergmkit.limits import MAX_REPLICATES, check_limit
from ergmkit.model import Model
from ergmkit.options import checked_count
from ergmkit.presentation import Formatted, Section, Table
from ergmkit.problem import Problem
from ergmkit.registry import default_registry
from ergmkit.replication import UNFINISHED, Record, afresh
from ergmkit.results import Fit, FitOptions, ModelResults
from ergmkit.results.fit import USABLE
from ergmkit.results.progress import Listener
from ergmkit.results.settings import target_statistics
from ergmkit.work import Work
from ergmkit.workers import Workers

Choices = list[Any] | dict[str, Any]
"""Estimators, as in [fit]: a list, or a table by the labels to show."""


@attrs.frozen(eq=False)
class Setting:
    found: ModelResults
    """The model, with its usable fit if the study needs one."""
    fit_options: FitOptions
    network_keys: Mapping[str, Any]
    """The keywords with which `read_network` gave the network."""
    seed: int
    threads: int
    progress: Listener
    workers: Workers

    @cached_property
    def problem(self) -> Problem:
        """Its time limit is for each fit, and not for the study."""
        model, work = self.found.model, Work(self.threads, None, self.progress)
        targets = target_statistics(model, self.found.options.target_stats)
        return self.fit_options.problem(
            model, self.seed, self.threads, targets=targets, workers=self.workers, work=work
        )

    @property
    def reference(self) -> Fit:
        assert self.found.fit is not None
        return self.found.fit

    def finite_reference(self) -> Fit:
        """The fit, for a study that measures distances from it in standard errors."""
        fit, shown = self.reference, estimated(self.problem.model)
        if not np.isfinite(fit.bse[shown]).all() or fit.model.curves:
            raise InputError(
                "this study compares with the model's fit, which needs fixed decays, finite estimates and "
                f"standard errors. Its status is {fit.status}. {fit.message}".strip()
            )
        return fit


class Study(ABC):
    """The fields are the keys of [study]."""

    __slots__ = ()

    @property
    def needs_fit(self) -> bool:
        return True

    @abstractmethod
    def run(self, setting: Setting) -> Section: ...


def a_count(record: object, field: attrs.Attribute[Any], value: int) -> None:
    """An attrs validator for a number of replicates."""
    check_limit(checked_count(field.name, value, 2), MAX_REPLICATES, field.name)


def valid_choices(record: object, field: attrs.Attribute[Any], value: Choices | None) -> None:
    if value is not None:
        with located(field.name):
            labelled(value)


def labelled(choices: Choices) -> dict[str, Estimator]:
    """In a list, an estimator goes by its name, and by the options that tell it from a namesake."""
    catalog = default_registry().estimators
    if not choices:
        raise InputError("name at least one estimator.")
    if isinstance(choices, dict):
        if "name" in choices:
            raise InputError("give a list, even of one estimator: [{ name = ... }].")
        return {label: catalog.create(choice) for label, choice in choices.items()}
    made = [catalog.create(choice) for choice in choices]
    tables, found = [catalog.describe(estimator) for estimator in made], {}
    for estimator, table in zip(made, tables, strict=True):
        namesakes = [other for other in tables if other["name"] == table["name"]]
        own = [
            f"{key}={value}" for key, value in table.items() if any(o.get(key) != value for o in namesakes)
        ]
        label = " ".join([table["name"], *own])
        if label in found:
            raise InputError(f"{label} is listed twice.")
        found[label] = estimator
    return found


def estimated(model: Model) -> IntArray:
    """The columns whose coefficients are not offsets."""
    return np.flatnonzero(~model.is_offset)


def try_fit(problem: Problem, estimator: Estimator, **changes: Any) -> tuple[Record, Outcome | None]:
    """One fit of a replicate, however it ends, and its outcome if usable. The record leaves out offsets."""
    problem = afresh(problem, **changes)
    shown = estimated(problem.model)
    record: Record = dict.fromkeys(("params", "bse", "mc_error"), np.full(len(shown), np.nan))
    try:
        outcome = estimate(problem, estimator)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return record | {"status": "error", "message": cause, UNFINISHED: "error"}, None
    record |= {"status": outcome.status, "message": outcome.message}
    if problem.time_limit is not None and problem.work.elapsed > problem.time_limit:
        record[UNFINISHED] = "time limit"
    if outcome.status not in USABLE:
        return record, None
    params, variances = outcome.params[shown], outcome.covariance.diagonal()[shown]
    bse = np.sqrt(np.where(np.isfinite(params) & (variances >= 0), variances, np.nan))
    return record | {"params": params, "bse": bse, "mc_error": outcome.mc_error[shown]}, outcome


@attrs.frozen(eq=False)
class Fits:
    """The fits of one estimator, a row each. Those without a usable estimate hold NaN."""

    status: list[str]
    message: list[str]
    params: FloatArray
    bse: FloatArray
    mc_error: FloatArray

    @classmethod
    def of(cls, records: Sequence[Record], prefix: str = "") -> Fits:
        text = [[record[prefix + key] for record in records] for key in ("status", "message")]
        params, bse, error = (stacked(records, prefix + key) for key in ("params", "bse", "mc_error"))
        return cls(text[0], text[1], params, bse, error)

    @classmethod
    def by_label(cls, records: Sequence[Record], labels: Iterable[str]) -> dict[str, Fits]:
        """From records that `joined` made."""
        return {label: cls.of(records, f"{number}.") for number, label in enumerate(labels)}

    @property
    def counts(self) -> Counter[str]:
        return Counter(self.status)


def stacked(records: Sequence[Record], key: str) -> FloatArray:
    return np.array([record[key] for record in records])


def joined(records: Iterable[Record]) -> Record:
    """Several fits in one record, each under the prefix of its number."""
    return {
        key if key == UNFINISHED else f"{number}.{key}": value
        for number, record in enumerate(records)
        for key, value in record.items()
    }


def outcomes_table(fits: Mapping[str, Fits], heading: str, **others: Sequence[Any]) -> Table:
    """How every fit ended, with the first message of each kind of failure. `others` are further columns."""
    statuses = list(
        dict.fromkeys(["converged", *(s for found in fits.values() for s in sorted(found.counts))])
    )
    rows = [
        [label, *(found.counts[status] for status in statuses), *(column[row] for column in others.values())]
        for row, (label, found) in enumerate(fits.items())
    ]
    notes = [
        f"{label}, first {status}: {found.message[found.status.index(status)]}"
        for label, found in fits.items()
        for status in sorted(found.counts)
        if status not in USABLE
    ]
    heads = [heading, *statuses, *(key.replace("_", " ") for key in others)]
    return Table("How the fits ended", heads, rows, "\n".join(notes))


def counted_out(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


def percent(share: float) -> Formatted:
    return Formatted(share, "" if np.isnan(share) else f"{100 * share:.1f}%")
