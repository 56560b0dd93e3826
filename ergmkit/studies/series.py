"""One model fitted to each of a series of networks."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimator
from ergmkit.errors import InputError, located
from ergmkit.limits import MAX_REPLICATES, check_limit
from ergmkit.model import Model
from ergmkit.network.cells import text_of
from ergmkit.options import checked
from ergmkit.plotting import COLOURS, INK, literal, panel_for_each
from ergmkit.presentation import Displayed, Table
from ergmkit.problem import Problem
from ergmkit.replication import Record, replicate
from ergmkit.results.data import read_network
from ergmkit.results.fit import USABLE
from ergmkit.studies import base
from ergmkit.studies.performance import Z_95
from ergmkit.studies.published import Published

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@attrs.frozen
class Span:
    """Whole numbers, both ends included."""

    first: int
    last: int
    step: int = attrs.field(default=1, validator=attrs.validators.ge(1))


@attrs.frozen
class Series(base.Study):
    """Each network is read as [network] says, but with one thing changed."""

    vary: dict[str, list[Any] | Span] | None = None
    """One option of the data set, with its values."""
    files: list[Path] | None = None
    networks: dict[str, Any] | None = None
    """By label, a file or the keys of [network] to change. In Python, also a network."""
    published: Published | Path | None = None
    estimators: base.Choices | None = attrs.field(default=None, validator=base.valid_choices)
    """By default, that of [fit]."""

    def __attrs_post_init__(self) -> None:
        if sum(bool(given) for given in (self.vary, self.files, self.networks)) != 1:
            raise InputError("a series needs one of vary, files and networks.")
        if self.vary and len(self.vary) > 1:
            raise InputError("vary takes one option of the data set, as in vary = { term = [1990, 1991] }.")

    @property
    def needs_fit(self) -> bool:
        return False

    def run(self, setting: base.Setting) -> SeriesResults:
        if setting.found.options.target_stats is not None:
            raise InputError("a series fits each network's own statistics: leave out target_stats.")
        key, models = next(iter(self.vary or ["network"])), {}
        for label, keys in self._members(setting.network_keys).items():
            setting.problem.work.report(stage=f"reading {key} {label}")
            with located(f"{key} {label}"):
                models[label] = setting.found.options.build(read_network(**checked(read_network, keys)))
        own = [[model.names[column] for column in base.estimated(model)] for model in models.values()]
        names = list(dict.fromkeys(name for found in own for name in found))
        table = Published(self.published) if isinstance(self.published, Path) else self.published
        published = table.read(key, list(models), names) if table else None
        estimators = base.labelled(self.estimators or [setting.fit_options.estimator])
        task = partial(_fit, tuple(estimators.values()), setting.problem.seed)
        records = replicate(setting.problem, task, list(models.values()), "networks")
        records = [_aligned(record, found, names) for record, found in zip(records, own, strict=True)]
        fits = base.Fits.by_label(records, estimators)
        return SeriesResults(key, list(models), names, fits, published)

    def _members(self, shared: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """The keywords of `read_network`, by label."""
        if self.vary:
            return _varied(shared, *next(iter(self.vary.items())))
        files = [str(file) for file in self.files or ()]
        stems = [Path(file).name.partition(".")[0] for file in files]
        given = self.networks or dict(zip(stems if _distinct(stems) else files, files, strict=True))
        members = {}
        for label, member in given.items():
            changes = dict(member) if isinstance(member, Mapping) else {"file": member}
            replaced = {"file", "dataset"} if {"file", "dataset"} & set(changes) else set()
            members[str(label)] = {key: shared[key] for key in shared if key not in replaced} | changes
        return members


def _varied(shared: Mapping[str, Any], option: str, given: list[Any] | Span) -> dict[str, dict[str, Any]]:
    dataset = shared.get("dataset")
    if dataset is None:
        raise InputError("vary changes an option of the network's dataset. For files, use files = [...].")
    values = range(given.first, given.last + 1, given.step) if isinstance(given, Span) else given
    check_limit(len(values), MAX_REPLICATES, "networks")
    labels = [text_of(value) for value in values]
    if not labels or not _distinct(labels):
        raise InputError(f"vary needs one or more distinct values of {option}.")
    table = dict(dataset) if isinstance(dataset, Mapping) else {"name": dataset}
    return {
        label: {**shared, "dataset": table | {option: value}}
        for label, value in zip(labels, values, strict=True)
    }


def _distinct(labels: list[str]) -> bool:
    return len(set(labels)) == len(labels)


def _fit(estimators: tuple[Estimator, ...], seed: int, problem: Problem, model: Model) -> Record:
    """With the run's own seed, so that each fit is the one that its network would get alone."""
    return base.joined(
        base.try_fit(problem, estimator, model=attrs.evolve(model), seed=seed)[0] for estimator in estimators
    )


def _aligned(record: Record, own: list[str], names: list[str]) -> Record:
    """With NaN for the coefficients that this network lacks, such as those of an absent level."""
    places = [own.index(name) if name in own else -1 for name in names]
    return {key: v if isinstance(v, str) else np.append(v, np.nan)[places] for key, v in record.items()}


@attrs.frozen(eq=False)
class SeriesResults(Displayed):
    key: str
    labels: list[str]
    names: list[str]
    fits: dict[str, base.Fits]
    """By estimator, with a row for each label."""
    published: tuple[FloatArray, FloatArray] | None
    """Estimates and standard errors."""
    title: str = "Series"

    @property
    def theirs(self) -> FloatArray:
        """The published estimates. Where a table has standard errors, a value without one is not finite."""
        assert self.published
        params, errors = self.published
        return np.where(np.isfinite(errors) | np.isnan(errors).all(), params, np.nan)

    def gaps(self, label: str) -> FloatArray:
        """From the published estimates, in their standard errors, or in ours if the table has none at all."""
        assert self.published
        fits, (theirs, errors) = self.fits[label], self.published
        errors = fits.bse if np.isnan(errors).all() else errors
        comparable = np.isfinite(fits.params) & np.isfinite(theirs) & (errors > 0)
        gaps = np.full(theirs.shape, np.nan)
        gaps[comparable] = (fits.params[comparable] - theirs[comparable]) / errors[comparable]
        return gaps

    @property
    def verdict(self) -> str:
        lines = []
        for label, fits in self.fits.items():
            line = f"{label} on {len(self.labels):,} networks: {base.counted_out(fits.counts)}."
            if self.published and (count := np.isfinite(self.gaps(label)).sum()):
                close = (np.abs(self.gaps(label)) <= 2).sum()
                line += (
                    f" {close:,} of {count:,} estimates are within 2 standard errors of the published ones."
                )
            lines.append(line)
        return "\n".join(lines)

    def to_document(self) -> dict[str, Any]:
        published = self.published and dict(zip(("params", "bse"), self.published, strict=True))
        heading = {"kind": "series", "key": self.key, "labels": self.labels, "names": self.names}
        return heading | {"estimators": self.fits, "published": published}

    def tables(self) -> dict[str, Table]:
        heads = [self.key, "Estimator", "Status", "Term", "Estimate", "Std. error"]
        rows = [
            [member, label, fits.status[i], name, fits.params[i, j], fits.bse[i, j]]
            + [values[i, j] for values in self.published or ()]
            for i, member in enumerate(self.labels)
            for label, fits in self.fits.items()
            for j, name in enumerate(self.names)
        ]
        notes = [
            f"{member}, {label}: {status}. {message}"
            for label, fits in self.fits.items()
            for member, status, message in zip(self.labels, fits.status, fits.message, strict=True)
            if status not in USABLE
        ]
        heads += ["Published", "Its std. error"] * bool(self.published)
        return {
            "outcomes": base.outcomes_table(self.fits, "Estimator"),
            "terms": self._terms_table(),
            "coefficients": Table("Coefficients", heads, rows, "\n".join(notes)),
        }

    def _terms_table(self) -> Table:
        def median(values: FloatArray) -> float | None:
            return float(np.median(values[np.isfinite(values)])) if np.isfinite(values).any() else None

        rows = []
        for label, fits in self.fits.items():
            for j, (name, params) in enumerate(zip(self.names, fits.params.T, strict=True)):
                counts = [int(test(params).sum()) for test in (np.isfinite, np.isinf, np.isnan)]
                theirs = [median(self.theirs[:, j]), median(self.gaps(label)[:, j])] if self.published else []
                rows.append([label, name, *counts, median(params), *theirs])
        heads = ["Estimator", "Term", "Finite", "Boundary", "Absent", "Median"]
        return Table("By term", heads + ["Published", "Median gap in SE"] * bool(self.published), rows)

    def figures(self) -> dict[str, Figure]:
        return {"": panel_for_each(self.names, self._draw)}

    def _draw(self, axes: Axes, column: int) -> None:
        """Estimates at a boundary are triangles on the panel's edge, and failed fits are crosses."""
        try:
            places = np.array(self.labels, float)
            axes.locator_params("x", nbins=4, integer=bool((places % 1 == 0).all()))
        except ValueError:
            places, every = np.arange(len(self.labels), dtype=float), len(self.labels) // 12 + 1
            ticks = [literal(label[-15:]) for label in self.labels]
            axes.set_xticks(places[::every], ticks[::every], rotation=45, ha="right")
        order, edge = places.argsort(), axes.get_xaxis_transform()
        for number, (label, fits) in enumerate(self.fits.items()):
            params, colour = fits.params[:, column], COLOURS[number % len(COLOURS)]
            finite, margin = np.where(np.isfinite(params), params, np.nan), Z_95 * fits.bse[:, column]
            axes.plot(
                places[order],
                finite[order],
                "o-",
                ms=2.5,
                lw=0.8,
                color=colour,
                label=f"{literal(label)}, with 95% interval",
            )
            axes.vlines(places, finite - margin, finite + margin, color=colour, alpha=0.35, lw=1.2)
            for members, height, marker, meaning in (
                (np.isneginf(params), 0.03, "v", "boundary, −∞"),
                (np.isposinf(params), 0.97, "^", "boundary, +∞"),
                (~np.isin(fits.status, USABLE), 0.03, "x", "no usable estimate"),
            ):
                if members.any():
                    heights = np.full(members.sum(), height)
                    axes.plot(
                        places[members], heights, marker, ms=4, color=colour, transform=edge, label=meaning
                    )
        if self.published:
            axes.plot(
                places, self.theirs[:, column], "o", ms=3, mfc="none", mec=INK, mew=0.6, label="published"
            )
        axes.margins(y=0.12)
        axes.set_xlabel(literal(self.key))
