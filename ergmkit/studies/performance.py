"""How well an estimator does over simulated data, each measure with its Monte Carlo error."""

from __future__ import annotations

import math
from typing import NamedTuple

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray

Z_95 = 1.959963984540054
REPLICATES_FOR_A_CONTROL = 10


class Measure(NamedTuple):
    value: float = math.nan
    error: float = math.nan


UNKNOWN = Measure()


@attrs.frozen
class Performance:
    """For one parameter, over the replicates whose estimate is finite."""

    finite: int
    bias: Measure = UNKNOWN
    controlled_bias: Measure = UNKNOWN
    """The same quantity, less the part that the luck of the simulated statistics explains."""
    sd: Measure = UNKNOWN
    rmse: Measure = UNKNOWN
    efficiency: Measure = UNKNOWN
    """The reference's mean squared error over this estimator's, where both are finite."""
    variance_ratio: Measure = UNKNOWN
    """This estimator's variance over the reference's, where both are finite."""
    coverage: Measure = UNKNOWN
    """Of 95% Wald intervals, among the replicates that have one."""


def performance(
    estimates: FloatArray, bse: FloatArray, reference: FloatArray, truths: FloatArray, controls: FloatArray
) -> Performance:
    """Arrays have a row for each replicate. The mean of `truths` is the truth. `controls` expect 0."""
    finite, truth = np.isfinite(estimates), truths.mean()
    if finite.sum() < 2:
        return Performance(int(finite.sum()))
    errors, centred = estimates[finite] - truth, estimates[finite] - estimates[finite].mean()
    # Each replicate's influence on the bias, with that of the truth if it was simulated too.
    influence = truth - truths
    influence[finite] += centred / finite.mean()
    bias = Measure(errors.mean(), _mean(influence).error)
    both, with_interval = finite & np.isfinite(reference), finite & np.isfinite(bse)
    ours, theirs = estimates[both], reference[both]
    return Performance(
        int(finite.sum()),
        bias,
        _controlled(bias, influence, controls),
        _root(_mean(centred**2 * len(centred) / (len(centred) - 1))),
        _root(_mean(errors**2)),
        _ratio((theirs - truth) ** 2, (ours - truth) ** 2),
        _ratio((ours - _mean(ours).value) ** 2, (theirs - _mean(theirs).value) ** 2),
        share(np.abs(estimates[with_interval] - truth) <= Z_95 * bse[with_interval]),
    )


def share(events: BoolArray) -> Measure:
    """The error is Agresti and Coull's, which is not 0 when all or none happen."""
    if not len(events):
        return UNKNOWN
    middle = (events.sum() + 2) / (len(events) + 4)
    return Measure(float(events.mean()), math.sqrt(middle * (1 - middle) / (len(events) + 4)))


def _mean(values: FloatArray) -> Measure:
    if len(values) < 2:
        return UNKNOWN
    return Measure(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))


def _root(square: Measure) -> Measure:
    root = math.sqrt(square.value)
    return Measure(root, square.error / (2 * root) if root else 0.0)


def _ratio(above: FloatArray, below: FloatArray) -> Measure:
    """Of the means of paired values."""
    if len(below) < 2 or not below.any():
        return UNKNOWN
    ratio = float(above.mean() / below.mean())
    return Measure(ratio, _mean(above - ratio * below).error / float(below.mean()))


def _controlled(bias: Measure, influence: FloatArray, controls: FloatArray) -> Measure:
    """Regression on control variates, with the jackknife's error."""
    count, width = controls.shape
    if count < REPLICATES_FOR_A_CONTROL * (width + 1):
        return bias
    spread = controls.std(0)
    design = np.column_stack([np.ones(count), controls[:, spread > 0] / spread[spread > 0]])
    inverse = np.linalg.pinv(design)
    fitted, leverage = inverse @ influence, (design * inverse.T).sum(1)
    left_out = inverse[0] * (influence - design @ fitted) / np.maximum(1 - leverage, 0.01)
    return Measure(bias.value + float(fitted[0]), float(np.linalg.norm(left_out)))
