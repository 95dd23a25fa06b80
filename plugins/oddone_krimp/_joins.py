"""Slim's candidates: pairs of entries that are used together, in a heap by estimated gain."""

from typing import Any

import numpy as np

from oddone.jit import compiled
from oddone_krimp._layout import Table, Trial
from oddone_krimp._native import Array, at, fields, inlined, step, wide
from oddone_krimp._trials import entry_bits, forget, record, shared_bits

JOIN = fields(("gain", np.float64), ("x", np.int32), ("y", np.int32), ("made", np.int64))
QUEUE = fields(
    ("joins", np.int64),  # How many the heap holds.
    ("clock", np.int64),  # Counts the calls of `propose`.
    ("scanned", np.int64),  # How many entries have been checked since the table changed,
    ("thorough", np.int64),  # and whether the least drift made one stale.
    ("reviewed", np.int64),  # The pattern last put up for review.
)

_MOST_JOINS = 500_000
"""Long rows give a join for every pair of items. Only so many of the best wait for their trial."""
_STALE = 2
"""An entry's joins are estimated again once its usage has drifted by one part in so many.

Doing so sooner compresses no better, since each join is checked again before it is tried.
"""


@inlined
def _ahead(gain: float, x: int, y: int, rival: Any) -> bool:
    """Higher gain first, then older entries, so that the heap's layout never decides a tie."""
    if gain != rival.gain:
        return bool(gain > rival.gain)
    return bool((wide(x) << 32 | y) < (wide(rival.x) << 32 | rival.y))


@step
def push(heap: Array, queue: Array, gain: float, x: int, y: int, made: int) -> None:
    place = queue[0].joins
    queue[0].joins += 1
    while place and _ahead(gain, x, y, heap[at((place - 1) >> 1)]):
        heap[at(place)] = heap[at((place - 1) >> 1)]
        place = (place - 1) >> 1
    join = heap[at(place)]
    join.gain, join.x, join.y, join.made = gain, x, y, made


@step
def pop(heap: Array, queue: Array) -> tuple[int, int, int]:
    x, y, made = wide(heap[0].x), wide(heap[0].y), heap[0].made
    queue[0].joins -= 1
    size, place = queue[0].joins, 0
    last = heap[at(size)]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        right = heap[at(child + 1)]
        child += _ahead(right.gain, wide(right.x), wide(right.y), heap[at(child)])
        if _ahead(last.gain, wide(last.x), wide(last.y), heap[at(child)]):
            break
        heap[at(place)] = heap[at(child)]
        place = child
    heap[at(place)] = last
    return x, y, made


@step
def best_gain(heap: Array, queue: Array, entries: Array) -> float:
    """The highest estimate that still stands, or 0. Discards the superseded joins above it.

    `with_room` discards them too, whenever the heap is full. If they counted as rivals until then,
    the search would depend on the heap's size.
    """
    while queue[0].joins:
        top = heap[0]
        x, y = entries[at(top.x)], entries[at(top.y)]
        if max(x.estimated, y.estimated) <= top.made:
            return float(top.gain)
        pop(heap, queue)
    return 0.0


def with_room(heap: Array, queue: Array, entries: Array) -> Array:
    """The heap or, when it is nearly full, a roomier one with the best joins not superseded."""
    size = queue[0].joins
    if size + len(entries) <= len(heap):
        return heap
    joins, estimated = heap[:size], entries["estimated"]
    kept = np.flatnonzero(np.maximum(estimated[joins["x"]], estimated[joins["y"]]) <= joins["made"])
    if len(kept) > _MOST_JOINS:
        kept = kept[np.argpartition(-joins["gain"][kept], _MOST_JOINS)[:_MOST_JOINS]]
    larger, queue[0].joins = np.empty(2 * len(kept) + 16 * len(entries), JOIN), 0
    _refill(larger, queue, heap, kept)
    return larger


@compiled
def _refill(heap: Array, queue: Array, joins: Array, kept: Array) -> None:
    for place in kept:
        join = joins[place]
        push(heap, queue, join.gain, wide(join.x), wide(join.y), join.made)


@step
def next_stale(entries: Array, n_entries: int, queue: Array) -> int:
    """The next entry whose joins need estimating, or `n_entries`."""
    cursor = queue[0]
    number: int = cursor.scanned
    while number < n_entries:
        entry = entries[at(number)]
        if 0 < entry.usage <= entry.drift * (entry.usage if cursor.thorough else _STALE):
            break
        number += 1
    cursor.scanned = number
    return number


@step
def estimate(table: Table, x: int, y: int, z: int) -> float:
    """The bits saved if x and y give their joint usage z to their union, and nothing else moves.

    Spelling out the union in the table is left for the trial to charge. A long pattern often takes
    more rows than z, and charging for it here would keep it from being tried. Nor is a parent that
    falls out of use credited with its spelling: those items only move into the union's.
    """
    if z == 0:
        return 0.0
    totals, logarithms = table.totals[0], table.logarithms
    unit, in_use = totals.unit, totals.in_use + 1
    saved = -entry_bits(logarithms, unit, z, 0.0)
    for parent in (x, y):
        entry = table.entries[at(parent)]
        saved += entry_bits(logarithms, unit, entry.usage, 0.0)
        saved -= entry_bits(logarithms, unit, entry.usage - z, 0.0)
        in_use -= entry.usage == z
    before = shared_bits(unit, totals.usage, totals.in_use)
    return saved + before - shared_bits(unit, totals.usage - z, in_use)


@inlined
def _uses(table: Table, number: int, entry: int) -> bool:
    """Whether a row's cover has the entry. Its singletons follow its patterns, ascending."""
    row = table.rows[at(number)]
    cell, size = row.cell + row.patterns, wide(row.entries - row.patterns)
    if table.keys[at(entry)]:
        cell = row.cell
        while cell < row.cell + row.patterns - 1 and table.covers[at(cell)] != entry:
            cell += 1
        size = 1
    while size > 1:
        cell += (size >> 1) * (table.covers[at(cell + (size >> 1))] <= entry)
        size -= size >> 1
    return bool(size and table.covers[at(cell)] == entry)


@step
def count_partners(table: Table, x: int, y: int, n_rows: int, trial: Trial) -> None:
    """Record x's joint usage in the listed rows with y or, if y is x, with every entry."""
    forget(trial)
    trial.counts[0].work += 12 * n_rows
    for place in range(n_rows):
        number = wide(trial.rows[place])
        row = table.rows[at(number)]
        if not _uses(table, number, x):
            continue
        if x == y:
            trial.counts[0].work += 2 * row.entries
            for cell in range(row.cell, row.cell + row.entries):
                record(trial, wide(table.covers[at(cell)]), row.weight)
        elif _uses(table, number, y):
            record(trial, y, row.weight)


@step
def propose(table: Table, x: int, heap: Array, queue: Array, trial: Trial) -> None:
    """Queue the joins of x with its counted partners, if they promise a gain.

    They supersede all earlier joins of x, the rejected ones too.
    """
    queue[0].clock += 1
    table.entries[x].estimated, table.entries[x].drift = queue[0].clock, 0
    trial.counts[0].work += 16 * trial.counts[0].changed
    for place in range(trial.counts[0].changed):
        y = trial.changed[place]
        if y != x:
            gain = estimate(table, x, y, trial.changes[y] >> 1)
            if gain > 0:
                push(heap, queue, gain, x, y, queue[0].clock)
