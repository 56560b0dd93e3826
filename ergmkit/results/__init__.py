"""Fits and runs as users hold them, with their tables and their strict JSON."""

from ergmkit.results.fit import Fit
from ergmkit.results.fitting import fit_model
from ergmkit.results.loading import load
from ergmkit.results.run import Fits, ModelResults, Results, named_fits
from ergmkit.results.settings import FitOptions, ModelOptions

__all__ = [
    "Fit",
    "FitOptions",
    "Fits",
    "ModelOptions",
    "ModelResults",
    "Results",
    "fit_model",
    "load",
    "named_fits",
]
