"""Baskets as item numbers."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from oddone._rows.edits import NO_PART, Edits
from oddone._rows.hashing import Keys, scrambled
from oddone._saved import saved
from oddone.contracts import BoolArray, IntArray


@saved("baskets", "indptr items new_items")
@frozen(eq=False)
class Baskets:
    """Row `r` is `items[indptr[r]:indptr[r + 1]]`: places in the schema's items, ascending.

    Numbers beyond the schema's items stand for items that training never saw.
    """

    indptr: IntArray
    items: IntArray
    new_items: tuple[str, ...] = ()
    """The names of those."""

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, row: int) -> IntArray:
        return self.items[self.indptr[row] : self.indptr[row + 1]]

    def lengths(self) -> IntArray:
        return np.diff(self.indptr)

    def owners(self) -> IntArray:
        """The row of each entry of `items`."""
        return np.repeat(np.arange(len(self)), self.lengths())

    def take(self, rows: IntArray) -> "Baskets":
        starts = self.indptr[rows]
        lengths = self.indptr[rows + 1] - starts
        indptr = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(indptr[-1]) + np.repeat(starts - indptr[:-1], lengths)
        return Baskets(indptr, self.items[places], self.new_items)

    def broken(self) -> BoolArray:
        return np.zeros(len(self), bool)

    def part_keys(self) -> Keys:
        return scrambled(self.items.astype(np.uint64) + np.uint64(1))

    def edited(self, edits: Edits) -> "Baskets":
        """An edit takes the item `part` out and puts the item `value` in; either may be NO_PART."""
        copies = self.take(edits.row)
        owners, adding = copies.owners(), np.flatnonzero(edits.value != NO_PART)
        kept = (copies.items != edits.part[owners]) & (copies.items != edits.value[owners])
        owners = np.concatenate([owners[kept], adding])
        items = np.concatenate([copies.items[kept], edits.value[adding].astype(np.int32)])
        indptr = np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=len(edits)))])
        order = np.argsort(owners << 32 | items, kind="stable")
        return Baskets(indptr, items[order], self.new_items)

    def name(self, item: int, known: Sequence[str]) -> str:
        return known[item] if item < len(known) else self.new_items[item - len(known)]
