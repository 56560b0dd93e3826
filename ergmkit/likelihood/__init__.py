"""The log-likelihood, by path sampling from a model whose normalising constant is known."""

from ergmkit.likelihood.estimate import loglik
from ergmkit.likelihood.reference import is_relative

__all__ = ["is_relative", "loglik"]
