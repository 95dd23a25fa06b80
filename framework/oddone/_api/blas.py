"""Holds BLAS to one thread while oddone works, since its last bits follow its threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

_LOCK = threading.Lock()
_HOLDERS: list[object] = []
_LIMITS_FOUND: dict[str, tuple[Any, int]] = {}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit belongs to the process. So of overlapping calls, the last to end restores it."""
    libraries, holder = ThreadpoolController(), object()
    with _LOCK:
        _HOLDERS.append(holder)
        for library in libraries.select(user_api="blas").lib_controllers:
            _LIMITS_FOUND.setdefault(library.filepath, (library, library.num_threads))
            _set(library, 1)
    try:
        # OpenMP's limit belongs to the calling thread.
        with libraries.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _LOCK:
            _HOLDERS.remove(holder)
            while _LIMITS_FOUND and not _HOLDERS:
                _set(*_LIMITS_FOUND.popitem()[1])


def _set(library: Any, threads: int) -> None:
    # From 3.8 on, threadpoolctl lets one thread alone set OpenBLAS's limit. `_LOCK` does that job.
    release = getattr(library, "clear_controlling_thread", lambda force: None)
    release(force=True)
    library.set_num_threads(threads)
    release(force=True)
