"""Baskets or sequences out of a table: in long form, in a column of lists, or across its cells."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddone._files import dates, notation, numbers
from oddone._files.sniff.long_form import LongForm
from oddone._files.source import Grid, WordLists
from oddone._files.spelling import as_text, distinct, key, tidy
from oddone._files.words import Words
from oddone._text import quoted
from oddone.contracts import FloatArray, InputError, IntArray

_KEYS = {"baskets": ("basket", "item"), "sequences": ("sequence", "event")}
_BETWEEN = re.compile(r"->|[,;|>]")


class Gathered(NamedTuple):
    lists: WordLists
    labels: "pd.Series[Any] | None" = None
    starts: FloatArray | None = None
    """Where the lines have times, the rank of each row's first."""


def gather(
    table: Grid, form: LongForm, label: int | None = None, time: int | None = None
) -> Gathered:
    """The rows in the order that their ids first occur, and their parts by `time` or as written."""
    noun, part_noun = _KEYS[form.format]
    row = None if form.row is None else table.place_of(form.row, f"data.{noun}")
    part = table.place_of(form.part, f"data.{part_noun}")
    frame = table.whole(dict.fromkeys(range(len(table.names)), "category"))
    owners = np.arange(len(frame)) if row is None else _owners(table, frame[row], noun)
    firsts = np.unique(owners, return_index=True)[1]
    if row is None:
        beside = [place for place in frame if place not in (part, label, time)]
        identifiers = frame[beside].rename(columns=lambda place: table.names[place])
        identifiers.index = pd.RangeIndex(len(frame)) if table.index is None else table.index
    else:
        identifiers = pd.DataFrame({table.names[row]: frame[row].iloc[firsts].to_numpy()})
    times = None if time is None else _ranks_in_time(table, frame[time])
    order = np.argsort(owners, kind="stable") if times is None else np.lexsort((times, owners))
    indptr = np.append(0, np.cumsum(np.bincount(owners)))
    if len(firsts) == len(frame) and (lists := _lists(frame[part], form, table)) is not None:
        words = Words.of(lists, identifiers)
    else:
        codes, values = distinct(frame[part])
        words = Words(indptr, codes[order], list(map(as_text, values)), identifiers)
    return Gathered(
        WordLists(table.request, iter([words])),
        None if label is None else _labels(table, frame[label], frame[row or 0], owners, noun),
        None if times is None else times[order[indptr[:-1]]],
    )


def across(table: Grid, label: int | None = None) -> Gathered:
    """Each row's cells as its words. Blanks pad the shorter rows."""
    frame = table.whole({})
    cells = frame.drop(columns=[] if label is None else [label]).astype(object).to_numpy()
    identifiers = None if table.index is None else pd.DataFrame(index=table.index)
    words = Words.of([list(map(as_text, row)) for row in cells], identifiers)
    return Gathered(
        WordLists(table.request, iter([words])), None if label is None else frame[label]
    )


def _owners(table: Grid, ids: "pd.Series[Any]", noun: str) -> IntArray:
    codes, values = distinct(ids)
    texts = np.array([tidy(as_text(value)) for value in values], object)
    if (blank := (texts == "")[codes]).any():
        raise InputError(
            f"{table.counts.capitalize()} {ids.index[blank.argmax()]} of {table.request.name} "
            f"names no {noun} in column {quoted(table.names[int(str(ids.name))])}."
        )
    return pd.factorize(pd.factorize(texts)[0][codes])[0]


def _lists(cells: "pd.Series[Any]", form: LongForm, table: Grid) -> list[list[str]] | None:
    """Each cell as a whole list, or None if each is one word."""
    values = cells.tolist()
    if any(isinstance(value, list | tuple | set | np.ndarray) for value in values):
        return [list(map(as_text, v)) if np.iterable(v) else [as_text(v)] for v in values]
    texts = [as_text(value) for value in values]
    # Long form may happen to have one line for each row, and a name may hold a space.
    known = table.request.known_words
    if form.format == "baskets" or (
        known and any(key(text) in known and " " in text for text in texts)
    ):
        return None
    if not any(map(_BETWEEN.search, texts)):
        return [text.split() for text in texts]
    return [[word.strip(" '\"") for word in _BETWEEN.split(text.strip("[]"))] for text in texts]


def _labels(
    table: Grid, cells: "pd.Series[Any]", ids: "pd.Series[Any]", owners: IntArray, noun: str
) -> "pd.Series[Any]":
    codes, values = distinct(cells)
    texts = pd.Series([as_text(value).strip() or None for value in values], dtype=object)
    keys = texts.map(key, na_action="ignore").take(codes)
    kinds = keys.groupby(owners).transform("nunique").to_numpy()
    if (kinds > 1).any():
        raise InputError(
            f"The lines of {noun} {table.cite(ids, int(kinds.argmax()))}, have different labels."
        )
    return texts.take(codes).groupby(owners).first()


def _ranks_in_time(table: Grid, cells: "pd.Series[Any]") -> FloatArray:
    """Times may be dates, clock times or any numbers. Equal ones share a rank."""
    codes, values = distinct(cells)
    texts = [as_text(value) for value in values]
    if any(map(dates.looks_like_date, texts[:20])):
        notation.settle(table, [], [cells])
        times = dates.parse_dates(texts, table.notation.dates or "day-first", utc=True)
    else:
        unit = numbers.common_unit(texts[:-1][:100])
        notation.settle(table, [(unit, cells)], [])
        times = numbers.parse_numbers(values, table.notation.decimal or ".", unit)
    # Reviewed rows come last, already in order, and have no times.
    timed = len(cells) if table.request.verdicts is None else 0
    if (unread := np.isnan(times[codes[:timed]])).any():
        raise InputError(
            f"{table.cite(cells, int(unread.argmax()))}, is no time, so its event has no place. "
            "Mend it, or keep the file's order with --set data.time=false"
        )
    return np.unique(times, return_inverse=True)[1][codes].astype(float)
