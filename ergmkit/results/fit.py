"""A fitted model, and all that can be asked of it."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.checks import in_the_limit
from ergmkit.contracts import Status
from ergmkit.errors import FitError, InputError
from ergmkit.model import Model
from ergmkit.network import Network, network_to_document
from ergmkit.options import check_amount, check_value, checked_count
from ergmkit.presentation import Table
from ergmkit.problem import Problem
from ergmkit.registry import default_registry
from ergmkit.results import summary
from ergmkit.results.document import floats, plain, save_document
from ergmkit.results.means import MeanValues, mean_values_at
from ergmkit.results.progress import Listener, listening
from ergmkit.results.settings import FitOptions, ModelOptions, checked_seed, target_statistics
from ergmkit.results.simulation import draw

if TYPE_CHECKING:
    from ergmkit.diagnostics.convergence import Diagnostics
    from ergmkit.diagnostics.gof_result import GoodnessOfFit

Kind = Literal["degree", "esp", "dsp", "distance", "triadcensus", "model"]
AnyKind = Literal[Kind, "idegree", "odegree", "b1degree", "b2degree", "espartners", "dspartners"]
"""With R's names. Each kind of degree stands for them all."""
Pairs = Literal["surprises", "all", "ties", "missing"] | list[list[str | int]]

NO_LOGLIK = (
    "The log-likelihood cannot be computed: at these coefficients the model puts its weight on networks "
    "unlike the data."
)
RELATIVE_LOGLIK = (
    "The networks with these degrees cannot be counted, so the log-likelihood is relative to a uniform "
    "choice among them. Compare it, AIC and BIC only under the same constraints."
)
USABLE = ("converged", "boundary")


@attrs.define(eq=False, repr=False, slots=False, kw_only=True)
class Fit:
    """Arrays have an entry for each of `names`, offsets included, and hold NaN where it is undefined."""

    model: Model
    model_options: ModelOptions
    fit_options: FitOptions
    seed: int
    threads: int = 1
    estimator: str
    status: Status
    message: str
    params: FloatArray
    covariance: FloatArray
    mc_error: FloatArray
    details: Mapping[str, Any]
    """What the estimator says of its run, such as the route to the estimate."""
    notes: tuple[str, ...] = ()
    sample: Any = None
    """The estimator's last draws. None if it made none, and in a loaded fit."""
    known_loglik: tuple[float, float] | None = None
    """The log-likelihood and its Monte Carlo error, once computed."""
    _simulations: int = attrs.field(default=0, init=False)

    @property
    def names(self) -> list[str]:
        return list(self.model.names)

    @property
    def network(self) -> Network:
        return self.model.network

    @property
    def usable(self) -> bool:
        return self.status in USABLE

    @property
    def resumable(self) -> bool:
        """Whether the clock or the user stopped it, so that more time would help."""
        return "interrupted" in self.details

    @property
    def n_params(self) -> int:
        """How many coefficients were estimated: all but the offsets."""
        return int((~self.model.is_offset).sum())

    @property
    def bse(self) -> FloatArray:
        """Standard errors."""
        return np.sqrt(np.diag(self.cov_params()))

    @property
    def tvalues(self) -> FloatArray:
        """Wald z statistics, under the name that statsmodels gives them."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.params / self.bse

    @property
    def pvalues(self) -> FloatArray:
        return np.array([summary.two_sided_p(z) for z in self.tvalues])

    def cov_params(self) -> FloatArray:
        """An estimate that is infinite, or was not reached, has no covariance."""
        exists = np.isfinite(self.params) & self.usable
        return np.where(np.outer(exists, exists), self.covariance, np.nan)

    def conf_int(self, alpha: float = 0.05) -> FloatArray:
        """Wald intervals of coverage 1 - `alpha`: a row of lower and upper ends for each coefficient."""
        return self.params[:, None] + np.outer(self.bse, [-1, 1]) * summary.critical_z(alpha)

    @property
    def is_mle(self) -> bool:
        try:
            claimed = default_registry().estimators.create(self.fit_options.estimator).maximises_likelihood
        except InputError:  # A loaded fit outlives its estimator's plugin.
            claimed = False
        return claimed or summary.is_exact_mle(self)

    @property
    def has_likelihood(self) -> bool:
        """Target statistics are not data, and an unusable fit is not an estimate."""
        return self.usable and self.model_options.target_stats is None

    @property
    def loglik(self) -> float:
        """Computed on first use."""
        return self.refine_loglik()[0]

    @property
    def loglik_error(self) -> float:
        """The Monte Carlo standard error of `loglik`; 0 if that is exact."""
        return self.refine_loglik()[1]

    @property
    def aic(self) -> float:
        return 2 * self.n_params - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(max(self.model.n_observed_pairs, 1)) * self.n_params - 2 * self.loglik

    def refine_loglik(
        self, error: float | None = None, *, progress: Listener | bool | None = None
    ) -> tuple[float, float]:
        """The log-likelihood and its error, computed afresh unless already known to within `error`."""
        check_amount("error", error)
        if not self.has_likelihood or NO_LOGLIK in self.notes:
            return math.nan, math.nan
        if self.known_loglik is None or (error is not None and self.known_loglik[1] > error):
            from ergmkit import likelihood

            with listening(progress) as listener:
                found = likelihood.loglik(
                    self.problem(progress=listener),
                    self.free_params,
                    error or self.fit_options.loglik_error,
                    self.details.get("steps") if self.is_mle else None,
                )
            if math.isnan(found[0]):
                self.known_loglik, self.notes = None, (*self.notes, NO_LOGLIK)
                return found
            self.known_loglik = found
            if likelihood.is_relative(self.model) and RELATIVE_LOGLIK not in self.notes:
                self.notes += (RELATIVE_LOGLIK,)
        return self.known_loglik

    @cached_property
    def _fitted(self) -> tuple[Model, FloatArray]:
        if np.isnan(self.params).any() and not self.usable:
            raise FitError(self)
        # An undefined coefficient of a usable fit has no effect, so any value will do.
        stand_ins = self.model.reported(np.zeros(len(self.model.free)))
        return self.model.at(np.where(np.isnan(self.params), stand_ins, self.params))

    @property
    def free_params(self) -> FloatArray:
        """The coefficients at which `problem()` is the fitted distribution."""
        return self._fitted[1]

    def problem(self, seed: int | None = None, threads: int | None = None, **others: Any) -> Problem:
        """The fitted model, ready to simulate from at `free_params`. By default with the fit's own seed."""
        problem = attrs.evolve(self.fit_options, start="auto", time_limit=None).problem(
            self._fitted[0],
            self.seed if seed is None else checked_seed(seed),
            self.threads if threads is None else checked_count("threads", threads),
            **others,
        )
        return in_the_limit(problem)

    def simulate(
        self,
        n: int = 1000,
        *,
        interval: int | None = None,
        chains: int | None = None,
        output: Literal["statistics", "networks"] = "statistics",
        seed: int | None = None,
        threads: int | None = None,
        progress: Listener | bool | None = None,
    ) -> Any:
        """As `ergmkit.simulate`, at the estimate. Without a seed, each call takes the next from the fit's."""
        if seed is None:
            self._simulations += 1
            seed = int(np.random.SeedSequence([self.seed, self._simulations]).generate_state(1)[0])
        with listening(progress) as listener:
            problem = self.problem(seed, threads, progress=listener)
            return draw(problem, self.free_params, n=n, interval=interval, chains=chains, output=output)

    def diagnostics(
        self, effective_size: int = 400, *, seed: int | None = None, progress: Listener | bool | None = None
    ) -> Diagnostics:
        """Whether fresh chains at the estimate mix, and reproduce the observed statistics."""
        from ergmkit.diagnostics.convergence import diagnose

        targets = target_statistics(self.model, self.model_options.target_stats)
        with listening(progress) as listener:
            problem = self.problem(seed, progress=listener, targets=targets).derive()
            return diagnose(problem, self.free_params, effective_size, self.is_mle)

    def gof(
        self,
        n: int = 200,
        *,
        statistics: list[AnyKind] | None = None,
        formula: str | None = None,
        seed: int | None = None,
        threads: int | None = None,
        progress: Listener | bool | None = None,
    ) -> GoodnessOfFit:
        """The network against `n` simulated ones, in the chosen `statistics` and those of `formula`."""
        from ergmkit.diagnostics.gof import goodness_of_fit

        with listening(progress) as listener:
            problem = self._of_data(seed, listener, threads)
            return goodness_of_fit(problem, self.free_params, n, statistics, formula)

    def tie_probabilities(
        self, pairs: Pairs = "surprises", *, alpha: float = 0.05, progress: Listener | bool | None = None
    ) -> Table:
        """The probability of each tie given the rest. `pairs` is a word, or a list of pairs of node ids."""
        from ergmkit.diagnostics.interpretation import tie_probabilities

        with listening(progress) as listener:
            return tie_probabilities(
                self, self._of_data(None, listener), check_value("pairs", pairs, Pairs), alpha
            )

    def marginal_effects(self, alpha: float = 0.05, *, progress: Listener | bool | None = None) -> Table:
        """Average marginal effects on the probability of a tie."""
        from ergmkit.diagnostics.interpretation import marginal_effects

        with listening(progress) as listener:
            return marginal_effects(self, self._of_data(None, listener), alpha)

    def _of_data(self, seed: int | None, listener: Listener, threads: int | None = None) -> Problem:
        """The problem for a step that holds the estimate against the observed ties."""
        if not self.usable:
            raise FitError(self)
        if self.model_options.target_stats is not None:
            raise InputError("this step needs an observed network, but the model was fitted to target_stats.")
        return self.problem(seed, threads, progress=listener)

    def mean_values(
        self,
        method: Literal["auto", "exact", "simulation"] = "auto",
        precision: float = 0.03,
        *,
        seed: int | None = None,
        progress: Listener | bool | None = None,
    ) -> MeanValues:
        """As `ergmkit.mean_values`, at the estimate."""

        targets = target_statistics(self.model, self.model_options.target_stats)
        with listening(progress) as listener:
            # Other random numbers than the fit's, so that the check is an independent one.
            problem = self.problem(seed, progress=listener).derive(targets=targets)
            return mean_values_at(
                problem, self.free_params, problem.precision, method=method, precision=precision
            )

    def summary(self) -> Table:
        """The coefficient table, with the log-likelihood if that has been computed."""
        return summary.coefficient_table(self)

    def odds_ratios(self, alpha: float = 0.05) -> Table:
        return summary.odds_table(self, alpha)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit and its network as JSON, for `ergmkit.load`."""
        from ergmkit.results.run import Results

        document = Results.of(self).to_document()
        save_document(Path(path), document | {"data": network_to_document(self.network)})

    def to_document(self) -> dict[str, Any]:
        loglik, error = self.known_loglik or (None, None)
        document: dict[str, Any] = plain(
            {
                "status": self.status,
                "message": self.message,
                "estimator": self.estimator,
                "seed": self.seed,
                "names": self.names,
                "params": self.params,
                "bse": self.bse,
                "mc_error": self.mc_error,
                "pvalues": self.pvalues,
                "covariance": self.cov_params(),
                "loglik": loglik,
                "loglik_error": error,
                "aic": self.known_loglik and self.aic,
                "bic": self.known_loglik and self.bic,
                "notes": self.notes,
                "details": self.details,
            }
        )
        return document

    @classmethod
    def from_document(
        cls, document: Mapping[str, Any], model: Model, model_options: ModelOptions, fit_options: FitOptions
    ) -> Fit:
        if list(model.names) != document["names"]:
            raise InputError("the formula no longer gives the coefficients that were saved. Fit it again.")
        size = len(model.names)
        loglik, error = floats([document["loglik"], document["loglik_error"]]).tolist()
        return cls(
            model=model,
            model_options=model_options,
            fit_options=fit_options,
            params=floats(document["params"]).reshape(size),
            mc_error=floats(document["mc_error"]).reshape(size),
            covariance=floats(document["covariance"]).reshape(size, size),
            notes=tuple(document["notes"]),
            known_loglik=None if math.isnan(loglik) else (loglik, error),
            **{key: document[key] for key in ("status", "message", "estimator", "seed", "details")},
        )

    def __repr__(self) -> str:
        return self.summary().to_text()

    def _repr_html_(self) -> str:
        return self.summary().to_html()
