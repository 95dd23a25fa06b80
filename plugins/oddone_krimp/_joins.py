"""Slim's candidates: pairs of entries that are used together, in a heap by estimated gain."""

import numpy as np

from oddone_krimp._native import Array, at, inlined, step, view
from oddone_krimp._state import Covers, Index, Table, Trial
from oddone_krimp._trials import (
    entry_bits,
    find_rows,
    forget,
    items_of,
    record,
    shared_bits,
)

JOIN = np.dtype([("gain", np.float64), ("x", np.int32), ("y", np.int32), ("made", np.int64)])
QUEUE = np.dtype([(name, np.int64) for name in ("size", "clock", "scanned", "thorough")])


@inlined
def push(heap: Array, queue: Array, gain: float, x: int, y: int, made: int) -> None:
    place = queue[0].size
    queue[0].size += 1
    while place and heap[at((place - 1) >> 1)].gain < gain:
        heap[at(place)] = heap[at((place - 1) >> 1)]
        place = (place - 1) >> 1
    join = heap[at(place)]
    join.gain, join.x, join.y, join.made = gain, x, y, made


@inlined
def pop(heap: Array, queue: Array) -> tuple[int, int, int]:
    x, y, made = np.int64(heap[0].x), np.int64(heap[0].y), heap[0].made
    queue[0].size -= 1
    size, place = queue[0].size, 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += heap[at(child + 1)].gain > heap[at(child)].gain
        if heap[at(child)].gain <= heap[at(size)].gain:
            break
        heap[at(place)] = heap[at(child)]
        place = child
    heap[at(place)] = heap[at(size)]
    return x, y, made


@inlined
def estimate(table: Table, x: int, y: int, z: int) -> float:
    """The bits saved if x and y give their joint usage z to their union, and nothing else moves."""
    totals, first, second = table.totals[0], table.entries[x], table.entries[y]
    in_use = totals.in_use + 1 - (first.usage == z) - (second.usage == z)
    return (
        shared_bits(table, totals.usage, totals.in_use)
        - shared_bits(table, totals.usage - z, in_use)
        + entry_bits(table, first.usage, first.standard_bits)
        - entry_bits(table, first.usage - z, first.standard_bits)
        + entry_bits(table, second.usage, second.standard_bits)
        - entry_bits(table, second.usage - z, second.standard_bits)
        - entry_bits(table, z, first.standard_bits + second.standard_bits)
    )


@view
def cover_of(index: Index, table: Table, covers: Covers, row: int) -> Array:
    return covers.entries[index.indptr[row] : index.indptr[row] + table.rows[row].covered_by]


@inlined
def holds(cover: Array, entry: int) -> bool:
    found = False
    for place in range(len(cover)):
        found |= cover[place] == entry
    return found


@step
def propose(
    index: Index, table: Table, covers: Covers, x: int, heap: Array, queue: Array, trial: Trial
) -> None:
    """Count the joint usage of x with every other entry, and queue the joins that promise a gain.

    They supersede all earlier joins of x, the rejected ones too.
    """
    items = items_of(table, x)
    forget(trial)
    for place in range(find_rows(index, items, len(items) - 1, trial)):
        row = trial.rows[place]
        cover = cover_of(index, table, covers, row)
        trial.counts[0].work += 8 + 2 * len(cover)
        if holds(cover, x):
            for other in range(len(cover)):
                record(trial, cover[other], table.rows[row].weight)
    queue[0].clock += 1
    table.entries[x].estimated, table.entries[x].drift = queue[0].clock, 0
    trial.counts[0].work += 16 * trial.counts[0].changed
    for place in range(trial.counts[0].changed):
        y = np.int64(trial.changed[place])
        if y != x:
            gain = estimate(table, x, y, trial.changes[y] >> 1)
            if gain > 0:
                push(heap, queue, gain, x, y, queue[0].clock)
