"""Estimated decays (Hunter and Handcock 2006), as a series of linear models that any estimator can fit."""

from ergmkit.curved.search import DecaySearch, holding_decays, jacobian

__all__ = ["DecaySearch", "holding_decays", "jacobian"]
