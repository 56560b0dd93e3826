"""Checks that plugin authors can run on their own code."""

from ergmkit.testing.proposals import check_proposal
from ergmkit.testing.terms import check_term

__all__ = ["check_proposal", "check_term"]
