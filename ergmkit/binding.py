"""From the text of a formula to terms that are bound to a network."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from ergmkit.arrays import IntArray
from ergmkit.contracts import BoundTerm, Term
from ergmkit.errors import InputError, located
from ergmkit.formula import AttributeSpec, Factor, Formula, Levels, build, parse
from ergmkit.formula.attributes import Covariate, Mode, read_covariates, read_factor
from ergmkit.limits import MAX_STATISTICS, check_limit
from ergmkit.network import Network, PairValues

KINDS = {"U": "undirected", "D": "directed", "B": "bipartite"}
MOST_BINDINGS = 4 * MAX_STATISTICS
"""Terms in a formula once its operators and products are written out."""


@attrs.define
class Progress:
    """What the contexts of one formula share."""

    decays: Iterator[float] = attrs.field(factory=lambda: iter(()))
    bindings: int = 0
    depth: int = 0
    made: list[Binding] = attrs.field(factory=list)


@attrs.frozen(eq=False)
class Binding:
    """A term with what it was bound to, and what came of it."""

    term: Term
    context: Context
    source: str
    bound: tuple[BoundTerm, ...]
    depth: int
    """How many operators it stands in."""


class Expansion(ABC):
    """A term that stands for several bound terms, each with its own reach and its own offset flag."""

    __slots__ = ()

    @abstractmethod
    def bind_all(self, context: Context) -> Sequence[BoundTerm]: ...


@attrs.frozen(eq=False)
class Context:
    """What `Term.bind` gets: the network, and ways to read it that check the input."""

    network: Network
    terms: Mapping[str, Callable[..., Term]] = attrs.field(factory=dict)
    counts: bool = False
    """Whether a curved term should give the counts that it weighs, for a summary."""
    progress: Progress = attrs.field(factory=Progress)

    @property
    def kind(self) -> str:
        """U, D or B: undirected with one mode, directed or bipartite."""
        return "B" if self.network.bipartite else "D" if self.network.directed else "U"

    @property
    def one_class(self) -> IntArray:
        """`BoundTerm.classes` for a term that treats all nodes alike."""
        return np.zeros(self.network.n_nodes, np.int32)

    def require(self, kinds: str, advice: str = "") -> None:
        """Refuse a network whose `kind` is not among these letters."""
        if self.kind not in kinds:
            wanted = " or ".join(KINDS[kind] for kind in kinds)
            wanted = "one-mode " * (self.kind == "B" and "U" in kinds) + wanted
            raise InputError(
                f"this term is for {wanted} networks, but this one is {self.network.kind}.{advice}"
            )

    def factor(self, attr: AttributeSpec, levels: Levels = None, mode: Mode = None) -> Factor:
        """A node attribute as the chosen levels."""
        return read_factor(self.network, attr, mode).select(levels)

    def covariates(self, attr: AttributeSpec, mode: Mode = None) -> list[Covariate]:
        """One or several node attributes as numbers."""
        return read_covariates(self.network, attr, mode)

    def covariate(self, attr: AttributeSpec, mode: Mode = None) -> Covariate:
        """One node attribute as numbers."""
        first, *others = self.covariates(attr, mode)
        if others:
            raise InputError(f"this term takes one attribute, not {len(others) + 1}.")
        return first

    def dyad_values(self, name: str) -> PairValues:
        """A dyad covariate, aligned with the nodes."""
        return self.network.dyad_values(name)

    def decay(self, start: float) -> float:
        """The decay at which to linearise the next `Curve`. Call it once for each, in order."""
        return next(self.progress.decays, start)

    def bind(self, formula: Formula) -> tuple[BoundTerm, ...]:
        """The terms of a formula, for an operator to build on."""
        return self.bind_each([formula])

    def bind_each(self, formulas: Iterable[Formula]) -> tuple[BoundTerm, ...]:
        bound: list[BoundTerm] = []
        width = 0
        for call in (call for formula in formulas for call in formula.calls):
            text = " ".join(call.text.split())
            with located(text if len(text) <= 120 else f"{text[:117]}..."):
                self.progress.bindings += 1
                check_limit(self.progress.bindings, MOST_BINDINGS, "terms")
                for term in self.bind_term(build(call, self.terms), text).bound:
                    bound.append(term)
                    width += len(term.names)
                check_limit(width, MAX_STATISTICS, "statistics")
        return tuple(bound)

    def bind_term(self, term: Term, source: str) -> Binding:
        self.progress.depth += 1
        try:
            bound = tuple(attrs.evolve(part, source=source) for part in self._parts(term))
        finally:
            self.progress.depth -= 1
        self.progress.made.append(Binding(term, self, source, bound, self.progress.depth))
        return self.progress.made[-1]

    def _parts(self, term: Term) -> Sequence[BoundTerm]:
        if isinstance(term, Expansion):
            return term.bind_all(self)
        bound = term.bind(self)
        if not isinstance(bound, BoundTerm):
            raise InputError(f"its bind method must return a BoundTerm, not {type(bound).__name__}.")
        if not bound.names:
            raise InputError("it has no statistics on this network.")
        return [bound]


def bind_terms(
    formula: str,
    network: Network,
    terms: Mapping[str, Callable[..., Term]],
    decays: Sequence[float] | None = None,
    counts: bool = False,
) -> tuple[BoundTerm, ...]:
    """The formula's terms, with curved ones linearised at `decays` or else where the formula starts them."""
    return Context(network, terms, counts, Progress(iter(() if decays is None else decays))).bind(
        parse(formula)
    )
