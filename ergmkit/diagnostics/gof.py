"""Goodness of fit (Hunter, Goodreau and Handcock 2008): the data against networks simulated from a fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import get_args

import attrs
import numpy as np

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.binding import bind_terms
from ergmkit.diagnostics import envelope
from ergmkit.diagnostics.census import Census
from ergmkit.diagnostics.drawing import RAN_AWAY, imputer, measurements
from ergmkit.diagnostics.gof_result import Feature, GoodnessOfFit
from ergmkit.errors import InputError, located
from ergmkit.limits import MAX_MATRIX_CELLS, check_limit
from ergmkit.model import Model
from ergmkit.numerics.autocorrelation import effective_size
from ergmkit.options import check_value
from ergmkit.problem import Problem
from ergmkit.results.fit import AnyKind, Kind
from ergmkit.sampler import N_CHAINS, Runaway
from ergmkit.sampling import settled
from ergmkit.terms.triads import TRIADS

Tables = dict[str, FloatArray]

FEWEST_NETWORKS = 20
WANTED_SHARE = 0.25
"""Of the networks, as their effective size."""
MOST_ATTEMPTS, MOST_SPREADING = 3, 4
SINGLE_VALUES, RANGES = 24, 10
"""A long table has this many rows of one value, and then at most this many of growing ranges."""


def goodness_of_fit(
    problem: Problem, params: FloatArray, n: int, statistics: Sequence[str] | None, formula: str | None
) -> GoodnessOfFit:
    model = problem.model
    if check_value("n", n, int) < FEWEST_NETWORKS:
        raise InputError(f"n must be {FEWEST_NETWORKS} or more, not {n}: fewer networks can reject nothing.")
    kinds, own = _kinds(model, statistics), _own_model(model, formula)
    if not (kinds or own):
        raise InputError("there is nothing to compare: give statistics or a formula.")
    check_limit(n * (len(model.names) + len(own.names if own else ()) + 100), MAX_MATRIX_CELLS, "table cells")
    census = Census(model.network, kinds, problem.rng)

    def new_measure() -> Callable[[IntArray, FloatArray], Tables]:
        state = own and own.state()

        def measure(edges: IntArray, row: FloatArray) -> Tables:
            tables = census(edges) | ({"model": row} if "model" in kinds else {})
            if state:
                state.set_edges(edges)
                tables["formula"] = state.statistics
            return tables

        return measure

    problem.work.report(stage="goodness of fit")
    named = {"model": model.names, "formula": own.names if own else ()}
    named["triadcensus"] = tuple(TRIADS) if model.network.directed else tuple("0123")
    try:
        sampler, imputing = settled(problem.new_sampler(), params), imputer(problem, params)
        imputed = measurements(imputing, n // 2, new_measure) if imputing else []
        observed = imputed or [new_measure()(model.network.edges, model.observed)]
        # The pilot sees only the model's own statistics, and briefly, so the draws may need spreading out.
        for _ in range(MOST_ATTEMPTS):
            simulated = measurements(sampler, n, new_measure)
            features = _features(observed, simulated, named)
            if (size := _effective_size(features)) > WANTED_SHARE * n:
                break
            sampler.time *= min(n / size, MOST_SPREADING)
    except Runaway:
        return GoodnessOfFit({}, 0, 0.0, failure=f"{RAN_AWAY}. The model at this estimate does not fit.")
    notes = [f"Unobserved pairs were imputed: observed values are means of {len(imputed)}."] * bool(imputed)
    if "distance" in kinds and len(census.sources) < model.network.n_nodes:
        notes.append(
            f"Distances were measured from the same {len(census.sources)} random nodes, and scaled up."
        )
    return GoodnessOfFit(features, len(simulated), size, tuple(notes))


def _kinds(model: Model, statistics: Sequence[str] | None) -> list[str]:
    empty = {"esp", "triadcensus"} if model.network.bipartite else set()
    if statistics is None:
        return [kind for kind in get_args(Kind) if kind not in empty]
    given = [statistics] if isinstance(statistics, str) else statistics
    names: list[str] = check_value("statistics", given, list[AnyKind])
    kinds = [kind for kind in get_args(Kind) if any(kind in name for name in names)]
    if refused := empty.intersection(kinds):
        raise InputError(f"statistics: a bipartite network has no triangles, so leave out {min(refused)!r}.")
    return kinds


def _own_model(model: Model, formula: str | None) -> Model | None:
    """The user's further statistics."""
    if formula is None:
        return None
    with located("formula"):
        terms = bind_terms(check_value("formula", formula, str), model.network, model.catalog, counts=True)
    return attrs.evolve(model, terms=terms, bounds=())


def _features(
    observed: list[Tables], simulated: list[Tables], named: dict[str, tuple[str, ...]]
) -> dict[str, Feature]:
    labels, rows = {}, {}
    for key in observed[0]:
        tables = [found[key] for found in observed + simulated]
        labels[key], table = (list(named[key]), np.array(tables)) if key in named else _binned(tables)
        if key == "distance":
            labels[key], table = [*labels[key][1:], "none"], np.roll(table, -1, axis=1)
        rows[key] = np.vstack([table[: len(observed)].mean(0), table[len(observed) :]])
    deviations = [envelope.deviations(table, key not in ("model", "formula")) for key, table in rows.items()]
    p_values = envelope.adjusted_p_values(deviations)
    return {
        key: Feature(key, labels[key], rows[key][0], rows[key][1:], deviation[0], p)
        for key, deviation, p in zip(rows, deviations, p_values, strict=True)
    }


def _binned(tables: list[FloatArray]) -> tuple[list[str], FloatArray]:
    """Tables of any lengths in common cells, with the cells' labels."""
    end = max(int(np.flatnonzero(table).max(initial=0)) for table in tables) + 1
    starts = np.arange(min(end, SINGLE_VALUES + RANGES) + 1)
    if end > starts[-1]:
        starts[SINGLE_VALUES:] = np.geomspace(SINGLE_VALUES, end, RANGES + 1).round()
        starts = np.unique(starts)
    cells, count = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), len(starts) - 1
    ends = zip(starts, starts[1:] - 1, strict=False)
    labels = [str(first) if first == last else f"{first}–{last}" for first, last in ends]
    return labels, np.array([np.bincount(cells[: len(table)], table[:end], count) for table in tables])


def _effective_size(features: dict[str, Feature]) -> float:
    """That of the slowest table's typical cell."""
    sizes = []
    for feature in features.values():
        draws = feature.simulated[:, feature.varies]
        if draws.size:
            sizes.append(float(np.median(effective_size(draws.reshape(N_CHAINS, -1, draws.shape[1])))))
    return min(sizes, default=float(len(feature.simulated)))
