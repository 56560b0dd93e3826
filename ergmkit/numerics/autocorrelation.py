"""Mixing diagnostics, as functions of arrays indexed by chain, draw and variable."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.numerics.metric import Metric


def autocorrelation_time(draws: FloatArray) -> FloatArray:
    """Draws per effective draw, by Geyer's (1992) initial monotone sequence.

    All chains are centred on their common mean, so chains that disagree count as strongly correlated.
    """
    length = draws.shape[1]
    series = np.ascontiguousarray((draws - draws.mean((0, 1))).transpose(2, 0, 1))
    size = 1 << (length + length // 2).bit_length()
    spectrum = np.fft.rfft(series, size)
    lags = 2 * max(length // 4, 1)
    covariances = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(1), size)[:, :lags]
    covariances /= np.maximum(length - np.arange(lags), 1)
    variance = covariances[:, 0]
    pairs = np.minimum.accumulate((covariances[:, ::2] + covariances[:, 1::2]).clip(0), axis=1)
    time = 2 * pairs.sum(1) / np.where(variance > 0, variance, 1) - 1
    # Centring hides about one part in the effective size.
    time *= 1 + np.minimum(2 * time / (length * len(draws)), 1)
    return np.asarray(np.maximum(time, 1.0))


def effective_size(draws: FloatArray) -> FloatArray:
    return np.asarray(draws.shape[0] * draws.shape[1] / autocorrelation_time(draws))


def variance_of_mean(draws: FloatArray) -> FloatArray:
    return np.asarray(draws.var((0, 1)) / effective_size(draws))


def slowest_series(draws: FloatArray) -> FloatArray:
    """The combination of the variables that changes least from one draw to the next, with one column."""
    centred = draws - draws.mean((0, 1))
    rows = centred.reshape(-1, draws.shape[2])
    white = centred @ Metric(rows.T @ rows).whitener
    moves = np.diff(white, axis=1).reshape(-1, white.shape[2]) if white.size else np.zeros((0, 0))
    return np.asarray(white @ np.linalg.eigh(moves.T @ moves)[1][:, :1])


def variance_in_two_parts(draws: FloatArray, slow: FloatArray) -> FloatArray:
    """`variance_of_mean`, with the part of each variable that follows the `slow` series measured apart.

    A small slow part can make up most of the error, yet be lost in the noise of the whole's correlations.
    """
    centred = draws - draws.mean((0, 1))
    shares = np.einsum("cdk,cds->sk", centred, slow) / (slow**2).sum((0, 1))[:, None]
    variances = variance_of_mean(np.concatenate([slow, centred - slow @ shares], axis=2))
    return np.asarray(variances[: len(shares)] @ shares**2 + variances[len(shares) :])


def r_hat(draws: FloatArray) -> FloatArray:
    """Gelman and Rubin's ratio of the overall spread to that within half-chains; 1 for a constant."""
    half = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :half], draws[:, half : 2 * half]])
    within, overall = halves.var(1).mean(0), halves.var((0, 1))
    return np.sqrt(np.where(overall > 0, overall / np.maximum(within, 1e-12 * overall + 1e-300), 1.0))
