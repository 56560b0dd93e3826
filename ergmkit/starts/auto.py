"""The default start, which tries each of the others as far as it needs to."""

from __future__ import annotations

import attrs

from ergmkit.contracts import Start, StartingPoint
from ergmkit.problem import Problem
from ergmkit.search import guesses
from ergmkit.search.ascent import Ascent
from ergmkit.search.ladder import Ladder


@attrs.frozen
class Auto(Start):
    """Pilot runs from the MPLE of a typical network or, if they misbehave, from a fading taper and others."""

    def find(self, problem: Problem) -> StartingPoint:
        first = guesses.typical(problem)
        arrival = Ladder(Ascent(problem), lambda point: point.params).climb(first)
        return StartingPoint(arrival.result, arrival.route, arrival.abandoned)
