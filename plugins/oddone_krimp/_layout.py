"""A code table under construction, and the cover that it gives, as arrays that kernels share.

Entries are numbered as they arrive: first the singletons, by rank, then the accepted patterns.
"""

from typing import NamedTuple

import numpy as np

from oddone_krimp._native import Array, fields, pasted

SPILLS = -1 << 63
"""In a mask: some item found no bit, and must be checked by name."""

ENTRY = fields(
    ("start", np.int64),  # Of its items, in `members`.
    ("stop", np.int64),
    ("support", np.int64),  # Zero once it is pruned.
    ("usage", np.int64),
    ("standard_bits", np.float64),  # Its items' lengths in the standard code.
    ("doubted", np.int64),  # Whether it awaits a pruning trial.
    ("drift", np.int64),  # For Slim: the usage gained and lost since it was last estimated,
    ("estimated", np.int64),  # and when that was.
)
ROW = fields(
    ("weight", np.int64),
    ("mask", np.int64),
    ("start", np.int64),  # Of the patterns that it contains, in `lists`.
    ("count", np.int32),
    ("room", np.int32),
    ("cell", np.int64),  # Where its items start, and its cover.
    ("patterns", np.int32),  # How many its cover has,
    ("entries", np.int32),  # and how many with the singletons.
)
TOTALS = fields(
    ("entries", np.int64),
    ("members", np.int64),
    ("lists", np.int64),
    ("usage", np.int64),
    ("in_use", np.int64),
    ("doubted", np.int64),
    ("unit", np.float64),
)

WORK_PER_CALL = 50_000_000
"""Kernels return after about this many steps, so that an interrupt is heard."""


class Index(NamedTuple):
    """Finds the rows in which an itemset is free."""

    indptr: Array
    items: Array
    levels: Array
    """For each item of each row, the lowest level at which it is free."""
    starts: Array
    occurrences: Array
    free: Array
    """[item, level, word]: the rows where a frequent item's entry has at most level + 1 items.

    The last level has all the rows that hold the item.
    """


class Table(NamedTuple):
    """The entries, and for each row those that it contains."""

    totals: Array
    entries: Array
    masks: Array
    """Each entry's items as bits. Items that never meet in a row may share a bit."""
    keys: Array
    """Each entry's length and support in one number, falling along the cover order.

    A singleton's is 0.
    """
    members: Array
    rows: Array
    lists: Array
    """For each row, the patterns that it contains, in cover order."""
    covers: Array
    """For each row, the entries that it uses, in cover order."""
    logarithms: Array


class Trial(NamedTuple):
    """One thread's working space, which holds the outcome of its last trial."""

    counts: Array
    """The lengths of `rows` and `changed`, the covers begun and the work done."""
    words: Array
    rows: Array
    changed: Array
    changes: Array
    """For each entry, 2 x its change of usage, plus 1 if it is listed in `changed`."""
    claims: Array
    """For each item, the number of the last cover that claimed it."""
    spare: Array
    """The patterns of the last cover."""


COUNTS = fields(*((name, np.int64) for name in ("rows", "changed", "covers", "work")))


@pasted
def has_room(table: Table, longest: int) -> bool:
    """Whether one more pattern is sure to fit, even if every row's list moves and doubles."""
    totals = table.totals[0]
    return bool(
        (totals.entries < len(table.entries))
        & (totals.members + longest <= len(table.members))
        & (3 * totals.lists <= len(table.lists))
    )
