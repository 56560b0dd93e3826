"""Coefficients that cost no sampling of the full model, from which a search can set out."""

from __future__ import annotations

import numpy as np

from ergmkit.annealing import Annealer, Origin
from ergmkit.arrays import FloatArray
from ergmkit.contracts import StartingPoint
from ergmkit.numerics.logistic import LogisticFit, fit_firth, fit_logistic
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.search.contrast import ROUGH, Contrast

ANNEALING_ATTEMPTS = 3
CYCLES = 4
"""Of freezing and thawing. A start gains nothing from a long hunt for the last unit of a large count."""
MOST_PAIRS_TO_SWEEP = 200_000


def mple(problem: Problem) -> StartingPoint | None:
    """None if it is infinite."""
    problem.work.report(stage="computing the MPLE")
    return StartingPoint(problem.mple.params, "the MPLE") if problem.mple.usable else None


def penalised(problem: Problem) -> tuple[LogisticFit, FloatArray]:
    """The MPLE under Firth's penalty, and the penalty's gradient there. Exact for independent pairs."""
    problem.work.report(stage="computing the penalised MPLE")
    model, design = problem.model, problem.design
    fixed, size = design.coefficients(), len(model.free)
    excess = np.zeros(np.isnan(fixed).sum())
    gradients: list[FloatArray] = []
    excess[:size] = problem.excess

    def gradient(params: FloatArray, inverse: FloatArray) -> FloatArray:
        gradients[:] = design.map(lambda rows: rows.penalty_gradient(params, inverse))
        return np.asarray(np.sum(gradients, axis=0))

    fit = fit_firth(design.sums, gradient, fixed, model.density, excess)
    return fit.first(size), np.sum(gradients, axis=0)[model.free]


def annealed(problem: Problem, origin: Origin = "erdos-renyi", exact: bool = True) -> StartingPoint | None:
    """The MPLE of another network with the observed statistics (Schmid and Hunter 2024, section 5)."""
    problem.work.report(stage="annealing")
    for _ in range(ANNEALING_ATTEMPTS):
        annealer = Annealer(problem, problem.rng, origin)
        edges = annealer.cool()
        fit = Design(problem.model, problem.work, annealer.freeze(CYCLES) if exact else edges).fit()
        if fit.usable:
            return StartingPoint(fit.params, "the annealed MPLE")
    return None


def independent(problem: Problem) -> StartingPoint:
    """The fit of the dyad-independent terms, with the other coefficients at 0."""
    model, design = problem.model, problem.design
    kept, fixed = model.independent[model.free], design.coefficients()
    fixed[model.free[~kept]] = 0.0
    fit = fit_logistic(design.sums, fixed, model.density)
    params = np.zeros(len(kept))
    if fit.finite:
        params[kept] = fit.params[: kept.sum()]
    return StartingPoint(params, "the dyad-independent submodel")


def contrastive(problem: Problem, contrast: Contrast | None = None) -> StartingPoint | None:
    """None if it is infinite. Without a `contrast`, also where a sweep has no meaning or takes long."""
    if contrast is None and (problem.model.conserved or problem.model.space.size > MOST_PAIRS_TO_SWEEP):
        return None
    root = (contrast or Contrast(problem)).solve(penalised(problem)[0].params, ROUGH)
    return root and StartingPoint(root.params, "contrastive divergence")
