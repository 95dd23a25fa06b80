"""Change the table: accept the candidate just tried, then prune."""

import numpy as np

from oddone_krimp._layout import Index, Table, Trial
from oddone_krimp._native import Array, at, pasted, step, wide
from oddone_krimp._trials import (
    ANY_LEVEL,
    NEW,
    TIE,
    cover,
    find_rows,
    gain,
    items_of,
    order_key,
    precedes,
    record,
    usage,
)


@step
def _enter(table: Table, items: Array, support: int, count: int, trial: Trial) -> int:
    """Make a new entry of the candidate, and return its number."""
    totals = table.totals[0]
    number: int = totals.entries
    entry = table.entries[number]
    entry.start, entry.stop, entry.support = totals.members, totals.members + len(items), support
    table.keys[number] = order_key(len(items), support)
    for place in range(len(items)):
        table.members[entry.start + place] = items[place]
        table.masks[number] |= table.masks[items[place]]
        entry.standard_bits += table.entries[items[place]].standard_bits
    totals.entries += 1
    totals.members = entry.stop
    record(trial, number, count)
    return number


@step
def _relist(table: Table, entry: int, items: Array, n_rows: int, trial: Trial) -> None:
    """Put an entry in the lists of the rows that hold it or, if it was pruned, take it out."""
    lists, totals, key = table.lists, table.totals[0], table.keys[entry]
    for place in range(n_rows):
        row = table.rows[trial.rows[place]]
        trial.counts[0].work += 16 + row.count // 2
        if row.count == row.room:
            for position in range(row.count):
                lists[at(totals.lists + position)] = lists[at(row.start + position)]
            row.start, row.room = totals.lists, 2 * row.room
            totals.lists += row.room
        if table.entries[entry].support:
            position, stop = row.start, row.start + row.count
            while position < stop and precedes(table, wide(lists[at(position)]), key, items):
                position += 1
            carried = np.uint32(entry)
            for later in range(position, stop + 1):
                lists[at(later)], carried = carried, lists[at(later)]
            row.count += 1
        else:
            kept = row.start
            for position in range(row.start, row.start + row.count):
                other = lists[at(position)]
                lists[at(kept)] = other
                kept += other != entry
            row.count -= 1


@step
def _recover(index: Index, table: Table, trial: Trial) -> None:
    """Cover afresh the rows that the trial changed, and bring the index up to date with them."""
    free, claims, counts = index.free, trial.claims, trial.counts[0]
    for place in range(counts.rows):
        number = wide(trial.rows[place])
        row = table.rows[at(number)]
        counts.covers += 1
        size = row.patterns = cover(table, number, 0, NEW, trial)
        # Claims later than this cover's tell the level of each item that a pattern took.
        base = counts.covers
        for chosen in range(size):
            table.covers[at(row.cell + chosen)] = trial.spare[chosen]
            entry = table.entries[trial.spare[chosen]]
            for member in range(entry.start, entry.stop):
                claims[table.members[at(member)]] = base + entry.stop - entry.start
        for cell in range(row.cell, index.indptr[number + 1]):
            item = index.items[at(cell)]
            length = max(claims[item] - base, 1)
            claims[item] = 0
            if length == 1:
                table.covers[at(row.cell + size)] = item
                size += 1
            old, new = wide(index.levels[at(cell)]), min(length, free.shape[1]) - 1
            if old != new and item < len(free):
                for level in range(min(old, new), max(old, new)):
                    free[item, at(level), at(number >> 6)] ^= wide(1) << (number & 63)
                index.levels[at(cell)] = new
        row.entries = size
        counts.work += 4 * (index.indptr[number + 1] - row.cell)


@step
def doubt(table: Table, doubted: Array, number: int) -> None:
    """Put an entry up for pruning, unless it is a singleton, gone or up already."""
    entry, totals = table.entries[number], table.totals[0]
    if (entry.stop - entry.start > 1) & (entry.support > 0) & (entry.doubted == 0):
        entry.doubted = 1
        doubted[totals.doubted] = number
        totals.doubted += 1


@step
def _recount(table: Table, doubted: Array, trial: Trial) -> None:
    """Apply the trial's changes of usage, and doubt the patterns whose usage falls."""
    totals = table.totals[0]
    for place in range(trial.counts[0].changed):
        number = trial.changed[place]
        entry, change = table.entries[number], trial.changes[number] >> 1
        totals.usage += change
        totals.in_use += int(entry.usage + change > 0) - int(entry.usage > 0)
        entry.usage += change
        entry.drift += abs(change)
        if change < 0:
            doubt(table, doubted, number)


@step
def _least_used(table: Table, doubted: Array) -> int:
    """Take the doubted pattern of least usage; of equals, the latest."""
    totals, entries = table.totals[0], table.entries
    best = 0
    for place in range(1, totals.doubted):
        entry, rival = doubted[place], doubted[best]
        if 2 * (entries[entry].usage - entries[rival].usage) < (entry > rival):
            best = place
    least: int = doubted[best]
    totals.doubted -= 1
    doubted[best] = doubted[totals.doubted]
    entries[least].doubted = 0
    return least


@pasted
def prune(index: Index, table: Table, doubted: Array, trial: Trial) -> int:
    """Try the doubted patterns until one saves no bits. Returns it, or NEW if none is left."""
    pruned = NEW
    while table.totals[0].doubted and pruned == NEW:
        entry = _least_used(table, doubted)
        items = items_of(table, entry)
        n_rows = find_rows(index, items, len(items) - 1, trial)
        usage(table, items, table.keys[entry], entry, n_rows, trial)
        if gain(table, items, 0, trial) > -TIE:
            table.entries[entry].support = 0
            pruned = entry
    return pruned


@pasted
def accept(
    index: Index,
    table: Table,
    doubted: Array,
    candidate: Array,
    support: int,
    count: int,
    trial: Trial,
    second: Trial,
) -> None:
    """Add the candidate just tried, whose usage is `count`, and prune."""
    entry = _enter(table, candidate, support, count, trial)
    while entry != NEW:
        items = items_of(table, entry)
        _relist(table, entry, items, find_rows(index, items, ANY_LEVEL, second), second)
        _recover(index, table, trial)
        _recount(table, doubted, trial)
        entry = prune(index, table, doubted, trial)
