"""Runs a task many times. Each run has a problem and a seed of its own, so where it runs changes nothing."""

from __future__ import annotations

import math
import queue
import secrets
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ergmkit.errors import InputError
from ergmkit.limits import MAX_REPLICATES, check_limit
from ergmkit.problem import Problem
from ergmkit.replication.ledger import Ledger, Record, decode, encode
from ergmkit.replication.shipping import pack, unpack
from ergmkit.work import SECONDS_BETWEEN_REPORTS, Work

if TYPE_CHECKING:
    from concurrent.futures import Future

Task = Callable[[Problem, Any], Record]
"""Takes a replicate's problem and its item. Make it a function of a module, a partial or an attrs class."""
Batch = list[tuple[int, Any]]
"""Items, each after its position."""

MOST_BATCHES = 1000
KEPT_FIELDS = ("model", "start", "proposal", "seed", "precision", "time_limit", "targets")

_on_this_thread = threading.local()


class _Abandoned(BaseException):
    """Not an Exception, so that no estimator can turn it into a result."""


class _ReplicateWork(Work):
    def __init__(self, time_limit: float | None, abandoned: threading.Event) -> None:
        super().__init__(1, time_limit)
        self.abandoned = abandoned

    def tick(self) -> None:
        if self.abandoned.is_set():
            raise _Abandoned
        super().tick()


def afresh(problem: Problem, **changes: Any) -> Problem:
    """Within a task, a problem for one fit, to which the time limit applies from now."""
    assert isinstance(problem.work, _ReplicateWork)
    return problem.derive(work=_ReplicateWork(problem.time_limit, problem.work.abandoned), **changes)


@attrs.frozen(eq=False)
class _Job:
    task: Task
    fields: dict[str, Any]

    def run(self, batch: Batch, abandoned: threading.Event) -> list[Record]:
        records = []
        for position, item in batch:
            sequence = np.random.SeedSequence(self.fields["seed"], spawn_key=(1 << 31, position))
            own = {
                "model": attrs.evolve(self.fields["model"]),  # Without the states that another thread reads.
                "seed": int(sequence.generate_state(1, np.uint64)[0]),
                "work": _ReplicateWork(None, abandoned),
            }
            records.append(encode(self.task(Problem(**self.fields | own), item)))
        return records


def replicate(problem: Problem, task: Task, items: int | Sequence[Any], stage: str) -> list[Record]:
    """The task's record for each item, or for each number below `items`, on `problem.workers`.

    Asking for more items extends what an earlier run has kept.
    """
    items = range(items) if isinstance(items, int) else items
    check_limit(len(items), MAX_REPLICATES, "replicates")
    job = _Job(task, {name: getattr(problem, name) for name in KEPT_FIELDS})
    ledger = Ledger(problem.workers.folder, attrs.evolve(job, fields=job.fields | {"time_limit": None}))
    keys, saved = [ledger.key(*entry) for entry in enumerate(items)], ledger.read()
    found = {position: saved[key] for position, key in enumerate(keys) if key in saved}
    left = [(position, item) for position, item in enumerate(items) if position not in found]
    work, size = problem.work, math.ceil(len(left) / MOST_BATCHES)
    work.report(stage=f"{stage}, 0 of {len(items):,}", iteration=0, distance=None, precision=None)
    if left:
        started = work.elapsed
        batches = [left[first : first + size] for first in range(0, len(left), size)]
        with _finishing(problem, job, batches) as finished:
            for batch, records in finished:
                done = {position: record for (position, _), record in zip(batch, records, strict=True)}
                ledger.add({keys[position]: record for position, record in done.items()})
                found |= done
                remaining = len(items) - len(found)
                forecast = (work.elapsed - started) * remaining / (len(left) - remaining)
                work.report(stage=f"{stage}, {len(found):,} of {len(items):,}", seconds_left=forecast)
    return [decode(found[position]) for position in range(len(items))]


@contextmanager
def _finishing(
    problem: Problem, job: _Job, batches: list[Batch]
) -> Iterator[Iterator[tuple[Batch, list[Record]]]]:
    """Batches with their records, as they finish. Whatever is still to do on leaving is called off."""
    futures: dict[Future[list[Record]], Batch] = {}
    arrivals: queue.SimpleQueue[Future[list[Record]]] = queue.SimpleQueue()

    def finished() -> Iterator[tuple[Batch, list[Record]]]:
        while futures:
            try:
                future = arrivals.get(timeout=SECONDS_BETWEEN_REPORTS)
            except queue.Empty:
                problem.work.tick()
                continue
            yield futures.pop(future), future.result()
            problem.work.tick()

    with _submitter(problem, job) as submit:
        try:
            for batch in batches:
                future = submit(batch)
                futures[future] = batch
                future.add_done_callback(arrivals.put)
            yield finished()
        except _lost_workers() as error:
            kept = " Finished replicates are kept: run it again to carry on." * bool(problem.workers.folder)
            raise InputError(f"the workers were lost ({type(error).__name__}: {error}).{kept}") from error
        finally:
            for future in futures:
                future.cancel()


def _lost_workers() -> tuple[type[BaseException], ...]:
    from concurrent.futures import BrokenExecutor, CancelledError

    killed = getattr(sys.modules.get("distributed"), "KilledWorker", BrokenExecutor)
    return BrokenExecutor, CancelledError, killed


@contextmanager
def _submitter(problem: Problem, job: _Job) -> Iterator[Callable[[Batch], Future[list[Record]]]]:
    if problem.workers.executor is not None:
        token = secrets.token_hex(8)
        with problem.workers.connected(pack(job)) as (executor, payload):
            yield lambda batch: executor.submit(_run_elsewhere, token, payload, pack(batch))
        return
    from concurrent.futures import ThreadPoolExecutor

    # Even one thread is not the main one, where Ctrl-C would end a replicate's fit rather than the job.
    abandoned = threading.Event()
    with ThreadPoolExecutor(problem.threads) as pool:
        try:
            yield lambda batch: pool.submit(job.run, batch, abandoned)
        finally:
            abandoned.set()


def _run_elsewhere(token: str, payload: bytes, batch: bytes) -> list[Record]:
    """Each of a worker's threads binds the model once."""
    if getattr(_on_this_thread, "token", None) != token:
        _on_this_thread.job, _on_this_thread.token = unpack(payload), token
    job: _Job = _on_this_thread.job
    return job.run(unpack(batch), threading.Event())
