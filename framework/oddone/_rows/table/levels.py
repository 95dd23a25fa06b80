"""What the views ask of a column: its levels, and how far out a value lies."""

from typing import Literal, Self, TypeAlias

import numpy as np
from attrs import frozen

from oddone._rows.table.column import Column
from oddone._rows.table.rows import UNSEEN
from oddone._saved import saved
from oddone.contracts import BoolArray, FloatArray, IntArray, TableColumn

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_HOURS = tuple(f"{hour:02}:00 to {hour:02}:59" for hour in range(24))
Reading: TypeAlias = Literal["category", "weekday", "hour", "date"]
"""With "date", all dates have one level: only a blank or a remote one differs."""
BLANK_LEVEL, UNSEEN_LEVEL, FIRST_LEVEL = 0, 1, 2

# Beyond this many deviations, distance counts by its logarithm, so that squares stay finite.
FAR = 1e6
LARGEST = 1e150
_YEAR = 366.0


def readings_of(column: Column) -> tuple[Reading, ...]:
    """How a category or date becomes levels. A date has two sets of them if it has an hour."""
    if column.role != "date":
        return ("category",)
    day: Reading = "weekday" if "weekday" in column.cycles else "date"
    return (day, "hour") if "hour" in column.cycles else (day,)


def level_names(column: Column, reading: Reading) -> tuple[str, ...]:
    return {"weekday": WEEKDAYS, "hour": _HOURS, "date": ("a date",)}.get(
        reading, column.categories
    )


def levels(values: FloatArray, reading: Reading) -> IntArray:
    """Each category or date as blank, unseen, or FIRST_LEVEL plus its place in `level_names`."""
    if reading != "category":
        dated = TableColumn("", "date", values)
        cycle = dated.hours() if reading == "hour" else dated.weekdays() * (reading == "weekday")
        values = np.where(np.isinf(values), UNSEEN, np.floor(cycle))
    return np.fmax(values + FIRST_LEVEL, BLANK_LEVEL).astype(np.intp)


def finite(values: FloatArray) -> FloatArray:
    return np.minimum(np.maximum(values[np.isfinite(values)], -LARGEST), LARGEST)


def deviations(values: FloatArray, centre: float | FloatArray, spread: float) -> FloatArray:
    """(values - centre) / spread, kept finite and in order however far out; 0 for a blank."""
    z = (np.clip(values, -LARGEST, LARGEST) - centre) / max(spread, 1 / LARGEST)
    if (far := np.abs(z) > FAR).any():
        z[far] = np.sign(z[far]) * FAR * (1 + np.log(np.abs(z[far]) / FAR) / 100)
    z[np.isnan(z)] = 0.0
    return np.asarray(z)


@saved("span", "low high spread")
@frozen
class Span:
    """The range within which a number or a date is no surprise."""

    low: float
    high: float
    spread: float

    @classmethod
    def of(cls, values: FloatArray, dated: bool) -> Self:
        seen = finite(values)
        if not len(seen):
            return cls(0.0, 0.0, 1e5 if dated else 1.0)
        low, high = float(seen.min()), float(seen.max())
        if dated:
            return cls(low - max(high - low, _YEAR), high + 10 * _YEAR, 30.0)
        return cls(low, high, float(seen.std()) if low < high else abs(low) or 1.0)

    def other_sign(self, values: FloatArray) -> BoolArray:
        """Which numbers have a sign that the span has not. A span of zeros has no say."""
        return np.asarray(
            ((values < 0) & (self.low >= 0) | (values > 0) & (self.high <= 0))
            & bool(self.low or self.high)
        )

    def beyond(self, values: FloatArray) -> FloatArray:
        """How many deviations each value lies outside."""
        return np.abs(deviations(values, np.clip(values, self.low, self.high), self.spread))
