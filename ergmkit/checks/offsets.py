"""Observed ties and non-ties to which an infinite offset gives probability zero."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, IntArray
from ergmkit.checks.evidence import Evidence
from ergmkit.checks.limit import (
    MOST_PAIRS_TO_LIST,
    changes_at,
    completed,
    freed,
    short_of_bounds,
)
from ergmkit.errors import InputError, listing
from ergmkit.model import Model
from ergmkit.problem import Problem


def check_offsets(problem: Problem) -> None:
    """An infinite offset allows only the networks at which its statistic is extreme."""
    if not np.isinf(problem.model.fixed).any():
        return
    model = completed(problem)
    doubtful = short_of_bounds(model)
    if not doubtful.any():
        return
    ties = model.network.edges[model.observed_space.contains(model.network.edges)]
    _refuse_pairs(model, ties, doubtful, "forbids the observed tie")
    evidence = Evidence(attrs.evolve(problem, model=freed(model, doubtful), targets=None))
    falls, rises = evidence.signs()
    for place, column in enumerate(np.flatnonzero(doubtful).tolist()):
        sign = np.sign(model.fixed[column])
        if (rises if sign > 0 else falls)[place] or evidence.refutes(sign * np.eye(1, len(falls), place)[0]):
            if model.space.size <= MOST_PAIRS_TO_LIST:
                _refuse_pairs(model, model.observed_space.pairs(), doubtful, "demands the absent tie")
            end = "largest" if sign > 0 else "smallest"
            raise _impossible(model, column, f"allows only its {end} value, not {model.observed[column]:g}")


def _refuse_pairs(model: Model, pairs: IntArray, columns: BoolArray, verb: str) -> None:
    broken = changes_at(model, pairs, columns) * np.sign(model.fixed[columns]) > 0
    if broken.any():
        place, network = int(broken.any(axis=0).argmax()), model.network
        link, wrong = " -> " if network.directed else " -- ", pairs[broken[:, place]]
        names = listing((link.join(str(network.ids[end]) for end in pair) for pair in wrong), 5)
        raise _impossible(
            model, int(np.flatnonzero(columns)[place]), f"{verb}{'s' * (len(wrong) > 1)} {names}"
        )


def _impossible(model: Model, column: int, cause: str) -> InputError:
    return InputError(
        f"{model.names[column]} has the coefficient {model.fixed[column]}, which {cause}, so the data have "
        "probability zero. Correct the network or the offset, or give the offset a finite coefficient."
    )
