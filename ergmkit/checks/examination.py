"""From a model to the limiting model that has a finite estimate, or to the reason why there is none."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray
from ergmkit.checks import wording
from ergmkit.checks.collinearity import EXACT, NEAR, find_relations, well_conditioned
from ergmkit.checks.evidence import Evidence
from ergmkit.checks.exploring import FEW_PAIRS
from ergmkit.checks.limit import declared_bounds, in_the_limit
from ergmkit.checks.recentring import Recentred, basis_of, centred_on_ties
from ergmkit.checks.separation import find_face
from ergmkit.errors import InputError
from ergmkit.model import Model
from ergmkit.problem import Problem


@attrs.frozen(eq=False)
class Examination:
    problem: Problem
    """What is left to estimate. A healthy problem comes back itself, with its MPLE computed."""
    pins: FloatArray
    """For each name: infinite at a boundary, NaN if the statistic cannot vary, and otherwise 0."""
    obstacle: str = ""
    """Why no finite estimate exists, if none does."""

    @property
    def message(self) -> str:
        if self.obstacle or not self.pins.any():
            return self.obstacle
        model = self.problem.model
        silent = wording.undefined([model.names[column] for column in np.flatnonzero(np.isnan(self.pins))])
        rest = "The others are fitted in that limit." if len(model.free) and np.isinf(self.pins).any() else ""
        return " ".join(filter(None, [wording.extremes(model, self.pins), silent, rest]))

    def with_pins(self, more: FloatArray) -> Examination:
        pins = self.pins + more
        pins[[curve.slope for curve in self.problem.model.curves if more[curve.weight]]] = np.nan
        return Examination(_pinned(self.problem, pins), pins)

    def without(self, released: BoolArray) -> Examination:
        """With these pins taken out again, and the decays of their terms estimated."""
        model, pins = self.problem.model, np.where(released, 0.0, self.pins)
        pins[[curve.slope for curve in model.curves if released[curve.weight]]] = 0.0
        model = attrs.evolve(model, fixed=np.where(released, np.nan, model.fixed))
        return Examination(self.problem.derive(model=model), pins)


def examine(problem: Problem, limits: bool = True) -> Examination:
    """Raises InputError if no data could estimate the model. Without `limits`, looks only for that."""
    problem, pins = _centred(problem), np.zeros(len(problem.model.names))
    while len((model := problem.model).free):
        evidence, declared = Evidence(problem), _at_declared_bounds(problem)
        if well_conditioned(evidence.gram()) and (
            not limits or (not declared.any() and evidence.surrounds(evidence.fit()))
        ):
            break
        constant, extreme = _single_statistics(evidence, declared, limits)
        limiting = bool(np.isinf(pins).any())
        if not limiting:
            _refuse_constant_terms(model, constant)
        relations = find_relations(evidence, np.logical_or(*evidence.signs()))
        exact = [_by_name(model, relation) for relation in relations.exact]
        if exact and not limiting:
            raise InputError(wording.collinear(model, exact))
        if extreme.any() and _has_soft_pins(model, pins) and not (constant | np.isinf(extreme)).all():
            # Such a face takes several statistics to describe, and chains cannot be held to it.
            later = _by_name(model, np.sign(extreme))
            return Examination(problem, pins, wording.extreme_in_the_limit(model, later, pins))
        if constant.any() or extreme.any():
            pins[model.free] = np.where(constant, np.nan, extreme)
            problem = _pinned(problem, pins)
        elif exact:
            return Examination(problem, pins, wording.collinear_in_the_limit(model, exact[0], pins))
        else:
            if relations.basis is not None:
                evidence = Evidence(problem := _recentred(problem, relations.basis))
            return Examination(problem, pins, _separation(evidence) if limits else "")
    return Examination(problem, pins)


def _at_declared_bounds(problem: Problem) -> FloatArray:
    """-1 or 1 for each free statistic that is at a bound which its term declares, and otherwise 0."""
    model, observed = problem.model, problem.observed
    lower, upper = (bounds[model.free] for bounds in declared_bounds(model))
    return np.where(observed <= lower, -1.0, observed >= upper - 1e-13 * np.abs(observed))


def _single_statistics(
    evidence: Evidence, declared: FloatArray, limits: bool
) -> tuple[BoolArray, FloatArray]:
    """Which free statistics cannot vary, and the infinite coefficient of each that can move only one way."""
    model = evidence.model
    lower, upper = (bounds[model.free] for bounds in declared_bounds(model))
    constant, extreme = lower == upper, np.zeros(len(declared))
    known = np.array(evidence.signs())
    # A search can miss the way to one more of a rare structure, but a sparse network has room for it.
    if model.space.size > FEW_PAIRS and model.density < 0.5 and not model.constraints:
        count = evidence.problem.observed - lower
        rare = (count > 0) & (count < (upper - lower) / 4) & ~model.independent[model.free]
        for column in np.flatnonzero(rare & ~known[1]).tolist():
            evidence.presume(np.eye(1, len(declared), column)[0])
            known[1, column] = True
    for column in np.flatnonzero(~known.all(axis=0) & ~constant).tolist():
        axis = np.eye(1, len(declared), column)[0]
        settled = declared[column] and not evidence.is_complete_for(axis) and evidence.has_toggles
        if settled and limits and not model.constraints:
            extreme[column] = declared[column] * np.inf
            continue
        moves = known[:, column]
        for side, sign in enumerate((-1.0, 1.0)):
            in_doubt = not moves[side] and sign != declared[column] and (limits or not moves.any())
            if in_doubt and evidence.refutes(sign * axis):
                known = np.array(evidence.signs())
                moves = known[:, column]
        constant[column] = not moves.any()
        reached = evidence.problem.observed[column] == model.observed[model.free[column]]
        if limits and reached and moves.sum() == 1:
            extreme[column] = np.inf if moves[0] else -np.inf
    return constant, extreme


def _has_soft_pins(model: Model, pins: FloatArray) -> bool:
    return bool((np.isinf(pins) & (~model.independent | bool(model.conserved))).any())


def _refuse_constant_terms(model: Model, constant: BoolArray) -> None:
    """A level with no pairs is only left undefined, but a term of which nothing varies is a mistake."""
    varying = {model.owners[column].source for column in model.free[~constant]}
    useless = np.array([model.owners[column].source not in varying for column in model.free])
    if useless.any():
        raise InputError(wording.constant(model, _by_name(model, useless.astype(float))))


def _by_name(model: Model, weights: FloatArray) -> FloatArray:
    return np.asarray(basis_of(model)[:, model.free] @ weights)


def _pinned(problem: Problem, pins: FloatArray) -> Problem:
    fixed = np.where(np.isinf(pins), pins, np.where(np.isnan(pins), 0.0, problem.model.fixed))
    return in_the_limit(problem.derive(model=attrs.evolve(problem.model, fixed=fixed)))


def _centred(problem: Problem) -> Problem:
    """Under a fixed total no `edges` term takes up a covariate's large mean, so the statistic drops it."""
    model = problem.model
    if not model.conserved or isinstance(model, Recentred) or not len(model.free):
        return problem
    changes, means = problem.scale.changes, np.zeros(len(model.names))
    mean, varies = changes.mean(0), np.ptp(changes, axis=0) > EXACT * np.abs(changes).max(0)
    means[model.free] = mean * (varies & (changes.var(0) < NEAR * mean**2) & model.independent[model.free])
    return problem.derive(model=centred_on_ties(model, means)) if means.any() else problem


def _recentred(problem: Problem, free_basis: FloatArray) -> Problem:
    model = problem.model
    basis = np.eye(len(model.names))
    basis[np.ix_(model.free, model.free)] = free_basis
    targets = None if problem.targets is None else problem.targets @ basis
    return problem.derive(model=Recentred.of(model, basis), targets=targets)


def _separation(evidence: Evidence) -> str:
    normal = find_face(evidence)
    if normal is None:
        return ""
    model, proved = evidence.model, evidence.is_complete_for(normal)
    return wording.separated(model, _by_name(model, normal), proved, evidence.problem.targets is not None)
