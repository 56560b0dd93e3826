"""Logistic regression on sparse, merged rows, by Newton's method."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.numerics.binomial import binomial_sums, jeffreys_gradient
from ergmkit.numerics.climb import Slope, climb, log_determinant
from ergmkit.numerics.metric import Metric

MOST_ITERATIONS = 100


class Sums(NamedTuple):
    loglik: float
    score: FloatArray
    information: FloatArray


class Rows(NamedTuple):
    """Compressed sparse rows. Each stands for `totals` pairs, of which `ties` are tied."""

    starts: IntArray
    columns: IntArray
    values: FloatArray
    ties: FloatArray
    totals: FloatArray

    def sums(self, params: FloatArray) -> Sums:
        """`params` has a coefficient for every column, and then one for an implied intercept."""
        return Sums(*binomial_sums(*self, params))

    def penalty_gradient(self, params: FloatArray, inverse: FloatArray) -> FloatArray:
        """These rows' part in the gradient of log|I| / 2, given the `inverse` of the whole information I."""
        return jeffreys_gradient(self.starts, self.columns, self.values, self.totals, params, inverse)


@attrs.frozen(eq=False)
class LogisticFit:
    """The free coefficients alone."""

    params: FloatArray
    information: FloatArray
    loglik: float
    finite: bool
    """False if the likelihood keeps rising along `last_step`."""
    identified: bool
    """False if the free columns are collinear."""
    last_step: FloatArray

    @property
    def usable(self) -> bool:
        return self.finite and self.identified

    def first(self, count: int) -> LogisticFit:
        """The fit with later coefficients left unreported, and their uncertainty kept in the information."""
        kept, later = self.information[:count], self.information[count:, count:]
        shared = kept[:, count:] @ np.linalg.pinv(later) @ kept[:, count:].T if len(later) else 0
        return attrs.evolve(
            self,
            params=self.params[:count],
            information=kept[:, :count] - shared,
            last_step=self.last_step[:count],
        )


def fit_logistic(sums: Callable[[FloatArray], Sums], fixed: FloatArray, density: float) -> LogisticFit:
    """Maximise over the coefficients that are NaN in `fixed`, whose last entry is the intercept's."""
    free = np.flatnonzero(np.isnan(fixed))
    block = np.ix_(free, free)
    params, spread = _level_start(sums, fixed, density)
    here, step, finite = sums(params), np.zeros(len(fixed)), False
    for _ in range(MOST_ITERATIONS):
        metric = Metric(here.information[block], 1e-14)
        step[free] = metric.solve(here.score[free])
        # Along a separating direction the gain fades while the steps stay long.
        reach, gain = spread.length(step[free]), float(step @ here.score)
        if gain < 1e-10:
            finite = reach < 1e-2 and metric.whitener.shape >= spread.whitener.shape
            params += step
            break
        there = sums(params + step)
        while there.loglik < here.loglik - 1e-12 * abs(here.loglik) and step @ here.score > 1e-14:
            step /= 2
            there = sums(params + step)
        params, here = params + step, there
    return LogisticFit(
        params[free], here.information[block], here.loglik, finite, not spread.singular, step[free]
    )


def fit_firth(
    sums: Callable[[FloatArray], Sums],
    penalty_gradient: Callable[[FloatArray, FloatArray], FloatArray],
    fixed: FloatArray,
    density: float,
    excess: FloatArray,
) -> LogisticFit:
    """As `fit_logistic`, with log|I| / 2 added (Firth 1993) and the free statistics raised by `excess`."""
    free = np.flatnonzero(np.isnan(fixed))
    block, inverse = np.ix_(free, free), np.zeros((len(fixed), len(fixed)))
    params, spread = _level_start(sums, fixed, density)

    def look(values: FloatArray) -> Slope:
        params[free] = values
        loglik, score, information = sums(params)
        metric = Metric(information[block], 1e-14)
        inverse[block] = metric.inverse
        height = loglik + float(excess @ values) + log_determinant(metric) / 2
        return Slope(height, (score + penalty_gradient(params, inverse))[free] + excess, metric)

    values, slope, reached = climb(look, params[free], 1e-8)
    loglik = slope.height - float(excess @ values) - log_determinant(slope.metric) / 2
    step = slope.metric.solve(slope.gradient)
    # Rounding can halt the climb a little short, where the columns are nearly collinear.
    finite = reached or spread.length(step) < 1e-4
    return LogisticFit(values, slope.metric.matrix, loglik, finite, not spread.singular, step)


def _level_start(
    sums: Callable[[FloatArray], Sums], fixed: FloatArray, density: float
) -> tuple[FloatArray, Metric]:
    """The least-squares fit to constant log-odds, which spares sparse data ten iterations, and its metric."""
    free = np.flatnonzero(np.isnan(fixed))
    params, level = np.nan_to_num(fixed), np.zeros(len(fixed))
    level[-1] = math.log(density / (1 - density))
    flat = sums(level)
    spread = Metric(flat.information[np.ix_(free, free)])
    params[free] = spread.solve((flat.information @ (level - params))[free])
    return params, spread
