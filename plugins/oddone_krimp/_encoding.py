"""Encode rows with a finished code table, 64 at a time: each row is one bit of a word."""

import numpy as np

from oddone.contracts import FloatArray
from oddone.jit import compiled
from oddone_krimp._native import Array, at, lowest_bit, wide


@compiled
def cover(free: Array, starts: Array, members: Array, used: Array) -> None:
    """Give each pattern in turn the rows in which all its items are still free.

    `free[i]` comes in as the rows that hold item i, and leaves as those that need its singleton.
    """
    for pattern in range(len(used)):
        start, stop = starts[pattern], starts[pattern + 1]
        rows = free[members[at(start)]] & free[members[at(start + 1)]]
        position = start + 2
        while rows and position < stop:
            rows &= free[members[at(position)]]
            position += 1
        used[pattern] = rows
        if rows:
            for position in range(start, stop):
                free[members[at(position)]] ^= rows


@compiled
def _add_lengths(
    indptr: Array,
    items: Array,
    starts: Array,
    members: Array,
    pattern_bits: Array,
    item_bits: Array,
    free: Array,
    used: Array,
    lengths: Array,
) -> None:
    for first in range(0, len(lengths), 64):
        last = min(first + 64, len(lengths))
        for row in range(first, last):
            for cell in range(indptr[row], indptr[row + 1]):
                free[at(items[at(cell)])] |= wide(1) << (row - first)
        cover(free, starts, members, used)
        for pattern in range(len(used)):
            rows = used[pattern]
            while rows:
                lengths[at(first + lowest_bit(rows))] += pattern_bits[pattern]
                rows &= rows - 1
        for row in range(first, last):
            length = lengths[row]
            for cell in range(indptr[row], indptr[row + 1]):
                item = at(items[at(cell)])
                length += item_bits[item] * (free[item] >> (row - first) & 1)
                free[item] &= ~(wide(1) << (row - first))
            lengths[row] = length


def encoded_lengths(
    indptr: Array, items: Array, starts: Array, members: Array, bits: Array, item_bits: Array
) -> FloatArray:
    """L(t | CT) for each row t: the sum of the code lengths in its cover."""
    free, used = np.zeros(len(item_bits), np.int64), np.empty(len(starts) - 1, np.int64)
    lengths = np.zeros(len(indptr) - 1)
    _add_lengths(indptr, items, starts, members, bits, item_bits, free, used, lengths)
    return lengths
