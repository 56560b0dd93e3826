"""The built-in terms: those of R's ergm, under the same names."""

from __future__ import annotations

from collections.abc import Mapping

from ergmkit.contracts import Term
from ergmkit.hookspecs import hookimpl
from ergmkit.terms import (
    bipartite,
    covariates,
    degrees,
    factors,
    neighbours,
    operators,
    partners,
    projections,
    subgraphs,
    templates,
    triads,
    triangles,
)
from ergmkit.terms.base import BuiltIn, forms

FAMILIES = (
    covariates,
    factors,
    degrees,
    neighbours,
    triangles,
    partners,
    triads,
    bipartite,
    operators,
    templates,
    subgraphs,
    projections,
)

TERMS: Mapping[str, type[BuiltIn]] = {
    name: form
    for module in FAMILIES
    for family in list(vars(module).values())
    if isinstance(family, type) and issubclass(family, BuiltIn) and family.__module__ == module.__name__
    if hasattr(family, "name")
    for name, form in forms(family).items()
}


@hookimpl
def ergmkit_terms() -> Mapping[str, type[Term]]:
    return TERMS
