"""Baskets as item numbers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen

from oddone._rows import ragged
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

    @classmethod
    def of(cls, indptr: IntArray, items: IntArray, new_items: tuple[str, ...]) -> Self:
        """From rows whose items are in any order, and may repeat."""
        # With the row in the high half and the item in the low, one sort orders every basket.
        pairs = np.sort(ragged.owners(indptr) << 32 | items, kind="stable")
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        bounds = np.searchsorted(pairs >> 32, np.arange(len(indptr)))
        return cls(bounds, (pairs & 0xFFFFFFFF).astype(np.int32), new_items)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, row: int) -> IntArray:
        return self.items[self.indptr[row] : self.indptr[row + 1]]

    def lengths(self) -> IntArray:
        return np.diff(self.indptr)

    def owners(self) -> IntArray:
        """The row of each entry of `items`."""
        return ragged.owners(self.indptr)

    def take(self, rows: IntArray | slice) -> "Baskets":
        indptr, places = ragged.select(self.indptr, rows)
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

    def marked(self, edits: Edits) -> BoolArray:
        return np.isin(self.items, edits.part)

    def name(self, item: int, known: Sequence[str]) -> str:
        return known[item] if item < len(known) else self.new_items[item - len(known)]
