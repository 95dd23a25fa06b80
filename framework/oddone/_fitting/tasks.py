"""Runs independent pieces of a fit through joblib: on threads, or on the backend that is active."""

import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import cloudpickle
import joblib
import numpy as np
from attrs import frozen
from threadpoolctl import threadpool_limits

from oddone.contracts import Context, InputError, Monitor

R = TypeVar("R")


class _StoppedError(Exception):
    """Ends a thread whose fit was interrupted."""


class Relay(Monitor):
    """Keeps notes to itself, and passes progress on until it is told to stop."""

    def __init__(self, parent: Monitor | None = None, stop: threading.Event | None = None) -> None:
        self.notes: list[str] = []
        self._parent, self._stop = parent or Monitor(), stop or threading.Event()

    def __reduce__(self) -> tuple[Any, ...]:
        # A terminal cannot travel to a worker.
        return Relay, ()

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    @contextmanager
    def progress(self, description: str, total: float | None) -> Iterator[Callable[[float], None]]:
        with self._parent.progress(description, total) as advance:

            def checked(amount: float = 1) -> None:
                if self._stop.is_set():
                    raise _StoppedError
                advance(amount)

            yield checked


@frozen
class _Parcel:
    """A task that travels as bytes and is opened when it runs.

    A Dask worker that cannot unpickle a message, for want of a plugin, dies without a word.
    """

    task: Callable[[Context], Any] | bytes

    def __reduce__(self) -> tuple[Any, ...]:
        packed = self.task if isinstance(self.task, bytes) else cloudpickle.dumps(self.task)
        return _Parcel, (packed,)

    def open(self) -> Any:
        try:
            return pickle.loads(self.task) if isinstance(self.task, bytes) else self.task
        except ImportError as error:
            raise InputError(f"A worker lacks {error.name}. Install it on all workers.") from None


def run_tasks(
    description: str, tasks: Sequence[tuple[Callable[[Context], R], int]], context: Context
) -> list[tuple[R, list[str]]]:
    """Run each function with a context of its own seed. Returns the results with their notes."""
    stop, jobs = threading.Event(), max(1, context.jobs // len(tasks))
    calls = (
        joblib.delayed(_run)(_Parcel(task), Context(seed, jobs, Relay(context.monitor, stop)))
        for task, seed in tasks
    )
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    local = isinstance(backend, joblib.parallel.ThreadingBackend)
    parallel = joblib.Parallel(
        min(context.jobs, len(tasks)) if local else -1, prefer="threads", return_as="generator"
    )
    results = []
    try:
        with context.progress(description, len(tasks)) as advance:
            for result in parallel(calls):
                results.append(result)
                advance(1)
    finally:
        stop.set()
    return results


def _run(parcel: _Parcel, context: Context) -> tuple[Any, list[str]]:
    assert isinstance(context.monitor, Relay)
    # Tasks within this one stay on this worker.
    with joblib.parallel_config(backend="threading"):
        return parcel.open()(context), context.monitor.notes


@contextmanager
def working(seed: int, jobs: int | None, monitor: Monitor) -> Iterator[Context]:
    """The context of one job. BLAS keeps to one thread, since its last bits follow its threads."""
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**32):
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    cores = joblib.cpu_count()
    with threadpool_limits(1):
        yield Context(int(seed), cores if jobs in (None, -1) else jobs or 1, monitor)
