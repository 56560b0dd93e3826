"""Draws from a model, with the user's options checked."""

from __future__ import annotations

from typing import Any, Literal

import attrs

from ergmkit import sampling
from ergmkit.arrays import FloatArray
from ergmkit.limits import MAX_INTERVAL, MAX_MATRIX_CELLS, check_limit
from ergmkit.options import build, positive
from ergmkit.problem import Problem


@attrs.frozen
class DrawOptions:
    n: int = attrs.field(default=1000, validator=positive)
    interval: int | None = attrs.field(default=None, validator=positive)
    chains: int | None = attrs.field(default=None, validator=positive)
    output: Literal["statistics", "networks"] = "statistics"


def draw(problem: Problem, params: FloatArray, **given: Any) -> Any:
    options = build(DrawOptions, given)
    check_limit(options.n * len(problem.model.names), MAX_MATRIX_CELLS, "simulated statistics")
    check_limit(options.interval or 0, MAX_INTERVAL, "steps between draws")
    return sampling.simulate(problem, params, options.n, options.interval, options.chains, options.output)
