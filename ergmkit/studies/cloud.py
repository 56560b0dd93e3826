"""The MPLEs of networks with the observed statistics (Schmid and Hunter 2024, figures 1, 4 and 5)."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.annealing import Origin
from ergmkit.arrays import FloatArray
from ergmkit.enumeration import Census, census
from ergmkit.errors import InputError
from ergmkit.network import Network
from ergmkit.numerics.metric import Metric
from ergmkit.plotting import COLOURS, INK, MOST_PANELS, add_legend, literal, new_figure
from ergmkit.presentation import Displayed, Table
from ergmkit.problem import Problem
from ergmkit.replication.cloud import Cloud, Schedule, mple_cloud
from ergmkit.report.drawing import draw_network
from ergmkit.results import Fit
from ergmkit.studies import base

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@attrs.frozen
class MpleCloud(base.Study):
    replicates: int = attrs.field(default=1000, validator=base.a_count)
    """Networks from each origin."""
    origins: list[Origin | Schedule] = attrs.field(
        factory=lambda: ["erdos-renyi"], validator=attrs.validators.min_len(1)
    )
    drawings: bool = False
    """Whether to draw the observed network beside those whose MPLE is nearest its own and nearest the fit."""

    def run(self, setting: base.Setting) -> CloudResults:
        problem, fit = setting.problem, setting.finite_reference()
        if problem.given_observed:
            raise InputError("a cloud needs the statistics of a network without unobserved pairs.")
        listed = [Schedule(origin) if isinstance(origin, str) else origin for origin in self.origins]
        schedules = {str(schedule): schedule for schedule in listed}
        clouds = {
            name: mple_cloud(problem, schedule, self.replicates) for name, schedule in schedules.items()
        }
        own = problem.mple.params if problem.mple.usable else np.full(len(problem.model.free), np.nan)
        exact = census(problem.model, problem.work) if fit.estimator == "exact" and len(own) == 2 else None
        results = CloudResults(fit, own, clouds, exact)
        return (
            attrs.evolve(results, networks=_examples(problem, results, schedules))
            if self.drawings
            else results
        )


def _examples(problem: Problem, results: CloudResults, schedules: dict[str, Schedule]) -> dict[str, Network]:
    networks = {"Observed": problem.model.network}
    members = [(origin, seed) for origin, cloud in results.clouds.items() for seed in cloud.seeds]
    params = np.vstack([cloud.params for cloud in results.clouds.values()])
    for title, centre in {"the observed one's": results.mple, "the fit": results.centre}.items():
        distances = results.distances(params, centre)
        if not np.isnan(distances).all():
            origin, seed = members[np.nanargmin(distances)]
            found = schedules[origin].anneal(attrs.evolve(problem, seed=seed))
            networks[f"MPLE nearest {title}\n(from {origin})"] = found.network
    return networks


@attrs.frozen(eq=False)
class CloudResults(Displayed):
    fit: Fit
    mple: FloatArray
    """Of the observed network."""
    clouds: dict[str, Cloud]
    census: Census | None
    """All networks, where the fit was exact and has two coefficients."""
    networks: dict[str, Network] = attrs.field(factory=dict)
    title: str = "MPLE cloud"

    @property
    def names(self) -> list[str]:
        return self.fit.model.free_names

    @property
    def centre(self) -> FloatArray:
        return self.fit.params[self.fit.model.free]

    def distances(self, params: FloatArray, centre: FloatArray | None = None) -> FloatArray:
        """Of each row from the fit, or from `centre`, in standard errors: the Mahalanobis distance."""
        gaps = params - (self.centre if centre is None else centre)
        return np.asarray(np.linalg.norm(gaps @ self._metric.whitener, axis=-1))

    @cached_property
    def _metric(self) -> Metric:
        free = self.fit.model.free
        return Metric(self.fit.covariance[np.ix_(free, free)], 1e-14)

    def mean_values(self, params: FloatArray) -> FloatArray:
        assert self.census
        family = self.census.family
        return np.array([row if np.isnan(row).any() else family.at(row).mean for row in params]).reshape(
            -1, 2
        )

    def summary(self, origin: str) -> dict[str, Any]:
        cloud = self.clouds[origin]
        finite = cloud.params[cloud.finite]
        usable = finite if len(finite) else cloud.params  # All NaN, as every summary then is.
        return {
            "networks": len(cloud.params),
            "exact_matches": int((cloud.distances == 0).sum()),
            "median_miss": np.median(cloud.distances),
            "largest_miss": cloud.distances.max(),
            "infinite": len(cloud.params) - len(finite),
            "median_distance": np.median(self.distances(usable)),
            "distance_of_mean": float(self.distances(usable.mean(0))),
            "nearer_the_mple": int((self.distances(finite, self.mple) < self.distances(finite)).sum()),
            "mean": usable.mean(0),
            "sd": usable.std(0),
        }

    @property
    def verdict(self) -> str:
        own = self.distances(self.mple)
        where = (
            "is infinite"
            if np.isnan(own)
            else f"is {own:.1f} standard errors from the {self.fit.estimator} fit"
        )
        lines = [f"The observed network's MPLE {where}."]
        for origin in self.clouds:
            found = self.summary(origin)
            line = f"From {origin}, {found['infinite']:,} of {found['networks']:,} MPLEs are infinite."
            if found["infinite"] < found["networks"]:
                median, mean = found["median_distance"], found["distance_of_mean"]
                line += f" Finite ones are a median of {median:.1f} from the fit, and their mean {mean:.1f}."
            lines.append(line)
        return "\n".join(lines)

    def to_document(self) -> dict[str, Any]:
        clouds = {
            origin: self.summary(origin)
            | {"params": cloud.params}
            | ({"mean_values": self.mean_values(cloud.params)} if self.census else {})
            for origin, cloud in self.clouds.items()
        }
        return {"kind": "mple-cloud", "names": self.names, "mple": self.mple, "clouds": clouds}

    def tables(self) -> dict[str, Table]:
        found = {origin: self.summary(origin) for origin in self.clouds}
        keys = [key for key in next(iter(found.values())) if key not in ("mean", "sd")]
        rows = [
            [
                key.replace("_", " ").capitalize().replace("mple", "MPLE"),
                *(own[key] for own in found.values()),
            ]
            for key in keys
        ]
        note = (
            "A miss is from the observed statistics, in typical toggles. Distances are from the fit, in its "
            "standard errors. The last row counts MPLEs nearer the observed network's than the fit."
        )
        columns = {"Term": self.names, self.fit.estimator: self.centre, "Observed MPLE": self.mple}
        for origin, own in found.items():
            columns |= {f"Mean ({origin})": own["mean"], f"SD ({origin})": own["sd"]}
        return {
            "networks": Table("Annealed networks", ["Origin", *found], rows, note),
            "coefficients": Table("Finite MPLEs", list(columns), list(zip(*columns.values(), strict=True))),
        }

    def figures(self) -> dict[str, Figure]:
        figures = {"cloud": self.scatter({f"from {origin}": c.params for origin, c in self.clouds.items()})}
        if self.networks:
            figures["drawings"], panels = new_figure(len(self.networks), 3, (3.6, 3.8))
            for axes, (title, network) in zip(panels, self.networks.items(), strict=True):
                draw_network(axes, network)
                axes.set_title(title, size=9, loc="left")
        return figures

    def scatter(self, groups: dict[str, FloatArray]) -> Figure:
        """Each coefficient against the first and, with a census, the same points as mean values."""
        others = range(1, min(len(self.names), MOST_PANELS)) or range(1)
        figure, panels = new_figure(
            len(others) + bool(self.census), 3, (3.4, 3.0) if len(others) > 1 else (4.4, 3.8)
        )
        marks = np.array([self.centre, self.mple])
        for axes, column in zip(panels, others, strict=False):
            self.draw_points(axes, column, groups, marks)
        if self.census:
            self.draw_mean_values(panels[-1], groups)
        add_legend(figure, panels)
        return figure

    def draw_mean_values(self, axes: Axes, groups: dict[str, FloatArray]) -> None:
        from scipy.spatial import ConvexHull

        assert self.census
        possible = self.census.statistics[:, self.fit.model.free]
        corners = possible[ConvexHull(possible).vertices]
        axes.fill(*corners.T, fill=False, edgecolor=INK, linestyle="--", linewidth=0.8, label="convex hull")
        means = {label: self.mean_values(params) for label, params in groups.items()}
        self.draw_points(axes, 1, means, self.mean_values(np.array([self.centre, self.mple])), "mean of ")

    def draw_points(
        self, axes: Axes, column: int, groups: dict[str, FloatArray], marks: FloatArray, prefix: str = ""
    ) -> None:
        for (label, points), colour in zip(groups.items(), COLOURS, strict=False):
            many = len(points) > 2000
            style = {"s": 3 if many else 10, "alpha": 0.25 if many else 0.6, "lw": 0, "rasterized": many}
            axes.scatter(points[:, 0], points[:, column], c=colour, **style)  # type: ignore[arg-type]
            axes.scatter([], [], c=colour, s=16, label=label)
        for point, marker, label in zip(
            marks, "x+", [literal(self.fit.estimator), "observed MPLE"], strict=True
        ):
            axes.plot(point[0], point[column], marker, color="black", ms=9, mew=1.6, label=label)
        axes.set(xlabel=prefix + literal(self.names[0]), ylabel=prefix + literal(self.names[column]))
