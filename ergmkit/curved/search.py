"""The outer loop: bind the model at some decays, fit it, and move the decays until the slopes vanish.

At a slope of 0 the linear model's estimating equation is the curved one's, so this is Fisher scoring.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.checks import examine, in_the_limit
from ergmkit.contracts import Estimate, Estimator, NoEstimate
from ergmkit.curved.pilots import Warm, fit_then_step, likelihood_step, pseudolikelihood_step
from ergmkit.errors import InputError, listing
from ergmkit.model import Model
from ergmkit.problem import Problem

INSIDE = 0.1
"""At its very lowest a decay leaves a special statistic, so a search starts at least this far above."""
LINEAR = 0.15
"""How far from the decay at which it is bound a term is as good as linear in the decay."""
LONGEST_MOVE = 0.5
EXACT = 1e-7
MOST_ROUNDS = 40
HASTY_SETBACKS = 3
"""Times that the search steps back from a decay before it gives one up for good."""
CAREFUL_SIZE = 100
"""Effective draws in a pilot that should leave a single full fit to do."""
SATURATED = 0.05
"""The relative effect of the decay on its statistic, below which a large decay is as good as infinite."""
VAGUE = 2.0
"""A standard error of a decay that spans all the shapes the term can take."""


def holding_decays(model: Model, given: FloatArray | None) -> Model:
    """The model with every slope fixed at 0, bound at the decays `given` or else the formula's."""
    if not model.curves:
        return model
    decays, fixed = [], model.fixed.copy()
    for curve in model.curves:
        start = curve.decay if given is None or not np.isfinite(given[curve.slope]) else given[curve.slope]
        decays.append(float(max(start, curve.lowest + INSIDE)))
        fixed[curve.slope] = 0.0
    same = decays == [curve.decay for curve in model.curves]
    return attrs.evolve(model if same else model.with_decays(decays), fixed=fixed)


def jacobian(model: Model, params: FloatArray) -> FloatArray:
    """Of `Model.reported`: a row for each name, and a column for each free coefficient."""
    coefficients, matrix = model.full(params), np.eye(len(model.names))
    for curve in model.curves:
        weight, slope = coefficients[curve.weight], coefficients[curve.slope]
        if curve.slope in model.free:
            matrix[curve.slope, [curve.weight, curve.slope]] = -slope / weight**2, 1 / weight
    return matrix[:, model.free]


class Scoring:
    """What one linear fit says of the decays whose slopes it had free."""

    def __init__(
        self, model: Model, found: Estimate, weights: IntArray, slopes: IntArray, pilot: bool
    ) -> None:
        self.params, self.places = found.params, np.searchsorted(model.free, slopes)
        covariance = np.eye(len(model.free)) if found.covariance is None else found.covariance
        block = covariance[np.ix_(self.places, self.places)]
        self._regression = np.linalg.lstsq(block, covariance[self.places], rcond=None)[0].T
        self.weights = model.full(self._with_slopes(np.zeros(len(slopes))) if pilot else self.params)[weights]
        """The terms' coefficients. A pilot may be far off, and gives them as if the decays stayed."""
        size = np.maximum(np.abs(self.weights), 1e-300)
        self.shifts = (self.params[self.places] * np.sign(self.weights) / size).clip(-1e6, 1e6)
        self.noise = np.zeros(len(slopes)) if found.mc_error is None else found.mc_error[self.places] / size
        self.errors = 20 * self.noise if found.covariance is None else np.sqrt(block.diagonal()) / size

    def after(self, shifts: FloatArray) -> FloatArray:
        """The best free coefficients if the decays move this far."""
        return self._with_slopes(shifts * self.weights)

    def tolerance(self, share: float) -> FloatArray:
        """Shifts within this share of a standard error, or within noise, need no further round."""
        if not self.noise.any():
            return np.full(len(self.noise), EXACT)
        return np.asarray(np.maximum(np.minimum(share * self.errors, LINEAR), 3 * self.noise))

    def _with_slopes(self, slopes: FloatArray) -> FloatArray:
        return np.asarray(self.params + self._regression @ (slopes - self.params[self.places]))


class DecaySearch:
    """`problem` holds its decays, and `model` is always the linear model of the latest estimate."""

    def __init__(self, problem: Problem, estimated: BoolArray) -> None:
        self.problem, self.model = problem, problem.model
        curves = problem.model.curves
        self.weights, self.slopes = np.array([(curve.weight, curve.slope) for curve in curves]).T
        self.decays, self.lowest = np.array([(curve.decay, curve.lowest) for curve in curves]).T
        self.estimated, self.moving = estimated, estimated.copy()
        self.warm: Warm | None = None
        self.rounds = 0
        self._limits: FloatArray
        self._moves: FloatArray
        self._shifts: FloatArray
        self._forget()

    def run(self, fit: Callable[[Problem], Estimate], estimator: Estimator) -> Estimate:
        """Raises NoEstimate, in the free coefficients of `model`."""
        # A linear model can be degenerate at slopes other than 0, which says nothing of the curved one.
        # Pilots that ran away warn of that, and the chains are then kept at slopes of 0.
        fragile, simulates = False, estimator.maximises_likelihood and not estimator.exhaustive
        if not estimator.maximises_likelihood:
            self._follow_pseudolikelihood()
        elif self._follow_likelihood() and simulates and self.moving.any():
            fragile = True
            self._forget()
            self._follow_likelihood(CAREFUL_SIZE)
        self._forget()
        precision = rough = self.problem.precision
        for _ in range(MOST_ROUNDS):
            problem = attrs.evolve(self._bind(), precision=rough) if rough > precision else self._bind()
            if not (fragile and self.moving.any()):
                found = fit(problem)
                fragile = simulates and found.status in ("degenerate", "stopped")
            if fragile and self.moving.any():
                found = fit_then_step(problem, self.slopes[self.moving], fit)
            if found.status != "converged":
                return found
            scoring = self._score(found, pilot=False)
            if self._held_at_lowest(scoring, 0.0):
                continue
            self._check_creeping(scoring)
            # Next to its lowest value a term may change beyond recognition, so the search must go and look.
            inside = scoring.shifts >= (self.lowest - self.decays)[self.moving] / 2
            settled = inside & (np.abs(scoring.shifts) <= scoring.tolerance(6 * precision))
            if settled.all() and rough == precision:
                return self._finished(found, scoring)
            far = (np.abs(scoring.shifts) > (scoring.errors if scoring.noise.any() else 100 * EXACT)).any()
            rough = max(precision, 0.15) if far else precision
            route = self.warm.route if self.warm else found.details.get("route", "the last round")
            self._move(
                scoring, attrs.evolve(self.warm, route=route) if self.warm else Warm(found.params, route)
            )
        raise self._unsettled(found)

    def _follow_likelihood(self, size: float = 0) -> bool:
        """Whether a decay could not be fitted, which sends the search back, or else to a smaller one."""
        last_good, anchor, setbacks = self.lowest.copy(), None, 0
        if self.warm:
            last_good, anchor = self.decays.copy(), self.warm.coefficients
        for _ in range(MOST_ROUNDS):
            try:
                hasty = anchor is not None and setbacks < HASTY_SETBACKS
                found, warm = likelihood_step(
                    self._bind(), self.slopes[self.moving], hasty and not size, size
                )
            except NoEstimate:
                setbacks += 1
                if setbacks > HASTY_SETBACKS:
                    raise
                self.decays = (self.decays + np.where(self.moving, last_good, self.decays)) / 2
                self._moves /= 2
                self._limits = np.minimum(self._limits, np.abs(self.decays - last_good) + LINEAR / 4)
                if self.warm and anchor is not None:
                    self.warm = attrs.evolve(self.warm, coefficients=(self.warm.coefficients + anchor) / 2)
                continue
            scoring, last_good = self._score(found), self.decays.copy()
            anchor = self.model.full(scoring.after(0 * scoring.shifts))
            stuck = (self.decays <= self.lowest)[self.moving] & (scoring.shifts < 0)
            settled = (stuck | (np.abs(scoring.shifts) <= 2 * scoring.tolerance(0.4))).all()
            self._move(scoring, warm)
            if settled:
                self._held_at_lowest(scoring, 3.0, stuck)
                return bool(setbacks)
        raise self._unsettled(found)

    def _follow_pseudolikelihood(self) -> None:
        """Other estimators are not bound by what the pseudo-likelihood does, so this only ever suggests."""
        first = self.decays.copy()
        try:
            for _ in range(MOST_ROUNDS):
                scoring = self._score(pseudolikelihood_step(self._bind(), self.slopes[self.moving]))
                stuck = (self.decays <= self.lowest)[self.moving] & (scoring.shifts < 0)
                if (stuck | (np.abs(scoring.shifts) <= EXACT / 4)).all():
                    return
                self._move(scoring, None)
        except NoEstimate:
            pass
        self.decays = first

    def _forget(self) -> None:
        self._limits = np.full(len(self.decays), LONGEST_MOVE)
        self._moves = np.zeros(len(self.decays))
        self._shifts = np.zeros(len(self.decays))

    def _bind(self) -> Problem:
        self.rounds += 1
        self.problem.work.report(stage="estimating the decay")
        fixed = self.problem.model.fixed.copy()
        fixed[self.slopes[self.moving]] = np.nan
        same = self.decays.tolist() == [curve.decay for curve in self.model.curves]
        model = attrs.evolve(self.model if same else self._held(self.decays), fixed=fixed)
        self.model = in_the_limit(attrs.evolve(self.problem, model=model)).model
        return (
            self.warm.problem(self.problem, self.model)
            if self.warm
            else self.problem.derive(model=self.model)
        )

    def _held(self, decays: FloatArray) -> Model:
        return self.problem.model.with_decays(decays.tolist())

    def _score(self, found: Estimate, pilot: bool = True) -> Scoring:
        return Scoring(self.model, found, self.weights[self.moving], self.slopes[self.moving], pilot)

    def _held_at_lowest(self, scoring: Scoring, margin: float, among: BoolArray | None = None) -> bool:
        """Stop estimating each decay that is at its lowest and would fall by this many Monte Carlo errors."""
        at_lowest = (self.decays <= self.lowest)[self.moving] if among is None else among
        falling = at_lowest & (scoring.shifts < -margin * scoring.noise)
        self.moving[np.flatnonzero(self.moving)[falling]] = False
        return bool(falling.any())

    def _move(self, scoring: Scoring, warm: Warm | None) -> None:
        shifts = np.zeros(len(self.decays))
        shifts[self.moving] = scoring.shifts
        self._check_running_off(scoring, shifts)
        # A change of direction brackets the solution, and the next move must stay inside.
        turned = shifts * self._moves < 0
        longest = LONGEST_MOVE * np.maximum(self.decays, 1.0)
        self._limits = np.where(turned, 0.7 * np.abs(self._moves), np.minimum(1.3 * self._limits, longest))
        moves = shifts.copy()
        if not scoring.noise.any():
            secant = (self._shifts - shifts) * self._moves > 0
            moves[secant] *= (self._moves[secant] / (self._shifts - shifts)[secant]).clip(0.01, 5)
        decays = self._admissible(
            np.maximum(self.decays + moves.clip(-self._limits, self._limits), self.lowest), scoring
        )
        self._moves, self._shifts = decays - self.decays, shifts
        if warm:
            params = scoring.after(self._moves[self.moving])
            self.problem.work.report(params=self.model.reported(params))
            coefficients = self.model.full(params)
            coefficients[self.slopes] = 0.0
            self.warm = attrs.evolve(warm, coefficients=coefficients)
        self.decays = decays

    def _admissible(self, decays: FloatArray, scoring: Scoring) -> FloatArray:
        """Only creep up on a lowest decay at which the statistic is extreme, as gwdegree may be."""
        arriving = (decays <= self.lowest) & (self.decays > self.lowest)
        if not arriving.any():
            return decays
        try:
            there = examine(self.problem.derive(model=self._held(decays)))
            if not there.pins.any() and not there.obstacle:
                return decays
        except InputError:
            pass
        if ((self.decays - self.lowest)[arriving] < INSIDE / 2).all():
            cause = "falls to its lowest value, where the term's own coefficient has no finite estimate"
            raise self._no_estimate(scoring.after(0 * scoring.shifts), arriving, cause)
        return np.where(arriving, self.lowest + (self.decays - self.lowest) / 2.5, decays)

    def _check_creeping(self, scoring: Scoring) -> None:
        """A coefficient that grows as its decay falls makes each shift a steady share of what is left."""
        room, creeping = self.decays - self.lowest, self.moving.copy()
        creeping[self.moving] = scoring.shifts < -room[self.moving] / 4
        decays = self.decays.copy()
        np.copyto(decays, self.lowest, where=creeping & (room < INSIDE / 2))
        self._admissible(decays, scoring)

    def _check_running_off(self, scoring: Scoring, shifts: FloatArray) -> None:
        observed = np.abs(self.model.observed)
        flat = self.decays * observed[self.slopes] <= SATURATED * observed[self.weights]
        running = flat & (self.decays > self.lowest + 3) & (shifts > 0)
        if running.any():
            cause = "runs off to infinity, where every further tie or partner counts in full"
            raise self._no_estimate(scoring.after(0 * scoring.shifts), running, cause)

    def _unsettled(self, found: Estimate) -> NoEstimate:
        cause = "does not settle, as happens when the term's own coefficient is near 0 and any decay fits"
        return self._no_estimate(found.params, self.moving, cause)

    def _no_estimate(self, params: FloatArray, which: BoolArray, cause: str) -> NoEstimate:
        message = (
            f"No estimate exists: the decay of {self._sources(which)} {cause}. "
            "Choose a value for it and write fixed=TRUE, or drop the term."
        )
        return NoEstimate(Estimate(params, status="no-estimate", message=message))

    def _sources(self, which: BoolArray) -> str:
        return listing(dict.fromkeys(self.model.owners[slope].source for slope in self.slopes[which]))

    def _finished(self, found: Estimate, scoring: Scoring) -> Estimate:
        """Where the decay is vague, noise alone can shift it out of the linear range. It then stops short."""
        shifts = scoring.shifts.clip(-LINEAR, LINEAR)
        held, vague, notes = self.estimated & ~self.moving, self.moving.copy(), [found.message]
        vague[self.moving] = scoring.errors > VAGUE * np.maximum(self.decays[self.moving], 1.0)
        if held.any():
            notes.append(
                f"The decay of {self._sources(held)} is at its lowest possible value, so it has no standard "
                "error. The others are fitted with it held there."
            )
        if vague.any():
            notes.append(
                f"The data hardly determine the decay of {self._sources(vague)}, so the standard errors of "
                "that term are only a rough guide. Consider fixing the decay."
            )
        return attrs.evolve(
            found,
            params=scoring.after(shifts),
            status="boundary" if held.any() else found.status,
            message=" ".join(filter(None, notes)),
            details={**found.details, "decay_rounds": self.rounds},
        )
