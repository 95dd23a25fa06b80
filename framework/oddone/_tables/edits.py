"""Single changes to rows, applied in bulk."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen

from oddone._tables.encoding.items import most_common
from oddone._tables.rows import Baskets, Cells, Rows
from oddone._tables.schema import Column
from oddone.contracts import BoolArray, FloatArray, IntArray

NO_ITEM = -1
_MAX_CATEGORIES = 50
_MAX_ITEMS = 200
_USUAL = np.array([0.02, 0.98])
_GRID = np.linspace(0, 1, 11)


@frozen(eq=False)
class Edits:
    """In a table: set the column `part` to `value`. In a basket: take the item `part` out and put
    the item `value` in, where either may be NO_ITEM."""

    row: IntArray
    part: IntArray
    value: FloatArray

    @classmethod
    def of(cls, row: object, part: object, value: object) -> Self:
        """Edits from arrays or numbers, broadcast against each other."""
        rows, parts, values = np.broadcast_arrays(*map(np.asarray, (row, part, value)))
        return cls(
            rows.ravel().astype(int), parts.ravel().astype(int), values.ravel().astype(float)
        )

    @classmethod
    def join(cls, many: Sequence["Edits"]) -> Self:
        return cls.of(
            *(
                np.concatenate([[], *(getattr(e, f) for e in many)])
                for f in ("row", "part", "value")
            )
        )

    def __len__(self) -> int:
        return len(self.row)

    def take(self, which: IntArray | BoolArray | slice) -> "Edits":
        return Edits(self.row[which], self.part[which], self.value[which])

    def apply(self, rows: Rows) -> Rows:
        """One changed row for each edit."""
        copies = rows.take(self.row)
        if isinstance(copies, Cells):
            copies.values[np.arange(len(self)), self.part] = self.value
            return copies
        owners, adding = copies.owners(), np.flatnonzero(self.value != NO_ITEM)
        kept = (copies.items != self.part[owners]) & (copies.items != self.value[owners])
        owners = np.concatenate([owners[kept], adding])
        items = np.concatenate([copies.items[kept], self.value[adding].astype(np.int32)])
        indptr = np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=len(self)))])
        return Baskets(indptr, items[np.argsort(owners << 32 | items, kind="stable")])


def differs(first: FloatArray, second: FloatArray | float) -> BoolArray:
    """Whether cells differ, where two blanks do not."""
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))


def column_choices(column: Column, values: FloatArray) -> FloatArray:
    """Values that normal rows have in a column, the more usual first."""
    seen, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if column.role != "category" and len(seen) > 2 * len(_GRID):
        by_count = np.searchsorted(np.cumsum(counts), _GRID[1:-1] * counts.sum())
        low, high = seen[np.searchsorted(np.cumsum(counts), _USUAL * counts.sum())]
        by_width = np.searchsorted(seen, low * (1 - _GRID) + high * _GRID)
        places = np.unique(np.concatenate([by_count, by_width.clip(max=len(seen) - 1)]))
        choices = seen[places[np.argsort(np.abs(places - by_count[4]), kind="stable")]]
    else:
        choices = seen[np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES]]
    return np.append(choices, np.nan) if np.isnan(values).any() else choices


def item_choices(baskets: Baskets) -> IntArray:
    """The commonest items, commonest first."""
    counts = np.bincount(baskets.items)
    common = most_common(counts, _MAX_ITEMS)
    return common[np.argsort(-counts[common], kind="stable")]
