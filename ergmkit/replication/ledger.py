"""Finished replicates on disk, one line of strict JSON each, in a file named after all that decides them."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import json
import math
import secrets
import sys
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ergmkit import __version__
from ergmkit.errors import file_errors
from ergmkit.model import Model
from ergmkit.network import Network, network_hash
from ergmkit.replication.shipping import ModelRecipe

Record = dict[str, Any]
"""What one replicate found: text, numbers and arrays of numbers, by name."""
UNFINISHED = "unfinished"
"""A record with this key depends on the clock or the machine, so it is not kept and a rerun tries again."""

_THIS_PROCESS = secrets.token_hex(8)


def encode(record: Record) -> Record:
    """Strict JSON values, from which `decode` gets every bit back."""

    def spell(value: Any) -> Any:
        if isinstance(value, list):
            return [spell(item) for item in value]
        return value if math.isfinite(value) else str(value)

    return {
        key: value if isinstance(value, str) else [spell(np.asarray(value, float).tolist())]
        for key, value in record.items()
    }


def decode(record: Record) -> Record:
    return {key: v if isinstance(v, str) else np.array(v, float)[0] for key, v in record.items()}


class Ledger:
    """Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None, job: object) -> None:
        versions = sorted(
            f"{entry.dist.name} {entry.dist.version}"
            for entry in (importlib.metadata.entry_points(group="ergmkit") if folder else ())
            if entry.dist
        )
        self.path = folder and folder / f"{fingerprint([__version__, versions, job])}.jsonl"

    def key(self, position: int, item: object) -> str:
        return f"{position} {item if isinstance(item, int) else self.path and fingerprint(item)}"

    def read(self) -> dict[str, Record]:
        """The encoded records by key. A line that a kill cut short counts as not done."""
        records = {}
        if self.path:
            with self._errors(), self.path.open("a+b") as file:
                file.seek(0)
                line = b"\n"
                for line in file:
                    with suppress(ValueError, TypeError, AttributeError, IndexError):
                        key, record = json.loads(line)
                        decode(record)
                        records[key] = record
                if not line.endswith(b"\n"):
                    file.write(b"\n")
        return records

    def add(self, records: Mapping[str, Record]) -> None:
        if self.path and records:
            lines = [json.dumps(entry) + "\n" for entry in records.items() if UNFINISHED not in entry[1]]
            with self._errors(), self.path.open("ab") as file:
                file.write("".join(lines).encode())

    @contextmanager
    def _errors(self) -> Iterator[None]:
        assert self.path
        with file_errors("keep replicates in", self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            yield


def fingerprint(value: object) -> str:
    return hashlib.sha256(repr(_identity(value)).encode()).hexdigest()[:24]


def _identity(value: Any) -> Any:
    """Plain values that differ whenever `value` does, and are the same in every process."""
    if value is None or isinstance(value, str | int | float | np.generic):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, Network):
        return network_hash(value)
    if isinstance(value, Model):
        return _identity(ModelRecipe.of(value))
    if isinstance(value, Mapping):
        return [_identity(item) for item in value.items()]
    if isinstance(value, list | tuple):
        return [_identity(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_identity(item)) for item in value)
    if isinstance(value, functools.partial):
        return _identity([value.func, value.args, value.keywords])
    if isinstance(value, type):
        return [_code(kind) for kind in value.__mro__ if kind.__module__ not in sys.stdlib_module_names]
    if isinstance(value, types.FunctionType) and not value.__closure__:
        return _code(value)
    if attrs.has(type(value)):
        return _identity([type(value), attrs.asdict(value, recurse=False)])
    if getattr(value, "__dict__", None) is not None and not callable(value):
        return _identity([type(value), vars(value)])
    return _THIS_PROCESS, secrets.token_hex(8)  # What cannot be described is never taken to be unchanged.


def _code(thing: Any) -> Any:
    """Code from outside ergmkit can change without a new version, so its file counts too."""
    name = f"{thing.__module__}.{thing.__qualname__}"
    if name.startswith("ergmkit."):
        return name
    file = Path(getattr(sys.modules.get(thing.__module__), "__file__", None) or "")
    if file.is_file():
        return name, hashlib.sha256(file.read_bytes()).hexdigest()
    return name, _THIS_PROCESS, _definitions.setdefault(thing, len(_definitions))


_definitions: dict[object, int] = {}
"""Code without a file, as in a notebook, is numbered each time that it is defined."""
