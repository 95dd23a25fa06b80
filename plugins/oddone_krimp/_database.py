"""The training rows as the searches want them: items ranked, rows sorted and merged."""

import math
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, frozen

from oddone.contracts import BoolArray, IntArray, Transactions

# Rows are sorted by this many items. Longer twins may stay apart, which only costs time.
_SORTED_ITEMS = 64


def offsets(lengths: IntArray | BoolArray) -> IntArray:
    """Where each of some consecutive lists starts, and where the last ends."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    return indptr


def spans(starts: IntArray, lengths: IntArray) -> IntArray:
    """The ranges from each start, of each length, end to end."""
    indptr = offsets(lengths)
    positions = np.repeat(starts - indptr[:-1], lengths)
    positions += np.arange(indptr[-1])
    return positions


@frozen(eq=False)
class Database:
    """Rows of ranks, in lexicographic order. Rank 0 is the most frequent item.

    Weights, supports and usages are whole numbers of `unit`, so their sums are exact.
    """

    indptr: IntArray
    items: IntArray
    weights: IntArray
    unit: float
    supports: IntArray
    """Of each rank."""
    names: IntArray
    """Each rank's item number."""

    @classmethod
    def of(cls, data: Transactions) -> Self:
        sixteenths = np.rint(data.weights * 16).astype(np.int64)
        unit = math.gcd(16, int(np.gcd.reduce(sixteenths)))
        weights = sixteenths // unit
        lengths = np.diff(data.indptr)
        supports = np.bincount(data.items, np.repeat(weights, lengths), data.n_items)
        if len(supports) > data.n_items:
            raise ValueError(f"items must be numbered below {data.n_items}")
        names = np.argsort(-supports, kind="stable")
        shifts = np.repeat(np.arange(len(data)) << 32, lengths)
        shifts += np.argsort(names)[data.items]
        shifts.sort()
        ranks = shifts.astype(np.uint32)
        supports = supports[names].astype(np.int64)
        return cls(data.indptr, ranks, weights, unit / 16, supports, names)._merged()

    def units(self, rows: int) -> int:
        """The weight of so many whole rows."""
        return rows * round(1 / self.unit)

    def frequent(self, minsup: int) -> Self:
        """Without the items that no candidate holds, after which more rows are equal."""
        kept = self.items < np.count_nonzero(self.supports >= minsup)
        if kept.all():
            return self
        return evolve(self, indptr=offsets(kept)[self.indptr], items=self.items[kept])._merged()

    @cached_property
    def occurrences(self) -> tuple[IntArray, IntArray]:
        """The transpose: rank i is in the rows `rows[starts[i]:starts[i + 1]]`, ascending."""
        rows = np.repeat(np.arange(len(self.weights), dtype=np.uint32), np.diff(self.indptr))
        order = np.argsort(self.items.astype(np.min_scalar_type(len(self.names))), kind="stable")
        return offsets(np.bincount(self.items, minlength=len(self.names))), rows[order]

    def _merged(self) -> Self:
        lengths = np.diff(self.indptr)
        width = int(np.clip(lengths.max(initial=0), 1, _SORTED_ITEMS))
        padded = np.zeros(len(self.items) + width, np.min_scalar_type(len(self.names)))
        padded[: len(self.items)] = self.items + 1
        heads = np.lib.stride_tricks.sliding_window_view(padded, width)[self.indptr[:-1]]
        heads *= np.arange(width) < lengths[:, None]
        order = np.lexsort(heads.T[::-1])
        heads, lengths = heads[order], lengths[order]

        twin = np.zeros(len(order), np.bool_)
        twin[1:] = (lengths[1:] == lengths[:-1]) & (heads[1:] == heads[:-1]).all(axis=1)
        long = np.flatnonzero(twin & (lengths > width))
        own, earlier = (spans(self.indptr[order[rows]], lengths[long]) for rows in (long, long - 1))
        twin[np.repeat(long, lengths[long])[self.items[own] != self.items[earlier]]] = False

        firsts = np.flatnonzero(~twin)
        return evolve(
            self,
            indptr=offsets(lengths[firsts]),
            items=self.items[spans(self.indptr[order[firsts]], lengths[firsts])],
            weights=np.add.reduceat(self.weights[order], firsts),
        )
