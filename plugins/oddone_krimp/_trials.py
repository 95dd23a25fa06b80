"""What a change of the table is worth: adding a candidate, or removing a pattern.

A trial covers only the rows that would change, and only reads the table, so several threads may
run trials at once.
"""

import math

from oddone_krimp._layout import SPILLS, Index, Table, Trial
from oddone_krimp._native import Array, at, inlined, lowest_bit, pasted, step, wide

TIE = 1e-6
"""Totals closer than this many bits are equal but for rounding."""
NEW = -1
"""The entry number of a pattern that is not in the table."""
ANY_LEVEL = 1 << 30


@pasted
def items_of(table: Table, entry: int) -> Array:
    return table.members[table.entries[entry].start : table.entries[entry].stop]


@inlined
def order_key(length: int, support: int) -> int:
    return length << 40 | support


@inlined
def precedes(table: Table, entry: int, key: int, items: Array) -> bool:
    """The cover order: longer first, then more frequent, then lexicographic."""
    if table.keys[at(entry)] != key:
        return bool(table.keys[at(entry)] > key)
    start = table.entries[entry].start
    for place in range(len(items)):
        if table.members[start + place] != items[place]:
            return bool(table.members[start + place] < items[place])
    return False


@step
def find_rows(index: Index, items: Array, level: int, trial: Trial) -> int:
    """List in `trial.rows` the rows that hold the items, and return their number.

    Rows where an entry of more than level + 1 items covers one of them are mostly left out.
    """
    free, words, rows = index.free, trial.words, trial.rows
    level = at(min(level, free.shape[1] - 1))
    rarest = items[-1]
    n = 0
    if rarest < len(free):
        # Four items a pass, the rarest first; often no row is left before the last.
        for place in range(len(items) - 1, -1, -4):
            a, b = items[place], items[max(place - 1, 0)]
            c, d = items[max(place - 2, 0)], items[max(place - 3, 0)]
            first_pass, left = -wide(a == rarest), 0
            for word in range(len(words)):
                bits = free[a, level, word] & free[b, level, word] & (words[word] | first_pass)
                bits &= free[c, level, word] & free[d, level, word]
                words[word] = bits
                left |= bits
            trial.counts[0].work += len(words) // 2
            if not left:
                return 0
        for word in range(len(words)):
            bits = words[word]
            while bits:
                rows[at(n)] = 64 * word + lowest_bit(bits)
                n += 1
                bits &= bits - 1
        trial.counts[0].work += len(words) // 2 + n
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
def claim(members: Array, start: int, stop: int, claims: Array, cover: int) -> bool:
    """Claim some items by name for a cover, unless it has claimed one of them already."""
    for place in range(start, stop):
        if claims[members[at(place)]] == cover:
            return False
    for place in range(start, stop):
        claims[members[at(place)]] = cover
    return True


@inlined
def record(trial: Trial, entry: int, change: int) -> None:
    """Add to an entry's change of usage."""
    counts, before = trial.counts[0], trial.changes[at(entry)]
    trial.changed[at(counts.changed)] = entry
    counts.changed += ~before & 1
    trial.changes[at(entry)] = (before | 1) + 2 * change


@inlined
def forget(trial: Trial) -> None:
    """Clear the recorded changes."""
    for place in range(trial.counts[0].changed):
        trial.changes[at(trial.changed[place])] = 0
    trial.counts[0].changed = 0


@inlined
def cover(table: Table, number: int, covered: int, without: int, trial: Trial) -> int:
    """Cover the rest of a row greedily. Lists the patterns in `trial.spare`, and counts them."""
    row, masks, chosen = table.rows[at(number)], table.masks, trial.spare
    rest = row.mask & ~covered
    if not rest & (rest - 1 | SPILLS):
        return 0  # No two items are left.
    # Most of the row's patterns overlap what is covered already; sifting them needs no branch.
    n_free = 0
    for position in range(row.start, row.start + row.count):
        entry = table.lists[at(position)]
        chosen[at(n_free)] = entry
        n_free += not masks[entry] & covered
    n = 0
    for place in range(n_free):
        entry = chosen[place]
        mask = masks[entry]
        fits = (mask & covered == 0) & (entry != without)
        if mask & SPILLS and fits:
            start, stop = table.entries[entry].start, table.entries[entry].stop
            fits = claim(table.members, start, stop, trial.claims, trial.counts[0].covers)
        chosen[at(n)] = entry
        n += fits
        covered |= mask & ~SPILLS & -wide(fits)
    trial.counts[0].work += row.count
    return n


@step
def usage(table: Table, items: Array, key: int, own: int, n_rows: int, trial: Trial) -> int:
    """Add a pattern to the covers of the listed rows or, if it is entry `own`, take it out.

    Returns the usage of a new pattern. The trial keeps the rows that change, and the changes of
    the entries' usages.
    """
    masks, counts, adding = table.masks, trial.counts[0], own == NEW
    pattern = 0
    for place in range(len(items)):
        pattern |= masks[items[place]]
    forget(trial)
    total = counts.rows = 0
    for place in range(n_rows):
        number = wide(trial.rows[place])
        row = table.rows[at(number)]
        cell, stop, weight = row.cell, row.cell + row.patterns, row.weight
        counts.covers += 1
        # What precedes the pattern stays as it is.
        covered = 0
        while cell < stop:
            entry = wide(table.covers[at(cell)])
            if not precedes(table, entry, key, items):
                break
            if masks[at(entry)] & SPILLS:
                first, last = table.entries[entry].start, table.entries[entry].stop
                claim(table.members, first, last, trial.claims, counts.covers)
            covered |= masks[at(entry)] & ~SPILLS
            cell += 1
        if adding:
            if pattern & covered:
                continue
            if pattern & SPILLS and not claim(items, 0, len(items), trial.claims, counts.covers):
                continue
            covered |= pattern & ~SPILLS
            total += weight
        elif cell == stop or table.covers[at(cell)] != own:
            continue
        trial.rows[at(counts.rows)] = number
        counts.rows += 1
        for old in range(cell, stop):
            record(trial, wide(table.covers[at(old)]), -weight)
        for new in range(cover(table, number, covered, own, trial)):
            record(trial, wide(trial.spare[new]), weight)
    # Singletons cover whatever the patterns leave.
    for place in range(counts.changed):
        entry = at(trial.changed[place])
        change = trial.changes[entry] >> 1
        if change:
            for member in range(table.entries[entry].start, table.entries[entry].stop):
                record(trial, wide(table.members[at(member)]), -change)
    for place in range(len(items)):
        record(trial, wide(items[place]), -total)
    counts.work += 4 * n_rows + 16 * counts.rows + 8 * counts.changed
    return total


@inlined
def entry_bits(logarithms: Array, unit: float, count: int, standard: float) -> float:
    """An entry's own part of the total: L(X | ST) - (u + 1) log u, or nothing if it is unused."""
    logarithm = logarithms[at(count)] if count < len(logarithms) else math.log2(count)
    return (standard - (count * unit + 1) * logarithm) * (count > 0)


@inlined
def shared_bits(unit: float, total: int, in_use: int) -> float:
    """The rest of the total: (s + n) log s, for n entries in use whose usages sum to s."""
    return (total * unit + in_use) * math.log2(total)


@step
def gain(table: Table, items: Array, count: int, trial: Trial) -> float:
    """The bits saved by the trial's changes, with a new pattern of these items and this usage."""
    totals, logarithms = table.totals[0], table.logarithms
    unit, total, in_use = totals.unit, totals.usage + count, totals.in_use + (count > 0)
    standard = 0.0
    for place in range(len(items)):
        standard += table.entries[items[place]].standard_bits
    saved = -entry_bits(logarithms, unit, count, standard)
    for place in range(trial.counts[0].changed):
        number = at(trial.changed[place])
        entry = table.entries[number]
        after = entry.usage + (trial.changes[number] >> 1)
        before = entry_bits(logarithms, unit, entry.usage, entry.standard_bits)
        saved += before - entry_bits(logarithms, unit, after, entry.standard_bits)
        total += after - entry.usage
        in_use += int(after > 0) - int(entry.usage > 0)
    return saved + shared_bits(unit, totals.usage, totals.in_use) - shared_bits(unit, total, in_use)
