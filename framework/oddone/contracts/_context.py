"""Randomness, progress, notes and the thread budget, in one argument."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

import numpy as np
from attrs import field, frozen

T = TypeVar("T")
R = TypeVar("R")


class Monitor:
    """Hears of progress and notes. This one shows nothing; subclass it to show them."""

    @contextmanager
    def progress(self, description: str, total: float | None) -> Iterator[Callable[[float], None]]:
        """Follow one piece of work, through a function that takes the amount just done."""
        yield lambda amount: None

    def note(self, message: str) -> None:
        """Hear one sentence that the user should read."""


@frozen
class Context:
    """What a component may use while it fits. Its result may depend on `seed`, never on `jobs`."""

    seed: int = 0
    jobs: int = 1
    """The threads that it may use. The core holds BLAS to one, so spread work with `map`."""
    monitor: Monitor = field(factory=Monitor)

    def rng(self) -> np.random.Generator:
        """A new generator, started from the seed."""
        return np.random.default_rng(self.seed)

    def progress(
        self, description: str, total: float | None = None
    ) -> AbstractContextManager[Callable[[float], None]]:
        """`with context.progress("Mining", n) as advance:`, then call `advance(amount)` often.

        An interrupted fit stops at the next such call.
        """
        return self.monitor.progress(description, total)

    def note(self, message: str) -> None:
        """Tell the user something, in one sentence. The model keeps it."""
        self.monitor.note(message)

    def map(self, function: Callable[[T], R], values: Iterable[T]) -> list[R]:
        """Apply a function to each value on up to `jobs` threads, keeping the order."""
        if self.jobs == 1:
            return [function(value) for value in values]
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(function, values))
