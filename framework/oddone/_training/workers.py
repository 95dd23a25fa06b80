"""Waits for a Dask cluster's results, but not for a cluster that is gone."""

import time
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
# The seconds that a cluster may be without a worker, as while a lost one is started again.
_PATIENCE = 15.0


def watched(start: Callable[[], Iterable[T]], client: Any) -> Iterator[T]:
    """The results of `start`. joblib alone would wait for ever, so it waits on another thread."""
    # A result comes wrapped in a list, to tell it from an error and from None, which marks the end.
    arrived: SimpleQueue[list[T] | Exception | None] = SimpleQueue()

    def collect() -> None:
        try:
            for result in start():
                arrived.put([result])
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    Thread(target=collect, daemon=True).start()
    last_seen = time.monotonic()
    while True:
        try:
            message = arrived.get(timeout=1)
        except Empty:
            last_seen = time.monotonic() if _has_workers(client) else last_seen
            if time.monotonic() - last_seen > _PATIENCE:
                raise ConnectionError("The Dask scheduler has lost all its workers") from None
            continue
        if message is None:
            return
        if isinstance(message, Exception):
            _has_workers(client)  # If the scheduler is gone, this raises the clearer error.
            if type(message).__name__ == "KilledWorker":
                raise ConnectionError(
                    "A task killed each Dask worker that took it, perhaps for want of memory"
                )
            raise message
        yield from message


def _has_workers(client: Any) -> bool:
    """Raises ConnectionError if the scheduler itself is gone."""
    try:
        if client.status == "running":
            return bool(client.nthreads())
    except OSError:
        pass
    raise ConnectionError("The Dask scheduler no longer answers")
