"""Writes files atomically, and never over one that ergmkit did not write."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ergmkit.errors import InputError, file_errors

MANIFEST = ".ergmkit-files.json"


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a run that follows a kill, sees the old file or the new one and never a part."""
    with file_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """For each of a user's names, a distinct one that is safe in any file system."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W+", "_", name.lower()).strip("_")[:40] or "model"
        while stem in stems.values():
            stem += "_"
        stems[name] = stem
    return stems


class OutputFolder:
    """A folder whose manifest lists the hashes of what ergmkit wrote. A file edited since is the user's."""

    def __init__(self, path: Path, reserved: Iterable[str]) -> None:
        """Refuse at once, before any work, if a `reserved` name is taken."""
        self.path = path
        self.notices: list[str] = []
        self._written: set[str] = set()
        with file_errors("write to the folder", path):
            path.mkdir(parents=True, exist_ok=True)
            self._hashes = self._read_manifest()
            for name in reserved:
                if not self._is_free(name):
                    raise InputError(
                        f"{path / name} is not as ergmkit wrote it, so it will not be overwritten. "
                        "Move it, or choose another folder."
                    )
        self._write_manifest()

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write files by their relative names. One whose name the user has taken goes beside it."""
        with file_errors("write to the folder", self.path):
            placed = {self._free_name(name): content for name, content in files.items()}
        for name, content in placed.items():
            self._hashes[name] = [*self._hashes.get(name, []), _hash(content)]
        self._write_manifest()  # With both old and new hashes, so that a kill leaves every file known.
        for name, content in placed.items():
            write_atomically(self.path / name, content)
        self._written |= set(placed)

    def remove_stale(self) -> None:
        """Delete what an earlier run wrote and this one did not, lest it be taken for a current result."""
        with file_errors("tidy the folder", self.path):
            inside = self.path.resolve()
            for name in set(self._hashes) - self._written:
                if (self.path / name).resolve().is_relative_to(inside) and self._is_free(name):
                    (self.path / name).unlink(missing_ok=True)
                    if (folder := (self.path / name).parent) != self.path:
                        with suppress(OSError):  # It holds other files.
                            folder.rmdir()
        self._hashes = {name: self._hashes[name][-1:] for name in sorted(self._written)}
        self._write_manifest()

    def _is_free(self, name: str) -> bool:
        path = self.path / name
        return not path.exists() or (
            path.is_file() and _hash(path.read_bytes()) in self._hashes.get(name, [])
        )

    def _free_name(self, name: str) -> str:
        free = name
        while not self._is_free(free):
            stem, suffix = free.rsplit(".", 1)
            free = f"{stem}.new.{suffix}"
        if free != name:
            self.notices.append(f"{self.path / name} is not as ergmkit wrote it, and was kept. See {free}.")
        return free

    def _read_manifest(self) -> dict[str, list[str]]:
        try:
            listed = json.loads((self.path / MANIFEST).read_bytes())
            return {name: list(hashes) for name, hashes in listed.items()}
        except (FileNotFoundError, ValueError, AttributeError, TypeError):
            return {}

    def _write_manifest(self) -> None:
        write_atomically(self.path / MANIFEST, json.dumps(self._hashes, indent=1).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
