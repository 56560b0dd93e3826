"""An example of a start and an example of a proposal."""

import attrs
import numpy as np
from attrs.validators import ge, le, lt

import ergmkit as ek
from ergmkit.contracts import Proposal, Start, StartingPoint, Tuner
from ergmkit.model import Model
from ergmkit.problem import Problem
from ergmkit_examples.kernel import DyadToggles


@attrs.frozen
class ShrunkenMple(Start):
    """The MPLE, with the coefficients of the dyad-dependent terms shrunk towards 0."""

    factor: float = attrs.field(default=0.5, validator=[ge(0), le(1)])

    def find(self, problem: Problem) -> StartingPoint:
        mple = np.nan_to_num(problem.mple.params, posinf=0, neginf=0)
        independent = problem.model.independent[problem.model.free]
        params = np.where(independent, mple, self.factor * mple)
        return StartingPoint(params, f"the MPLE shrunk by {self.factor:g}")


@attrs.frozen
class BothWays(Proposal):
    """Toggle a random pair and, in a `share` of the steps, its reverse too. This helps strong reciprocity."""

    share: float = attrs.field(default=0.5, validator=[ge(0), lt(1)])

    def prepare(self, model: Model) -> Tuner:
        return lambda params, count: [DyadToggles(self.share) for _ in range(count)]


@ek.hookimpl
def ergmkit_starts() -> dict[str, type[Start]]:
    return {"shrunken-mple": ShrunkenMple}


@ek.hookimpl
def ergmkit_proposals() -> dict[str, type[Proposal]]:
    return {"both-ways": BothWays}
