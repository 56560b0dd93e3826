"""What a term, a proposal, a start and an estimator are.

Each plugin is a frozen attrs class whose fields are its options.
"""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import attrs

from ergmkit.arrays import FloatArray, IntArray

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ergmkit.abi import ProposalKernel, TermKernel
    from ergmkit.binding import Context
    from ergmkit.model import Model
    from ergmkit.problem import Problem
    from ergmkit.sample import Sample

Status = Literal["converged", "boundary", "no-estimate", "degenerate", "stopped"]
Closure = Literal["transitive", "cyclic", "mutual"]


class Reach(enum.IntEnum):
    """What a term's change at a pair can depend on. A smaller reach allows faster algorithms."""

    PAIR = 0
    """The pair alone: the term is dyad-independent."""
    PARTNERS = 1
    """Anything, but only the ends' classes if no tie or two-path, in any direction, joins them."""
    DEGREES = 2
    """As PARTNERS, with the in- and out-degrees of the two ends beside their classes."""
    NETWORK = 3


@attrs.frozen
class Curve:
    """An estimated decay, linearised at `decay`.

    Statistic `weight` is the term at that decay and statistic `slope` its derivative in the decay, so the
    coefficients (a, b) stand for the coefficient a with the decay `decay` + b / a.
    """

    weight: int
    slope: int
    decay: float
    lowest: float = 0.0


def _as_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


@attrs.frozen(eq=False)
class BoundTerm:
    """A term on one network. Only `names` and `kernel` are required; the other defaults are always safe."""

    names: tuple[str, ...] = attrs.field(converter=_as_names)
    kernel: Callable[[], TermKernel]
    """Builds a kernel for one chain."""
    empty: FloatArray | float = 0.0
    """The statistics of the network without ties."""
    reach: Reach = Reach.NETWORK
    classes: IntArray | None = None
    """Node labels from 0, such that swapping two nodes of one label and mode changes no statistic.
    Labels of a numeric attribute follow its order. None promises no symmetry."""
    lower: FloatArray | float = float("-inf")
    upper: FloatArray | float = float("inf")
    """Bounds that no network passes. A statistic observed at one has an infinite coefficient."""
    closes: frozenset[Closure] = frozenset()
    """The structures that the term counts, which proposals should aim at."""
    curves: tuple[Curve, ...] = ()
    offset: bool = False
    coefficients: tuple[float, ...] = ()
    """Those of an offset, if the formula gives them."""
    replacement: str = ""
    """A term to try instead if this one makes a model degenerate."""
    note: str = ""
    """A line for the summary, such as the reference level."""
    source: str = ""
    """The term as the formula has it. Filled in by binding."""


class Term(ABC):
    """A family of statistics. The fields are the formula's arguments, and the docstring is its help."""

    __slots__ = ()

    @abstractmethod
    def bind(self, context: Context) -> BoundTerm:
        """Check the arguments against `context.network`, name the statistics and say how to count them."""

    def count(self, context: Context, ties: IntArray) -> ArrayLike | None:
        """The statistics of a small network, straight from its adjacency matrix. Only checks call this."""
        return None


Tuner = Callable[[FloatArray, int], Sequence["ProposalKernel"]]
"""Given the free coefficients and a number of chains, returns one kernel for each chain."""


class Proposal(ABC):
    """A way to suggest the next network of a chain."""

    __slots__ = ()

    @abstractmethod
    def prepare(self, model: Model) -> Tuner:
        """Do the work that does not depend on the coefficients."""


@attrs.frozen(eq=False)
class StartingPoint:
    params: FloatArray
    route: str
    """How it was found, in a few words, for the results."""
    abandoned: tuple[str, ...] = ()
    """What was tried first, and why it failed."""


class Start(ABC):
    """A way to find the coefficients from which an estimator sets out."""

    __slots__ = ()

    @abstractmethod
    def find(self, problem: Problem) -> StartingPoint:
        """Finite values for the free coefficients."""


@attrs.frozen(eq=False)
class Estimate:
    """What an estimator reached, in the free coefficients alone."""

    params: FloatArray
    covariance: FloatArray | None = None
    mc_error: FloatArray | None = None
    """None if the estimate involves no simulation."""
    status: Status = "converged"
    message: str = ""
    loglik: float | None = None
    """The log-likelihood at `params`, where the estimator knows it exactly."""
    details: Mapping[str, Any] = attrs.field(factory=dict)
    """Plain JSON values that describe the run, such as the route taken."""
    sample: Sample | None = None
    """The last draws, made at or near `params`."""
    vetted: bool = False
    """Whether hidden modes have been searched for. If not, an MLE is searched before it is reported."""


class NoEstimate(Exception):
    """Raised by a start or an estimator to end the fit with an `estimate` whose status says why."""

    def __init__(self, estimate: Estimate) -> None:
        super().__init__(estimate)
        self.estimate = estimate


class Estimator(ABC):
    """A way to estimate the free coefficients."""

    __slots__ = ()

    @property
    def always_finite(self) -> bool:
        """Whether the estimate exists even at a boundary, so that no limiting model is needed."""
        return False

    @property
    def maximises_likelihood(self) -> bool:
        """Whether the estimate is the MLE, so that it is vetted as one, and pilots may find its decays."""
        return False

    @property
    def exhaustive(self) -> bool:
        """Whether it sees every network, so that an estimate from it overrules a suspected boundary."""
        return False

    @abstractmethod
    def fit(self, problem: Problem) -> Estimate: ...
