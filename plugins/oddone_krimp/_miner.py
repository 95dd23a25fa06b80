"""Sets up LCM's search for each root, and drives it in short runs."""

from collections.abc import Iterator

import numpy as np

from oddone.jit import compiled
from oddone_krimp._database import Database
from oddone_krimp._lcm import Stack, search
from oddone_krimp._native import Array, at, wide

_ITEMS_PER_CALL = 1 << 19


@compiled
def _survey(
    indptr: Array,
    items: Array,
    weights: Array,
    rows: Array,
    root: int,
    counts: Array,
    places: Array,
) -> int:
    """Count the items in the root's rows, and give neighbours with equal tails one place.

    Returns the longest tail.
    """
    longest, previous, place = 0, indptr[rows[0]], 0
    for position in range(len(rows)):
        row = rows[position]
        start, tail = indptr[row], 0
        for cell in range(start, indptr[row + 1]):
            counts[items[at(cell)]] += weights[row]
            tail += items[at(cell)] < root
        shared = 0
        while shared <= tail and items[at(start + shared)] == items[at(previous + shared)]:
            shared += 1
        place += shared <= tail
        places[position], previous, longest = place, start, max(longest, tail)
    return longest


@compiled
def _project(
    indptr: Array,
    items: Array,
    weights: Array,
    rows: Array,
    bits: Array,
    places: Array,
    masks: Array,
    merged_weights: Array,
) -> None:
    """Merge the root's rows into their places. `bits` gives each item's bit, or -1."""
    mask = masks[len(masks) - 1]
    for position in range(len(rows)):
        row, place = rows[position], places[position]
        for cell in range(indptr[row], indptr[row + 1]):
            bit = bits[items[at(cell)]]
            if bit >= 0:
                mask[at(bit >> 6)] |= wide(1) << (bit & 63)
        for word in range(len(mask)):
            masks[place, word] &= mask[word]
            mask[word] = 0
        merged_weights[place] += weights[row]


class Miner:
    """Mines one root after another, on one thread."""

    def __init__(self, database: Database, closed: bool) -> None:
        self._database, self._closed = database, closed
        self._items = np.empty(_ITEMS_PER_CALL + len(database.names), np.uint32)
        self._lengths, self._supports = np.empty((2, len(self._items) // 2 + 1), np.int64)

    def itemsets(self, root: int, minsup: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Batches of items, lengths and supports. `minsup[0]` may rise between them."""
        ranks, stack = self._start(root, minsup[0])
        root_bit, depth = int(stack.untried[0]), 0
        while depth >= 0:
            stack = _with_room(stack, depth)
            out = self._items, self._lengths, self._supports
            depth, found, filled = search(
                stack, depth, root_bit, ranks, minsup[0], self._closed, *out
            )
            yield self._items[:filled], self._lengths[:found], self._supports[:found]

    def _start(self, root: int, minsup: int) -> tuple[Array, Stack]:
        """The items that matter to a root, and its rows at depth 0."""
        database = self._database
        starts, occurrences = database.occurrences
        rows = occurrences[starts[root] : starts[root + 1]]
        source = database.indptr, database.items, database.weights, rows
        counts, places = np.zeros(len(database.names), np.int64), np.empty(len(rows), np.int64)
        depths = _survey(*source, root, counts, places) + 3
        counts[root] = minsup  # It keeps its bit even if another thread has just raised minsup.
        ranks = np.flatnonzero(counts[: None if self._closed else root + 1] >= minsup)
        bits = np.full(len(counts), -1, np.int32)
        bits[ranks] = np.arange(len(ranks))

        n_rows, words = int(places[-1]) + 1, (len(ranks) + 63) // 64
        masks, weights = np.full((n_rows + 1, words), -1), np.zeros(n_rows, np.int64)
        masks[n_rows] = 0  # Working space.
        _project(*source, bits, places, masks, weights)
        bounds = np.zeros(depths + 1, np.int64)
        bounds[1] = n_rows
        return ranks, Stack(
            masks=masks.T,
            weights=weights,
            bounds=bounds,
            itemsets=np.zeros((depths, words), np.int64),
            tails=np.full((depths, words), -1),
            untried=np.full(depths, bits[root], np.int64),
            picked=np.empty(n_rows + 1, np.uint64),
            counts=np.zeros(64, np.int64),
        )


def _with_room(stack: Stack, depth: int) -> Stack:
    """Make room for the next depth, which has no more rows than all those above it."""
    used = stack.bounds[depth + 1]
    if 2 * used <= len(stack.weights):
        return stack
    masks, weights = np.empty((len(stack.masks), 6 * used), np.int64), np.empty(6 * used, np.int64)
    masks[:, :used], weights[:used] = stack.masks[:, :used], stack.weights[:used]
    return stack._replace(masks=masks, weights=weights)
