"""From how many of a cloud's MPLEs each method finds the estimate (Schmid and Hunter 2024, section 4.1)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.annealing import Origin
from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.contracts import Estimator
from ergmkit.errors import InputError
from ergmkit.options import positive
from ergmkit.plotting import add_legend, literal, new_figure
from ergmkit.presentation import Displayed, Table
from ergmkit.problem import Problem
from ergmkit.replication import Record, replicate
from ergmkit.results.fit import USABLE
from ergmkit.starts.given import Given
from ergmkit.studies import base
from ergmkit.studies.cloud import CloudResults, MpleCloud
from ergmkit.studies.performance import share

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHODS = {
    "plain MCMLE": {"name": "mcmle", "method": "geyer-thompson"},
    "stepping": "stepping",
    "default": "mcmle",
}


@attrs.frozen
class Starts(base.Study):
    replicates: int = attrs.field(default=100, validator=base.a_count)
    origin: Origin = "erdos-renyi"
    estimators: base.Choices = attrs.field(factory=METHODS.copy, validator=base.valid_choices)
    tolerance: float = attrs.field(default=0.5, validator=positive)
    """Standard errors within which every coefficient must come to the model's own fit."""

    def run(self, setting: base.Setting) -> StartsResults:
        found, estimators = (
            MpleCloud(self.replicates, [self.origin]).run(setting),
            base.labelled(self.estimators),
        )
        cloud = found.clouds[self.origin]
        starts = cloud.params[cloud.finite]
        if not len(starts):
            raise InputError(f"there are no starts: all {self.replicates:,} annealed MPLEs are infinite.")
        task = partial(_from_start, tuple(estimators.values()))
        records = replicate(setting.problem, task, list(enumerate(starts)), "starts")
        fits = base.Fits.by_label(records, estimators)
        return StartsResults(found, starts, fits, self.tolerance)


def _from_start(estimators: tuple[Estimator, ...], problem: Problem, item: tuple[int, FloatArray]) -> Record:
    return base.joined(base.try_fit(problem, estimator, start=Given(item[1]))[0] for estimator in estimators)


@attrs.frozen(eq=False)
class StartsResults(Displayed):
    cloud: CloudResults
    starts: FloatArray
    """The cloud's finite MPLEs."""
    fits: dict[str, base.Fits]
    tolerance: float
    title: str = "Starts"

    def succeeded(self, label: str) -> BoolArray:
        bse = self.cloud.fit.bse[self.cloud.fit.model.free]
        return np.asarray(
            (np.abs(self.fits[label].params - self.cloud.centre) <= self.tolerance * bse).all(1)
        )

    def groups(self, label: str) -> dict[str, BoolArray]:
        found, claimed = self.succeeded(label), np.isin(self.fits[label].status, USABLE)
        return {"succeeded": found, "failed": ~claimed, "wrong estimate": claimed & ~found}

    @property
    def verdict(self) -> str:
        shares = ", ".join(f"{label} from {self.succeeded(label).sum():,}" for label in self.fits)
        return f"Of {len(self.starts):,} starts, the estimate was found by {shares}.\n{self.cloud.verdict}"

    def to_document(self) -> dict[str, Any]:
        estimators = {
            label: {
                **dict(zip(("share", "share_error"), share(self.succeeded(label)), strict=True)),
                "outcomes": fits.counts,
                "succeeded": self.succeeded(label),
                "status": fits.status,
                "params": fits.params,
            }
            for label, fits in self.fits.items()
        }
        return self.cloud.to_document() | {"kind": "starts", "starts": self.starts, "estimators": estimators}

    def tables(self) -> dict[str, Table]:
        rows = [
            [
                label,
                *(int(g.sum()) for g in self.groups(label).values()),
                *map(base.percent, share(self.succeeded(label))),
            ]
            for label in self.fits
        ]
        heads = ["Method", "Succeeded", "Failed", "Wrong estimate", "Share", "± Share"]
        note = (
            f"Success is an estimate within {self.tolerance:g} standard errors of the "
            f"{self.cloud.fit.estimator} fit in every coefficient. A failure ends without an estimate, and "
            "says so."
        )
        return {
            "success": Table("Success from the cloud's MPLEs", heads, rows, note),
            "outcomes": base.outcomes_table(self.fits, "Method"),
            **self.cloud.tables(),
        }

    def figures(self) -> dict[str, Figure]:
        cloud = self.cloud
        figure, panels = new_figure(len(self.fits), 3, (3.3, 3.3))
        for axes, label in zip(panels, self.fits, strict=True):
            groups = {name: self.starts[members] for name, members in self.groups(label).items()}
            cloud.draw_points(axes, len(cloud.names) - 1, groups, np.array([cloud.centre, cloud.mple]))
            axes.set_title(f"{literal(label)}: {self.succeeded(label).mean():.0%} of starts", size=9)
        add_legend(figure, panels)
        return {**cloud.figures(), "starts": figure}
