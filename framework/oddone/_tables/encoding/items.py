"""Rows as transactions."""

from typing import Self, TypeAlias

import numpy as np
from attrs import evolve, frozen

from oddone._tables.encoding.bins import bin_edges, bin_ranges
from oddone._tables.encoding.columns import (
    BLANK_LEVEL,
    FIRST_LEVEL,
    UNSEEN_LEVEL,
    Span,
    finite,
    level_names,
    levels,
)
from oddone._tables.encoding.options import EncodeOptions
from oddone._tables.rows import Baskets, Cells, Rows
from oddone._tables.schema import Column, Schema
from oddone.contracts import BoolArray, FloatArray, IntArray, Transactions

# A column's rarer categories share one item, so that it cannot swamp the code.
MAX_CATEGORIES = 100
_UNSEEN_BITS = 1.0
_BELOW, _ABOVE, _FIRST_BIN = 1, 2, 3
_SKIPPED, _UNSEEN = -1, -2


@frozen(eq=False)
class Encoded:
    """Transactions, and the bits that the core adds for what a code cannot have learned."""

    transactions: Transactions
    surcharges: FloatArray
    """For each row: its cells' surcharges, or one for all its unseen items."""


@frozen
class Variation:
    """How one member of an ensemble sees the data."""

    seed: int = 0
    columns: float = 1.0
    shift_bins: bool = False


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

    def encode(self, values: FloatArray) -> tuple[IntArray, FloatArray]:
        found = self._levels(values)
        surcharge = np.where(self.seen, 0.0, _UNSEEN_BITS)[found]
        if self.span and (outside := (values < self.span.low) | (values > self.span.high)).any():
            # An exponential tail nearby, and a Gaussian one far out.
            z = self.span.beyond(values[outside])
            surcharge[outside] += z * np.log2(np.e) + (z / 10) ** 2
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


def most_common(counts: IntArray, limit: int) -> IntArray:
    """The places of up to `limit` of the largest counts above zero, ascending."""
    order = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(order[counts[order] > 0])


@frozen(eq=False)
class CellItems:
    """Gives each cell of a table one item."""

    columns: tuple[ColumnItems, ...]

    def encode(self, rows: Rows) -> Encoded:
        assert isinstance(rows, Cells)
        shape = (len(self.columns), len(rows))
        items, surcharges = np.empty(shape, np.int32), np.empty(shape)
        by_column = np.ascontiguousarray(rows.values.T)
        for place, column in enumerate(self.columns):
            items[place], surcharges[place] = column.encode(by_column[column.column])
        sizes = [len(column) for column in self.columns]
        items += np.cumsum([0, *sizes[:-1]], dtype=np.int32)[:, None]
        transactions = Transactions(
            np.arange(len(rows) + 1) * len(self.columns),
            items.T.ravel(),
            sum(sizes),
            columns=np.repeat([column.column for column in self.columns], sizes),
        )
        return Encoded(transactions, surcharges.T)

    def names(self, schema: Schema) -> list[str]:
        modelled = schema.modelled
        return [name for column in self.columns for name in column.names(modelled[column.column])]


@frozen(eq=False)
class BasketItems:
    """Renumbers the items that training saw, and charges for the others itself."""

    slots: IntArray
    """For each item of the schema, and last for all others: its number, or skipped, or unseen."""
    unseen_bits: float

    def unseen(self, items: IntArray) -> BoolArray:
        return np.asarray(self.slots.take(items, mode="clip") == _UNSEEN)

    def encode(self, rows: Rows) -> Encoded:
        assert isinstance(rows, Baskets)
        slots = self.slots.take(rows.items, mode="clip")
        kept = slots >= 0
        indptr = np.concatenate([[0], np.cumsum(kept)])[rows.indptr]
        unseen = np.bincount(rows.owners()[slots == _UNSEEN], minlength=len(rows))
        transactions = Transactions(indptr, slots[kept], max(int(self.slots.max()) + 1, 1))
        return Encoded(transactions, unseen[:, None].astype(float) * self.unseen_bits)

    def names(self, schema: Schema) -> list[str]:
        return [schema.items[item] for item in np.flatnonzero(self.slots >= 0)] or ["(none)"]


ItemEncoder: TypeAlias = CellItems | BasketItems


def fit_items(
    schema: Schema, rows: Rows, options: EncodeOptions, variation: Variation
) -> ItemEncoder:
    rng = np.random.default_rng(variation.seed)
    count = len(schema.items) if schema.baskets else len(schema.modelled)
    chosen = np.sort(rng.permutation(count)[: max(min(2, count), round(variation.columns * count))])
    if isinstance(rows, Baskets):
        seen = np.bincount(rows.items, minlength=count + 1) > 0
        slots = np.where(seen, _SKIPPED, _UNSEEN).astype(np.int32)
        kept = chosen[seen[chosen]]
        slots[kept] = np.arange(len(kept))
        # No smoothed code table gives an item more than log2(usages + entries) bits.
        return BasketItems(slots, float(np.log2(2 * len(rows.items) + 2)) + _UNSEEN_BITS)
    columns, modelled = [], schema.modelled
    for place in map(int, chosen):
        values, edges = rows.values[:, place], None
        if modelled[place].role == "number":
            edges = bin_edges(finite(values), options, rng.random() * variation.shift_bins)
        columns.append(ColumnItems.fit(place, modelled[place], values, edges))
    return CellItems(tuple(columns))
