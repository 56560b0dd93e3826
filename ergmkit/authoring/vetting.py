"""Puts the terms of a formula on trial. Outside terms get a quick one before their first use in a model."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from ergmkit.authoring.kernels import FunctionKernels
from ergmkit.authoring.trials import Count, Subject
from ergmkit.binding import Binding, Context
from ergmkit.contracts import Term
from ergmkit.errors import InputError
from ergmkit.formula import parse
from ergmkit.network import Network
from ergmkit.registry import default_registry, is_built_in

QUICK_TRIALS = 40
MOST_NODES_COUNTED = 30
"""A direct count takes a matrix, so for a larger network it is tried on a few of the nodes."""
NODES_SAMPLED = 12

_passed: set[object] = set()


def subjects(binding: Binding, count: Count | None = None) -> Iterator[Subject]:
    """One for each bound term, with the direct count where there is one. `count` replaces the term's own."""
    term, context, network = binding.term, binding.context, binding.context.network
    small = network.n_nodes <= MOST_NODES_COUNTED
    if count is None and _has_count(term):
        if small:
            count = partial(term.count, context)  # type: ignore[assignment]
        elif few := _on_few_nodes(binding):
            yield from subjects(few)
    for bound in binding.bound:
        kernels, plain = bound.kernel, None
        if isinstance(kernels, FunctionKernels) and kernels.machine_code:
            plain = attrs.evolve(bound, kernel=attrs.evolve(kernels, compile=False))
        yield Subject(bound, network, count if len(binding.bound) == 1 else None, plain)


def _has_count(term: Term) -> bool:
    options = getattr(type(term), "options", None)
    return type(term).count is not Term.count and getattr(options, "count", True) is not None


def _on_few_nodes(binding: Binding) -> Binding | None:
    """The same statistics among a few nodes, unless the term needs the others, as for their levels."""
    network, rng = binding.context.network, np.random.default_rng(0)
    modes = [mode for mode in np.split(np.arange(network.n_nodes), [network.n_mode1 or 0]) if len(mode)]
    nodes = np.sort(np.concatenate([rng.permutation(mode)[: NODES_SAMPLED // len(modes)] for mode in modes]))
    context = Context(network.induced(nodes), binding.context.terms)
    try:
        few = context.bind_term(binding.term, binding.source)
        binding.term.count(context, np.zeros((len(nodes),) * 2, np.int64))
    except Exception:  # Such as from an array of the author's own, with a row for every node.
        return None
    return few if [term.names for term in few.bound] == [term.names for term in binding.bound] else None


def bindings(formula: str, network: Network) -> list[Binding]:
    """Every term of the formula, those inside operators too."""
    context = Context(network, default_registry().terms)
    context.bind(parse(formula))
    return context.progress.made


def verdict(subject: Subject, trials: int, seed: int) -> str | None:
    fault = subject.find_fault(trials, np.random.default_rng(seed)) or subject.find_observed_fault()
    return fault and f"the term {subject.term.source} fails its check: {fault}"


def vet(formula: str, network: Network) -> None:
    """Refuse a formula with an outside term that is wrong. One that passes is not tried again."""
    named = tuple(default_registry().outside_terms(formula))
    key = (named, formula, network.directed, network.bipartite, network.n_nodes, network.n_edges)
    if key in _passed:
        return
    for binding in bindings(formula, network):
        for subject in () if is_built_in(type(binding.term)) else subjects(binding):
            if fault := verdict(subject, QUICK_TRIALS, 0):
                raise InputError(fault)
    _passed.add(key)
