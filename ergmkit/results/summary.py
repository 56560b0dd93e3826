"""Coefficient tables, of one fit or of several side by side."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ergmkit.arrays import BoolArray
from ergmkit.errors import InputError, listing
from ergmkit.model import Model, statistics
from ergmkit.options import check_value
from ergmkit.presentation import Formatted, Table, format_number, p_value

if TYPE_CHECKING:
    from ergmkit.results.fit import Fit

STARS = "*** p < 0.001, ** p < 0.01, * p < 0.05."


def heading(name: str) -> str:
    return "Model" if name == "model" else name if name.lower().startswith("model") else f"Model {name}"


def verdict(fit: Fit) -> str:
    sentences = [fit.message, _exactness(fit) if fit.status == "converged" else ""]
    return " ".join([f"Status: {fit.status} ({fit.estimator}).", *filter(None, sentences)])


def critical_z(alpha: float) -> float:
    """Half the width of an interval of coverage 1 - `alpha`, in standard errors."""
    from statistics import NormalDist

    if not 0 < check_value("alpha", alpha, float) < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}.")
    return -NormalDist().inv_cdf(alpha / 2)


def interval_heads(alpha: float) -> tuple[str, str]:
    return f"{50 * alpha:g}%", f"{100 - 50 * alpha:g}%"


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def is_exact_mle(fit: Fit) -> bool:
    simulated = (fit.mc_error > 0).any()
    unpenalised = fit.estimator in ("mcmle", "stepping", "mple", "cd", "rao-blackwell-mple")
    return fit.model.dyad_independent and not simulated and unpenalised


def precision_reached(fit: Fit) -> float:
    """The largest Monte Carlo error of a coefficient, in its standard errors; 0 if nothing was simulated."""
    simulated = (fit.mc_error > 0) & (fit.bse > 0)
    return float(np.max(fit.mc_error[simulated] / fit.bse[simulated], initial=0))


def _exactness(fit: Fit) -> str:
    if share := precision_reached(fit):
        return f"The largest Monte Carlo error is {share:.2g} standard errors."
    return "Pairs are independent, so this is the exact maximum likelihood estimate." * is_exact_mle(fit)


def covariance_note(fit: Fit) -> str:
    """Where an estimator offers a choice of standard errors, which these are."""
    kind = fit.details.get("covariance")
    if not isinstance(kind, str) or (kind == "naive" and fit.model.dyad_independent):
        return ""
    return f"Standard errors are from the {kind} estimate of the covariance."


def coefficient_table(fit: Fit, with_verdict: bool = True) -> Table:
    """Without a usable estimate, no number is shown as one."""
    notes = [verdict(fit)] * with_verdict + list(fit.notes)
    if not fit.usable:
        return _unusable_table(fit, notes)
    low, high = fit.conf_int().T
    columns: dict[str, Any] = {
        "Term": fit.names,
        "Estimate": fit.params,
        "Std. error": fit.bse,
        "2.5%": low,
        "97.5%": high,
        "z": [Formatted(z, "" if math.isnan(z) else f"{z:.2f}") for z in fit.tvalues],
        "p": [p_value(p) for p in fit.pvalues],
    }
    if (fit.mc_error > 0).any():
        columns["MC error"] = np.where(np.isnan(fit.bse), np.nan, fit.mc_error)
    if route := fit.details.get("route"):
        failed, _, start = str(route).rpartition("; ")
        notes.append(f"The search started from {start}." + f" Before that, {failed}." * bool(failed))
    notes += filter(None, [covariance_note(fit), *term_notes(fit.model)])
    if offsets := np.array(fit.names)[fit.model.is_offset].tolist():
        notes.append(f"Fixed in advance, not estimated: {listing(offsets)}.")
    if fit.known_loglik:
        loglik, error = fit.known_loglik
        margin = f" (Monte Carlo error {format_number(error, 2)})" if error else ""
        notes.append(f"Log-likelihood {loglik:,.2f}{margin}, AIC {fit.aic:,.1f}, BIC {fit.bic:,.1f}.")
    return _table("Coefficients", columns, notes)


def _unusable_table(fit: Fit, notes: list[str]) -> Table:
    if fit.status == "stopped" and not np.isnan(fit.params).any():
        return _table(
            "Where the fit stopped: not estimates", {"Term": fit.names, "Reached": fit.params}, notes
        )
    rows = list(observed(fit.model).items())
    return Table("No estimate: the statistics only", ["Term", "Observed"], rows, "\n".join(notes))


def observed(model: Model) -> dict[str, float]:
    """The model's statistics, with counts as whole numbers. A curved term has the counts that it weighs."""
    values = (
        statistics(model.network, model.formula, model.catalog)
        if model.curves
        else dict(zip(model.names, model.observed.tolist(), strict=True))
    ).items()
    return {name: int(value) if value.is_integer() and abs(value) < 1e15 else value for name, value in values}


def statistics_table(model: Model) -> Table:
    return Table(
        "Statistics", ["Term", "Observed"], list(observed(model).items()), "\n".join(term_notes(model))
    )


def term_notes(model: Model) -> list[str]:
    """Reference levels and the like."""
    return [f"{term.source}: {term.note}" for term in model.terms if term.note] + list(model.notes)


def decay_mask(model: Model) -> BoolArray:
    """Which coefficients are decays, and so not log-odds."""
    return np.isin(np.arange(len(model.names)), [curve.slope for curve in model.curves])


def odds_table(fit: Fit, alpha: float) -> Table:
    shown = ~decay_mask(fit.model) & ~fit.model.is_offset & fit.usable
    with np.errstate(over="ignore"):
        ratios, low, high = np.exp([fit.params, *fit.conf_int(alpha).T])[:, shown]
    lower, upper = interval_heads(alpha)
    columns = {
        "Term": np.array(fit.names)[shown].tolist(),
        "Odds ratio": [_ratio(value) for value in ratios],
        lower: [_ratio(value) for value in low],
        upper: [_ratio(value) for value in high],
    }
    meaning = "The factor by which the odds of a tie change for each unit that it adds to the statistic, "
    return _table("Odds ratios", columns, [meaning + "with the rest of the network held fixed."])


def _ratio(value: float) -> Formatted:
    """Near 1, the digits that matter come after the zeros."""
    if value == 0:
        return Formatted(value, "0")
    gap = abs(value - 1)
    return Formatted(
        value, f"{value:.{1 - math.floor(math.log10(gap))}f}" if 0 < gap < 0.01 else format_number(value)
    )


def models_table(fits: Mapping[str, Fit]) -> Table:
    """Estimates and standard errors, with a pair of columns for each model."""
    terms = list(dict.fromkeys(name for fit in fits.values() for name in fit.names))
    criteria = ["Log-likelihood", "AIC", "BIC"] if any(fit.known_loglik for fit in fits.values()) else []
    heads, columns, notes = ["Term"], [[*terms, *criteria]], []
    for name, fit in fits.items():
        cells: dict[str, tuple[Any, Any]] = {}
        if fit.usable:
            errors = map(_starred, fit.bse, fit.pvalues)
            cells = dict(zip(fit.names, zip(fit.params, errors, strict=True), strict=True))
        if fit.known_loglik:
            values = [Formatted(value, f"{value:,.1f}") for value in (fit.loglik, fit.aic, fit.bic)]
            errors_of_criteria = [_starred(fit.loglik_error or math.nan, 1), None, None]
            cells |= dict(zip(criteria, zip(values, errors_of_criteria, strict=True), strict=True))
        heads += [name, f"SE ({name})" if len(fits) > 1 else "SE"]
        columns += zip(*(cells.get(row, (None, None)) for row in columns[0]), strict=True)  # type: ignore[arg-type]
        if fit.usable and not fit.is_mle:
            notes.append(f"{name}: estimated by {fit.estimator}. {covariance_note(fit)}".strip())
        if fit.status != "converged":
            notes.append(f"{name}: {fit.status}. {fit.message}")
    if criteria and len({fit.model.constraints for fit in fits.values()}) > 1:
        notes.append("Log-likelihood, AIC and BIC compare only between models under the same constraints.")
    inexact = any(fit.known_loglik and fit.loglik_error for fit in fits.values())
    notes.append(STARS + " Beside a log-likelihood stands its Monte Carlo error." * inexact)
    notes += dict.fromkeys(note for fit in fits.values() for note in term_notes(fit.model))
    return Table("Models", heads, list(zip(*columns, strict=True)), "\n".join(notes))


def _starred(error: float, p: float) -> Formatted:
    stars = "*" * sum(p < level for level in (0.05, 0.01, 0.001))
    return Formatted(error, "" if math.isnan(error) else f"({format_number(error)}){stars:<3}")


def _table(title: str, columns: Mapping[str, Any], notes: list[str]) -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), "\n".join(notes))
