"""The exceptions that users see, and the wording that their messages share."""

from __future__ import annotations

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from ergmkit.results import Fit


class InputError(ValueError):
    """Bad input. The message names the place and the cause."""


class FitError(RuntimeError):
    """A fit without a usable estimate. `fit` holds what was reached."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit)
        self.fit = fit

    def __str__(self) -> str:
        return f"{self.fit.status}: {self.fit.message}"


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


@contextmanager
def file_errors(action: str, path: Path) -> Iterator[None]:
    """Report what the system refuses as bad input."""
    if "\0" in str(path):
        raise InputError(f"cannot {action} {str(path)!r}: a path cannot hold a null character.")
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action} {path}: {error.strerror or error}.") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence " Did you mean 'x'?" for the nearest known word, or nothing."""
    by_lower = {name.lower(): name for name in known}
    typed = word.lower()
    nearest = difflib.get_close_matches(typed, by_lower, n=5)
    # The same letters, or the same ending, count for more than overlap: gwsep is gwesp, and MLE is mcmle.
    nearest.sort(key=lambda name: (name != typed, sorted(name) != sorted(typed), not name.endswith(typed)))
    return f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""


def listing(items: Iterable[object], most: int = 10) -> str:
    """Items joined by commas, cut short after `most`."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'{purpose} needs {module}. In a clone of ergmkit, run: pip install ".[{extra}]"'
        ) from error
