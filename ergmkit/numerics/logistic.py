"""Logistic regression on sparse, merged rows, by Newton's method."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.numerics.binomial import binomial_sums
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

    def dense(self, width: int) -> FloatArray:
        matrix = np.zeros((len(self.ties), width))
        matrix[np.repeat(np.arange(len(self.ties)), np.diff(self.starts)), self.columns] = self.values
        return matrix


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
        """The fit with all later coefficients left unreported."""
        return attrs.evolve(
            self,
            params=self.params[:count],
            information=self.information[:count, :count],
            last_step=self.last_step[:count],
        )


def fit_logistic(sums: Callable[[FloatArray], Sums], fixed: FloatArray, density: float) -> LogisticFit:
    """Maximise over the coefficients that are NaN in `fixed`, whose last entry is the intercept's."""
    free = np.flatnonzero(np.isnan(fixed))
    block = np.ix_(free, free)
    # Start from the least-squares fit to constant log-odds, which spares sparse data ten iterations.
    params, level = np.nan_to_num(fixed), np.zeros(len(fixed))
    level[-1] = math.log(density / (1 - density))
    flat = sums(level)
    spread = Metric(flat.information[block])
    params[free] = spread.solve((flat.information @ (level - params))[free])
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
