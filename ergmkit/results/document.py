"""Strict JSON: infinities are the strings "inf" and "-inf", and what is undefined is null."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit import __version__
from ergmkit.arrays import FloatArray
from ergmkit.errors import InputError, file_errors
from ergmkit.results.files import write_atomically

FORMAT = 1
HEADER = {"format": FORMAT, "ergmkit": __version__}
_OPENING = re.compile(rb'\{\s*"format": \d+,\s*"ergmkit":')


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(float(value))
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if attrs.has(type(value)):
        return plain(attrs.asdict(value, recurse=False))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def floats(value: Any) -> FloatArray:
    """The array that `plain` turned into `value`."""
    return np.array(value, dtype=float)


def save_document(path: Path, document: Mapping[str, Any]) -> None:
    """Write plain values. Only an empty file or another of ergmkit's documents is replaced."""
    if not is_replaceable(path):
        raise InputError(
            f"{path} was not written by ergmkit, so it will not be overwritten. Use another name."
        )
    write_atomically(path, json.dumps({**HEADER, **document}, allow_nan=False).encode())


def is_replaceable(path: Path) -> bool:
    with file_errors("write", path):
        if not path.exists():
            return True
        with path.open("rb") as file:
            opening = file.read(80)
    return not opening or bool(_OPENING.match(opening))


def read_document(path: Path) -> dict[str, Any]:
    with file_errors("read", path):
        content = path.read_bytes()
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    if not isinstance(document, dict) or not HEADER.keys() <= document.keys():
        raise InputError(f"{path} was not written by ergmkit.")
    if document["format"] != FORMAT:
        raise InputError(
            f"{path} has format {document['format']}, from ergmkit {document['ergmkit']}. "
            f"This version reads format {FORMAT}."
        )
    return document
