"""Coefficients as probabilities: of single ties given the rest of the network, and on average."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.diagnostics.drawing import RAN_AWAY, imputer, measurements
from ergmkit.errors import InputError, suggestion
from ergmkit.limits import check_limit
from ergmkit.model import Model
from ergmkit.network import Network
from ergmkit.network.network import pair_keys, pairs_among
from ergmkit.numerics.logistic import Rows
from ergmkit.presentation import Formatted, Table, p_value
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.results.summary import critical_z, decay_mask, interval_heads, two_sided_p
from ergmkit.sampler import Runaway

if TYPE_CHECKING:
    from ergmkit.results import Fit

MOST_PAIRS = 2_000_000
"""Pairs listed, or searched for surprises."""
SURPRISES = 10
CELLS_AT_ONCE = 2_000_000
IMPUTED_PAIRS, FEWEST_IMPUTATIONS, MOST_IMPUTATIONS = 5_000_000, 12, 400


def tie_probabilities(
    fit: Fit, problem: Problem, pairs: str | Sequence[Sequence[Any]], alpha: float
) -> Table:
    """Standard errors are by the delta method, and intervals are symmetric in the log-odds."""
    model, network, z = problem.model, fit.network, critical_z(alpha)
    chosen, note = (
        _named_pairs(fit.model, pairs, problem.rng)
        if isinstance(pairs, str)
        else (_given(network, pairs), "")
    )
    ordered = chosen if network.directed else np.sort(chosen, axis=1)
    tied, unknown = (pairs_among(ordered, known) for known in (network.edges, network.missing))
    completions = _completions(problem, fit.free_params, len(chosen))
    chances, errors = _chances(fit, model, ordered, completions)
    fixed = ~model.space.contains(ordered)
    chances[fixed] = tied[fixed]
    # Certainty comes from a constraint or an infinite coefficient, and neither has a standard error.
    errors[(chances == 0) | (chances == 1)] = np.nan
    shown = np.arange(len(chosen))
    if isinstance(pairs, str) and pairs == "surprises":
        order = np.argsort(chances, kind="stable")
        shown = np.append(order[~(tied | unknown)[order]][::-1][:SURPRISES], order[tied[order]][:SURPRISES])
    chances, errors = chances[shown], errors[shown]
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log(chances) - np.log1p(-chances)
        margin = z * errors / (chances * (1 - chances))
    ends = [[network.ids[node] for node in nodes] for nodes in chosen[shown].T.tolist()]
    states = np.where(unknown, "unobserved", np.where(tied, "tie", "no tie"))[shown]
    numbers = (chances, errors, _expit(odds - margin), _expit(odds + margin))
    heads = ["From", "To", "Observed", "Probability", "Std. error", *interval_heads(alpha)]
    rows = list(zip(*ends, states.tolist(), *(column.tolist() for column in numbers), strict=True))
    note = "The probability of each tie, with the rest of the network as observed. " + note
    return Table("Tie probabilities", heads, rows, (note + _imputed(completions)).strip())


def marginal_effects(fit: Fit, problem: Problem, alpha: float) -> Table:
    """The mean over pairs of the slope of a tie's probability in each change statistic (Duxbury 2023)."""
    model, params, z = problem.model, fit.free_params, critical_z(alpha)
    size, space = len(model.names), fit.model.space
    completions = _completions(problem, params, space.size)
    coefficients = np.append(model.finite(params), np.zeros(len(model.columns) - size))

    def sums(rows: Rows) -> FloatArray:
        """Of p (1 - p), and of its gradient."""
        owners = np.repeat(np.arange(len(rows.totals)), np.diff(rows.starts))
        chances = _expit(np.bincount(owners, rows.values * coefficients[rows.columns], len(rows.totals)))
        slopes = rows.totals * chances * (1 - chances)
        bends = np.bincount(
            rows.columns, rows.values * (slopes * (1 - 2 * chances))[owners], len(coefficients)
        )
        return np.append(slopes.sum(), bends[:size])

    totals = [np.sum(Design(model, problem.work, edges).map(sums), axis=0) for edges in completions]
    slope, bends = np.split(np.mean(totals, axis=0) / max(space.size, 1), [1])
    # Every tie adds exactly one edge, so that statistic has no slope to speak of.
    shown = np.isfinite(fit.bse) & ~decay_mask(fit.model) & (np.array(fit.names) != "edges")
    gradients = slope * np.eye(size) + np.outer(coefficients[:size], bends)
    effects, errors = (slope * coefficients[:size])[shown], _delta_errors(fit, gradients)[shown]
    margin = errors * z
    density = np.mean([space.contains(edges).sum() for edges in completions]) / max(space.size, 1)
    columns = [np.array(fit.names)[shown].tolist(), effects, errors, effects - margin, effects + margin]
    columns.append([p_value(two_sided_p(ratio)) for ratio in effects / errors])
    columns.append([Formatted(share, f"{share:+,.1%}") for share in effects / (density or math.nan)])
    heads = ["Term", "Effect", "Std. error", *interval_heads(alpha), "p", "Share of density"]
    note = (
        "The change in a tie's probability for each unit that it adds to the statistic, averaged over all "
        f"pairs, with the other ties as observed. The density is {density:.3g}.{_imputed(completions)}"
    )
    return Table("Average marginal effects", heads, list(zip(*columns, strict=True)), note, decimals=4)


def _expit(odds: NDArray[Any]) -> FloatArray:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.exp(-np.logaddexp(0, -odds)))


def _delta_errors(fit: Fit, gradients: FloatArray) -> FloatArray:
    """From rows of derivatives in the linearised model, where a decay acts times its term's coefficient."""
    scale = np.ones(len(fit.names))
    for curve in fit.model.curves:
        scale[curve.slope] = fit.params[curve.weight]
    covariance = fit.cov_params()
    if np.isnan(covariance).all() and len(fit.free_params):
        return np.full(len(gradients), np.nan)
    covariance = np.nan_to_num(covariance) * np.outer(scale, scale)
    return np.asarray(np.sqrt(((gradients @ covariance) * gradients).sum(1).clip(0)))


def _completions(problem: Problem, params: FloatArray, n_pairs: int) -> list[IntArray]:
    """The observed ties, or several imputations of them."""
    model = problem.model
    if model.conserved:
        raise InputError(
            "tie probabilities and marginal effects have no meaning under the constraint "
            f"{model.constraints}: with a total fixed, the rest of the network decides each tie, which has "
            "no probability of its own. Use odds ratios, which compare two places for one tie, or the share "
            "of simulated networks that have the tie."
        )
    count = min(
        max(IMPUTED_PAIRS // max(n_pairs, model.network.n_edges, 1), FEWEST_IMPUTATIONS), MOST_IMPUTATIONS
    )
    try:
        sampler = None if model.dyad_independent else imputer(problem, params)
        return (
            measurements(sampler, count, lambda: lambda edges, _: edges) if sampler else [model.network.edges]
        )
    except Runaway:
        raise InputError(f"{RAN_AWAY}, so the unobserved pairs cannot be imputed.") from None


def _imputed(completions: list[IntArray]) -> str:
    return f" Unobserved pairs were imputed {len(completions)} times." * (len(completions) > 1)


def _chances(
    fit: Fit, model: Model, pairs: IntArray, completions: list[IntArray]
) -> tuple[FloatArray, FloatArray]:
    size, state = len(model.names), model.state()
    coefficients = np.append(model.full(fit.free_params), model.columns[size:])
    walls, finite = np.isinf(coefficients), np.nan_to_num(coefficients, posinf=0, neginf=0)
    chances, errors = np.zeros((2, len(pairs)))
    for part in _parts(len(pairs), CELLS_AT_ONCE // max(size, 1)):
        gradients = np.zeros((len(pairs[part]), size))
        for edges in completions:
            state.set_edges(edges)
            changes = state.changes(pairs[part])
            blocked = changes[:, walls] @ np.sign(coefficients[walls])
            found = _expit(np.where(blocked == 0, changes @ finite, np.copysign(np.inf, blocked)))
            chances[part] += found / len(completions)
            gradients += changes[:, :size] * (found * (1 - found) / len(completions))[:, None]
        errors[part] = _delta_errors(fit, gradients)
    return chances.clip(0, 1), errors


def _parts(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def _named_pairs(model: Model, name: str, rng: np.random.Generator) -> tuple[IntArray, str]:
    network, space = model.network, model.space
    ties = model.free_ties
    if name in ("ties", "missing"):
        return ties if name == "ties" else network.missing, ""
    if name == "all":
        check_limit(space.size, MOST_PAIRS, "pairs to list")
        pairs = space.pairs()
        return pairs[np.argsort(pair_keys(pairs))], ""
    note = "These are the likeliest absent ties and the least likely present ones"
    if space.size <= MOST_PAIRS:
        return space.pairs(), f"{note}."
    pairs = np.vstack([ties, space.random_pairs(MOST_PAIRS, rng)])
    return pairs[
        np.unique(pair_keys(pairs), return_index=True)[1]
    ], f"{note}, among {MOST_PAIRS:,} random pairs."


def _given(network: Network, pairs: Sequence[Sequence[Any]]) -> IntArray:
    numbers, rows = {name: number for number, name in enumerate(network.ids)}, []
    for pair in pairs:
        names = [str(name) for name in pair]
        if len(names) != 2 or names[0] == names[1]:
            raise InputError(f"pairs: each must name two different nodes, not {list(pair)}.")
        if unknown := [name for name in names if name not in numbers]:
            raise InputError(f"pairs: no node is called {unknown[0]!r}.{suggestion(unknown[0], numbers)}")
        rows.append([numbers[name] for name in names])
        if network.n_mode1 is not None and (rows[-1][0] < network.n_mode1) == (rows[-1][1] < network.n_mode1):
            raise InputError(f"pairs: {names[0]} and {names[1]} are of one mode, so they cannot be tied.")
    return np.array(rows, np.int32).reshape(-1, 2)
