"""Checks that plugin authors can run on their own code."""

from ergmkit.testing.proposals import check_proposal

__all__ = ["check_proposal"]
