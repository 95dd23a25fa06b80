"""What one pattern is worth: the bits that the table saves with it, against without it.

The same trial judges a candidate and a pattern that might be pruned. It only reads the table, so
several threads may run trials at once.
"""

import math

from oddone_krimp._native import Array, at, inlined, lowest_bit, step, view
from oddone_krimp._state import SPILLS, Index, Table, Trial

TIE = 1e-6
"""Totals closer than this many bits are equal but for rounding."""
NEW = -1
"""The entry number of a pattern that is not in the table."""
ANY_LEVEL = 1 << 30

WITH, WITHOUT = 0, 1


@view
def items_of(table: Table, entry: int) -> Array:
    start = table.entries[entry].start
    return table.members[start : start + table.entries[entry].length]


@inlined
def order_key(length: int, support: int) -> int:
    return length << 40 | support


@inlined
def precedes(table: Table, entry: int, key: int, items: Array) -> bool:
    """The cover order: longer first, then more frequent, then lexicographic."""
    if table.keys[entry] != key:
        return bool(table.keys[entry] > key)
    start = table.entries[entry].start
    for place in range(len(items)):
        if table.members[at(start + place)] != items[place]:
            return bool(table.members[at(start + place)] < items[place])
    return False


@inlined
def log2(table: Table, usage: int) -> float:
    """log2 of a usage, and 0 for none."""
    return table.logarithms[at(usage)] if usage < len(table.logarithms) else math.log2(usage)


@step
def find_rows(index: Index, items: Array, level: int, trial: Trial) -> int:
    """List in `trial.rows` the rows that hold the items, and return their number.

    Rows where an entry of more than level + 1 items covers one of them are mostly left out.
    """
    free, words, rows = index.free, trial.words, trial.rows
    level = at(min(level, free.shape[1] - 1))
    rarest = items[len(items) - 1]
    n = 0
    if rarest < len(free):
        for word in range(len(words)):
            words[word] = free[rarest, level, word] & free[items[0], level, word]
        for place in range(1, len(items) - 1):
            item = items[place]
            for word in range(len(words)):
                words[word] &= free[item, level, word]
        for word in range(len(words)):
            bits = words[word]
            while bits:
                rows[at(n)] = 64 * word + lowest_bit(bits)
                n += 1
                bits &= bits - 1
        trial.counts[0].work += len(words) * len(items) // 8 + n
        return n
    for occurrence in range(index.starts[rarest], index.starts[rarest + 1]):
        row = index.occurrences[at(occurrence)]
        cell, holds = index.indptr[row], True
        for place in range(len(items) - 1):
            item = items[place]
            if item < len(free):
                holds = free[item, level, row >> 6] >> (row & 63) & 1 != 0
            else:
                while index.items[at(cell)] < item:
                    cell += 1
                holds = index.items[at(cell)] == item
            if not holds:
                break
        rows[at(n)] = row
        n += holds
    trial.counts[0].work += 4 * (index.starts[rarest + 1] - index.starts[rarest])
    return n


@inlined
def claim(items: Array, trial: Trial, side: int, cover: int) -> bool:
    """Claim the items by name for one side's cover, unless one of them is claimed already."""
    for place in range(len(items)):
        if trial.claims[side, items[place]] == cover:
            return False
    for place in range(len(items)):
        trial.claims[side, items[place]] = cover
    return True


@inlined
def record(trial: Trial, entry: int, change: int) -> None:
    """Add to an entry's change of usage."""
    counts = trial.counts[0]
    trial.changed[at(counts.changed)] = entry
    counts.changed += ~trial.changes[entry] & 1
    trial.changes[entry] = (trial.changes[entry] | 1) + 2 * change


@inlined
def forget(trial: Trial) -> None:
    """Clear the recorded changes."""
    for place in range(trial.counts[0].changed):
        trial.changes[trial.changed[place]] = 0
    trial.counts[0].changed = 0


@step
def usage(table: Table, items: Array, key: int, own: int, n_rows: int, trial: Trial) -> int:
    """Cover the listed rows with the pattern and without it, and return its usage.

    The trial keeps the rows that use it, and every other entry's usage with it less that without.
    """
    masks, lists, counts = table.masks, table.lists, trial.counts[0]
    pattern = 0
    for place in range(len(items)):
        pattern |= masks[items[place]]
    forget(trial)
    total = n_used = work = 0
    for place in range(n_rows):
        row = table.rows[trial.rows[place]]
        position, stop, weight = row.start, row.start + row.count, row.weight
        cover = counts.covers + place + 1
        # The two covers agree on all that precedes the pattern.
        without = 0
        while position < stop and precedes(table, lists[at(position)], key, items):
            entry = lists[at(position)]
            mask = masks[entry]
            position += 1
            if mask & SPILLS:
                if not mask & without and claim(items_of(table, entry), trial, WITH, cover):
                    claim(items_of(table, entry), trial, WITHOUT, cover)
                    without |= mask & ~SPILLS
            else:
                without |= 0 if mask & without else mask
        work += 8 + row.count
        if pattern & without or (pattern & SPILLS and not claim(items, trial, WITH, cover)):
            continue
        total += weight
        trial.rows[at(n_used)] = trial.rows[place]
        n_used += 1
        with_it = without | pattern & ~SPILLS
        for later in range(position + (own != NEW), stop):
            entry = lists[at(later)]
            mask = masks[entry]
            if mask & with_it & without:
                continue
            gains, loses = not mask & with_it, not mask & without
            if mask & SPILLS:
                gains = gains and claim(items_of(table, entry), trial, WITH, cover)
                loses = loses and claim(items_of(table, entry), trial, WITHOUT, cover)
            with_it |= mask & ~SPILLS if gains else 0
            without |= mask & ~SPILLS if loses else 0
            if gains != loses:
                record(trial, entry, weight if gains else -weight)
    counts.rows = n_used
    counts.covers += n_rows
    counts.work += work
    # Singletons cover whatever the patterns leave.
    for place in range(counts.changed):
        entry = trial.changed[place]
        change, members = trial.changes[entry] >> 1, items_of(table, entry)
        for member in range(len(members)):
            record(trial, members[member], -change)
    for place in range(len(items)):
        record(trial, items[place], -total)
    return total


@inlined
def standard_bits(table: Table, items: Array) -> float:
    bits = 0.0
    for place in range(len(items)):
        bits += table.entries[items[place]].standard_bits
    return bits


@inlined
def entry_bits(table: Table, count: int, standard: float) -> float:
    """An entry's own part of the total: L(X | ST) - (u + 1) log u, or nothing if it is unused."""
    return standard - (count * table.totals[0].unit + 1) * log2(table, count) if count else 0.0


@inlined
def shared_bits(table: Table, total: int, in_use: int) -> float:
    """The rest of the total: (s + n) log s, for n entries in use whose usages sum to s."""
    return (total * table.totals[0].unit + in_use) * math.log2(max(total, 1))


@step
def gain(table: Table, items: Array, count: int, sign: int, trial: Trial) -> float:
    """The bits saved by adding (sign 1) or removing (-1) the pattern just tried, of this usage."""
    totals = table.totals[0]
    total, in_use = totals.usage + sign * count, totals.in_use + sign * (count > 0)
    saved = -sign * entry_bits(table, count, standard_bits(table, items))
    for place in range(trial.counts[0].changed):
        entry = table.entries[trial.changed[place]]
        after = entry.usage + sign * (trial.changes[trial.changed[place]] >> 1)
        saved += entry_bits(table, entry.usage, entry.standard_bits)
        saved -= entry_bits(table, after, entry.standard_bits)
        total += after - entry.usage
        in_use += (after > 0) - (entry.usage > 0)
    trial.counts[0].work += 8 * trial.counts[0].changed
    before = shared_bits(table, totals.usage, totals.in_use)
    return saved + before - shared_bits(table, total, in_use)
