"""Everything that one run found: the results document, and the same as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from ergmkit.errors import InputError, listing
from ergmkit.model import Model
from ergmkit.network import Network, network_hash
from ergmkit.presentation import Section, section_text, wrapped
from ergmkit.registry import default_registry
from ergmkit.results import summary
from ergmkit.results.description import network_document, network_text
from ergmkit.results.document import HEADER, plain
from ergmkit.results.fit import Fit
from ergmkit.results.settings import ModelOptions

Fits = Fit | Sequence[Fit] | Mapping[str, Fit]


def named_fits(fits: Fits) -> dict[str, Fit]:
    if isinstance(fits, Fit):
        return {"model": fits}
    if isinstance(fits, list | tuple):
        fits = {f"model {number}": fit for number, fit in enumerate(fits, 1)}
    if not (isinstance(fits, Mapping) and fits and all(isinstance(fit, Fit) for fit in fits.values())):
        raise InputError("give a fit, a list of fits, or a dict of fits by name.")
    return {str(name): fit for name, fit in fits.items()}


@attrs.define(eq=False)
class ModelResults:
    model: Model
    options: ModelOptions
    fit: Fit | None = None
    sections: dict[str, Section] = attrs.field(factory=dict)
    """What later steps found, by their key in the results document."""

    @property
    def formula(self) -> str:
        constraints = f"\nConstraints: {self.options.constraints}" if self.options.constraints else ""
        return "\n".join(map(str.strip, self.options.text.strip().splitlines())) + constraints

    def to_document(self) -> dict[str, Any]:
        return {
            "formula": self.options.text,
            "statistics": summary.observed(self.model),
            "fit": self.fit and self.fit.to_document(),
            **{key: section.to_document() for key, section in self.sections.items()},
        }


@attrs.define(eq=False, repr=False)
class Results:
    network: Network
    seed: int
    spec: dict[str, Any]
    """The spec with its defaults spelt out and its paths made absolute."""
    models: dict[str, ModelResults]
    sections: dict[str, Section] = attrs.field(factory=dict)
    """What concerns all the models, such as their comparison."""
    cut_short: InputError | KeyboardInterrupt | None = None
    """What ended the run after it had found something worth keeping."""
    notices: list[str] = attrs.field(factory=list)
    """What the user should know about the files written."""

    @classmethod
    def of(cls, fits: Fits) -> Results:
        """The results of fits made in Python."""
        named = named_fits(fits)
        first = next(iter(named.values()))
        others = {id(fit.network): fit.network for fit in named.values() if fit.network is not first.network}
        if others and {network_hash(network) for network in others.values()} != {network_hash(first.network)}:
            raise InputError("these fits are of different networks. Give each network its own report.")
        specs = {
            n: f.model_options.to_document() | {"fit": f.fit_options.to_document()} for n, f in named.items()
        }
        models = {name: ModelResults(fit.model, fit.model_options, fit) for name, fit in named.items()}
        return cls(first.network, first.seed, {"seed": first.seed, "models": specs}, models)

    @property
    def fits(self) -> dict[str, Fit]:
        return {name: model.fit for name, model in self.models.items() if model.fit}

    @property
    def fit(self) -> Fit:
        """The only fit."""
        if len(self.fits) != 1:
            raise InputError(f"there are {len(self.fits)} fits. Choose one by name from .fits.")
        return next(iter(self.fits.values()))

    @property
    def seeds(self) -> str:
        """In words. Fits made in Python may each have their own."""
        seeds = [fit.seed for fit in self.fits.values()]
        return f"seeds {listing(seeds, len(seeds))}" if len(set(seeds)) > 1 else f"seed {self.seed}"

    @property
    def unfinished(self) -> str:
        """Why the run ended early, if it did."""
        if self.cut_short is None:
            return ""
        return f"The run did not finish: {str(self.cut_short) or 'it was interrupted.'}"

    def to_document(self) -> dict[str, Any]:
        document: dict[str, Any] = plain(
            {
                **HEADER,
                "seed": self.seed,
                "network": network_document(self.network) | {"sha256": network_hash(self.network)},
                "models": [{"name": name, **model.to_document()} for name, model in self.models.items()],
                **{key: section.to_document() for key, section in self.sections.items()},
                "unfinished": self.unfinished or None,
                "spec": self.spec,
                "plugins": self._plugins(),
            }
        )
        return document

    def _plugins(self) -> dict[str, str]:
        """The version of every package whose plugins were at hand."""
        catalogs = default_registry().catalogs
        packages = {
            package for catalog in catalogs for claims in catalog.claims.values() for package in claims
        }
        return dict(sorted((package.name, package.version) for package in packages))

    def __repr__(self) -> str:
        blocks = [wrapped(network_text(self.network))]
        for name, model in self.models.items():
            blocks.append(_folded(f"{summary.heading(name)}: {model.formula}"))
            blocks.append(
                (model.fit.summary() if model.fit else summary.statistics_table(model.model)).to_text()
            )
            blocks += [section_text(section, brief=True) for section in model.sections.values()]
        if len(self.fits) > 1:
            blocks.append(summary.models_table(self.fits).to_text())
        return "\n\n".join([*blocks, *map(section_text, self.sections.values())])


def _folded(formula: str) -> str:
    """Folded between terms, never inside one."""
    return wrapped(formula.replace(", ", ",\xa0")).replace(",\xa0", ", ")
