"""Change the table: accept the pattern just tried, then prune."""

from oddone_krimp._native import Array, at, inlined, step
from oddone_krimp._state import SPILLS, Covers, Index, Table, Trial
from oddone_krimp._trials import (
    ANY_LEVEL,
    TIE,
    WITH,
    claim,
    find_rows,
    gain,
    items_of,
    order_key,
    precedes,
    record,
    standard_bits,
    usage,
)

_LENGTHS = 2


@inlined
def _cover(index: Index, table: Table, covers: Covers, number: int, trial: Trial) -> None:
    """Cover one row afresh, and bring the index up to date with it."""
    row, first, free = table.rows[number], index.indptr[number], index.free
    trial.counts[0].covers += 1
    cover, lengths = trial.counts[0].covers, trial.claims[_LENGTHS]
    size = covered = 0
    for position in range(row.start, row.start + row.count):
        entry = table.lists[at(position)]
        if not table.masks[entry] & covered and claim(items_of(table, entry), trial, WITH, cover):
            covered |= table.masks[entry] & ~SPILLS
            covers.entries[at(first + size)] = entry
            size += 1
            items = items_of(table, entry)
            for place in range(len(items)):
                lengths[items[place]] = len(items)
    for cell in range(first, index.indptr[number + 1]):
        item = index.items[at(cell)]
        if trial.claims[WITH, item] != cover:
            covers.entries[at(first + size)] = item
            size += 1
            lengths[item] = 1
        old, new = int(covers.levels[at(cell)]), min(lengths[item], free.shape[1]) - 1
        if item < len(free):
            for level in range(min(old, new), max(old, new)):
                free[item, at(level), number >> 6] ^= 1 << (number & 63)
            covers.levels[at(cell)] = new
    row.covered_by = size
    trial.counts[0].work += row.count + 4 * (index.indptr[number + 1] - first)


@inlined
def _insert(table: Table, number: int, entry: int, items: Array) -> None:
    row, lists, totals = table.rows[number], table.lists, table.totals[0]
    if row.count == row.room:
        for place in range(row.count):
            lists[at(totals.lists + place)] = lists[at(row.start + place)]
        row.start, row.room = totals.lists, 2 * row.room
        totals.lists += row.room
    position, key = row.start + row.count, table.keys[entry]
    while position > row.start and not precedes(table, lists[at(position - 1)], key, items):
        lists[at(position)] = lists[at(position - 1)]
        position -= 1
    lists[at(position)] = entry
    row.count += 1


@inlined
def _delete(table: Table, number: int, entry: int) -> None:
    row, lists = table.rows[number], table.lists
    kept = row.start
    for position in range(row.start, row.start + row.count):
        other = lists[at(position)]
        lists[at(kept)] = other
        kept += other != entry
    row.count -= 1


@step
def _apply(
    index: Index, table: Table, covers: Covers, own: int, sign: int, trial: Trial, spare: Trial
) -> None:
    """Make the trial of this entry come true: add it (sign 1) or remove it (-1)."""
    totals, items = table.totals[0], items_of(table, own)
    for place in range(find_rows(index, items, ANY_LEVEL + sign, spare)):
        if sign > 0:
            _insert(table, spare.rows[place], own, items)
        else:
            _delete(table, spare.rows[place], own)
        trial.counts[0].work += 8 + table.rows[spare.rows[place]].count
    for place in range(trial.counts[0].rows):
        _cover(index, table, covers, trial.rows[place], trial)
    for place in range(trial.counts[0].changed):
        number = trial.changed[place]
        entry, change = table.entries[number], sign * (trial.changes[number] >> 1)
        totals.usage += change
        totals.in_use += (entry.usage + change > 0) - (entry.usage > 0)
        entry.usage += change
        entry.drift += abs(change)
        if change < 0 and entry.length > 1 and number != own and not entry.doubted:
            entry.doubted = 1
            covers.doubted[totals.doubted] = number
            totals.doubted += 1


@inlined
def _least_used(table: Table, covers: Covers) -> int:
    """Take the doubted pattern of least usage; of equals, the last in cover order."""
    totals, doubted = table.totals[0], covers.doubted
    best = 0
    for place in range(1, totals.doubted):
        entry, rival = doubted[place], doubted[best]
        excess = table.entries[entry].usage - table.entries[rival].usage
        if excess < 0 or (
            excess == 0 and precedes(table, rival, table.keys[entry], items_of(table, entry))
        ):
            best = place
    least = int(doubted[best])
    totals.doubted -= 1
    doubted[best] = doubted[totals.doubted]
    table.entries[least].doubted = 0
    return least


@inlined
def prune(index: Index, table: Table, covers: Covers, trial: Trial, spare: Trial) -> None:
    """Reconsider the patterns whose usage fell, and drop each that saves no bits."""
    while table.totals[0].doubted:
        entry = _least_used(table, covers)
        items = items_of(table, entry)
        n_rows = find_rows(index, items, len(items) - 1, trial)
        count = usage(table, items, table.keys[entry], entry, n_rows, trial)
        if gain(table, items, count, -1, trial) > -TIE:
            record(trial, entry, count)
            _apply(index, table, covers, entry, -1, trial, spare)
            table.entries[entry].support = 0


@step
def accept(
    index: Index,
    table: Table,
    covers: Covers,
    items: Array,
    support: int,
    count: int,
    trial: Trial,
    spare: Trial,
) -> None:
    """Add the candidate just tried, whose usage is `count`, and prune."""
    totals = table.totals[0]
    number = totals.entries
    entry = table.entries[number]
    entry.start, entry.length, entry.support = totals.members, len(items), support
    entry.standard_bits = standard_bits(table, items)
    table.keys[number] = order_key(len(items), support)
    for place in range(len(items)):
        table.members[entry.start + place] = items[place]
        table.masks[number] |= table.masks[items[place]]
    totals.entries += 1
    totals.members += len(items)
    record(trial, number, count)
    _apply(index, table, covers, number, 1, trial, spare)
    prune(index, table, covers, trial, spare)
