"""What to tell people who type a name from R that ergmkit lacks, or spells otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ergmkit.errors import InputError

_VALUED = "Valued ties are not supported. Reduce them to 0 and 1, and fit a binary model."
_CONTROL = (
    "Run lengths follow from precision. In place of R's controls, give precision, time_limit, start or "
    "proposal as options of the fit."
)
_SERIES = 'A study of the kind "series" fits each network by itself.'

_ADVICE = {
    "key": {
        "response reference": _VALUED,
        "control MCMC MCMLE SAN": _CONTROL,
        "estimate": 'For estimate = "MLE", "MPLE" or "CD", give the fit estimator = "mcmle", "mple" or "cd".',
        "eval": "For eval.loglik, give the fit the option loglik.",
        "init": "For init and init.method, give the fit the option start.",
        "parallel": "Set the number of threads with threads.",
    },
    "term": {
        "Form Persist Diss Cross Change": f"The temporal models of R's tergm are not supported. {_SERIES}",
        "N": f"The joint models of several networks in R's ergm.multi are not supported. {_SERIES}",
        "L": "The multilayer models of R's ergm.multi are not supported. Give other layers to edgecov.",
        "nonzero atleast atmost greaterthan smallerthan equalto ininterval transitiveweights": _VALUED,
        "sum": f"{_VALUED} The operator that adds terms is Sum.",
    },
    "constraint": {
        "degreedist idegreedist odegreedist": (
            "Fixing a degree distribution is not supported. The constraints degrees, idegrees and odegrees "
            "fix each node's degree, which is stricter."
        ),
        "observed": "List unobserved pairs as the network's missing ones: a fit then needs no constraint.",
    },
}


def advice(kind: str, name: str) -> str:
    """Sentences after a space, for a term, constraint or key of R's. Nothing for any other name."""
    return next((f" {text}" for names, text in _ADVICE.get(kind, {}).items() if name in names.split()), "")


def refuse_r_arguments(keys: Iterable[str]) -> None:
    """Those of `ergm()` and `control.ergm()`, by their first word, as TOML splits MCMC.burnin at the dot."""
    for key in keys:
        if instead := advice("key", re.split(r"[._]", key)[0]):
            raise InputError(f"unknown key {key!r}.{instead}")
