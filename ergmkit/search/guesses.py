"""Coefficients that cost no sampling of the full model, from which a search can set out."""

from __future__ import annotations

import numpy as np

from ergmkit.annealing import Annealer, Origin
from ergmkit.arrays import FloatArray
from ergmkit.contracts import StartingPoint
from ergmkit.numerics.logistic import LogisticFit, fit_firth, fit_logistic
from ergmkit.numerics.metric import Metric
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.search.contrast import ROUGH, Contrast

ANNEALING_ATTEMPTS = 3
CYCLES = 4
"""Of freezing and thawing. A start gains nothing from a long hunt for the last unit of a large count."""
MOST_PAIRS_TO_SWEEP = 200_000
TYPICAL = 2.0
"""Naive standard errors between two networks' MPLEs, within which neither is the better start."""
POOLED, VISITS_PER_TIE, LEAST_TIES = 4, 150, 100
POOL = "the MPLE of several annealed networks"


def mple(problem: Problem) -> StartingPoint | None:
    """None if it is infinite."""
    problem.work.report(stage="computing the MPLE")
    return StartingPoint(problem.mple.params, "the MPLE") if problem.mple.usable else None


def typical(problem: Problem) -> StartingPoint | None:
    """The MPLE or, if other networks with the observed statistics put it elsewhere, theirs taken together."""
    own, model = mple(problem), problem.model
    # How many more designs cost less than the pilot runs that they save.
    affordable = VISITS_PER_TIE * (model.n_free_ties + 200) / (problem.design.visits + 1)
    if model.n_free_ties < LEAST_TIES or affordable < 0.1:
        return own
    if problem.networks or problem.given_observed or model.conserved:
        return own
    problem.work.report(stage="annealing")
    first = Design(model, problem.work, problem.annealer.edges)
    fit = first.fit()
    if own and fit.usable and Metric(fit.information).length(own.params - fit.params) < TYPICAL:
        return own
    if count := min(int(affordable), POOLED - 1):
        others = [Design(model, problem.work, problem.annealer.wander().edges) for _ in range(count)]
        fit = first.fit(others=others)
    return StartingPoint(fit.params, POOL) if fit.usable else own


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
        annealer = Annealer(problem, problem.rng, origin).cool()
        fit = Design(problem.model, problem.work, annealer.freeze(CYCLES) if exact else annealer.edges).fit()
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
