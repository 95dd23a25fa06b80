"""Typed rows: the cells of a table, or baskets."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from attrs import frozen

from oddone.contracts import BoolArray, FloatArray, IntArray

UNSEEN = -1.0


@frozen(eq=False)
class Cells:
    """One line for each row and one column for each of the schema's modelled columns.

    A number is itself, a date is days since 1970, and a category is its place in the column's
    `categories`, or UNSEEN. A blank is NaN. A stray word among numbers or dates is infinity.
    """

    values: FloatArray

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: IntArray) -> "Cells":
        return Cells(self.values[rows])

    def broken(self) -> BoolArray:
        """Which rows hold an infinity or a stray word."""
        return np.asarray(np.isinf(self.values).any(axis=1))


@frozen(eq=False)
class Baskets:
    """Row `r` is `items[indptr[r]:indptr[r + 1]]`: places in the schema's items, ascending.

    Numbers beyond the schema's items stand for items that training never saw.
    """

    indptr: IntArray
    items: IntArray

    @classmethod
    def of(cls, rows: Sequence[IntArray]) -> "Baskets":
        items = np.concatenate([np.empty(0, np.int32), *rows]).astype(np.int32)
        return cls(np.cumsum([0, *map(len, rows)]), items)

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
        return Baskets(indptr, self.items[places])

    def broken(self) -> BoolArray:
        return np.zeros(len(self), bool)


Rows: TypeAlias = Cells | Baskets
