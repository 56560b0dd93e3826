"""Words for a model whose chains leave the data behind: where they go, and which term takes them there."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import BoundTerm, Estimate
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway


def departure(problem: Problem, runaway: Runaway) -> str:
    gaps = np.abs(runaway.statistics - problem.observed) / problem.scale.metric.scale
    return f"the chains strayed to {_against(problem, runaway.statistics, int(gaps.argmax()))}"


def degenerate(problem: Problem, params: FloatArray, rival: FloatArray, hidden: bool = False) -> Estimate:
    """The verdict on a model that, where it matches the data, prefers the `rival` statistics."""
    model = problem.model
    pulls = np.where(model.independent[model.free], -np.inf, params * (rival - problem.observed))
    column = int(pulls.argmax())
    term: BoundTerm = model.owners[model.free[column]]
    where = f"networks with {_against(problem, rival, column)}"
    evidence = (
        f"chains from the observed network stay near it, but only because they cannot reach {where}, "
        "which the model prefers"
        if hidden
        else f"the chains leave for {where} and do not come back"
    )
    advice = (
        f"Replace it with {term.replacement}" if term.replacement else "Drop it, or give it a smaller decay"
    )
    message = (
        "The model cannot reproduce networks like the observed one. At the coefficients that match the "
        f"observed statistics, {evidence}. The term {term.source} drives this. "
        f"{advice}; more time will not help."
    )
    return Estimate(params, status="degenerate", message=message)


def _against(problem: Problem, statistics: FloatArray, column: int) -> str:
    name = problem.model.free_names[column]
    return f"{name} = {_rounded(statistics[column])} (observed: {_rounded(problem.observed[column])})"


def _rounded(value: float) -> str:
    return f"{round(value):,}" if abs(value) >= 100 or abs(value - round(value)) < 1e-7 else f"{value:.3g}"
