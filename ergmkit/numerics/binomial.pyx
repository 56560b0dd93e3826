"""One pass over the sparse rows of a logistic regression."""

import numpy as np

from libc.math cimport exp, fabs, log1p
from libc.stdint cimport int32_t, int64_t


def binomial_sums(
    const int64_t[::1] starts,
    const int32_t[::1] columns,
    const double[::1] values,
    const double[::1] ties,
    const double[::1] totals,
    const double[::1] params,
):
    """The log-likelihood, score and information. The last coefficient is that of an implied intercept."""
    cdef Py_ssize_t row, at, other, last = params.shape[0] - 1
    score, lower = np.zeros(last + 1), np.zeros((last + 1, last + 1))
    cdef double[::1] gradient = score
    cdef double[:, ::1] curvature = lower
    cdef double* line
    cdef double odds, tail, rare, against, residual, weight, weighted, loglik = 0
    with nogil:
        for row in range(ties.shape[0]):
            odds = params[last]
            for at in range(starts[row], starts[row + 1]):
                odds += params[columns[at]] * values[at]
            # Working with the rarer outcome keeps every digit when the odds are extreme.
            tail = exp(-fabs(odds))
            rare = tail / (1 + tail)
            against = totals[row] - ties[row] if odds > 0 else ties[row]
            loglik -= against * fabs(odds) + totals[row] * log1p(tail)
            residual = (against - totals[row] * rare) * (-1 if odds > 0 else 1)
            weight = totals[row] * rare * (1 - rare)
            gradient[last] += residual
            curvature[last, last] += weight
            for at in range(starts[row], starts[row + 1]):
                gradient[columns[at]] += residual * values[at]
                weighted = weight * values[at]
                curvature[last, columns[at]] += weighted
                line = &curvature[columns[at], 0]
                for other in range(starts[row], at + 1):
                    line[columns[other]] += weighted * values[other]
        for at in range(last + 1):
            for other in range(at):
                curvature[other, at] = curvature[at, other]
    return loglik, score, lower


def jeffreys_gradient(
    const int64_t[::1] starts,
    const int32_t[::1] columns,
    const double[::1] values,
    const double[::1] totals,
    const double[::1] params,
    const double[:, ::1] inverse,
):
    """The gradient of log|I| / 2, given the `inverse` of I: the sum of leverage * (1/2 - p) * row."""
    cdef Py_ssize_t row, at, other, last = params.shape[0] - 1
    found = np.zeros(last + 1)
    cdef double[::1] gradient = found
    cdef const double* line
    cdef double odds, tail, rare, inner, spread, pull
    with nogil:
        for row in range(totals.shape[0]):
            odds, spread = params[last], inverse[last, last]
            for at in range(starts[row], starts[row + 1]):
                odds += params[columns[at]] * values[at]
                line = &inverse[columns[at], 0]
                inner = line[last] + 0.5 * line[columns[at]] * values[at]
                for other in range(starts[row], at):
                    inner += line[columns[other]] * values[other]
                spread += 2 * inner * values[at]
            tail = exp(-fabs(odds))
            rare = tail / (1 + tail)
            pull = totals[row] * rare * (1 - rare) * spread * (rare - 0.5 if odds > 0 else 0.5 - rare)
            gradient[last] += pull
            for at in range(starts[row], starts[row + 1]):
                gradient[columns[at]] += pull * values[at]
    return found
