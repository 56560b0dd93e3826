"""Studies: questions about a model that take many fits to answer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs

from ergmkit.errors import InputError, listing, suggestion
from ergmkit.network import Network
from ergmkit.options import build, options_of
from ergmkit.studies.base import Setting, Study
from ergmkit.studies.bias import Bias
from ergmkit.studies.cloud import MpleCloud
from ergmkit.studies.series import Series
from ergmkit.studies.spectrum import CdSpectrum
from ergmkit.studies.starts import Starts

__all__ = ["KEYS", "KINDS", "Setting", "Study", "study_of", "table_of"]

KINDS: dict[str, type[Study]] = {
    "bias": Bias,
    "mple-cloud": MpleCloud,
    "starts": Starts,
    "cd-spectrum": CdSpectrum,
    "series": Series,
}
KEYS = list(dict.fromkeys(["kind", *(key for kind in KINDS.values() for key in options_of(kind))]))


def study_of(table: Mapping[str, Any]) -> Study:
    """The study that the keys of [study] describe."""
    keys = dict(table)
    kind = keys.pop("kind", None)
    if not isinstance(kind, str) or kind not in KINDS:
        cause = "a study needs a kind." if kind is None else f"unknown kind {kind!r}."
        raise InputError(f"{cause}{suggestion(str(kind or ''), KINDS)} Known: {listing(KINDS)}.")
    return build(KINDS[kind], keys)


def table_of(study: Any) -> dict[str, Any]:
    """The inverse of `study_of`, with the defaults spelt out."""
    kind = next(name for name, kind in KINDS.items() if type(study) is kind)
    keys = attrs.asdict(study, recurse=False)
    if keys.get("networks"):
        keys["networks"] = {k: repr(v) if isinstance(v, Network) else v for k, v in keys["networks"].items()}
    return {"kind": kind} | {key: value for key, value in keys.items() if value is not None}
