"""The relative weight of two modes, by leading a chain from one to the other under a moving penalty."""

from __future__ import annotations

import math

import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.chains import Taper
from ergmkit.model import Model
from ergmkit.sample import Sample
from ergmkit.sampler import Sampler

FIRST_WINDOWS = 30
EFFORTS = (1 / 64, 1 / 16, 1 / 4, 1, 2, 4, 8)
"""At an effort of 1, the chain stays in each window for three correlation times."""
LEAST_HASTY_STEPS = 1000
MARGIN = 4
LEAST_STEPS = 300


def most_entropy(model: Model, ties: int) -> float:
    """That of independent ties, which no distribution with about this many free ties exceeds."""
    density = (ties + 0.5) / (model.space.size + 1)
    return -model.space.size * (density * math.log(density) + (1 - density) * math.log1p(-density))


def log_weight_ratio(
    sampler: Sampler, params: FloatArray, home: Sample, edges: IntArray, rival: FloatArray, threshold: float
) -> float:
    """log P(the mode at `rival`) - log P(the mode at `home`), as precisely as comparing to `threshold` needs.

    Each weighs params . its mean + its entropy, and bounds on the entropies often settle the matter.
    Otherwise a chain that lags behind its penalty makes the mode that it heads for look light, so the
    outward and the return journey bound the answer from either side.
    """
    model, chain = sampler.model, sampler.chains[0]
    # The position on the line is 0 at home and 1 at the rival.
    axis = sampler.scale.metric.solve(rival - home.mean)
    axis /= axis @ (rival - home.mean)
    offsets = model.finite(np.zeros(len(params)))
    energy = float(params @ (rival - home.mean))
    if offsets.any():
        energy += float(offsets @ (model.state(edges).statistics[: len(offsets)] - model.observed))
    least = energy - most_entropy(model, model.n_free_ties)
    most = energy + most_entropy(model, int(model.space.contains(edges).sum()))
    if not least < threshold < most:
        return float(least if least >= threshold else most)
    # A window narrower than one toggle would freeze the chain.
    toggle = math.sqrt(axis @ sampler.scale.toggle @ axis)
    sampler.most_ties = max(sampler.most_ties, 2 * len(edges))
    steps = max(home.correlation_time * home.interval, 4 * len(edges))

    def journey(start: IntArray, centres: FloatArray, width: float, interval: int) -> FloatArray:
        """The slope of the log-weight under the penalty, at each of its centres."""
        sampler.place([start])
        sampler.tune(params)
        stiffness, slopes = np.outer(axis, axis) / width**2, []
        for centre in centres:
            Taper(home.mean + centre * (rival - home.mean), stiffness).apply(model, chain)
            draws = chain.run(12, interval, sampler.work.tick, 100 * interval)[2:, model.free]
            here = draws.mean(0) if len(draws) else chain.statistics[model.free]
            slopes.append(((here - home.mean) @ axis - centre) / width**2)
        return np.array(slopes)

    # The penalty must curve more than the log-weight does, or the chain would not follow it.
    spread, gap = math.sqrt(axis @ home.covariance @ axis), math.inf
    for effort in EFFORTS:
        if effort < 1 and effort * steps < LEAST_HASTY_STEPS:
            continue
        windows = FIRST_WINDOWS * max(effort, 1)
        count = max(min(round(windows), round(1.5 / toggle)), 2 * MARGIN)
        width = min(1.5 / count, max(spread, 1.5 * toggle))
        interval = math.ceil(max(steps, LEAST_STEPS) / 4 * FIRST_WINDOWS * effort / count)
        centres = np.arange(-MARGIN, count + MARGIN + 1) / count
        outward = journey(model.network.edges, centres, width, interval)
        inward = journey(edges, centres[::-1], width, interval)[::-1]
        low, high = sorted(min(max(_ratio(slopes / count), least), most) for slopes in (outward, inward))
        noise = 3 / (count * width * math.sqrt(min(effort, 1)))
        # Journeys that take different roads do not agree better for being slower.
        if not low - noise < threshold < high + noise or high - low > max(0.8 * gap, 30 * noise):
            break
        gap = high - low if least < low and high < most and effort > EFFORTS[0] else math.inf
    return float(low + high) / 2


def _ratio(rises: FloatArray) -> float:
    """The log-weight beyond the lowest point between the two modes, less that before it."""
    profile = np.concatenate([[0.0], np.cumsum(rises[1:] + rises[:-1]) / 2])
    inner = profile[MARGIN + 1 : -MARGIN - 1]
    depth = np.minimum(np.maximum.accumulate(inner), np.maximum.accumulate(inner[::-1])[::-1]) - inner
    divide = MARGIN + 1 + int(depth.argmax() if depth.max() > 0 else inner.argmin())
    return float(np.logaddexp.reduce(profile[divide:]) - np.logaddexp.reduce(profile[:divide]))
