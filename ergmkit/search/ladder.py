"""Routes to the solution, tried in order of cost until one arrives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.chains import Taper
from ergmkit.contracts import Estimate, NoEstimate, StartingPoint
from ergmkit.sampler import Runaway
from ergmkit.search import guesses
from ergmkit.search.ascent import Ascent, Point
from ergmkit.search.degeneracy import degenerate, departure

T = TypeVar("T")

FADE = 4.0
FAINT = 0.15
"""The share of the curvature below which a taper no longer shapes the sample, and is lifted."""
MOST_SETBACKS = 2
PATIENCE_FOR_SETBACKS = 25
MOST_LEVELS = 30
TAPER, MATCHED = "a fading taper", "the last tapered solution"


@attrs.frozen(eq=False)
class Arrival(Generic[T]):
    result: T
    route: str
    abandoned: tuple[str, ...]

    @property
    def story(self) -> str:
        """Each route that failed and why, and then the one that won."""
        return "; ".join([*self.abandoned, self.route])


class Ladder(Generic[T]):
    """`finish` takes over from a point near the solution, and fails the route if it raises Runaway."""

    def __init__(self, ascent: Ascent, finish: Callable[[Point], T]) -> None:
        self.ascent, self.problem, self.finish = ascent, ascent.problem, finish
        self.matched: FloatArray | None = None
        """Coefficients at which a taper held the chains to the observed statistics."""

    def climb(self, first: StartingPoint | None) -> Arrival[T]:
        """Raises NoEstimate if every route fails."""
        failures = list(first.abandoned) if first else ["the MPLE is infinite"]
        escapes: dict[str, Runaway] = {}
        for name, route in self._routes(first):
            self.problem.work.report(stage=f"searching from {name}", precision=None, seconds_left=None)
            try:
                return Arrival(route(), name, tuple(failures))
            except Runaway as runaway:
                failures.append(f"from {name} {departure(self.problem, runaway)}")
                escapes[name] = runaway
                self.ascent.restart()
        raise NoEstimate(self._verdict(escapes, "; ".join(failures)))

    def _routes(self, first: StartingPoint | None) -> Iterator[tuple[str, Callable[[], T]]]:
        problem = self.problem
        if first:
            yield first.route, partial(self._direct, first.params)
        independent = guesses.independent(problem)
        yield TAPER, partial(self._fade, independent)
        if self.matched is not None:
            yield MATCHED, partial(self._direct, self.matched)
        annealed = guesses.annealed(problem, exact=False)
        if annealed:
            yield annealed.route, partial(self._direct, annealed.params)
        if first and first.route == guesses.POOL and (own := guesses.mple(problem)):
            yield own.route, partial(self._direct, own.params)
        yield independent.route, partial(self._direct, independent.params)
        # Other starts cannot help once the solution itself has been seen to be unstable.
        if self.matched is None and (contrastive := guesses.contrastive(problem)):
            yield contrastive.route, partial(self._direct, contrastive.params)

    def _direct(self, params: FloatArray) -> T:
        return self.finish(self.ascent.approach(params))

    def _fade(self, start: StartingPoint) -> T:
        """Solve under a taper (Fellows and Handcock 2017) that weakens until it can be lifted.

        After a setback the last level is solved more precisely, and the taper fades further before it goes.
        """
        ascent = self.ascent
        point, setbacks = self._first_level(start.params), 0
        last_step = ascent.sampler.steps + PATIENCE_FOR_SETBACKS * ascent.patience
        for _ in range(MOST_LEVELS):
            taper = point.sample.taper
            assert taper is not None
            self.matched = params = point.params + point.step()
            share = np.linalg.eigvals(taper.stiffness @ point.sample.covariance).real.max()
            # Where the taper alone holds the chains together, small changes to it matter more.
            effort, fade = FADE**setbacks, FADE if share < 1 else 2.0
            try:
                if share < FAINT / effort:
                    return self.finish(ascent.approach(params, effort=effort))
                point = ascent.approach(params, Taper(point.target, taper.stiffness / fade), effort)
            except Runaway:
                setbacks += 1
                if setbacks > MOST_SETBACKS or ascent.sampler.steps > last_step:
                    raise
                ascent.restart()
                point = ascent.approach(params, taper, effort * FADE)
        raise ascent.astray(point.sample)

    def _first_level(self, params: FloatArray) -> Point:
        stiffness = self.problem.scale.metric.inverse
        for factor in (1.0, FADE):
            try:
                return self.ascent.approach(params, Taper(self.problem.observed, stiffness * factor))
            except Runaway:
                self.ascent.restart()
        return self.ascent.approach(params, Taper(self.problem.observed, stiffness * FADE**2))

    def _verdict(self, escapes: dict[str, Runaway], route: str) -> Estimate:
        """Degeneracy needs evidence: chains that left the data from coefficients that had matched them."""
        problem, details = self.problem, {"route": route}
        if self.matched is None:
            message = (
                "The chains mixed too slowly to find coefficients that reproduce the observed statistics "
                f"({route}). The observed network may lie at the edge of what the model can produce: "
                'try estimator = "firth", or fewer terms.'
            )
            return Estimate(escapes[TAPER].params, status="stopped", message=message, details=details)
        rival = escapes[MATCHED].statistics
        if not self.ascent.resembles_the_data(rival):
            return attrs.evolve(degenerate(problem, self.matched, rival), details=details)
        message = (
            "Near the estimate the chains stay with the data, but mix too slowly for it to settle. The model "
            "may be close to degenerate. Try a larger precision, such as 0.1, or smaller decays."
        )
        return Estimate(self.matched, status="stopped", message=message, details=details)
