"""Fast, dependable estimation of exponential-family random graph models.

Names are imported on first use, so that `import ergmkit` and `ergmkit --help` are quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ergmkit.api import anneal as anneal
    from ergmkit.api import check as check
    from ergmkit.api import fit as fit
    from ergmkit.api import load as load
    from ergmkit.api import mean_values as mean_values
    from ergmkit.api import read_network as read_network
    from ergmkit.api import simulate as simulate
    from ergmkit.api import statistics as statistics
    from ergmkit.api import table as table
    from ergmkit.authoring.arguments import NodeLevels as NodeLevels
    from ergmkit.authoring.arguments import NodeNumbers as NodeNumbers
    from ergmkit.authoring.arguments import PairNumbers as PairNumbers
    from ergmkit.authoring.decorators import pair_term as pair_term
    from ergmkit.authoring.decorators import term as term
    from ergmkit.authoring.view import GraphView as GraphView
    from ergmkit.diagnostics.comparison import compare as compare
    from ergmkit.errors import FitError as FitError
    from ergmkit.errors import InputError as InputError
    from ergmkit.hookspecs import hookimpl as hookimpl
    from ergmkit.network import Network as Network
    from ergmkit.network import datasets as datasets
    from ergmkit.registry import register as register
    from ergmkit.report import write_report as write_report
    from ergmkit.results import Fit as Fit
    from ergmkit.spec import run as run
    from ergmkit.studies.calls import study as study

__version__ = "0.1.0"

# The module that holds each public name.
_HOMES = {
    "Fit": "results",
    "FitError": "errors",
    "GraphView": "authoring.view",
    "InputError": "errors",
    "Network": "network",
    "NodeLevels": "authoring.arguments",
    "NodeNumbers": "authoring.arguments",
    "PairNumbers": "authoring.arguments",
    "anneal": "api",
    "check": "api",
    "compare": "diagnostics.comparison",
    "datasets": "network",
    "fit": "api",
    "hookimpl": "hookspecs",
    "load": "api",
    "mean_values": "api",
    "pair_term": "authoring.decorators",
    "read_network": "api",
    "register": "registry",
    "run": "spec",
    "simulate": "api",
    "statistics": "api",
    "study": "studies.calls",
    "table": "api",
    "term": "authoring.decorators",
    "write_report": "report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ergmkit' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"ergmkit.{_HOMES[name]}"), name)
    if _HOMES[name] == "api":
        importlib.import_module("ergmkit.api").prepare()
    return value


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
