"""Builds the arrays of a code table under construction, grows them, and reads off the result."""

import numpy as np

from oddone_krimp._candidates import Block
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database, offsets, spans
from oddone_krimp._layout import COUNTS, ENTRY, ROW, SPILLS, TOTALS, Index, Table, Trial
from oddone_krimp._native import Array

_BIT_SET_BYTES = 64_000_000
_MAX_LOGARITHMS = 1 << 20
_FIRST_ROOM = 8
# Laplace's correction: one use is added to each entry. Less would charge more for unused entries.
_SMOOTHING = 1.0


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
        self.doubted = np.empty(0, np.int64)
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
        if len(self.doubted) < room:
            self.doubted = np.empty(room, np.int64)
            self.trials.clear()
        self.trials += [self._trial(room) for _ in range(threads - len(self.trials))]

    def _trial(self, room: int) -> Trial:
        return Trial(
            counts=np.zeros(4, COUNTS),  # Spare ones keep the threads off each other's cache lines.
            words=np.empty(self.index.free.shape[2], np.int64),
            rows=np.empty(len(self.table.rows) + 1, np.uint32),
            changed=np.empty(room + 1, np.int64),
            changes=np.zeros(room, np.int64),
            claims=np.zeros(len(self._database.names), np.int64),
            spare=np.empty(room, np.uint32),
        )

    def _pattern_entries(self) -> Array:
        """The entries of the patterns that remain, in cover order."""
        table = self.table
        patterns = table.entries[len(self._database.names) : table.totals[0]["entries"]]
        patterns = patterns[patterns["support"] > 0]
        members = table.members[: table.totals[0]["members"]].tolist()
        keys = [
            (start - stop, -support, members[start:stop])
            for start, stop, support in patterns[["start", "stop", "support"]].tolist()
        ]
        return patterns[sorted(range(len(keys)), key=keys.__getitem__)]

    def patterns(self) -> Block:
        """The patterns that remain, in cover order, as candidates for another search."""
        entries = self._pattern_entries()
        lengths = entries["stop"] - entries["start"]
        items = self.table.members[spans(entries["start"], lengths)]
        return Block(offsets(lengths), items, entries["support"].copy())

    def code_table(self) -> CodeTable:
        """The entries that remain, in cover order and with the items' own numbers."""
        database, table = self._database, self.table
        entries = np.concatenate([self._pattern_entries(), table.entries[: len(database.names)]])
        lengths = entries["stop"] - entries["start"]
        items = database.names[table.members[spans(entries["start"], lengths)]]
        owners = np.repeat(np.arange(len(entries)), lengths)
        return CodeTable(
            offsets(lengths),
            items[np.lexsort((items, owners))].astype(np.int32),
            entries["usage"] * database.unit,
            entries["support"] * database.unit,
            _SMOOTHING,
        )


def _index(database: Database, longest: int) -> Index:
    starts, occurrences = database.occurrences
    n_rows = len(database.weights)
    words = (n_rows + 1023) // 1024 * 16  # Whole turns of a vectorised loop.
    # A rare item's own list of rows is quicker to read than a bit set.
    dense = int(np.flatnonzero(np.diff(starts) * 256 > n_rows).max(initial=-1)) + 1
    affordable = _BIT_SET_BYTES // max(1, 8 * words)
    dense = min(dense, affordable // 2)
    levels = min(longest, 256, affordable // max(1, dense))
    holds = np.zeros((dense, 64 * words), np.bool_)
    owners = np.repeat(np.arange(dense), np.diff(starts[: dense + 1]))
    holds[owners, occurrences[: starts[dense]]] = True
    bit_sets = np.packbits(holds, axis=1, bitorder="little").view("<i8")
    free = np.repeat(bit_sets.reshape(dense, 1, words), levels, axis=1)
    return Index(
        database.indptr,
        database.items,
        np.zeros(len(database.items), np.uint8),
        starts,
        occurrences,
        free,
    )


def _standard_table(database: Database) -> Table:
    """Singletons only."""
    supports, n_rows = database.supports, len(database.weights)
    n_items = len(supports)
    entries = np.zeros(n_items, ENTRY)
    entries["start"], entries["stop"] = np.arange(n_items), np.arange(n_items) + 1
    entries["support"] = entries["usage"] = entries["drift"] = supports
    entries["standard_bits"] = np.log2(max(1, supports.sum()) / np.maximum(supports, 1))
    rows = np.zeros(n_rows, ROW)
    rows["weight"], rows["entries"] = database.weights, np.diff(database.indptr)
    masks, rows["mask"] = _share_bits(database)
    rows["cell"] = database.indptr[:-1]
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
        covers=database.items.copy(),
        logarithms=np.log2(np.maximum(usages, 1)),
    )


def _share_bits(database: Database) -> tuple[Array, Array]:
    """Give each item the lowest bit that no other item has in any of its rows.

    Returns the masks of the items and of the rows.
    """
    starts, occurrences = database.occurrences
    masks, taken = (
        np.zeros(len(database.names), np.int64),
        np.zeros(len(database.weights), np.int64),
    )
    for item in np.flatnonzero(np.diff(starts)):
        rows = occurrences[starts[item] : starts[item + 1]].astype(np.intp)
        near = int(np.bitwise_or.reduce(taken[rows]))
        masks[item] = ~near & (near + 1) & ~SPILLS or SPILLS
        taken[rows] |= masks[item]
    return masks, taken
