"""Keeps a long fit's place in a file, so that running it again carries on from there."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.errors import InputError
from ergmkit.network import Network, network_hash
from ergmkit.results.document import HEADER, is_replaceable, plain, read_document, save_document
from ergmkit.work import Progress

SECONDS_APART = 1.0


class Checkpoint:
    """Holds the latest coefficients, and then the finished fit. It counts only for the same job and data."""

    def __init__(self, path: Path, network: Network, job: Mapping[str, Any]) -> None:
        if not is_replaceable(path):
            raise InputError(f"{path} is not a checkpoint of ergmkit's, so it will not be overwritten.")
        self._path, self._network, self._job = path, network, job
        self._saved_at = 0.0
        saved = read_document(path) if path.exists() and path.stat().st_size else {"key": None}
        if "key" not in saved:
            raise InputError(f"{path} holds results, not a checkpoint, so it will not be overwritten.")
        self.saved: dict[str, Any] = saved if saved["key"] and saved["key"] == self._key else {}
        """What an earlier run left: `params`, and perhaps `finished`."""

    def note(self, progress: Progress) -> None:
        if progress.params is not None and progress.elapsed >= self._saved_at + SECONDS_APART:
            self._saved_at = progress.elapsed
            self.save(progress.params)

    def save(self, params: FloatArray, **others: Any) -> bool:
        """Whether there was a place to keep."""
        if np.isnan(params).any() and not others:
            return False
        save_document(self._path, plain({"key": self._key, "params": params, **others}))
        return True

    @cached_property
    def _key(self) -> str:
        identity = [HEADER, network_hash(self._network), plain(self._job)]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
