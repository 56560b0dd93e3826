"""A term's change statistics, against its direct count, against each other and against what it declares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from ergmkit.authoring.trials import MOST_NODES, Count, Invented, Subject
from ergmkit.authoring.vetting import MOST_NODES_COUNTED, bindings, subjects, verdict
from ergmkit.binding import Binding, Context
from ergmkit.contracts import Term
from ergmkit.errors import InputError
from ergmkit.limits import check_limit
from ergmkit.network import Attribute, DyadCovariate, Network, as_network
from ergmkit.options import build, checked_count
from ergmkit.registry import default_registry, is_built_in
from ergmkit.results.settings import checked_seed
from ergmkit.terms.combining import side_by_side

VALUES = (1, 2, 4)
"""Of an invented attribute, which serves as numbers and as levels."""


def check_term(
    term: str | Term | type[Term],
    network: Any = None,
    *,
    count: Count | None = None,
    trials: int = 200,
    seed: int = 0,
) -> list[str]:
    """Raise AssertionError, with the cause and the smallest failing graph found, if a term is wrong.

    `term` is a formula or a term's own object. Ties are drawn at random among the nodes of `network`. Without
    one, each kind of network that the term accepts is tried, with invented attributes. `count` takes an
    adjacency matrix and returns all the statistics; a term may also bring its own. Returns what passed.
    """
    trials, seed, passed = checked_count("trials", trials), checked_seed(seed), []
    for context, made in _bound(term, None if network is None else as_network(network), seed):
        for subject in _subjects(term, made, context.network, count):
            if fault := verdict(subject, trials, seed):
                raise AssertionError(fault)
            basis = "matches its direct count" if subject.count else "is consistent (it has no direct count)"
            passed.append(f"{subject.term.source} {basis} in {trials} {context.network.kind} graphs.")
    counted = {line.partition(" matches its")[0] for line in passed}
    return [line for line in dict.fromkeys(passed) if line.rpartition(" is consistent")[0] not in counted]


def _bound(term: Any, network: Network | None, seed: int) -> Iterator[tuple[Context, list[Binding]]]:
    """A term may refuse some of the invented networks, but not all."""
    if not isinstance(term, str | Term) and not (isinstance(term, type) and issubclass(term, Term)):
        raise InputError(f"give a formula or a term, not {term!r}.")
    refusals, networks = [], [network] if network is not None else list(_invented(seed))
    for each in networks:
        context = Context(each, default_registry().terms)
        try:
            if isinstance(term, str):
                made = bindings(term, each)
            else:
                own = build(term, {}) if isinstance(term, type) else term
                made = [context.bind_term(own, type(own).__name__)]
        except InputError as refusal:
            refusals.append(refusal)
            continue
        yield context, made
    if len(refusals) == len(networks):
        raise next((error for error in refusals if "this term is for" not in str(error)), refusals[0])


def _subjects(term: Any, made: Sequence[Binding], network: Network, count: Count | None) -> Iterator[Subject]:
    """The formula's own terms, and the outside terms within its operators."""
    outer = [binding for binding in made if not binding.depth]
    if count:
        check_limit(network.n_nodes, 10 * MOST_NODES_COUNTED, "nodes for a direct count")
    parts = [attrs.evolve(bound, offset=False) for binding in outer for bound in binding.bound]
    for binding in made:
        if binding in outer or not is_built_in(type(binding.term)):
            yield from subjects(binding, count if len(parts) == 1 and binding in outer else None)
    if count and len(parts) > 1:
        yield Subject(attrs.evolve(side_by_side(parts), source=str(term)), network, count)


def _invented(seed: int) -> Iterator[Network]:
    rng, n = np.random.default_rng(seed), MOST_NODES

    def attribute() -> Attribute:
        halves = [rng.permutation(np.resize(VALUES, n // 2)) for _ in range(2)]
        return Attribute(np.concatenate(halves), np.zeros(n, bool))

    for directed, n_mode1 in ((False, None), (True, None), (False, n // 2)):

        def covariate(directed: bool = directed, n_mode1: int | None = n_mode1) -> DyadCovariate:
            values = rng.integers(4, size=(n, n)) * (1.0 - np.eye(n))
            values = values if directed else np.triu(values) + np.triu(values).T
            return DyadCovariate(values[:n_mode1, n_mode1:])

        ids, edges = [str(node) for node in range(n)], np.empty((0, 2), np.int32)
        yield Network(ids, edges, directed, n_mode1, Invented(attribute), Invented(covariate))
