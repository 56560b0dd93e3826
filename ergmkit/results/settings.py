"""The keys of [model] and [fit], which are also the keywords of `ergmkit.fit`."""

from __future__ import annotations

import secrets
from typing import Any

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Start
from ergmkit.errors import InputError, listing, located
from ergmkit.formula import formula_text
from ergmkit.limits import FINEST_PRECISION
from ergmkit.model import Model, build_model
from ergmkit.network import Network
from ergmkit.options import build, check_keys, check_value, checked_count, positive
from ergmkit.problem import Problem
from ergmkit.registry import default_registry
from ergmkit.starts.given import Given

Numbers = list[float] | dict[str, float] | float
"""One number for each coefficient: in order, or by name."""


@attrs.frozen
class ModelOptions:
    """The keys of [model]. After checking, `formula` holds the model however it was spelt."""

    formula: str | None = None
    terms: list[Any] | None = None
    constraints: str | None = None
    offset_coef: list[float] | float | None = None
    target_stats: Numbers | None = None

    def __attrs_post_init__(self) -> None:
        if self.formula is None and self.terms is None:
            raise InputError('a model needs a formula, such as formula = "edges + triangle".')
        if self.formula is not None and self.terms is not None:
            raise InputError("give either formula or terms, not both.")

    @classmethod
    def of(cls, formula: Any, **keys: Any) -> ModelOptions:
        """From a call in Python, where the formula may be a list of terms."""
        spelt_out = isinstance(formula, list | tuple) and keys.get("terms") is None
        return build(cls, keys | {"terms" if spelt_out else "formula": formula})

    @property
    def text(self) -> str:
        return self.formula if self.formula is not None else formula_text(self.terms or ())

    def build(self, network: Network) -> Model:
        offsets = [self.offset_coef] if isinstance(self.offset_coef, float) else self.offset_coef
        terms = default_registry().terms
        text = self.vetted(network)
        return build_model(network, text, terms, constraints=self.constraints, offset_coef=offsets)

    def vetted(self, network: Network) -> str:
        """The formula, once any outside term in it has passed the quick check."""
        if default_registry().outside_terms(self.text):
            from ergmkit.authoring.vetting import vet

            vet(self.text, network)
        return self.text

    def to_document(self) -> dict[str, Any]:
        given = attrs.asdict(self, recurse=False) | {"formula": self.text, "terms": None}
        return {key: value for key, value in given.items() if value is not None}


@attrs.frozen
class FitOptions:
    """The keys of [fit]. A plugin is a name, a table of its name and options, or its own object."""

    estimator: Any = "mcmle"
    start: Any = "auto"
    proposal: Any = "auto"
    precision: float = attrs.field(default=0.05, validator=positive)
    loglik: bool = True
    loglik_error: float | None = attrs.field(default=None, validator=positive)
    time_limit: float | None = attrs.field(default=None, validator=positive)

    @precision.validator
    def _within_reach(self, field: object, value: float) -> None:
        if not FINEST_PRECISION <= value <= 1:
            raise InputError(
                f"precision is a share of a standard error, from {FINEST_PRECISION:g} to 1, not {value:g}."
            )

    def resolved(self) -> FitOptions:
        """The same options with each plugin made, and so checked."""
        registry = default_registry()
        return attrs.evolve(
            self,
            estimator=registry.estimators.create(self.estimator),
            start=_start(self.start),
            proposal=registry.proposals.create(self.proposal),
        )

    def problem(self, model: Model, seed: int, threads: int = 1, **others: Any) -> Problem:
        """`others` are further fields of the problem, such as `targets` and `progress`."""
        settings: dict[str, Any] = {
            "start": _start(self.start),
            "proposal": default_registry().proposals.create(self.proposal),
            "precision": self.precision,
            "time_limit": self.time_limit,
        }
        return Problem(model, seed=seed, threads=threads, **settings | others)

    def to_document(self) -> dict[str, Any]:
        """With the plugins' defaults spelt out. A plugin that is still a name or table stays one."""
        registry = default_registry()
        given = {key: value for key, value in attrs.asdict(self, recurse=False).items() if value is not None}
        for catalog in (registry.estimators, registry.starts, registry.proposals):
            plugin = given[catalog.kind]
            if isinstance(plugin, Given):
                given[catalog.kind] = plugin.params
            elif not isinstance(plugin, str | dict | list):
                given[catalog.kind] = catalog.describe(plugin)
        return given


def _start(choice: Any) -> Start:
    if isinstance(choice, list | tuple) or hasattr(choice, "tolist"):
        return Given(np.array(check_value("start", choice, list[float])))
    return default_registry().starts.create(choice)


def checked_seed(seed: int | None) -> int:
    """The user's seed, or a fresh one that is short enough to type in again."""
    return secrets.randbits(31) if seed is None else checked_count("seed", seed, 0)


def by_coefficient(key: str, values: Any, model: Model, offsets: FloatArray) -> FloatArray:
    """A value for each of the model's names. Those of offsets may be left out, and are then `offsets`."""
    numbers = check_value(key, values.to_dict() if hasattr(values, "to_dict") else values, Numbers)
    estimated = ~model.is_offset
    wanted = [name for name, is_estimated in zip(model.names, estimated, strict=True) if is_estimated]
    if isinstance(numbers, dict):
        with located(key):
            check_keys(numbers, model.names)
            if absent := [name for name in wanted if name not in numbers]:
                raise InputError(f"no value is given for {listing(absent)}.")
        return np.array([numbers.get(name, other) for name, other in zip(model.names, offsets, strict=True)])
    given = np.atleast_1d(np.array(numbers, dtype=float))
    if len(given) == len(model.names):
        return given
    if len(given) != len(wanted):
        raise InputError(f"{key} needs {len(wanted)} values, for {listing(wanted)}, but has {len(given)}.")
    full = np.array(offsets, dtype=float)
    full[estimated] = given
    return full


def given_params(model: Model, params: Any) -> FloatArray:
    """A user's coefficients, completed by the model's offsets."""
    full = by_coefficient("params", params, model, model.fixed)
    if (clashes := model.is_offset & (full != model.fixed)).any():
        raise InputError(f"params and offset_coef disagree on {listing(np.array(model.names)[clashes])}.")
    return full


def target_statistics(model: Model, values: object, key: str = "target_stats") -> FloatArray | None:
    if values is None:
        return None
    targets = by_coefficient(key, values, model, model.observed)
    if not np.isfinite(targets).all():
        raise InputError(f"{key} must be finite numbers.")
    return targets
