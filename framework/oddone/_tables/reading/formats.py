"""The formats that a suffix names."""

from collections.abc import Callable

from oddone._tables.reading.source import Request, Source
from oddone._tables.reading.text import Stream

READERS: dict[str, Callable[[Stream, Request], Source]] = {}
