"""A proposal's draws on small networks, against the exact distribution."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.chains import Pins, new_chain, prepared
from ergmkit.constraints.base import pair_names
from ergmkit.contracts import BoundTerm, Proposal, Reach
from ergmkit.limits import check_limit
from ergmkit.model import Model, build_model
from ergmkit.network import Attribute, Network
from ergmkit.network.network import tidy_pairs
from ergmkit.registry import default_registry
from ergmkit.terms.kernels.pairs import Mixing

MOST_PAIRS = 20
MOST_NODES = 100
BATCHES = 40
INTERVAL = 5
MOST_ERRORS = 6.5
"""Standard errors from 40 batches, which a right proposal passes about once in ten million comparisons."""
SURELY_SEEN = 500
"""A network with this many expected draws and none is out of the chain's reach."""


def check_proposal(
    proposal: Proposal | str | Mapping[str, Any],
    model: Model | None = None,
    params: ArrayLike | None = None,
    *,
    constraints: str | None = None,
    draws: int = 60_000,
    seed: int = 0,
) -> None:
    """Raise AssertionError, with the cause, unless the proposal's chains draw from the exact distribution.

    The check runs on `model`, which has at most 20 free pairs, at the free coefficients `params`. Without
    one it runs on undirected, directed, bipartite and restricted models, under `constraints` if given.
    """
    if not isinstance(proposal, Proposal):
        proposal = default_registry().proposals.create(proposal)
    rng = np.random.default_rng(seed)
    for case in _standard_models(constraints) if model is None else [model]:
        coefficients = np.resize([-0.5, 0.6, -0.3, 0.4], len(case.free)) if params is None else params
        exact = Exact(case, np.asarray(coefficients, float))
        fault = next(_faults(proposal, exact, draws // BATCHES, rng), None)
        if fault:
            under = f" under {case.constraints}" * bool(case.constraints)
            raise AssertionError(
                f"the proposal {type(proposal).__name__} is wrong for {case.formula}{under}, with the "
                f"coefficients {exact.params.tolist()}, on {case.network!r}: {fault}"
            )


def _standard_models(constraints: str | None) -> Iterator[Model]:
    def model(n: int, ties: ArrayLike, directed: bool, n_mode1: int | None, formula: str, own: str) -> Model:
        colour = {"colour": Attribute(np.arange(n) % 2, np.zeros(n, bool))}
        network = Network(list("abcdefg"[:n]), tidy_pairs(ties, directed), directed, n_mode1, colour)
        limits = " + ".join(filter(None, [constraints, own]))
        return build_model(network, formula, default_registry().terms, constraints=limits)

    ring = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)]
    yield model(5, [*ring[:4], (3, 4)], False, None, "edges + triangle + nodematch('colour')", "")
    yield model(4, ring, True, None, "edges + mutual + ctriple + ttriple", "")
    yield model(7, [(0, 3), (0, 4), (1, 4), (1, 5), (2, 6)], False, 3, "edges + cycle(4) + b1star(2)", "")
    yield model(
        6, [*ring, (4, 5)], False, None, "edges + triangle", "fixedas(rbind(c(1, 2), c(2, 5), c(3, 6)))"
    )


class Exact:
    """Every network of a small model. A network's code has one bit for each free pair."""

    def __init__(self, model: Model, params: FloatArray) -> None:
        check_limit(model.space.size, MOST_PAIRS, "free pairs to enumerate")
        check_limit(model.network.n_nodes, MOST_NODES, "nodes")
        self.model, self.params, self.pairs = model, params, model.space.pairs()
        edges = model.network.edges
        self.fixed_ties = model.fixed_ties
        self.observed_code = sum(
            1 << at for at, pair in enumerate(self.pairs) if (edges == pair).all(1).any()
        )
        codes = np.arange(1 << len(self.pairs))
        for mask in self._conserved_masks():
            codes = codes[np.bitwise_count(codes & mask) == (self.observed_code & mask).bit_count()]
        columns, pinned = self._columns(codes), np.isinf(model.columns)
        kept = np.isclose(columns[:, pinned], model.observed_columns[pinned]).all(1)
        self.codes, self.statistics = codes[kept], columns[kept, : len(model.names)]
        scores = self.statistics @ model.finite(params)
        weights = np.exp(scores - scores.max())
        self.chances = weights / weights.sum()

    def tied(self, codes: Any) -> BoolArray:
        return np.asarray(np.asarray(codes)[..., None] >> np.arange(len(self.pairs)) & 1, bool)

    def edges(self, code: int) -> IntArray:
        return np.vstack([self.fixed_ties, self.pairs[self.tied(code)]])

    def describe(self, code: int) -> str:
        network = self.model.network
        ties = [pair_names(network, pair[None]) for pair in self.edges(code)]
        return f"the network {{{', '.join(ties)}}}" if ties else "the empty network"

    def _conserved_masks(self) -> list[int]:
        """Sets of pairs, as codes, that each hold a fixed number of ties."""
        network, conserved = self.model.network, self.model.conserved
        sets = [np.ones(len(self.pairs), bool)] * ("edges" in conserved)
        for node in range(network.n_nodes):
            ends = [self.pairs[:, end] == node for end, side in enumerate(("out", "in")) if side in conserved]
            sets += ends if network.directed or not ends else [np.any(ends, axis=0)]
        bits = self.model.observed_space.contains(self.pairs) << np.arange(len(self.pairs))
        return [int(inside @ bits) for inside in sets]

    def _columns(self, codes: IntArray) -> FloatArray:
        state, rows = self.model.state(self.fixed_ties), []
        for toggles in self.tied(codes ^ np.append(0, codes[:-1])):
            state.toggle_pairs(self.pairs[toggles])
            rows.append(state.statistics)
        return np.array(rows)


def _faults(proposal: Proposal, exact: Exact, length: int, rng: np.random.Generator) -> Iterator[str]:
    """From the observed network and from the sparsest and the densest, and then from all their draws."""
    sizes, pooled = np.bitwise_count(exact.codes), []
    extremes = exact.codes[[sizes.argmin(), len(sizes) - 1 - sizes[::-1].argmax()]].tolist()
    for start in [exact.observed_code, *extremes]:
        codes, fixed = _draw(proposal, exact, start, (BATCHES + 1) * length, rng)
        if (fixed != 0).any():
            pair = np.array([divmod(abs(int(fixed[fixed != 0][0])), exact.model.network.n_nodes)])
            named = f", such as {pair_names(exact.model.network, pair)}" * bool(
                pair.max() < len(exact.model.space.kind)
            )
            yield f"it toggles pairs that are not free{named}. Ask is_free, or use draw_pair."
        places = np.searchsorted(exact.codes, codes).clip(max=len(exact.codes) - 1)
        outside = codes[exact.codes[places] != codes]
        if len(outside):
            yield f"it reaches {exact.describe(outside[0])}, which breaks the constraints."
        if len(codes) < (BATCHES + 1) * length:
            yield f"from {exact.describe(start)} it hardly ever returns to the constraints."
        batches = places[length:].reshape(BATCHES, length)
        counts = np.array([np.bincount(batch, minlength=len(sizes)) for batch in batches])
        unseen = exact.chances * (counts.sum(0) == 0)
        if unseen.max() * batches.size > SURELY_SEEN or not (counts.sum(0) > 0) @ exact.chances > 0.6:
            lost = exact.describe(exact.codes[unseen.argmax()])
            yield (
                f"from {exact.describe(start)} it never reaches {lost}, "
                f"which has the probability {unseen.max():.2g}. Its moves do not join the sample space."
            )
        pooled.append(counts / length)
        yield from _biases(exact, pooled[-1], length)
    yield from _biases(exact, np.vstack(pooled), length)


def _biases(exact: Exact, shares: FloatArray, length: int) -> Iterator[str]:
    """`shares` has a row for each batch: how often it drew each network."""
    model, tied = exact.model, exact.tied(exact.codes)
    features = np.column_stack([exact.statistics, tied.sum(1), tied])
    names = [f"the mean of {name}" for name in (*model.names, "the number of free ties")]
    names += [f"the probability of the tie {pair_names(model.network, pair[None])}" for pair in exact.pairs]
    means = exact.chances @ features
    right, found = np.append(means, exact.chances), np.hstack([shares @ features, shares])
    # Batches understate the noise in something rare. It is at least that of independent draws, and a
    # network's draws come in runs.
    runs = max(length * shares.var(0, ddof=1).sum(), 1)
    least = np.append(exact.chances @ (features - means) ** 2, runs * exact.chances) / length
    noise = np.sqrt(np.maximum(found.var(0, ddof=1), least) / len(shares)) + 2 / (length * len(shares))
    errors = np.abs(found.mean(0) - right) / noise
    worst = int(
        errors[: len(names)].argmax() if errors[: len(names)].max() > MOST_ERRORS else errors.argmax()
    )
    if errors[worst] > MOST_ERRORS:
        at = worst - len(names)
        name = names[worst] if at < 0 else f"the probability of {exact.describe(exact.codes[at])}"
        yield (
            f"{name} is {found[:, worst].mean():.4g} in its draws, but should be {right[worst]:.4g} "
            f"({errors[worst]:.0f} standard errors away). Check that move.ratio is q(back) / q(forth), "
            "counting every way to propose each move."
        )


def _draw(
    proposal: Proposal, exact: Exact, start: int, count: int, rng: np.random.Generator
) -> tuple[IntArray, FloatArray]:
    """The code of each draw, and a number that is not 0 if a fixed pair has changed."""
    model, n = exact.model, exact.model.network.n_nodes
    nodes, values = np.arange(n, dtype=np.int32), np.zeros((2, n, n))
    values[1] = np.arange(n * n).reshape(n, n)
    values[:, *exact.pairs.T] = 2.0 ** np.arange(len(exact.pairs)) * np.array([[1], [0]])
    recorders = [
        BoundTerm(["code"], partial(Mixing, nodes, nodes, each), reach=Reach.PAIR) for each in values
    ]
    recorded = attrs.evolve(model, terms=(*recorders, *model.terms), fixed=np.append([0, 0], model.fixed))
    chain, pins = new_chain(recorded, rng, exact.edges(start)), Pins(recorded)
    kernel, at_start = prepared(proposal, model)(exact.params, 1)[0], chain.statistics[1]
    for attempts in [200] * 8 * bool(len(pins.columns)) + [0]:
        chain.tune(pins.coefficients(exact.params), kernel)
        pins.watch(chain)
        chain.run(attempts, INTERVAL, lambda: None, attempts * INTERVAL)
        pins.adapt(chain.misses, attempts)
    rows = chain.run(count, INTERVAL, lambda: None, 50 * count * INTERVAL)
    return rows[:, 0].astype(np.int64), rows[:, 1] - at_start
