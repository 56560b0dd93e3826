"""The hooks through which built-in and outside plugins alike are registered."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import pluggy

from ergmkit.contracts import Estimator, Proposal, Start, Term
from ergmkit.network import Network

hookspec = pluggy.HookspecMarker("ergmkit")
hookimpl = pluggy.HookimplMarker("ergmkit")


@hookspec
def ergmkit_terms() -> Mapping[str, type[Term]]:
    """Terms, by their name in a formula."""
    raise NotImplementedError


@hookspec
def ergmkit_proposals() -> Mapping[str, type[Proposal]]:
    """Proposals, by their name in a spec."""
    raise NotImplementedError


@hookspec
def ergmkit_starts() -> Mapping[str, type[Start]]:
    """Starts, by their name in a spec."""
    raise NotImplementedError


@hookspec
def ergmkit_estimators() -> Mapping[str, type[Estimator]]:
    """Estimators, by their name in a spec."""
    raise NotImplementedError


@hookspec
def ergmkit_datasets() -> Mapping[str, Callable[..., Network]]:
    """Data sets, by their name in a spec. The loader's keyword arguments are its options."""
    raise NotImplementedError
