"""The same model in statistics that are far from collinear, so that a covariate's mean never matters."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.binding import bind_terms
from ergmkit.model import Model
from ergmkit.terms.combining import mapped, side_by_side


@attrs.frozen(eq=False)
class Recentred(Model):
    """Its statistics are the formula's `T @ basis`, so the formula's coefficients are `basis @` its own."""

    basis: FloatArray = attrs.field(kw_only=True)

    @classmethod
    def of(cls, model: Model, basis: FloatArray) -> Recentred:
        """`basis` has a row and a column for each name. It may mix only dyad-independent statistics."""
        fields = {field.name: getattr(model, field.name) for field in attrs.fields(Model)}
        owner = np.repeat(np.arange(len(model.terms)), [len(term.names) for term in model.terms])
        terms = list(model.terms)
        for index in np.unique(owner[(basis != np.eye(len(basis))).any(axis=0)]):
            term, columns = terms[index], basis[:, owner == index]
            needed = np.unique(owner[columns.any(axis=1)])
            parts = side_by_side([model.terms[other] for other in needed])
            mixed = mapped(parts, columns[np.isin(owner, needed)], term.names)
            terms[index] = attrs.evolve(mixed, source=term.source, lower=-np.inf, upper=np.inf)
        fields["terms"] = tuple(terms)
        return cls(**fields, basis=basis)

    def reported(self, params: FloatArray) -> FloatArray:
        return _times(self.basis, Model.reported(self, params))

    def own(self, reported: FloatArray) -> FloatArray:
        """The formula's coefficients, one for each name, as those of these statistics."""
        return _times(np.linalg.inv(self.basis).astype(float), reported)

    def with_decays(self, decays: Sequence[float]) -> Model:
        return Recentred.of(Model.with_decays(self, decays), self.basis)


def centred_on_ties(model: Model, means: FloatArray) -> Recentred:
    """Each tie counts `means` less, and `empty` makes up for it: the same statistics under a fixed total."""
    (edges,) = bind_terms("edges", model.network, model.catalog)
    terms, ends = [], np.cumsum([len(term.names) for term in model.terms])
    for term, mean in zip(model.terms, np.split(means, ends[:-1]), strict=True):
        if mean.any():
            mixed = mapped(side_by_side([term, edges]), np.vstack([np.eye(len(mean)), -mean]), term.names)
            term = attrs.evolve(term, kernel=mixed.kernel, empty=mixed.empty + mean * model.network.n_edges)
        terms.append(term)
    return Recentred.of(attrs.evolve(model, terms=tuple(terms)), np.eye(len(means)))


def _times(matrix: FloatArray, coefficients: FloatArray) -> FloatArray:
    finite = np.isfinite(coefficients)
    return np.where(finite, matrix @ np.where(finite, coefficients, 0.0), coefficients)


def basis_of(model: Model) -> FloatArray:
    return model.basis if isinstance(model, Recentred) else np.eye(len(model.names))
