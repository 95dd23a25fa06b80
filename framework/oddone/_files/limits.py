"""The largest input that is read. Each limit is far above real use, and docs/files.md states it."""

from oddone.contracts import InputError

COLUMNS = 25_000
ITEMS = 1_000_000
EVENTS = 100_000
"""In one sequence."""
CELL = 100_000
LINE = 10_000_000
DOCUMENT = 1_000_000_000
"""Characters in a line of a .json file, which may be all of it."""
SPARSE_CELLS = 500_000_000
"""Rows times columns of a sparse matrix to train on, since training holds it dense."""


def check(count: int, limit: int, subject: str, unit: str) -> None:
    """Refuse a count beyond its limit."""
    if count > limit:
        raise InputError(f"{subject} has more than {limit:,} {unit}, which is the limit.")
