"""Starts that maximise a pseudo-likelihood. Where that is infinite they fall back on the simplest fit."""

from __future__ import annotations

import attrs

from ergmkit.annealing import Origin
from ergmkit.contracts import Start, StartingPoint
from ergmkit.problem import Problem
from ergmkit.search import guesses


def or_independent(problem: Problem, found: StartingPoint | None, name: str) -> StartingPoint:
    if found:
        return found
    fallback = guesses.independent(problem)
    return attrs.evolve(fallback, route=f"{fallback.route}, as {name} is infinite")


@attrs.frozen
class Mple(Start):
    """The maximum pseudo-likelihood estimate of the observed network."""

    def find(self, problem: Problem) -> StartingPoint:
        return or_independent(problem, guesses.mple(problem), "the MPLE")


@attrs.frozen
class AnnealedMple(Start):
    """The MPLE of a network annealed to the observed statistics (Schmid and Hunter 2024)."""

    origin: Origin = "erdos-renyi"

    def find(self, problem: Problem) -> StartingPoint:
        return or_independent(problem, guesses.annealed(problem, self.origin), "the annealed MPLE")
