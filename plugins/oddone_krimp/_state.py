"""A code table under construction, and the cover that it gives, as arrays that kernels share.

Entries are numbered as they arrive: first the singletons, by rank, then the accepted patterns.
"""

from typing import NamedTuple

import numpy as np

from oddone.jit import compiled
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database, offsets, spans
from oddone_krimp._native import Array, inlined

SPILLS = -1 << 63
"""In a mask: some item found no bit, and must be checked by name."""

ENTRY = np.dtype(
    [
        ("start", np.int64),  # Of its items, in `members`.
        ("length", np.int64),
        ("support", np.int64),  # Zero once it is pruned.
        ("usage", np.int64),
        ("standard_bits", np.float64),  # Its items' lengths in the standard code.
        ("doubted", np.int64),  # Whether it awaits a pruning trial.
        ("drift", np.int64),  # For Slim: the usage gained and lost since it was last estimated,
        ("estimated", np.int64),  # and when that was.
    ]
)
ROW = np.dtype(
    [
        ("weight", np.int64),
        ("start", np.int64),  # Of the patterns that it contains, in `lists`.
        ("count", np.int32),
        ("room", np.int32),
        ("covered_by", np.int64),  # How many entries its cover has.
    ]
)
TOTALS = np.dtype(
    [
        ("entries", np.int64),
        ("members", np.int64),
        ("lists", np.int64),
        ("usage", np.int64),
        ("in_use", np.int64),
        ("doubted", np.int64),
        ("unit", np.float64),
    ]
)

_BIT_SET_BYTES = 64_000_000
_MAX_LOGARITHMS = 1 << 20
_FIRST_ROOM = 8


class Index(NamedTuple):
    """Finds the rows in which an itemset is free."""

    indptr: Array
    items: Array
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
    """Each entry's length and support in one number, which falls along the cover order."""
    members: Array
    rows: Array
    lists: Array
    """For each row, the patterns that it contains, in cover order."""
    logarithms: Array


class Covers(NamedTuple):
    """What only a change of the table needs. The first two lie parallel to the rows' items."""

    entries: Array
    """Each row's cover."""
    levels: Array
    """For each item of each row, its lowest level in `Index.free`."""
    doubted: Array


class Trial(NamedTuple):
    """One thread's working space, which holds the outcome of its last trial."""

    counts: Array
    words: Array
    rows: Array
    changed: Array
    changes: Array
    """For each entry, 2 x its change of usage, plus 1 if it is listed in `changed`."""
    claims: Array
    """[side, item]: the number of the last cover that claimed an item."""


COUNTS = np.dtype([(name, np.int64) for name in ("rows", "changed", "covers", "work")])


@compiled
def _share_bits(starts: Array, occurrences: Array, taken: Array, masks: Array) -> None:
    """Give each item the lowest bit that no other item has in any of its rows."""
    for item in range(len(starts) - 1):
        rows = occurrences[starts[item] : starts[item + 1]]
        near = 0
        for row in rows:
            near |= taken[row]
        masks[item] = ~near & (near + 1)
        for row in rows:
            taken[row] |= masks[item] & ~SPILLS


@inlined
def has_room(table: Table, longest: int) -> bool:
    """Whether one more pattern is sure to fit, even if every row's list moves and doubles."""
    totals = table.totals[0]
    return bool(
        (totals.entries < len(table.entries))
        & (totals.members + longest <= len(table.members))
        & (3 * totals.lists <= len(table.lists))
    )


def _grown(array: Array, used: int, needed: int) -> Array:
    if needed <= len(array):
        return array
    larger = np.zeros(2 * needed, array.dtype)
    larger[:used] = array[:used]
    return larger


class State:
    """Owns the arrays, and enlarges them between calls: kernels allocate nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.longest = int(np.diff(database.indptr).max(initial=1))
        self.index = _index(database, self.longest)
        self.table = _standard_table(database)
        self.covers = Covers(
            database.items.copy(), np.zeros(len(database.items), np.uint8), np.empty(0, np.uint32)
        )
        self.trials: list[Trial] = []

    def make_room(self, threads: int = 1) -> None:
        """Make room for at least one more pattern, and for trials on so many threads."""
        table = self.table
        n, members, lists = (int(table.totals[0][key]) for key in ("entries", "members", "lists"))
        self.table = table._replace(
            entries=_grown(table.entries, n, n + 256),
            masks=_grown(table.masks, n, n + 256),
            keys=_grown(table.keys, n, n + 256),
            members=_grown(table.members, members, members + 256 * self.longest),
            lists=_grown(table.lists, lists, 3 * lists),
        )
        room = len(self.table.entries)
        if len(self.covers.doubted) < room:
            self.covers = self.covers._replace(doubted=np.empty(room, np.uint32))
            self.trials.clear()
        self.trials += [self._trial(room) for _ in range(threads - len(self.trials))]

    def _trial(self, room: int) -> Trial:
        return Trial(
            counts=np.zeros(4, COUNTS),  # Spare ones keep the threads off each other's cache lines.
            words=np.empty(self.index.free.shape[2], np.int64),
            rows=np.empty(len(self.table.rows) + 1, np.uint32),
            changed=np.empty(room + 1, np.uint32),
            changes=np.zeros(room, np.int64),
            claims=np.zeros((3, len(self._database.names)), np.int64),
        )

    def code_table(self) -> CodeTable:
        """The entries that remain, in cover order and with the items' own numbers."""
        database, table = self._database, self.table
        n_items = len(database.names)
        patterns = table.entries[n_items : table.totals[0]["entries"]]
        patterns = patterns[patterns["support"] > 0]
        members = table.members[: table.totals[0]["members"]].tolist()
        keys = [
            (-length, -support, members[start : start + length])
            for start, length, support in patterns[["start", "length", "support"]].tolist()
        ]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        entries = np.concatenate([patterns[order], table.entries[:n_items]])
        items = database.names[table.members[spans(entries["start"], entries["length"])]]
        owners = np.repeat(np.arange(len(entries)), entries["length"])
        return CodeTable(
            offsets(entries["length"]),
            items[np.lexsort((items, owners))].astype(np.int32),
            entries["usage"] * database.unit,
            entries["support"] * database.unit,
        )


def _index(database: Database, longest: int) -> Index:
    starts, occurrences = database.occurrences
    n_rows = len(database.weights)
    words = (n_rows + 63) // 64
    # A rare item's own list of rows is quicker to read than a bit set.
    dense = int(np.flatnonzero(np.diff(starts) * 4 > words).max(initial=-1)) + 1
    affordable = _BIT_SET_BYTES // max(1, 8 * words)
    dense = min(dense, affordable // 2)
    levels = min(longest, 256, affordable // max(1, dense))
    holds = np.zeros((dense, 64 * words), np.bool_)
    owners = np.repeat(np.arange(dense), np.diff(starts[: dense + 1]))
    holds[owners, occurrences[: starts[dense]]] = True
    bit_sets = np.packbits(holds, axis=1, bitorder="little").view("<i8")
    free = np.repeat(bit_sets.reshape(dense, 1, words), levels, axis=1)
    return Index(database.indptr, database.items, starts, occurrences, free)


def _standard_table(database: Database) -> Table:
    """Singletons only."""
    supports, n_rows = database.supports, len(database.weights)
    n_items = len(supports)
    entries = np.zeros(n_items, ENTRY)
    entries["start"], entries["length"] = np.arange(n_items), 1
    entries["support"] = entries["usage"] = entries["drift"] = supports
    entries["standard_bits"] = np.log2(max(1, supports.sum()) / np.maximum(supports, 1))
    masks = np.zeros(n_items, np.int64)
    _share_bits(*database.occurrences, np.zeros(n_rows, np.int64), masks)
    rows = np.zeros(n_rows, ROW)
    rows["weight"], rows["covered_by"] = database.weights, np.diff(database.indptr)
    rows["start"], rows["room"] = np.arange(n_rows) * _FIRST_ROOM, _FIRST_ROOM
    lists = n_rows * _FIRST_ROOM
    totals = (n_items, n_items, lists, supports.sum(), np.count_nonzero(supports), 0, database.unit)
    usages = np.arange(min(supports.max(initial=0) + 1, _MAX_LOGARITHMS))
    return Table(
        totals=np.array([totals], TOTALS),
        entries=entries,
        masks=masks,
        keys=np.zeros(n_items, np.int64),
        members=np.arange(n_items, dtype=np.uint32),
        rows=rows,
        lists=np.zeros(12 * lists, np.uint32),
        logarithms=np.log2(np.maximum(usages, 1)),
    )
