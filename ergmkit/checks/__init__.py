"""Whether a model has an estimate, settled before any is sought."""

from ergmkit.checks.examination import Examination, examine
from ergmkit.checks.limit import in_the_limit
from ergmkit.checks.offsets import check_offsets

__all__ = ["Examination", "check_offsets", "examine", "in_the_limit"]
