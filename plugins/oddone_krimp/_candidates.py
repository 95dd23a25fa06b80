"""Krimp's candidates: mined on all threads, held to a budget, and put in their standard order."""

from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.lib.stride_tricks import sliding_window_view

from oddone.contracts import Context, InputError
from oddone_krimp._database import Database, offsets, spans
from oddone_krimp._miner import Miner
from oddone_krimp._native import Array

_MAX_BYTES = 1_500_000_000
_BYTES_TO_SORT = 48
_ITEMS_PER_COUNT = 64
_ITEMS_PER_BLOCK = 1 << 18


class Block(NamedTuple):
    """A run of consecutive candidates."""

    indptr: Array
    items: Array
    supports: Array


@frozen(eq=False)
class Candidates:
    """Itemsets of two items or more. `order` lists them by support, length and rank."""

    minsup: int
    indptr: Array
    items: Array
    supports: Array
    order: Array

    def blocks(self) -> Iterator[Block]:
        size = 1 + _ITEMS_PER_BLOCK * len(self.order) // max(1, len(self.items))
        for first in range(0, len(self.order), size):
            block = self.order[first : first + size]
            starts = self.indptr[block]
            lengths = self.indptr[block + 1] - starts
            items = self.items[spans(starts, lengths)].astype(np.uint32)
            yield Block(offsets(lengths), items, self.supports[block])


def _counted(lengths: Array) -> Array:
    """How often each itemset counts against the budget, which so bounds memory on wide rows too."""
    return np.asarray(-(-lengths // _ITEMS_PER_COUNT))


class _Harvest:
    """The itemsets found so far. Given a budget, minsup rises as soon as they exceed it."""

    def __init__(self, database: Database, minsup: int, budget: int | None) -> None:
        self.minsup = np.array([minsup])  # An array, so that the miners see it rise.
        self._row, self._budget = database.units(1), budget
        self._dtype = np.min_scalar_type(len(database.names))
        self._batches = [(np.empty(0, self._dtype), np.empty(0, np.int32), np.empty(0, np.int64))]
        self._count = self._bytes = 0
        self._lock = Lock()

    def add(self, items: Array, lengths: Array, supports: Array) -> None:
        batch = items.astype(self._dtype), lengths.astype(np.int32), supports.copy()
        with self._lock:
            self._batches.append(batch)
            self._count += int(_counted(lengths).sum())
            self._bytes += 2 * batch[0].nbytes + _BYTES_TO_SORT * len(supports)
            if self._budget is not None and self._count > 1.25 * self._budget:
                self._trim()
            if self._budget is None and self._bytes > _MAX_BYTES:
                raise InputError(
                    "At this minsup Krimp's candidates would need more than "
                    f"{_MAX_BYTES / 1e9:g} GB. Raise compressor.minsup, set it to "
                    '"auto", or use the compressor "slim", which needs no candidates.'
                )

    def take(self) -> tuple[Array, Array, Array]:
        self._trim()
        return self._batches.pop()

    def _trim(self) -> None:
        items, lengths, supports = map(np.concatenate, zip(*self._batches, strict=True))
        self._batches.clear()
        if self._budget is not None:
            counted = np.repeat(supports, _counted(lengths))
            if len(counted) > self._budget:
                first_out = np.partition(counted, -self._budget - 1)[-self._budget - 1]
                self.minsup[0] = max(self.minsup[0], (first_out // self._row + 1) * self._row)
            kept = supports >= self.minsup[0]
            if not kept.all():
                items = items[np.repeat(kept, lengths)]
                lengths, supports = lengths[kept], supports[kept]
        self._batches.append((items, lengths, supports))
        self._count = int(_counted(lengths).sum())


def mine_candidates(
    database: Database, minsup: int, closed: bool, budget: int | None, context: Context
) -> Candidates:
    """The frequent itemsets at `minsup`, or at the lowest above it that keeps to the budget."""
    harvest = _Harvest(database, minsup, budget)
    database = database.frequent(minsup)
    n_roots = np.count_nonzero(database.supports >= minsup)
    # The most frequent roots come first, so that a budget raises minsup early.
    roots = iter(range(n_roots))
    with context.progress("Mining itemsets", int(n_roots)) as advance:

        def mine(_: int) -> None:
            miner = Miner(database, closed)
            for root in roots:
                if database.supports[root] >= harvest.minsup[0]:
                    for batch in miner.itemsets(root, harvest.minsup):
                        harvest.add(*batch)
                        advance(0)
                advance(1)

        context.map(mine, range(context.jobs))
    return _in_standard_order(harvest, context)


def _in_standard_order(harvest: _Harvest, context: Context) -> Candidates:
    items, lengths, supports = harvest.take()
    indptr = offsets(lengths)
    sizes = np.flatnonzero(np.bincount(lengths))[::-1]
    with context.progress("Sorting candidates", len(sizes)) as advance:

        def lexicographic(length: int) -> Array:
            members = np.flatnonzero(lengths == length)
            itemsets = sliding_window_view(items, length)[indptr[members]]
            advance(1)
            return members[np.lexsort(itemsets.T[::-1])]

        order = np.concatenate([np.empty(0, np.int64), *context.map(lexicographic, sizes)])
    # Sixteen bits at a time, numpy sorts by radix.
    shortfall = supports.max(initial=0) - supports[order]
    shifts = range(0, max(1, int(shortfall.max(initial=0)).bit_length()), 16)
    order = order[np.lexsort([(shortfall >> shift).astype(np.uint16) for shift in shifts])]
    return Candidates(int(harvest.minsup[0]), indptr, items, supports, order)
