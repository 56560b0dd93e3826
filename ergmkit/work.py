"""The threads, the time limit and the progress reports that all steps of one job share."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import attrs

from ergmkit.arrays import FloatArray

T = TypeVar("T")
R = TypeVar("R")

SECONDS_BETWEEN_REPORTS = 0.25


class Stopped(Exception):
    """The time is up, or another thread of the job has failed."""


@attrs.frozen(eq=False)
class Progress:
    stage: str
    iteration: int = 0
    elapsed: float = 0.0
    distance: float | None = None
    """Standard deviations between the observed statistics and the simulated mean."""
    precision: float | None = None
    """The largest Monte Carlo error so far, in standard errors."""
    seconds_left: float | None = None
    params: FloatArray | None = None
    """All coefficients as reported, from which a later run can resume."""


class Work:
    """Time and threads decide when results come, never what they are."""

    def __init__(
        self,
        threads: int = 1,
        time_limit: float | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self.threads, self.time_limit, self.progress = threads, time_limit, progress
        self.latest = Progress("starting")
        self._started = self._reported = time.monotonic()
        self._owner = threading.get_ident()
        self._cancelled = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def report(self, **changes: Any) -> None:
        """Change some fields of the progress. A forecast counts down until the next one."""
        left, elapsed = self.latest.seconds_left, self.elapsed
        left = left and max(left - (elapsed - self.latest.elapsed), 0.0)
        self.latest = attrs.evolve(self.latest, **{"elapsed": elapsed, "seconds_left": left, **changes})
        if self.progress and threading.get_ident() == self._owner:
            self._reported = time.monotonic()
            self.progress(self.latest)

    def tick(self) -> None:
        """Call this often, from any thread. It raises Stopped when the job must end."""
        if self._cancelled or (self.time_limit is not None and self.elapsed > self.time_limit):
            raise Stopped
        if (
            time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS
            and threading.get_ident() == self._owner
        ):
            self.report()

    def map(self, function: Callable[[T], R], items: Sequence[T], heavy: bool = True) -> list[R]:
        """The results in order. Items that are not `heavy` take less time than starting a thread."""
        self.tick()
        if not heavy or min(self.threads, len(items)) < 2 or threading.get_ident() != self._owner:
            return [function(item) for item in items]
        from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

        pool = ThreadPoolExecutor(min(self.threads, len(items)))
        try:
            futures = [pool.submit(function, item) for item in items]
            while True:
                done, pending = wait(futures, SECONDS_BETWEEN_REPORTS / 2, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if not pending:
                    return [future.result() for future in futures]
                self.tick()
        finally:
            self._cancelled = True
            pool.shutdown(cancel_futures=True)
            self._cancelled = False
