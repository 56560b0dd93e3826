"""Tells the user on standard error how far a long job has come."""

from __future__ import annotations

import math
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeGuard

from ergmkit.work import Progress

Listener = Callable[[Progress], None]

# Seconds between updates: a terminal's line is redrawn, and a log gets a new one.
LIVE_INTERVAL, LOG_INTERVAL = 0.25, 10.0


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def describe(progress: Progress) -> str:
    parts = [
        progress.stage + (f" {progress.iteration}" if progress.iteration else ""),
        duration(progress.elapsed),
    ]
    if _known(progress.seconds_left):
        parts.append(f"about {duration(max(progress.seconds_left, 1))} left")
    if _known(progress.distance):
        parts.append(f"distance {progress.distance:.2f}")
    if _known(progress.precision):
        parts.append(f"precision {progress.precision:.2g}")
    return ", ".join(parts)


def _known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


class ProgressLine:
    """Stays silent through a job too short to wonder about."""

    def __init__(self, label: str) -> None:
        self._label = label and f"{label}: "
        self._live = _is_terminal()
        self._interval = LIVE_INTERVAL if self._live else LOG_INTERVAL
        self._due = time.monotonic() + self._interval
        self._width = 0

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._interval
        text = self._label + describe(progress)
        if self._live:
            self._draw(text[: shutil.get_terminal_size().columns - 1])
        else:
            print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            self._draw("", end="\r")

    def _draw(self, text: str, end: str = "") -> None:
        print("\r" + text.ljust(self._width), end=end, file=sys.stderr, flush=True)
        self._width = len(text)


@contextmanager
def listening(progress: Listener | bool | None, label: str = "") -> Iterator[Listener]:
    """The listener for a user's choice: a function, always, never, or (None) in a terminal or notebook."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _is_terminal()):
        line = ProgressLine(label)
        try:
            yield line
        finally:
            line.clear()
    else:
        yield lambda progress: None


def _is_terminal() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__)
