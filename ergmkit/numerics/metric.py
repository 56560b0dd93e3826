"""Lengths and solves with a covariance matrix, whatever the scales of its variables."""

from __future__ import annotations

import math

import numpy as np

from ergmkit.arrays import FloatArray


class Metric:
    """A positive semi-definite matrix V. Its inverse ignores the directions in which V is flat."""

    def __init__(self, matrix: FloatArray, tolerance: float = 1e-11) -> None:
        self.matrix = matrix
        spread = np.sqrt(matrix.diagonal())
        self.scale: FloatArray = np.where(spread > 0, spread, 1.0)
        values, vectors = np.linalg.eigh(matrix / self.scale / self.scale[:, None])
        flat = values <= tolerance * max(len(values), 1)
        vectors = vectors / self.scale[:, None]
        self.whitener: FloatArray = vectors[:, ~flat] / np.sqrt(values[~flat])
        """W, with W' V W the identity."""
        self.flat_directions: FloatArray = vectors[:, flat].T
        self.singular = bool(flat.any())

    @property
    def inverse(self) -> FloatArray:
        return self.whitener @ self.whitener.T

    def solve(self, vector: FloatArray) -> FloatArray:
        return self.whitener @ (vector @ self.whitener)

    def distance(self, gap: FloatArray) -> float:
        """The Mahalanobis length of a difference in the variables."""
        white = gap @ self.whitener
        return math.sqrt(white @ white)

    def length(self, step: FloatArray) -> float:
        """The length of a difference in their coefficients, in standard errors."""
        return math.sqrt(max(float(step @ self.matrix @ step), 0.0))
