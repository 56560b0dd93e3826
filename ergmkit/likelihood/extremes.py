"""Checks for weight that the path never saw, at coefficients that no search for hidden modes has cleared."""

from __future__ import annotations

from ergmkit.arrays import FloatArray
from ergmkit.likelihood.path import Path
from ergmkit.problem import Problem
from ergmkit.sampler import Runaway
from ergmkit.search.ascent import patience_for
from ergmkit.search.extremes import HiddenMode
from ergmkit.search.modes import Probe

HOME_SIZE = 50
NEGLIGIBLE = -3.0
"""The log of a mode's relative weight, below which it adds less than 0.05 to the log-likelihood."""


def missed_weight(problem: Problem, params: FloatArray, path: Path) -> bool:
    """Whether a mode that matters holds a chain for longer than the path's fitted end was sampled."""
    end, sampler = path.last, problem.new_sampler()
    sampler.most_ties = max(sampler.most_ties, path.sampler.most_ties)
    sampler.place(end.networks)
    try:
        home = sampler.draw(params, HOME_SIZE)
        # Away from the MLE, the networks that other modes are weighed against need not be like the data.
        there = problem.derive(model=problem.model.with_edges(sampler.save()[0]))
        probe = Probe(there, params, home, patience_for(sampler.time))
        return any(
            stall.steps > end.sample.steps and probe.weight(stall, NEGLIGIBLE) > NEGLIGIBLE
            for stall in probe.stalls()
        )
    except (HiddenMode, Runaway):
        return True
