"""Networks for replicates, each drawn by a chain of its own."""

from __future__ import annotations

import attrs

from ergmkit.arrays import FloatArray, IntArray
from ergmkit.model import Model
from ergmkit.network.network import pairs_among
from ergmkit.problem import Problem
from ergmkit.sample import Sample
from ergmkit.sampler import Sampler

EFFECTIVE_DRAWS = 20


@attrs.frozen(eq=False)
class Source:
    """Coefficients, with what a pilot run found: a typical network and how fast chains leave it."""

    params: FloatArray
    edges: IntArray
    time: float
    most_ties: int

    @classmethod
    def of(cls, pilot: Sampler, params: FloatArray) -> Source:
        return cls(params, pilot.save()[0], pilot.time, pilot.most_ties)

    def draw(self, problem: Problem) -> tuple[IntArray, Sample]:
        """The ties of a network, and the run that led to it. Raises Runaway."""
        sampler = problem.new_sampler(1)
        sampler.place([self.edges])
        sampler.time, sampler.most_ties = self.time, self.most_ties
        sample = sampler.draw(self.params, EFFECTIVE_DRAWS, patience=1)
        return sampler.save()[0], sample


def as_observed(model: Model, edges: IntArray) -> Model:
    """The model of a complete network, seen with the same unobserved pairs as the data."""
    missing = model.network.missing
    seen = edges[~pairs_among(edges, missing)] if len(missing) else edges
    return attrs.evolve(model, network=attrs.evolve(model.network.with_edges(seen), missing=missing))
