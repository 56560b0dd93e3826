"""Maximum likelihood by enumeration of the sample space."""

from __future__ import annotations

from typing import Literal

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Estimate, Estimator
from ergmkit.enumeration import census
from ergmkit.errors import listing
from ergmkit.estimators.firth import Firth
from ergmkit.estimators.mple import logistic_estimate
from ergmkit.numerics.climb import Summit, climb, log_determinant
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.search.surface import Surface


@attrs.frozen
class Exact(Estimator):
    """The exact MLE of a small network, from all the networks on its nodes. `penalty` adds Firth's."""

    penalty: Literal["none", "firth"] = "none"

    @property
    def always_finite(self) -> bool:
        return self.penalty == "firth"

    def fit(self, problem: Problem) -> Estimate:
        model, work = problem.model, problem.work
        if model.dyad_independent and self.always_finite:
            return Firth().fit(problem)
        if model.dyad_independent and problem.targets is None:
            return logistic_estimate(problem)
        everything = census(model, work)
        given = model.given_observed and census(model.given_observed, work).family
        surface = Surface(everything.family, given, problem.observed, tick=work.tick)
        work.report(stage="maximising the exact likelihood", seconds_left=None)
        rows, origin = surface.complete.rows, np.zeros(len(model.free))
        spread = Metric(rows.T @ rows / len(rows))
        if spread.singular:
            names = _involved(problem, spread.flat_directions, spread)
            message = f"Over all possible networks the statistics {names} are constant or collinear."
            return Estimate(origin, status="no-estimate", message=message)
        top, escape = _maximise(surface, origin)
        if self.always_finite:
            # The penalised likelihood need not be concave.
            look = attrs.evolve(surface, penalised=True).look
            starts = [origin] + [top.params] * (escape is None)
            top = max((climb(look, start, 1e-8) for start in starts), key=lambda top: top.slope.height)
            if not top.reached:
                return Estimate(
                    top.params, status="stopped", message="The penalised likelihood has no clear top."
                )
        elif escape is not None:
            message = (
                "No finite estimate exists: the observed statistics lie at the edge of what is possible, and the "
                f"likelihood keeps rising along {_involved(problem, escape[None], spread)}. "
                'Try estimator = { name = "exact", penalty = "firth" }.'
            )
            return Estimate(top.params, status="no-estimate", message=message)
        offsets = np.nan_to_num(model.fixed, posinf=0, neginf=0)
        loglik = surface.at(top.params).loglik + (0 if given else offsets @ model.observed)
        details = {"networks": float(everything.counts.sum()), "distinct_statistics": len(rows)}
        return Estimate(top.params, top.slope.metric.inverse, loglik=float(loglik), details=details)


def _maximise(surface: Surface, origin: FloatArray) -> tuple[Summit, FloatArray | None]:
    """The top or, if it lies at infinity, a point on the way and the direction.

    Towards a face of the hull the gradient fades only because the information does, so a stricter tolerance
    takes the information down with it. At a finite top it changes nothing.
    """
    rough = climb(surface.look, origin, 1e-4)
    close = climb(surface.look, rough.params, 1e-6)
    fall = log_determinant(rough.slope.metric) - log_determinant(close.slope.metric)
    if close.reached and fall < 1:
        return climb(surface.look, close.params, 1e-10), None
    onward = close.params - rough.params
    return rough, onward if onward.any() else rough.params


def _involved(problem: Problem, directions: FloatArray, spread: Metric) -> str:
    sizes = np.abs(directions * spread.scale).max(0)
    return listing(np.array(problem.model.free_names)[sizes > 1e-3 * sizes.max()])
