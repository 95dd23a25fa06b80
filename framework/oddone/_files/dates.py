"""Dates as people write them, turned into days since 1970."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oddone.contracts import FloatArray

_TIME = r"((?:,? |T)\d\d?:\d\d[\d:.,]*(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?))?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.])(\d\d?)\2(\d\d?){_TIME}", re.I)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}", re.I)
_NAMED_MONTH = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[-/ ]{_MONTH}|{_MONTH}[-/ ]{_DAY}),?[-/ ]"
    rf"(?:\d\d){{1,2}}{_TIME}",
    re.I,
)
_CENTURY_TURNS = 69  # As in strptime's %y.


def _year_last(text: str) -> re.Match[str] | None:
    match = _YEAR_LAST.fullmatch(text)
    if match and match[2] != "/" and len(match[4]) == 2 and len(match[1] + match[3]) < 4:
        return None  # 1.2.10 is a version.
    return match


def looks_like_date(text: str) -> bool:
    text = text.strip()
    return bool(_YEAR_FIRST.fullmatch(text) or _year_last(text) or _NAMED_MONTH.fullmatch(text))


def is_ambiguous(text: str) -> bool:
    """Whether the order of day and month changes the date, as in 01/02/2024."""
    match = _year_last(text.strip())
    return match is not None and 1 <= min(_pair(match)) < max(_pair(match)) <= 12


def _pair(match: re.Match[str]) -> tuple[int, int]:
    return int(match[1]), int(match[3])


def orders_shown(texts: Iterable[str]) -> Counter[str]:
    """How many of the texts are dates in one order alone."""
    pairs = [_pair(match) for text in texts if (match := _year_last(text.strip()))]
    return Counter(
        "day-first" if first > 12 else "month-first"
        for first, second in pairs
        if min(first, second) <= 12 < max(first, second) <= 31
    )


def _year_first(text: str, order: str) -> str | None:
    """The date in a spelling that reads one way only, or None if the text is no date."""
    if match := _YEAR_FIRST.fullmatch(text):
        year, _, month, day, time = match.groups("")
    elif match := _year_last(text):
        day, _, month, year, time = match.groups("")
        if int(month) > 12 or (order == "month-first" and int(day) <= 12):
            day, month = month, day
        if len(year) == 2:
            year = ("19" if int(year) >= _CENTURY_TURNS else "20") + year
    elif len(text) == 8 and text.isdecimal():
        year, month, day, time = text[:4], text[4:6], text[6:], ""
    else:
        return text if _NAMED_MONTH.fullmatch(text) else None
    return f"{year}-{month:0>2}-{day:0>2}{time}" if int(month) <= 12 else None


def parse_dates(texts: Sequence[str], order: str) -> FloatArray:
    """Each text's days since 1970, or NaN. The order matters only to an ambiguous text."""
    plain = pd.Series([_year_first(" ".join(text.split()), order) for text in texts], dtype=object)
    days = to_days(pd.to_datetime(plain, format="ISO8601", errors="coerce", utc=True))
    rest = np.isnan(days) & plain.notna().to_numpy()
    days[rest] = to_days(pd.to_datetime(plain[rest], format="mixed", errors="coerce", utc=True))
    return days


def to_days(moments: "pd.Series[Any]") -> FloatArray:
    """Days since 1970, in UTC where a zone is given."""
    if isinstance(moments.dtype, pd.ArrowDtype):
        moments = pd.to_datetime(moments.astype(object), utc=True)
    if moments.dt.tz is not None:
        moments = moments.dt.tz_convert(None)
    microseconds = moments.to_numpy("datetime64[us]", na_value=np.datetime64("NaT", "us"))
    return np.array((microseconds - np.datetime64(0, "us")) / np.timedelta64(1, "D"), np.float64)
