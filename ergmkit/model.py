"""A model: terms bound to a network, the coefficients that are fixed, and the sample space."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.binding import Context, bind_terms
from ergmkit.constraints import Conserved, sample_space, toggles_connect
from ergmkit.constraints.unobserved import QUOTA, attainable_ties, expected_ties, quota_term
from ergmkit.contracts import BoundTerm, Curve, Reach, Term
from ergmkit.engine.state import State
from ergmkit.errors import InputError, listing
from ergmkit.lookup import Lookup, tabulate
from ergmkit.network import Network
from ergmkit.space import PairSpace

Terms = Mapping[str, Callable[..., Term]]


@attrs.frozen(eq=False)
class Model:
    """Estimators see the free coefficients alone. An infinite coefficient pins its statistic as observed."""

    network: Network
    formula: str
    catalog: Terms
    terms: tuple[BoundTerm, ...]
    fixed: FloatArray
    """For each statistic: NaN if its coefficient is free, else the coefficient."""
    space: PairSpace
    constraints: str = ""
    conserved: frozenset[Conserved] = frozenset()
    """What all networks share over the observed pairs. Undirected ties run out of mode 1, or both ways."""
    bounds: tuple[BoundTerm, ...] = ()
    """Hidden statistics that count breaches of a constraint. Their columns follow the terms'."""
    bounds_connected: bool = True
    """Whether single toggles join all the networks within the bounds."""
    origin: Network = attrs.field(default=attrs.Factory(lambda self: self.network, takes_self=True))
    """What the formula was read against. Terms such as `hamming` keep to its ties when `network` changes."""

    @property
    def quota(self) -> tuple[BoundTerm, ...]:
        """The last of `bounds`, if it holds the number of ties at unobserved pairs."""
        return tuple(term for term in self.bounds if term.source == QUOTA)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the summary should say about the sample space."""
        return tuple(
            f"The totals hold over the observed pairs. The {self.space.size - self.n_observed_pairs:,} "
            f"unobserved pairs hold the {term.empty:,.0f} ties expected of them, placed by the model."
            for term in self.quota
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for term in self.terms for name in term.names)

    @cached_property
    def owners(self) -> tuple[BoundTerm, ...]:
        """The term of each statistic."""
        return tuple(term for term in self.terms for _ in term.names)

    @cached_property
    def free(self) -> IntArray:
        return np.flatnonzero(np.isnan(self.fixed))

    @property
    def free_names(self) -> list[str]:
        return [self.names[column] for column in self.free]

    @cached_property
    def independent(self) -> BoolArray:
        """Which statistics are dyad-independent."""
        return np.array([term.reach == Reach.PAIR for term in self.owners], bool)

    @property
    def is_offset(self) -> BoolArray:
        """Which coefficients the user fixed."""
        return np.array([term.offset for term in self.owners], bool)

    @property
    def dyad_independent(self) -> bool:
        return bool((self.independent | (self.fixed == 0)).all()) and not (self.conserved or self.bounds)

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        """The estimated decays, with their statistics numbered across the model."""
        firsts = np.cumsum([0] + [len(term.names) for term in self.terms]).tolist()
        return tuple(
            attrs.evolve(curve, weight=first + curve.weight, slope=first + curve.slope)
            for term, first in zip(self.terms, firsts, strict=False)
            for curve in term.curves
        )

    @cached_property
    def columns(self) -> FloatArray:
        """`fixed` for every column of a state, the hidden ones included."""
        return np.append(self.fixed, np.full(sum(len(term.names) for term in self.bounds), -np.inf))

    @cached_property
    def lookup(self) -> Lookup | None:
        return tabulate(self.network, self.terms)

    @cached_property
    def observed_state(self) -> State:
        """Shared, so only read it, and from one thread."""
        return self.state()

    @cached_property
    def observed_columns(self) -> FloatArray:
        """The values at which columns are pinned. A bound may need unobserved ties, but has no breach."""
        columns = self.observed_state.statistics
        columns[len(self.names) :] = 0
        return columns

    @property
    def observed(self) -> FloatArray:
        """The network's statistics, with unobserved pairs as non-ties."""
        return self.observed_columns[: len(self.names)]

    @property
    def free_ties(self) -> IntArray:
        return self.network.edges[self.space.contains(self.network.edges)]

    @property
    def fixed_ties(self) -> IntArray:
        """The ties that every network of the sample space has."""
        return self.network.edges[~self.space.contains(self.network.edges)]

    @cached_property
    def n_free_ties(self) -> int:
        return len(self.free_ties)

    @cached_property
    def observed_space(self) -> PairSpace:
        return self.space.without(self.network.missing)

    @property
    def n_observed_pairs(self) -> int:
        return self.observed_space.size

    @property
    def density(self) -> float:
        """The share of free pairs that are tied, kept off 0 and 1."""
        return (self.n_free_ties + 0.5) / (self.space.size + 1)

    @cached_property
    def given_observed(self) -> Model | None:
        """The model for the unobserved pairs given the rest, if any of them is free."""
        if self.observed_space.size == self.space.size:
            return None
        return attrs.evolve(self, space=self.space.only(self.network.missing), conserved=frozenset())

    def without_quota(self) -> Model:
        return attrs.evolve(self, bounds=self.bounds[: len(self.bounds) - len(self.quota)])

    def state(self, edges: IntArray | None = None, space: PairSpace | None = None) -> State:
        """A graph with the kernels of the terms and bounds, at these ties or else the observed ones."""
        network, pairs = self.network, space.compiled if space else None
        state = State(network.n_nodes, network.directed, network.n_mode1, self.terms + self.bounds, pairs)
        state.set_edges(network.edges if edges is None else edges)
        return state

    def full(self, params: FloatArray) -> FloatArray:
        """All coefficients, given the free ones."""
        coefficients = self.fixed.copy()
        coefficients[self.free] = params
        return coefficients

    def finite(self, params: FloatArray) -> FloatArray:
        """All coefficients, with 0 for the infinite ones, whose statistics cannot change."""
        return np.nan_to_num(self.full(params), posinf=0, neginf=0)

    def reported(self, params: FloatArray) -> FloatArray:
        """All coefficients as users see them, with each decay in the place of its slope."""
        coefficients = self.full(params)
        for curve in self.curves:
            weight, slope = coefficients[curve.weight], coefficients[curve.slope]
            coefficients[curve.slope] = max(curve.decay + (slope / weight if weight else 0), curve.lowest)
        return coefficients

    def with_decays(self, decays: Sequence[float]) -> Model:
        return attrs.evolve(self, terms=bind_terms(self.formula, self.origin, self.catalog, decays))

    def with_edges(self, edges: IntArray) -> Model:
        """The same model, had this complete network been observed. It must lie in the sample space."""
        return attrs.evolve(self.without_quota(), network=self.network.with_edges(edges))

    def at(self, params: ArrayLike) -> tuple[Model, FloatArray]:
        """The inverse of `reported`. Offsets may be left out of `params`."""
        given, offsets = np.array(params, float).ravel(), self.is_offset
        if len(given) != len(self.names):
            if len(given) != (~offsets).sum():
                raise InputError(
                    f"{len(given)} coefficients were given, but the model has {len(self.names)}: "
                    f"{listing(self.names)}."
                )
            given, estimated = self.fixed.copy(), given
            given[~offsets] = estimated
        if np.isnan(given).any():
            raise InputError(f"the coefficient of {self.names[np.isnan(given).argmax()]} is not a number.")
        slopes = [curve.slope for curve in self.curves]
        model = self.with_decays(given[slopes].tolist()) if slopes else self
        given[slopes] = 0
        model = attrs.evolve(model, fixed=np.where(offsets | np.isinf(given), given, np.nan))
        return model, given[model.free]


def build_model(
    network: Network,
    formula: str,
    terms: Terms,
    *,
    constraints: str | None = None,
    offset_coef: Sequence[float] | None = None,
) -> Model:
    space = sample_space(constraints or "", Context(network, terms))
    bound = bind_terms(formula, space.network, terms)
    model = Model(
        space.network,
        formula,
        terms,
        bound,
        _offsets(bound, offset_coef),
        space.pairs,
        constraints or "",
        space.conserved,
        tuple(bounds.term() for bounds in space.bounds),
        not space.bounds or (not space.conserved and toggles_connect(space.bounds)),
    )
    return (
        _with_quota(model, model.given_observed.space) if model.conserved and model.given_observed else model
    )


def _with_quota(model: Model, unobserved: PairSpace) -> Model:
    wanted = expected_ties(model.network, model.observed_space, unobserved, model.conserved)
    walls = np.where(np.isinf(model.columns), np.sign(model.columns), 0.0)
    quota = quota_term(unobserved, attainable_ties(model.state(), walls, unobserved, wanted))
    return attrs.evolve(model, bounds=(*model.bounds, quota), bounds_connected=False)


def statistics(network: Network, formula: str, terms: Terms) -> dict[str, float]:
    """The statistics of a formula by name. A curved term gives the counts that it weighs."""
    bound = bind_terms(formula, network, terms, counts=True)
    model = Model(network, formula, terms, bound, np.empty(0), PairSpace.of(network))
    found: dict[str, float] = {}
    for name, value in zip(model.names, model.observed.tolist(), strict=True):
        # R's names need not be unique, and no statistic may hide another.
        spellings = (f"{name} ({copy})" if copy > 1 else name for copy in itertools.count(1))
        found[next(spelling for spelling in spellings if spelling not in found)] = value
    return found


def _offsets(terms: Sequence[BoundTerm], given: Sequence[float] | None) -> FloatArray:
    names = [name for term in terms if term.offset and not term.coefficients for name in term.names]
    values = np.array(() if given is None else given, float).ravel()
    if len(values) != len(names) or np.isnan(values).any():
        wanted = f"one number for each of {listing(names)}" if names else "an offset() term in the formula"
        raise InputError(f"offset_coef has {len(values)} numbers, but needs {wanted}.")
    rest = iter(values)
    fixed = (
        term.coefficients or [next(rest) if term.offset else np.nan for _ in term.names] for term in terms
    )
    return np.array([value for part in fixed for value in part], float)
