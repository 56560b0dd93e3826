"""Autocorrelation and importance sampling, on series whose answers are known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from ergmkit.numerics.autocorrelation import (
    autocorrelation_time,
    r_hat,
    slowest_series,
    variance_in_two_parts,
)
from ergmkit.numerics.importance import Pool
from ergmkit.numerics.metric import Metric
from ergmkit.sample import Sample


def autoregression(rng, correlation, shape):
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=shape), axis=1)


@pytest.mark.parametrize("correlation", [0, 0.6, 0.9])
def test_autocorrelation_time_of_an_autoregression(correlation):
    draws = autoregression(np.random.default_rng(0), correlation, (4, 3000, 20))
    assert autocorrelation_time(draws).mean() == pytest.approx((1 + correlation) / (1 - correlation), rel=0.1)


def test_a_chain_that_stands_apart_is_seen():
    draws = np.random.default_rng(0).normal(size=(4, 500, 1))
    assert r_hat(draws) < 1.02
    draws[0] += 10
    assert r_hat(draws) > 3
    assert draws.size / autocorrelation_time(draws) < 8


def test_pooled_samples_give_the_mean_elsewhere_with_an_honest_error():
    rng, scores = np.random.default_rng(0), []
    for _ in range(200):
        # At the coefficient x, this family is normal with mean x and variance 1.
        samples = [
            Sample(np.array([x]), x + autoregression(rng, 0.6, (4, 200, 1)), 1, np.eye(1))
            for x in (-0.2, 0.4)
        ]
        pool = Pool(samples)
        moments = pool.at(np.array([0.25]))
        scores.append((moments.mean - 0.25) / np.sqrt(pool.variance(moments.weights, pool.rows)))
    assert np.mean(scores) == pytest.approx(0, abs=0.25)
    assert np.std(scores) == pytest.approx(1, abs=0.2)


def test_a_faint_slow_part_is_counted_in_the_error():
    rng, means, variances = np.random.default_rng(0), [], []
    for _ in range(400):
        slow, quick = autoregression(rng, 0.95, (4, 150, 1)), rng.normal(size=(4, 150, 1))
        draws = np.concatenate([quick + 0.3 * slow / slow.std(), slow], axis=2)
        means.append(draws[..., 0].mean())
        variances.append(variance_in_two_parts(draws, slowest_series(draws))[0])
    assert np.mean(variances) == pytest.approx(np.var(means), rel=0.2)


def test_metric_ignores_the_scales_of_its_variables():
    scales, correlation = np.array([1e-12, 1, 1e12]), 0.5 * np.eye(3) + 0.5
    metric = Metric(correlation * np.outer(scales, scales))
    assert metric.inverse * np.outer(scales, scales) == pytest.approx(np.linalg.inv(correlation))
