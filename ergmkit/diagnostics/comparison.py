"""Several models of one network, ranked by AIC and BIC and tested where they are nested."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from ergmkit import likelihood
from ergmkit.diagnostics.nesting import is_nested, same_data, sample_space
from ergmkit.errors import InputError, listing
from ergmkit.options import check_amount
from ergmkit.presentation import Displayed, Formatted, Table, p_value
from ergmkit.results import Fit, Fits, named_fits
from ergmkit.results.fit import NO_LOGLIK, RELATIVE_LOGLIK
from ergmkit.results.progress import Listener, listening
from ergmkit.work import Progress, Stopped, Work

CLEAR = 3.0
"""Monte Carlo standard errors by which a difference must stand out."""
LEVEL = 0.05
LEAST_ERROR = 0.03
MOST_EFFORT, CHEAP_STEPS = 16, 100_000_000
"""A log-likelihood is refined with up to this many times its default steps, or this many steps if more."""


class Row(NamedTuple):
    model: str
    space: int
    """Only models with the same number can be compared."""
    n_params: int
    loglik: float
    loglik_error: float
    aic: float
    bic: float


class RatioTest(NamedTuple):
    smaller: str
    larger: str
    statistic: float
    mc_error: float
    df: int
    p_value: float
    clear: bool
    """Whether Monte Carlo error leaves no doubt on which side of LEVEL the p-value lies."""


def compare(
    fits: Fits,
    error: float | None = None,
    *,
    time_limit: float | None = None,
    progress: Listener | bool | None = None,
) -> Comparison:
    """Rank fits of one network by AIC and BIC, and test those that are nested.

    Log-likelihoods are refined until rankings and tests are clear, but not below the Monte Carlo `error`,
    nor for more than `time_limit` seconds. The default error is 0.03, or what 16 times the usual sampling
    reaches on a large network.
    """
    named = named_fits(fits)
    if len(named) < 2:
        raise InputError("a comparison needs two fits or more.")
    check_amount("error", error)
    check_amount("time_limit", time_limit)
    first = next(iter(named))
    if others := [name for name, fit in named.items() if not same_data(fit.network, named[first].network)]:
        raise InputError(f"{first} and {others[0]} are fits of different networks, which cannot be compared.")
    kept = {
        name: fit for name, fit in named.items() if math.isfinite(fit.refine_loglik(progress=progress)[0])
    }
    floors = {name: error or _least_error(fit) for name, fit in kept.items()}
    nested = [
        (small, large)
        for (small, a), (large, b) in itertools.permutations(kept.items(), 2)
        if a.is_mle and b.is_mle and sample_space(a) == sample_space(b) and is_nested(a, b)
    ]
    with listening(progress) as listener, contextlib.suppress(Stopped):
        clock = Work(time_limit=time_limit)

        def report(latest: Progress) -> None:
            clock.tick()
            listener(latest)

        while due := _too_rough(_comparison(named, nested), floors):
            for name in due:
                wanted = max(kept[name].loglik_error / 2, floors[name])
                if kept[name].refine_loglik(wanted, progress=report)[1] > wanted:
                    floors[name] = math.inf
    return _comparison(named, nested)


def _too_rough(comparison: Comparison, floors: Mapping[str, float]) -> list[str]:
    """An error that is small beside its rival's is not what keeps the two from being told apart."""
    doubts = [*comparison.close_calls, *(test[:2] for test in comparison.tests if not test.clear)]
    errors = {row.model: row.loglik_error for row in comparison.rows}
    rough = {name for pair in doubts for name in pair if 2 * errors[name] > max(errors[n] for n in pair)}
    return [name for name in errors if name in rough and errors[name] > 1.1 * floors[name]]


def _least_error(fit: Fit) -> float:
    steps = likelihood.EFFORT * (fit.details.get("steps") or math.inf)
    return max(fit.loglik_error / math.sqrt(max(MOST_EFFORT, CHEAP_STEPS / steps)), LEAST_ERROR)


def _comparison(fits: Mapping[str, Fit], nested: list[tuple[str, str]]) -> Comparison:
    kept = {name: fit for name, fit in fits.items() if math.isfinite(fit.loglik)}
    spaces = list(dict.fromkeys(map(sample_space, kept.values())))
    rows = [
        Row(
            name,
            spaces.index(sample_space(fit)) + 1,
            fit.n_params,
            fit.loglik,
            fit.loglik_error,
            fit.aic,
            fit.bic,
        )
        for name, fit in kept.items()
    ]
    notes = [RELATIVE_LOGLIK] * any(RELATIVE_LOGLIK in fit.notes for fit in kept.values())
    for name, fit in fits.items():
        if name not in kept:
            notes.append(
                f"{name} is left out. {NO_LOGLIK if fit.has_likelihood else 'It has no likelihood.'}"
            )
    if rough := [name for name, fit in kept.items() if not fit.is_mle]:
        notes.append(f"Not at the maximum likelihood, so ranked too low and not tested: {listing(rough)}.")
    tests = [_ratio_test(a, b, kept[a], kept[b]) for a, b in nested if a in kept and b in kept]
    return Comparison(sorted(rows, key=lambda row: (row.space, row.aic)), tests, tuple(notes))


def _ratio_test(smaller: str, larger: str, small: Fit, large: Fit) -> RatioTest:
    from scipy.special import chdtrc, chdtri

    statistic, df = max(2 * (large.loglik - small.loglik), 0.0), large.n_params - small.n_params
    error = 2 * math.hypot(small.loglik_error, large.loglik_error)
    clear = bool(abs(statistic - float(chdtri(df, LEVEL))) >= CLEAR * error)
    return RatioTest(smaller, larger, statistic, error, df, float(chdtrc(df, statistic)), clear)


@attrs.frozen(eq=False, repr=False)
class Comparison(Displayed):
    rows: list[Row]
    """By sample space, and within it from the lowest AIC."""
    tests: list[RatioTest]
    notes: tuple[str, ...]
    title: str = attrs.field(default="Comparison", init=False)

    @property
    def _groups(self) -> list[list[Row]]:
        return [list(rows) for _, rows in itertools.groupby(self.rows, lambda row: row.space)]

    @property
    def close_calls(self) -> list[tuple[str, str]]:
        """Pairs of models whose order by AIC or BIC is within Monte Carlo error."""
        pairs = [pair for rows in self._groups for pair in itertools.combinations(rows, 2)]
        return [(a.model, b.model) for a, b in pairs if _close(a, b, "aic") or _close(a, b, "bic")]

    @property
    def verdict(self) -> str:
        groups = self._groups
        sentences = [sentence for rows in groups if len(rows) > 1 for sentence in _ranking(rows)]
        if len(groups) > 1:
            sentences.append("Models under different constraints cannot be compared.")
        return " ".join(sentences) or "Fewer than two models have a log-likelihood, so none can be ranked."

    def to_document(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "models": [row._asdict() for row in self.rows],
            "tests": [test._asdict() for test in self.tests],
            "too_close": self.close_calls,
            "notes": self.notes,
        }

    def tables(self) -> dict[str, Table]:
        groups, notes = self._groups, list(self.notes)
        if pairs := [f"{a} and {b}" for a, b in self.close_calls]:
            notes.append(f"Too close to call by AIC or BIC: {listing(pairs)}.")
        heads = [
            "Model",
            "Coefficients",
            "Log-likelihood",
            "MC error",
            "AIC",
            "AIC - best",
            "BIC",
            "BIC - best",
        ]
        tables = {}
        for number, rows in enumerate(groups or [[]], 1):
            aic, bic = (min((getattr(row, key) for row in rows), default=0) for key in ("aic", "bic"))
            cells = [
                [
                    r.model,
                    r.n_params,
                    *map(_fixed, (r.loglik, r.loglik_error, r.aic, r.aic - aic, r.bic, r.bic - bic)),
                ]
                for r in rows
            ]
            title = "Information criteria" + f", sample space {number}" * (len(groups) > 1)
            note = "\n".join(notes * (number >= len(groups)))
            tables["criteria" + f"-{number}" * (len(groups) > 1)] = Table(title, heads, cells, note)
        if self.tests:
            cells = [
                [*test[:2], *map(_fixed, test[2:4]), test.df, p_value(test.p_value)] for test in self.tests
            ]
            close = [f"{test.smaller} against {test.larger}" for test in self.tests if not test.clear]
            note = f"Too close to call at the {LEVEL:.0%} level: {listing(close)}." if close else ""
            heads = ["Smaller", "Larger", "Chi-squared", "MC error", "df", "p"]
            tables["tests"] = Table("Likelihood-ratio tests of nested models", heads, cells, note)
        return tables


def _fixed(value: float) -> Formatted:
    return Formatted(value, f"{value:,.2f}")


def _close(first: Row, second: Row, criterion: str) -> bool:
    gap = abs(getattr(first, criterion) - getattr(second, criterion))
    return bool(gap <= max(CLEAR * 2 * math.hypot(first.loglik_error, second.loglik_error), 1e-6))


def _ranking(rows: list[Row]) -> Iterator[str]:
    for criterion in ("aic", "bic"):
        best, *others = sorted(rows, key=lambda row: getattr(row, criterion))
        if rivals := [row.model for row in others if _close(best, row, criterion)]:
            yield f"By {criterion.upper()}, {best.model} and {listing(rivals)} are too close to call."
        else:
            lead = getattr(others[0], criterion) - getattr(best, criterion)
            yield f"{criterion.upper()} prefers {best.model}, by {lead:,.1f} over {others[0].model}."
