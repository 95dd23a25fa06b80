"""Typed values, said again in the file's own words."""

import math

import numpy as np

from oddone._files import numbers
from oddone._files.numbers import CURRENCIES
from oddone._rows.table.column import Column

_SECONDS_A_DAY = 86_400
_CALENDAR_DAYS = 10**8
_DATE_LENGTHS = {"year": 4, "month": 7, "yyyymm": 7}


def show(column: Column, value: float) -> str:
    """A value of `Cells`, as a reader of the file would write it."""
    if math.isnan(value):
        return "blank"
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if column.role == "category":
        known = 0 <= value < len(column.categories)
        return column.categories[int(value)] if known else "an unseen value"
    if column.role == "date" and abs(value) < _CALENDAR_DAYS:
        moment = np.datetime64(round(value * _SECONDS_A_DAY), "s")
        return (
            str(moment)
            .replace("T", " ")
            .removesuffix(" 00:00:00")[: _DATE_LENGTHS.get(column.unit)]
        )
    if column.unit in numbers.CLOCKS and 0 <= value < _CALENDAR_DAYS:
        minutes, seconds = divmod(round(value), 60)
        whole = f"{minutes // 60:02}:{minutes % 60:02}"
        return (
            whole if column.unit == numbers.CLOCKS[0] and not seconds else f"{whole}:{seconds:02}"
        )
    if column.role == "date" or column.unit in numbers.CLOCKS:
        return _number(value)
    if column.unit in CURRENCIES:
        return column.unit + _number(value)
    return _number(value) + ("%" if column.unit == "%" else f" {column.unit}")


def _number(value: float) -> str:
    """Keep the digits that someone could have typed; cut a computed number to about six."""
    value = float(value) + 0.0
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if float(f"{value:.10g}") == value:
        return f"{value:.10g}"
    return f"{value:.2f}" if 1e4 <= abs(value) < 1e16 else f"{value:.6g}"
