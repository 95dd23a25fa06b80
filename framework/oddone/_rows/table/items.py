"""A table as `Transactions`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from attrs import evolve, frozen

from oddone._rows.options import UNSEEN_BITS, EncodeOptions, Variation
from oddone._rows.protocols import Encoded, Extra
from oddone._rows.ranking import most_common
from oddone._rows.table.bins import bin_edges, bin_ranges
from oddone._rows.table.levels import (
    BLANK_LEVEL,
    FIRST_LEVEL,
    UNSEEN_LEVEL,
    Span,
    finite,
    level_names,
    levels,
)
from oddone._rows.table.rows import Cells, Column
from oddone._saved import saved
from oddone.contracts import BoolArray, FloatArray, IntArray, Transactions

if TYPE_CHECKING:
    from oddone._rows.table.schema import TableSchema

# A column's rarer categories share one item, so that it cannot swamp the code.
MAX_CATEGORIES = 100
_BELOW, _ABOVE, _FIRST_BIN = 1, 2, 3
# Beyond its range a number's bits grow linearly for about this many deviations, then by squares.
_TAIL = 10.0


@saved("column-items", "column dated span edges slots seen ranges")
@frozen(eq=False)
class ColumnItems:
    """One column's items, numbered from 0, which is the blank."""

    column: int
    dated: bool
    span: Span | None
    edges: FloatArray | None
    """A number's bins."""
    slots: IntArray | None
    """The item of each level of a category or date."""
    seen: BoolArray
    """Which levels, or which items of a number, occurred in training."""
    ranges: FloatArray | None = None
    """The least and the greatest training value in each bin, which name it."""

    def __len__(self) -> int:
        return len(self.seen) if self.slots is None else int(self.slots.max()) + 1

    def encode(
        self, values: FloatArray, unseen_bits: float, tail: float
    ) -> tuple[IntArray, FloatArray]:
        found = self._levels(values)
        surcharge = np.where(self.seen, 0.0, unseen_bits)[found]
        if self.span and (outside := (values < self.span.low) | (values > self.span.high)).any():
            z = self.span.beyond(values[outside])
            surcharge[outside] += z * np.log2(np.e) + (z / tail) ** 2
        return found if self.slots is None else self.slots[found], surcharge

    def _levels(self, values: FloatArray) -> IntArray:
        if self.edges is None or self.span is None:
            return levels(values, self.dated)
        found = np.searchsorted(self.edges, values) + _FIRST_BIN
        found[values < self.span.low] = _BELOW
        found[values > self.span.high] = _ABOVE
        found[np.isnan(values)] = BLANK_LEVEL
        return found

    @classmethod
    def fit(cls, place: int, column: Column, values: FloatArray, edges: FloatArray | None) -> Self:
        dated = column.role == "date"
        span = None if column.role == "category" else Span.of(values, dated)
        size = (
            FIRST_LEVEL + len(level_names(column)) if edges is None else _FIRST_BIN + len(edges) + 1
        )
        items = cls(place, dated, span, edges, None, np.zeros(size, bool))
        counts = np.bincount(items._levels(values), minlength=size)
        if edges is not None:
            return evolve(items, seen=counts > 0, ranges=bin_ranges(finite(values), edges))
        common = most_common(counts[FIRST_LEVEL:], MAX_CATEGORIES) + FIRST_LEVEL
        slots = np.full(size, UNSEEN_LEVEL, np.int32)
        slots[BLANK_LEVEL] = BLANK_LEVEL
        slots[common] = FIRST_LEVEL + np.arange(len(common))
        return evolve(items, slots=slots, seen=counts > 0)

    def names(self, column: Column) -> list[str]:
        name = column.name
        if self.slots is not None:
            kept = np.flatnonzero(self.slots >= FIRST_LEVEL) - FIRST_LEVEL
            known = level_names(column)
            return [
                f"{name} is blank",
                f"{name} = (other)",
                *(f"{name} = {known[k]}" for k in kept),
            ]
        assert self.ranges is not None
        ends = _distinct_words(self.ranges.ravel().tolist())
        bins = (
            " to ".join(dict.fromkeys(pair)) for pair in zip(ends[::2], ends[1::2], strict=True)
        )
        outside = [f"{name} is blank", f"{name} below {ends[0]}", f"{name} above {ends[-1]}"]
        return outside + [f"{name} = {words}" for words in bins]


def _distinct_words(numbers: list[float]) -> list[str]:
    """The numbers with as few digits as tell them apart."""
    for digits in range(3, 18):
        words = [f"{x if x.is_integer() else float(f'{x:.{digits}g}'):.15g}" for x in numbers]
        if len(set(words)) == len(set(numbers)):
            break
    return words


@saved("table-items", "columns unseen_bits tail")
@frozen(eq=False)
class CellItems:
    """Gives each cell of a table one item."""

    columns: tuple[ColumnItems, ...]
    unseen_bits: float
    tail: float

    @classmethod
    def fit(
        cls, columns: Sequence[Column], rows: Cells, options: EncodeOptions, variation: Variation
    ) -> Self:
        rng, fitted = np.random.default_rng(variation.seed), []
        for place in variation.choose(len(columns), rng).tolist():
            values, edges = rows.values[:, place], None
            if columns[place].role == "number":
                edges = bin_edges(finite(values), options, rng.random() * variation.shift_bins)
            fitted.append(ColumnItems.fit(place, columns[place], values, edges))
        return cls(tuple(fitted), UNSEEN_BITS, _TAIL)

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, rows: Cells) -> Encoded:
        shape = (len(self.columns), len(rows))
        items, surcharges = np.empty(shape, np.int32), np.empty(shape)
        by_column = np.ascontiguousarray(rows.values.T)
        for place, column in enumerate(self.columns):
            items[place], surcharges[place] = column.encode(
                by_column[column.column], self.unseen_bits, self.tail
            )
        sizes = [len(column) for column in self.columns]
        items += np.cumsum([0, *sizes[:-1]], dtype=np.int32)[:, None]
        transactions = Transactions(
            np.arange(len(rows) + 1) * len(self.columns),
            items.T.ravel(),
            sum(sizes),
            columns=np.repeat([column.column for column in self.columns], sizes),
        )
        return Encoded(transactions, surcharges.T)

    def by_part(self, rows: Cells, shares: FloatArray) -> FloatArray:
        bits = shares.reshape(len(rows), self.width) + self.encode(rows).surcharges
        cells = np.zeros(rows.values.shape)
        np.add.at(cells.T, [column.column for column in self.columns], bits.T)
        return cells.ravel()

    def extras(self, schema: "TableSchema", row: Cells) -> list[Extra]:
        encoded, extras = self.encode(row), []
        for own, item, bits in zip(
            self.columns, encoded.view.items, encoded.surcharges[0], strict=True
        ):
            word = row.word(0, own.column)
            name = word and f"{schema.modelled[own.column].name} = {word}"
            extras.append(Extra(int(item), name, float(bits)))
        return extras

    def names(self, schema: "TableSchema") -> list[str]:
        modelled = schema.modelled
        return [name for column in self.columns for name in column.names(modelled[column.column])]
