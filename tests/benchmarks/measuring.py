"""Processor time and peak memory. The peers' runners use it too, so it imports only the standard library."""

import resource
import sys
import time


def timed(function, *arguments, **keywords):
    """The call's result, and its processor seconds."""
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def step_nanoseconds(run, steps):
    """The time of `run(steps + 1)` less that of `run(1)`, for each step."""
    long = min(timed(run, steps + 1)[1] for _ in range(3))
    return 1e9 * (long - min(timed(run, 1)[1] for _ in range(2))) / steps


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
