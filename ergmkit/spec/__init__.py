"""TOML specs: read, checked and run. A spec names things, and never runs code."""

from ergmkit.spec.records import Spec, read_spec
from ergmkit.spec.running import Run, check_spec, run

__all__ = ["Run", "Spec", "check_spec", "read_spec", "run"]
