"""Where replicated work runs: on this process's threads, on an executor, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ergmkit.errors import InputError, require

if TYPE_CHECKING:
    from concurrent.futures import Executor

EXAMPLE = '"tcp://127.0.0.1:8786"'


def check_address(record: object, field: attrs.Attribute[Any], address: Any) -> None:
    """An attrs validator. Anything but text is left to others."""
    if isinstance(address, str) and not address.startswith(("tcp://", "tls://")):
        raise InputError(f"{field.name} must be a Dask scheduler's address, such as {EXAMPLE}: {address!r}.")


@attrs.frozen
class Workers:
    executor: Any = attrs.field(default=None, validator=check_address)
    """A `concurrent.futures` executor, a Dask client or a scheduler's address. None means local threads."""
    folder: Path | None = None
    """Where finished replicates are kept, so that a rerun resumes."""

    @executor.validator
    def _can_submit(self, field: object, value: Any) -> None:
        if not (value is None or isinstance(value, str) or hasattr(value, "submit")):
            raise InputError(
                "executor must be a concurrent.futures executor, a Dask client or a scheduler's address "
                f"such as {EXAMPLE}, not {type(value).__name__}."
            )

    @classmethod
    def under(cls, out: Path | None, executor: Any) -> Workers:
        """For a run whose output folder is `out`."""
        return cls(executor, out and out / "replicates")

    @contextmanager
    def connected(self, payload: bytes) -> Iterator[tuple[Executor, Any]]:
        """An executor, and the argument that brings `payload` to its calls."""
        with ExitStack() as stack:
            executor = self.executor
            if isinstance(executor, str):
                executor = stack.enter_context(_client(executor))
            if hasattr(executor, "get_executor"):
                # Unlike scattered data, a task's result is made again when the worker that held it dies.
                yield executor.get_executor(pure=False), executor.submit(bytes, payload, pure=False)
            else:
                yield executor, payload


def _client(address: str) -> Any:
    distributed = require("distributed", "dask", "A scheduler")
    try:
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one, or leave out the scheduler."
        ) from None
