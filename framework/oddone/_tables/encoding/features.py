"""Rows as points.

One last feature holds all that training never saw. It is zero in training, so to a distance it is
the same as a feature of its own for each such value.
"""

from typing import TypeAlias

import numpy as np
from attrs import frozen

from oddone._tables.encoding.columns import (
    FIRST_LEVEL,
    Span,
    deviations,
    finite,
    level_names,
    levels,
)
from oddone._tables.encoding.items import most_common
from oddone._tables.encoding.options import EncodeOptions
from oddone._tables.rows import Baskets, Cells, Rows
from oddone._tables.schema import Column, Schema
from oddone.contracts import BoolArray, Features, FloatArray, IntArray

# Rarer categories and items are pooled, so that features stay dense and few.
MAX_INDICATORS = 50
MAX_ITEMS = 250
# What an unseen value adds to a squared distance. Two known categories are 2 apart.
_NOVELTY = 3.0
_NORMAL_QUARTILES = 1.349


@frozen(eq=False)
class NumberFeature:
    """A scaled number, then an indicator of blanks if training had any."""

    centre: float
    spread: float
    constant: bool
    blanks: bool

    def indicators(self) -> list[bool]:
        return [False, True] if self.blanks else [False]

    def encode(self, values: FloatArray, out: FloatArray) -> FloatArray:
        """Fill the column's features, and return each row's novelty."""
        out[:, 0] = deviations(values, self.centre, self.spread)
        blank = np.isnan(values)
        if self.blanks:
            out[:, 1] = blank
        changed = self.constant & (values != self.centre)
        return np.where(blank, not self.blanks, changed) * _NOVELTY


@frozen(eq=False)
class LevelFeatures:
    """An indicator for each common level of a category or date, and one for the rare ones."""

    slots: IntArray
    """Each level's indicator, or -1."""
    seen: BoolArray
    dates: Span | None

    def indicators(self) -> list[bool]:
        return [True] * (int(self.slots.max()) + 1)

    def encode(self, values: FloatArray, out: FloatArray) -> FloatArray:
        found = levels(values, self.dates is not None)
        slots = self.slots[found]
        rows = np.flatnonzero(slots >= 0)
        out[rows, slots[rows]] = 1.0
        novelty = np.where(self.seen[found], 0.0, _NOVELTY)
        return novelty + self.dates.beyond(values) ** 2 if self.dates else novelty


@frozen(eq=False)
class CellFeatures:
    columns: tuple[NumberFeature | LevelFeatures, ...]

    @property
    def width(self) -> int:
        return sum(len(column.indicators()) for column in self.columns) + 1

    def encode(self, rows: Rows) -> Features:
        assert isinstance(rows, Cells)
        kinds = [column.indicators() for column in self.columns]
        sizes = [len(kind) for kind in kinds]
        points, novelty = np.zeros((len(rows), sum(sizes) + 1)), np.zeros(len(rows))
        parts = np.split(points, np.cumsum(sizes), axis=1)
        for column, values, out in zip(self.columns, rows.values.T, parts, strict=False):
            novelty += column.encode(values, out)
        points[:, -1] = np.sqrt(novelty)
        columns = np.repeat(np.arange(len(sizes) + 1), [*sizes, 1])
        return Features(points, columns, np.concatenate([*kinds, [False]]))


@frozen(eq=False)
class BasketFeatures:
    """An indicator for each common item. The root of the others' count keeps the row's norm."""

    slots: IntArray
    """For each item of the schema, and last for all others: its feature."""
    width: int

    def encode(self, rows: Rows) -> Features:
        assert isinstance(rows, Baskets)
        places = rows.owners() * self.width + self.slots.take(rows.items, mode="clip")
        counts = np.bincount(places, np.ones(len(places)), len(rows) * self.width)
        points = counts.astype(np.float64, copy=False).reshape(len(rows), self.width)
        points[:, -2:] = np.sqrt(points[:, -2:] * [1.0, _NOVELTY])
        return Features(points, indicators=np.arange(self.width) < self.width - 2)


FeatureEncoder: TypeAlias = CellFeatures | BasketFeatures


def fit_features(
    schema: Schema, rows: Rows, normal: BoolArray, options: EncodeOptions
) -> FeatureEncoder:
    """Scales come from the normal rows; indicators from all, so that anomalies can teach."""
    if isinstance(rows, Baskets):
        counts = np.bincount(rows.items, minlength=len(schema.items) + 1)
        common = most_common(counts, MAX_ITEMS)
        slots = np.where(counts > 0, len(common), len(common) + 1).astype(np.int32)
        slots[common] = np.arange(len(common))
        return BasketFeatures(slots, len(common) + 2)
    return CellFeatures(
        tuple(
            _number(values, normal, options) if column.role == "number" else _levels(column, values)
            for column, values in zip(schema.modelled, rows.values.T, strict=True)
        )
    )


def _number(values: FloatArray, normal: BoolArray, options: EncodeOptions) -> NumberFeature:
    seen, blanks = finite(values[normal]), bool(np.isnan(values).any())
    span = Span.of(seen, dated=False)
    if span.low == span.high:
        return NumberFeature(
            span.low, 1.0 if options.scale == "none" else span.spread, True, blanks
        )
    if options.scale == "robust":
        low, median, high = np.quantile(seen, [0.25, 0.5, 0.75])
        return NumberFeature(median, (high - low) / _NORMAL_QUARTILES or span.spread, False, blanks)
    if options.scale == "none":
        return NumberFeature(0.0, 1.0, False, blanks)
    return NumberFeature(float(seen.mean()), span.spread, False, blanks)


def _levels(column: Column, values: FloatArray) -> LevelFeatures:
    dated = column.role == "date"
    counts = np.bincount(levels(values, dated), minlength=FIRST_LEVEL + len(level_names(column)))
    common = most_common(counts, MAX_INDICATORS)
    pooled = np.count_nonzero(counts) > len(common)
    slots = np.full(len(counts), len(common) if pooled else -1, np.int32)
    slots[common] = np.arange(len(common))
    return LevelFeatures(slots, counts > 0, Span.of(values, dated) if dated else None)
