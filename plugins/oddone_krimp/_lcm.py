"""Frequent itemsets by LCM (Uno, Kiyomi and Arimura, 2004), with database reduction.

An itemset belongs to the search of its rarest item, the root, and grows by ever more frequent
items. Those that it may still gain are its tail. Rows with equal tails are merged, keeping the
items that they share, which is all that a closure needs. The rows are sorted, so they are adjacent.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddone.jit import compiled
from oddone_krimp._database import Database
from oddone_krimp._native import Array, at, lowest_bit, step

_WORK_PER_CALL = 20_000_000
_ITEMS_PER_CALL = 1 << 19


class Stack(NamedTuple):
    """One root's depth-first search, which can pause. Items are bits, numbered for this root."""

    masks: Array
    """[word, row]: the reduced rows of every depth, one depth after another."""
    weights: Array
    bounds: Array
    """Where each depth's rows start."""
    itemsets: Array
    """[depth, word]."""
    tails: Array
    """[depth, word]: the frequent extensions."""
    untried: Array
    """For each depth, the lowest bit not yet tried as an extension."""
    picked: Array
    counts: Array


@compiled
def _local_items(
    indptr: Array, items: Array, weights: Array, rows: Array, root: int, counts: Array
) -> int:
    """Count the items in the root's rows. Returns the longest tail."""
    longest = 0
    for row in rows:
        tail = 0
        for cell in range(indptr[row], indptr[row + 1]):
            counts[items[at(cell)]] += weights[row]
            tail += items[at(cell)] < root
        longest = max(longest, tail)
    return longest


@compiled
def _project(
    indptr: Array, items: Array, weights: Array, rows: Array, bits: Array, stack: Stack
) -> None:
    """Write the root's rows at depth 0. `bits` gives each item's bit, or -1."""
    masks = stack.masks
    for place in range(len(rows)):
        row = rows[place]
        for word in range(len(masks)):
            masks[word, place] = 0
        for cell in range(indptr[row], indptr[row + 1]):
            bit = bits[items[at(cell)]]
            if bit >= 0:
                masks[at(bit >> 6), place] |= 1 << (bit & 63)
        stack.weights[place] = weights[row]


@step
def _extend(stack: Stack, depth: int, bit: int, closed: bool) -> tuple[int, int]:
    """Pick the rows that hold the bit, and write the extended itemset at the next depth.

    Returns their number and weight, or zeros if the closure gains an item rarer than the bit:
    another branch finds that itemset.
    """
    masks, picked = stack.masks, stack.picked
    home, shift = at(bit >> 6), bit & 63
    n = 0
    for row in range(stack.bounds[depth], stack.bounds[depth + 1]):
        picked[at(n)] = row
        n += masks[home, at(row)] >> shift & 1
    for word in range(len(masks) - 1, -1, -1):
        itemset = stack.itemsets[depth, word] | (word == bit >> 6) << shift
        below = -1 if word < bit >> 6 else ((word == bit >> 6) << shift) - (word == bit >> 6)
        if closed:
            shared = -1
            for place in range(n):
                shared &= masks[at(word), picked[place]]
            if shared & ~itemset & ~below:
                return 0, 0
            itemset = shared
        stack.itemsets[depth + 1, word] = itemset
        stack.tails[depth + 1, word] = stack.tails[depth, word] & below & ~itemset
    support = 0
    for place in range(n):
        support += stack.weights[picked[place]]
    return n, support


@step
def _reduce(stack: Stack, depth: int, n: int, minsup: int) -> bool:
    """Keep the frequent items of this depth's tail and, if any, merge the picked rows into it."""
    masks, weights, picked, counts = stack.masks, stack.weights, stack.picked, stack.counts
    words = 0
    for word in range(len(masks)):
        tail = rest = stack.tails[depth, word]
        if not tail:
            continue
        for place in range(n):
            mask, weight = masks[word, picked[place]] & tail, weights[picked[place]]
            while mask:
                counts[at(lowest_bit(mask))] += weight
                mask &= mask - 1
        while rest:
            shift = lowest_bit(rest)
            tail ^= (counts[at(shift)] < minsup) << shift
            counts[at(shift)] = 0
            rest &= rest - 1
        stack.tails[depth, word] = tail
        if tail:
            words = word + 1
    if not words:
        return False
    last = stack.bounds[depth] - 1
    for place in range(n):
        row, held, differs = picked[place], 0, last < stack.bounds[depth]
        for word in range(words):
            mask = masks[word, row] & stack.tails[depth, word]
            held |= mask
            differs |= mask != masks[word, at(last)] & stack.tails[depth, word]
        if held:
            last += differs
            weights[at(last)] = weights[row] + (0 if differs else weights[at(last)])
            for word in range(len(masks)):
                masks[word, at(last)] = masks[word, row] & (masks[word, at(last)] | -int(differs))
    stack.bounds[depth + 1] = last + 1
    return True


@compiled
def _search(
    stack: Stack,
    depth: int,
    root_bit: int,
    ranks: Array,
    minsup: int,
    closed: bool,
    items: Array,
    lengths: Array,
    supports: Array,
) -> tuple[int, int, int]:
    """Go on until done (depth -1) or due to pause. Returns the depth, itemsets and items found."""
    found = filled = work = 0
    while depth >= 0 and work < _WORK_PER_CALL and filled + len(ranks) <= len(items):
        bit = stack.untried[depth]
        if bit >= len(ranks) or (depth == 0 and bit > root_bit):
            depth -= 1
            continue
        rest = stack.tails[depth, bit >> 6] & -1 << (bit & 63)
        if not rest:
            stack.untried[depth] = (bit | 63) + 1
            continue
        bit = (bit & ~63) + lowest_bit(rest)
        stack.untried[depth] = bit + 1
        n, support = _extend(stack, depth, bit, closed)
        work += stack.bounds[depth + 1] - stack.bounds[depth] + n * len(stack.masks)
        if support < minsup:
            continue
        start = filled
        for word in range(len(stack.masks)):
            itemset = stack.itemsets[depth + 1, word]
            while itemset:
                items[at(filled)] = ranks[at(64 * word + lowest_bit(itemset))]
                filled += 1
                itemset &= itemset - 1
        if filled - start > 1:
            lengths[found], supports[found] = filled - start, support
            found += 1
        else:
            filled = start
        if _reduce(stack, depth + 1, n, minsup):
            depth += 1
            stack.untried[depth] = 0
    return depth, found, filled


class Miner:
    """Mines one root after another, on one thread."""

    def __init__(self, database: Database, closed: bool) -> None:
        self._database, self._closed = database, closed
        self._items = np.empty(_ITEMS_PER_CALL + len(database.names), np.uint32)
        self._lengths, self._supports = np.empty((2, len(self._items) // 2 + 1), np.int64)

    def itemsets(self, root: int, minsup: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Batches of items, lengths and supports. `minsup[0]` may rise between them."""
        database = self._database
        starts, rows = database.occurrences
        projection = (
            database.indptr,
            database.items,
            database.weights,
            rows[starts[root] : starts[root + 1]],
        )
        counts, least = np.zeros(len(database.names), np.int64), minsup[0]
        depths = _local_items(*projection, root, counts) + 3
        ranks = np.flatnonzero(counts[: None if self._closed else root + 1] >= least)
        if len(ranks) < 2:
            return
        bits = np.full(len(counts), -1)
        bits[ranks] = np.arange(len(ranks))
        root_bit = int(bits[root])
        stack = _stack(len(projection[-1]), root_bit, len(ranks), depths)
        _project(*projection, bits, stack)
        depth = 0
        while depth >= 0:
            out = self._items, self._lengths, self._supports
            depth, found, filled = _search(stack, depth, root_bit, ranks, least, self._closed, *out)
            least = minsup[0]
            yield self._items[:filled], self._lengths[:found], self._supports[:found]


def _stack(n_rows: int, root_bit: int, n_bits: int, depths: int) -> Stack:
    words = (n_bits + 63) // 64
    room = n_rows * depths  # Little of it is ever touched.
    stack = Stack(
        masks=np.empty((words, room), np.int64),
        weights=np.empty(room, np.int64),
        bounds=np.zeros(depths + 1, np.int64),
        itemsets=np.zeros((depths, words), np.int64),
        tails=np.full((depths, words), -1),
        untried=np.full(depths, root_bit),
        picked=np.empty(n_rows + 1, np.uint64),
        counts=np.zeros(64, np.int64),
    )
    stack.bounds[1] = n_rows
    return stack
