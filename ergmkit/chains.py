"""Chains set up for a model: its ties, its offsets, and the statistics that it pins."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np

from ergmkit.abi import ProposalKernel
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Proposal, Tuner
from ergmkit.engine.chain import Chain
from ergmkit.errors import InputError
from ergmkit.model import Model
from ergmkit.network.network import key_pairs

MISS_RATE = 0.4


def new_chain(model: Model, rng: np.random.Generator, edges: IntArray | None = None) -> Chain:
    """At these ties, or else the observed ones. It must be tuned before it runs."""
    network, seed = model.network, rng.integers(1 << 64, size=3, dtype=np.uint64)
    terms = model.terms + model.bounds
    chain = Chain(network.n_nodes, network.directed, network.n_mode1, terms, model.space.compiled, seed)
    if model.lookup:
        chain.look_up(*model.lookup)
    chain.set_edges(network.edges if edges is None else edges)
    return chain


def prepared(proposal: Proposal, model: Model) -> Tuner:
    """The proposal's tuner, which refuses a kernel whose `conserves` lacks something that the model keeps."""
    tuner = proposal.prepare(model)

    def checked(params: FloatArray, count: int) -> Sequence[ProposalKernel]:
        kernels = tuner(params, count)
        if not all(model.conserved <= set(getattr(kernel, "conserves", ())) for kernel in kernels):
            raise InputError(
                f"the proposal {type(proposal).__name__} does not say that its moves keep to the constraint "
                f"{model.constraints}. Use a built-in proposal. A kernel that does keep to it says so with "
                f"the attribute conserves = {tuple(sorted(model.conserved))}."
            )
        return kernels

    return checked if model.conserved else tuner


def edges_of(chain: Chain) -> IntArray:
    return key_pairs(chain.keys())


def walled_columns(model: Model, params: FloatArray) -> FloatArray:
    """A coefficient for every column, with the infinite ones so large that no move gets past them."""
    # Within a swap the walls must cancel without drowning the other terms.
    columns = np.nan_to_num(model.columns, posinf=1, neginf=-1)
    columns[np.isinf(model.columns)] *= 1e6 if model.conserved or not model.bounds_connected else 1e100
    columns[model.free] = params
    return columns


@attrs.frozen(eq=False)
class Taper:
    """The penalty (T - centre)' stiffness (T - centre) / 2 on the free statistics."""

    centre: FloatArray
    stiffness: FloatArray

    def apply(self, model: Model, chain: Chain) -> None:
        centre, stiffness = np.zeros(chain.width), np.zeros((chain.width, chain.width))
        centre[model.free], stiffness[model.free[:, None], model.free] = self.centre, self.stiffness
        chain.taper(centre, stiffness)


class Pins:
    """Statistics held at their observed value, where a wall might cut the sample space in pieces.

    The chain may leave that value at a finite cost, and only its draws at the value are kept.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        hidden = np.full(len(model.columns) - len(model.names), model.bounds_connected)
        walled = np.append(model.independent & (not model.conserved), hidden)
        self.columns = np.flatnonzero(np.isinf(model.columns) & ~walled).astype(np.int64)
        self._costs = np.full(len(self.columns), math.log(model.network.n_nodes) + 2)
        self._least = np.zeros(len(self.columns))

    def coefficients(self, params: FloatArray) -> FloatArray:
        columns = walled_columns(self.model, params)
        columns[self.columns] = np.sign(columns[self.columns]) * self._costs
        return columns

    def watch(self, chain: Chain) -> None:
        chain.watch(self.columns, self.model.observed_columns[self.columns])

    def tighten(self) -> None:
        """Raise the costs, and keep them from falling back."""
        self._least = self._costs = 2 * self._costs + 2

    def adapt(self, misses: IntArray, attempts: int) -> None:
        """Move each cost towards the one at which the pins together spoil MISS_RATE of the draws."""
        odds = (misses + 0.5) / (np.maximum(attempts - misses, 0) + 0.5)
        rise = np.log(odds * len(self.columns) / MISS_RATE).clip(-1.5, 1.5)
        self._costs = np.where(odds > 20, 1.5 * self._costs + 2, np.maximum(self._costs + rise, self._least))
