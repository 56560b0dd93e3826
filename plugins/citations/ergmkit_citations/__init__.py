"""The citation model of Schmid, Chen & Desmarais: its custom term, and networks to fit it to."""

from collections.abc import Callable

import ergmkit as ek
from ergmkit.contracts import Term
from ergmkit_citations.supreme_court import supreme_court
from ergmkit_citations.synthetic import synthetic_citations
from ergmkit_citations.transitivity import DifferentTermTransitivity


@ek.hookimpl
def ergmkit_terms() -> dict[str, type[Term]]:
    return {"different_term_transitivity": DifferentTermTransitivity}


@ek.hookimpl
def ergmkit_datasets() -> dict[str, Callable[..., ek.Network]]:
    return {"supreme-court": supreme_court, "synthetic-citations": synthetic_citations}
