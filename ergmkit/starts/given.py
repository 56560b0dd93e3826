"""A start that the user gives as numbers."""

from __future__ import annotations

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.contracts import Start, StartingPoint
from ergmkit.errors import InputError, listing
from ergmkit.model import Model
from ergmkit.problem import Problem


@attrs.frozen(eq=False)
class Given(Start):
    """A value for each coefficient as it is reported. Those of offsets may be left out."""

    params: FloatArray

    def values(self, model: Model) -> FloatArray:
        """One for each of the model's names."""
        values = np.zeros(len(model.names))
        estimated = ~model.is_offset
        if len(self.params) == len(values):
            values[:] = self.params
        elif len(self.params) == estimated.sum():
            values[estimated] = self.params
        else:
            raise InputError(
                f"start has {len(self.params)} numbers, but the model has {len(values)} coefficients: "
                f"{listing(model.names)}."
            )
        return values

    def find(self, problem: Problem) -> StartingPoint:
        model = problem.model
        values = self.values(model)
        for curve in model.curves:
            values[curve.slope] = values[curve.weight] * (values[curve.slope] - curve.decay)
        if not np.isfinite(values[model.free]).all():
            raise InputError("start must be finite numbers.")
        return StartingPoint(values[model.free], "the given start")
