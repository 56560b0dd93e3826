"""The log-likelihood, by path sampling from a model whose normalising constant is known."""

from ergmkit.likelihood.estimate import EFFORT, loglik
from ergmkit.likelihood.reference import is_relative, uniform_loglik

__all__ = ["EFFORT", "is_relative", "loglik", "uniform_loglik"]
