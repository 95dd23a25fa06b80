"""A table as `Features`.

One last feature holds all that training never saw. It is zero in training, so to a distance it is
the same as a feature of its own for each such value.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen

from oddone._rows.options import NOVELTY, EncodeOptions
from oddone._rows.protocols import Encoded
from oddone._rows.ranking import most_common
from oddone._rows.table.levels import FIRST_LEVEL, Span, deviations, finite, level_names, levels
from oddone._rows.table.rows import Cells, Column
from oddone._saved import saved
from oddone.contracts import BoolArray, Features, FloatArray, IntArray

# Rarer categories are pooled, so that features stay dense and few.
MAX_INDICATORS = 50
_NORMAL_QUARTILES = 1.349


@saved("number-feature", "centre spread constant blanks")
@frozen(eq=False)
class NumberFeature:
    """A scaled number, then an indicator of blanks if training had any."""

    centre: float
    spread: float
    constant: bool
    blanks: bool

    def indicators(self) -> list[bool]:
        return [False, True] if self.blanks else [False]

    def encode(self, values: FloatArray, out: FloatArray, unseen: float) -> FloatArray:
        """Fill the column's features, and return each row's novelty."""
        out[:, 0] = deviations(values, self.centre, self.spread)
        blank = np.isnan(values)
        if self.blanks:
            out[:, 1] = blank
        changed = self.constant & (values != self.centre)
        return np.where(blank, not self.blanks, changed) * unseen


@saved("level-features", "slots seen dates")
@frozen(eq=False)
class LevelFeatures:
    """An indicator for each common level of a category or date, and one for the rare ones."""

    slots: IntArray
    """Each level's indicator, or -1."""
    seen: BoolArray
    dates: Span | None

    def indicators(self) -> list[bool]:
        return [True] * (int(self.slots.max()) + 1)

    def encode(self, values: FloatArray, out: FloatArray, unseen: float) -> FloatArray:
        found = levels(values, self.dates is not None)
        slots = self.slots[found]
        rows = np.flatnonzero(slots >= 0)
        out[rows, slots[rows]] = 1.0
        novelty = np.where(self.seen[found], 0.0, unseen)
        return novelty + self.dates.beyond(values) ** 2 if self.dates else novelty


@saved("table-features", "columns places novelty")
@frozen(eq=False)
class CellFeatures:
    columns: tuple[NumberFeature | LevelFeatures, ...]
    places: IntArray
    """Where those columns are in `Cells`. A member of an ensemble sees only some."""
    novelty: float

    @classmethod
    def fit(
        cls,
        columns: Sequence[Column],
        rows: Cells,
        normal: BoolArray,
        options: EncodeOptions,
        places: IntArray | None = None,
    ) -> Self:
        """Scales come from the normal rows; indicators from all, so that anomalies can teach."""
        places = np.arange(len(columns)) if places is None else places
        features = (
            _number(rows.values[:, place], normal, options)
            if columns[place].role == "number"
            else _levels(columns[place], rows.values[:, place])
            for place in places.tolist()
        )
        return cls(tuple(features), places, NOVELTY)

    @property
    def width(self) -> int:
        return sum(len(column.indicators()) for column in self.columns) + 1

    def encode(self, rows: Cells) -> Encoded:
        kinds = [column.indicators() for column in self.columns]
        sizes = [len(kind) for kind in kinds]
        points, novelty = np.zeros((len(rows), sum(sizes) + 1)), np.zeros(len(rows))
        parts = np.split(points, np.cumsum(sizes), axis=1)
        for column, place, out in zip(self.columns, self.places, parts, strict=False):
            novelty += column.encode(rows.values[:, place], out, self.novelty)
        points[:, -1] = np.sqrt(novelty)
        columns = np.repeat([*self.places, rows.values.shape[1]], [*sizes, 1])
        return Encoded(Features(points, columns, np.concatenate([*kinds, [False]])))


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
