"""Keeping the notes of a piece of work."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from threading import Lock

from attrs import evolve

from oddone.contracts import Context, Monitor

_LOCK = Lock()


class Relay(Monitor):
    """Keeps each note, and passes it on the first time that it is heard. Progress passes too."""

    def __init__(self, parent: Monitor | None = None) -> None:
        self.notes: list[str] = []
        self._parent = parent or Monitor()

    def note(self, message: str) -> None:
        with _LOCK:
            if message in self.notes:
                return
            self.notes.append(message)
        self._pass_on(message)

    def _pass_on(self, message: str) -> None:
        self._parent.note(message)

    def progress(
        self, description: str, total: float | None
    ) -> AbstractContextManager[Callable[[float], None]]:
        return self._parent.progress(description, total)


def keeping_notes(context: Context) -> tuple[Context, list[str]]:
    """A context like this one, and the list in which its notes gather."""
    relay = Relay(context.monitor)
    return evolve(context, monitor=relay), relay.notes
