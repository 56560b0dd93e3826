"""The log-likelihood over weighted rows of statistics, simulated or enumerated, with or without a penalty."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.climb import Slope, Summit, climb, log_determinant
from ergmkit.numerics.importance import Family, Moments
from ergmkit.numerics.metric import Metric
from ergmkit.search.ascent import information

MOST_MISSING_INFORMATION = 1 - 1e-9
LEAST_VARIANCE = 1e-80
"""Below this, cubes of whitened rows would overflow."""
FADED = 1e-11
"""A share of the spread, below which the information is taken to be gone."""
LEAST_CURVATURE = 0.1
"""A share of the information, below which an estimate of the curvature is taken to be noise."""


@attrs.frozen(eq=False, slots=False)
class Surface:
    """If `penalised`, the log-likelihood plus log|I| / 2 (Firth 1993), I being the observed information."""

    complete: Family
    given: Family | None
    """The networks that agree with the observed pairs, if some are missing. They replace `target`."""
    target: FloatArray
    penalised: bool = False
    tick: Callable[[], None] = lambda: None

    def at(self, params: FloatArray) -> Place:
        self.tick()
        return Place(self, params)

    @cached_property
    def spread(self) -> Metric:
        """The covariance of the rows, unweighted."""
        rows = self.complete.rows
        return Metric(rows.T @ rows / len(rows))

    def climb(self, start: FloatArray, tolerance: float, reach: float = math.inf) -> Summit:
        return climb(lambda params: self.at(params).slope, start, tolerance, reach, self.spread)


class Place:
    """The surface at one point. Below, z is a row less the mean, whitened by the information."""

    def __init__(self, surface: Surface, params: FloatArray) -> None:
        self.surface, self.params = surface, params
        self.complete = surface.complete.at(params)
        self.given = given = surface.given.at(params) if surface.given else None
        self.parts: list[tuple[int, Family, Moments]] = [(1, surface.complete, self.complete)]
        """Each family, with the sign that its cumulants have in those of the observed data."""
        if surface.given and given:
            self.parts.append((-1, surface.given, given))
        varies = self.complete.covariance.diagonal() > LEAST_VARIANCE
        complete = Metric(self.complete.covariance * np.outer(varies, varies), 1e-14)
        self.metric = information(complete, given and given.covariance, MOST_MISSING_INFORMATION)

    @property
    def loglik(self) -> float:
        """Exact for enumerated families, and otherwise up to a constant."""
        surface, given = self.surface, self.given
        centre = surface.given.centre if surface.given else surface.target
        tilt = self.params @ (centre - surface.complete.centre)
        return float(tilt + (given.log_constant if given else 0) - self.complete.log_constant)

    @property
    def score(self) -> FloatArray:
        return (self.given.mean if self.given else self.surface.target) - self.complete.mean

    @property
    def slope(self) -> Slope:
        if not self.surface.penalised:
            return Slope(self.loglik, self.score, self.metric)
        return Slope(self.loglik + log_determinant(self.metric) / 2, self.score + self.shift, self.metric)

    @cached_property
    def shift(self) -> FloatArray:
        """The penalty's gradient, E[(T - mean) |z|^2] / 2."""
        skews = [
            sign * (moments.weights * squares) @ white
            for (sign, _, moments), (white, squares) in zip(self.parts, self._white, strict=True)
        ]
        return np.asarray(self.metric.matrix @ self.metric.whitener @ sum(skews) / 2)

    def influences(self) -> list[FloatArray]:
        """For each part, how far each row's weight pulls the penalised estimate. The delta method needs it.

        A row moves the penalised score by (z |z|^2 - K3[z, z] - (tr C + 2 C) z) / 2 - z, where C and K3 are
        the second and third cumulants of z. The curvature that turns this into coefficients is
        1 - (tr K4 - K3 K3) / 2.
        """
        size = self.metric.whitener.shape[1]
        curvature, pulls, weighted = np.eye(size), [], []
        for (sign, _, moments), (white, squares) in zip(self.parts, self._white, strict=True):
            weighted.append((sign * moments.weights[:, None] * white, white))
            second = (white.T * moments.weights) @ white
            cubic = white * squares[:, None] - white @ (np.trace(second) * np.eye(size) + 2 * second)
            curvature -= weighted[-1][0].T @ cubic / 2
            pulls.append(cubic / 2 - white)
        for axis in range(size):
            third = np.sum([(left.T * white[:, axis]) @ white for left, white in weighted], axis=0)
            curvature += third @ third / 2
            for pull, (white, _) in zip(pulls, self._white, strict=True):
                pull[:, axis] -= np.einsum("ij,ij->i", white @ third, white) / 2
        values, vectors = np.linalg.eigh(curvature)
        to_params = vectors / np.maximum(values, LEAST_CURVATURE) @ vectors.T @ self.metric.whitener.T
        return [pull @ to_params for pull in pulls]

    @cached_property
    def _white(self) -> list[tuple[FloatArray, FloatArray]]:
        """z and |z|^2 for each part."""
        whites = [
            (family.rows - (moments.mean - family.centre)) @ self.metric.whitener
            for _, family, moments in self.parts
        ]
        return [(white, np.einsum("ij,ij->i", white, white)) for white in whites]


def maximum(surface: Surface, origin: FloatArray) -> tuple[Summit, FloatArray | None]:
    """The top or, if it lies at infinity, a point on the way and the direction.

    Towards a face of the hull the gradient fades only because the information does, so a stricter tolerance
    takes the information down with it. At a finite top it changes nothing.
    """
    rough = surface.climb(origin, 1e-4)
    close = surface.climb(rough.params, 1e-6)
    fall = log_determinant(rough.slope.metric) - log_determinant(close.slope.metric)
    whitener = surface.spread.whitener
    shares, directions = np.linalg.eigh(whitener.T @ close.slope.metric.matrix @ whitener)
    if shares[0] < FADED:
        return rough, whitener @ directions[:, 0]
    if close.reached and fall < 1:
        return surface.climb(close.params, 1e-10), None
    onward = close.params - rough.params
    return rough, onward if onward.any() else rough.params
