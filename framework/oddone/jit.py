"""Compile a plugin's hot loops. Importing this loads numba, so import it only where they run."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

__all__ = ["compiled"]

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """`numba.njit`, cached on disk where any cache folder is writable, and free of the GIL."""
    kernel = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        kernel.enable_caching()
    except RuntimeError:
        _say("No folder can hold compiled code; set NUMBA_CACHE_DIR to keep it between runs.")
    return cast(F, kernel)


@cache
def _say(message: str) -> None:
    logging.getLogger("oddone").info(message)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _say("Compiling the fast loops. This happens once; later runs load them.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
