"""The options for reading one file, and the steps that all formats share."""

from __future__ import annotations

import bz2
import gzip
import lzma
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import attrs

from ergmkit import limits
from ergmkit.errors import InputError, listing, suggestion
from ergmkit.network.cells import text_of
from ergmkit.options import check_value

T = TypeVar("T")
Format = Literal["edges", "adjlist", "matrix", "graphml", "gml", "pajek", "ucinet", "statnet"]

_PACKED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def _words(given: Any) -> tuple[str, ...] | None:
    if given is None:
        return None
    return tuple(map(text_of, given if isinstance(given, list | tuple | set) else [given]))


def _names(given: Any) -> Any:
    names = check_value("target", given, str | list[Any] | None)
    return _words(names) if isinstance(names, list) else names


@attrs.frozen
class Reading:
    """How to read one source. `read_network` explains the fields."""

    format: Format | None = None
    object: str | None = None
    sheet: str | None = None
    source: str | None = None
    target: str | tuple[str, ...] | None = attrs.field(default=None, converter=_names)
    weight: str | bool | None = None
    id: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    na: tuple[str, ...] | None = attrs.field(default=None, converter=_words)

    def for_another_file(self) -> Reading:
        """The options that hold for all files of a network."""
        return Reading(
            id=self.id, delimiter=self.delimiter, decimal=self.decimal, encoding=self.encoding, na=self.na
        )


class Unsettled(Exception):
    """The cause of an InputError that one option would settle, so that a starter spec can offer it."""

    def __init__(self, option: str, choices: list[Any]) -> None:
        super().__init__(option, choices)
        self.option, self.choices = option, choices


def choose(offered: Mapping[str, T], name: str | None, things: str, option: str) -> T:
    """The one of a file's networks or sheets that `option` names, or the only one."""
    if not offered:
        raise InputError(f"it holds no {things}.")
    if name is None and len(offered) == 1:
        return next(iter(offered.values()))
    if name is None:
        raise InputError(
            f"it holds several {things}: {listing(offered, 20)}. "
            f'Choose one, as in {option}="{next(iter(offered))}".'
        ) from Unsettled(option, list(offered))
    if name not in offered:
        raise InputError(
            f"{option}={name!r} is not among its {things}: {listing(offered, 20)}.{suggestion(name, offered)}"
        )
    return offered[name]


def suffix_of(path: Path) -> str:
    """The extension in lower case, looking past that of a compressor."""
    return (Path(path.stem) if path.suffix.lower() in _PACKED else path).suffix.lower()


def read_bytes(path: Path) -> bytes:
    unpack = _PACKED.get(path.suffix.lower())
    try:
        limits.check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
        if unpack is None:
            return path.read_bytes()
        with unpack(path) as file:
            # Seeking keeps nothing, so a file that unpacks to too much never fills the memory.
            limits.check_limit(file.seek(limits.MAX_FILE_BYTES + 1), limits.MAX_FILE_BYTES, "unpacked bytes")
            file.seek(0)
            return bytes(file.read())
    except InputError:
        raise
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*")] if path.parent.is_dir() else []
        raise InputError(f"there is no such file.{suggestion(path.name, beside)}") from None
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', None) or error}.") from None


def decode(content: bytes, encoding: str) -> str:
    """The text, with Unix line ends and no byte-order mark."""
    advice = (
        'Save it as UTF-8, or name its encoding: encoding="cp1252" for a CSV file from Windows, '
        'encoding="utf-16" for "Unicode text".'
    )
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not {encoding.upper()} text. {advice}") from None
    except (LookupError, ValueError):
        raise InputError(f"there is no text encoding called {encoding!r}.") from None
    if "\0" in text:
        raise InputError(f"this is not {encoding.upper()} text. {advice}")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


@contextmanager
def foreign_errors(kind: str) -> Iterator[None]:
    """Another library's parser may raise anything on a damaged file, and warns of parts that we never use."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"it cannot be read as {kind} ({type(error).__name__}: {error}).") from None
