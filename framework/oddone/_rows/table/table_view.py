"""A table as the public `Table`."""

from typing import Any, cast

import numpy as np
from attrs import frozen

from oddone._rows.protocols import Encoded
from oddone._rows.table.column import Column
from oddone._rows.table.rows import UNSEEN, Cells
from oddone._saved import saved
from oddone.contracts import FloatArray, Focus, IntArray, Table, TableColumn


@saved("table-view", "columns places focus")
@frozen(eq=False)
class TableEncoder:
    columns: tuple[Column, ...]
    places: IntArray
    """Where those columns are in `Cells`. A member of an ensemble sees only some."""
    focus: Focus

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, rows: Cells) -> Encoded:
        lines = zip(self.columns, self.places, rows.values.T[self.places].copy(), strict=True)
        columns = tuple(_column(column, rows, place, values) for column, place, values in lines)
        return Encoded(Table(columns, focus=self.focus))

    def losses(self, schema: object) -> list[str]:
        return []

    def by_part(self, rows: Cells, shares: FloatArray) -> FloatArray:
        cells = np.zeros(rows.values.shape)
        cells[:, self.places] = shares
        return cells.ravel()


def _column(column: Column, rows: Cells, place: int, values: FloatArray) -> TableColumn:
    categories = column.categories
    if column.role == "category" and rows.words is not None:
        unseen = values == UNSEEN
        words, numbers = np.unique(rows.words[unseen, place], return_inverse=True)
        values[unseen] = len(categories) + numbers
        categories += tuple(rows.spellings[word] for word in words)
    return TableColumn(
        column.name,
        cast(Any, column.role),
        values,
        categories,
        column.unit if column.role == "number" else "",
        column.cycles if column.role == "date" else (),
    )
