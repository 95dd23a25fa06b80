"""Telling from a file's first rows where its table starts, and where it ends."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TypeAlias

import pandas as pd
from attrs import evolve, frozen

from oddone._tables.reading import dates, numbers
from oddone._tables.reading.source import Request, Table, column_names, numbered
from oddone._tables.reading.spelling import (
    BLANKS,
    DOUBTFUL_BLANKS,
    Names,
    as_text,
    key,
    listed,
    quoted,
)
from oddone._tables.schema import Role
from oddone.contracts import InputError

Record: TypeAlias = tuple[int, list[str]]
"""The line on which a row starts, and its fields."""

HEAD_ROWS = 300
TITLE_ROWS = 30
_TOTALS = re.compile(r"((grand )?totals?|sum):?")


@frozen
class Layout:
    """Where a table's rows are."""

    names: list[str]
    skip: int
    """How many lines come before the first row."""
    width: int
    """Fields in a row. Those beyond the names are empty."""
    named: bool = True


def trimmed(fields: Sequence[str]) -> list[str]:
    """The fields up to the last that holds anything."""
    end = len(fields)
    while end and not fields[end - 1].strip():
        end -= 1
    return list(fields[:end])


def _is_value(field: str) -> bool:
    return bool(numbers.readings(field)) or dates.looks_like_date(field)


def _filled(fields: Sequence[str]) -> int:
    return sum(bool(field.strip()) for field in fields)


def _resembles_rows(fields: Sequence[str], below: Sequence[Record]) -> bool:
    """Whether a line is more like the rows below it than like their header."""
    alike = unlike = 0
    columns = zip_longest(*(row for _, row in below[:50]), fillvalue="")
    for field, column in zip(fields[:200], columns, strict=False):
        cells = [word for word in map(key, column) if word not in BLANKS]
        if not field.strip() or not cells:
            continue
        if 2 * sum(map(_is_value, cells)) > len(cells):
            if _is_value(field):
                alike += 1
            elif key(field) not in BLANKS:
                return False
        elif key(field) in cells:
            alike += 1
        else:
            unlike += 1
    return alike > unlike


def find_layout(head: Sequence[Record], request: Request) -> Layout:
    """Find the header among a file's first rows."""
    rows = [(line, fields) for line, fields in head if _filled(fields)]
    if not rows:
        raise InputError(f"{request.name} is empty.")
    at = _header_by_names(rows, request.expected)
    if at is None:
        at = _header_by_option(rows, request)
    if at is None:
        at = _header_by_shape(rows, request)
    below = rows[at + 1 :]
    widths = Counter(len(fields) for _, fields in below)
    if at < 0:
        width = len(rows[0][1])
        used = max(len(trimmed(fields[:width])) for _, fields in rows)
        return Layout(column_names(numbered(used), request), 0, width, named=False)
    line, header = rows[at]
    if at and not rows[at - 1][1][0].lower().startswith("sep="):
        request.context.note(
            f"The header of {request.name} is on line {line}; what is above it is skipped."
        )
    used = max(len(trimmed(fields[: len(header)])) for _, fields in rows[at:])
    # A separator may end every row, though not the header.
    padded = len(widths) == 1 and len(below) > 1 and all(len(trimmed(f)) <= used for _, f in below)
    width = max(len(header), *widths) if padded else len(header)
    skip = line + sum(field.count("\n") for field in header)
    if below and _is_units(below[0][1], below[1:]):
        skip = below[0][0]
        request.context.note(
            f"Line {skip} of {request.name} is skipped as a row of units: "
            f"{listed([field for field in below[0][1] if field.strip()], 3)}."
        )
    return Layout(column_names(header[:used], request), skip, width)


def _header_by_names(rows: Sequence[Record], expected: Sequence[str]) -> int | None:
    """At score time, the first line with most of the model's columns."""
    found = []
    for _, fields in rows[:TITLE_ROWS] if expected else ():
        names = Names(fields)
        found.append(sum(names.find(name) is not None for name in expected))
        if found[-1] == len(expected):
            break
    return found.index(max(found)) if found and 2 * max(found) > len(expected) else None


def _header_by_option(rows: Sequence[Record], request: Request) -> int | None:
    header = request.options.header
    if header is None:
        return None
    if header == 0:
        # The option is stored in the model, and may be meant for the training file alone.
        headed = request.schema and rows[1:] and not any(map(_is_value, rows[0][1]))
        return None if headed and any(map(_is_value, rows[1][1])) else -1
    for at, (line, _) in enumerate(rows):
        if line == header:
            return at
    raise InputError(f"data.header names line {header}, but {request.name} has no header there.")


def _header_by_shape(rows: Sequence[Record], request: Request) -> int:
    at = _below_titles(rows)
    line, fields = rows[at]
    cells = [field.strip() for field in trimmed(fields) if field.strip()]
    if _counts_up(cells) or not _resembles_rows(fields, rows[at + 1 :]):
        return at
    if at:
        return at - 1
    if all(map(_is_value, cells)) and not all(cell.isdecimal() for cell in cells):
        request.context.note(f"{request.name} has no header, so its columns are x1, x2 and so on.")
        return -1
    raise InputError(
        f"Line {line} of {request.name} looks like a row, not a header: {listed(cells, 4)}. "
        f"Use --set data.header=0 if there is no header, --set data.header={line} if this is it, "
        "or --set data.format=baskets if each line is a basket."
    )


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether a line names its columns 0, 1, 2, as pandas does, or by years."""
    values = [cell for cell in cells if _is_value(cell)]
    if len(values) < 2 or not values[0].isdecimal():
        return False
    first = int(values[0])
    usual = 1900 <= first <= 2100 or (first == 0 and (len(values) > 2 or values == cells))
    return usual and values == [str(first + step) for step in range(len(values))]


def _below_titles(rows: Sequence[Record]) -> int:
    """The first row that is wide enough to be the header."""
    span = Counter(len(trimmed(fields)) for _, fields in reversed(rows)).most_common(1)[0][0]
    for at, (line, fields) in enumerate(rows[:TITLE_ROWS][:-1]):
        filled, (next_line, following) = _filled(fields), rows[at + 1]
        index_first = not fields[0].strip() and filled == span - 1
        narrow = filled < span and not index_first
        apart = next_line > line + 1 or fields[0].startswith(("#", "sep="))
        short = 2 * filled <= span or any(map(_is_value, fields)) or fields[0].endswith(":")
        grouped = len(fields) >= span and not _resembles_rows(following, rows[at + 2 :])
        if not (narrow and (apart or short or (grouped and _filled(following) >= span))):
            return at
    return 0


def _is_units(fields: Sequence[str], below: Sequence[Record]) -> bool:
    """Whether a line holds only words, over columns of numbers and nowhere else."""
    columns = zip_longest(*(row for _, row in below[:20]), fillvalue="")
    over = [
        (field.strip(), any(map(_is_value, column)))
        for field, column in zip(fields[:200], columns, strict=False)
    ]
    words = [field for field, _ in over if field]
    measured = [field for field, numeric in over if field and numeric]
    if any(map(_is_value, words)) or {*map(key, measured)} <= {*BLANKS, *DOUBTFUL_BLANKS, "inf"}:
        return False
    bracketed = all(re.fullmatch(r"\(\D+\)|\[\D+\]", word) for word in words)
    return bracketed or 1 < len(measured) == len(words) < len(over)


def without_totals(table: Table) -> Table:
    """Drop a spreadsheet's closing row of totals."""

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        held = None
        for chunk in filter(len, table.chunks(roles)):
            if held is not None:
                yield held
            held = chunk.iloc[-1:] if _ends_in_totals(chunk, table.request) else None
            yield chunk if held is None else chunk.iloc[:-1]
        if held is not None:
            table.request.context.note(
                f"{table.counts.capitalize()} {held.index[0]} of {table.request.name} is "
                "skipped as a row of totals."
            )

    return evolve(table, chunks=chunks)


def _ends_in_totals(chunk: pd.DataFrame, request: Request) -> bool:
    cells = [key(as_text(cell)) for cell in chunk.iloc[-1]]
    words = [place for place, cell in enumerate(cells) if cell and not _is_value(cell)]
    if len(words) != 1 or not _TOTALS.fullmatch(word := cells[words[0]]):
        return False
    trained = (
        [name for c in request.schema.columns for name in c.categories] if request.schema else []
    )
    others = [*trained, *map(as_text, chunk[words[0]].iloc[:-1])]
    leading = not any(cells[: words[0]]) and any(cells[words[0] + 1 :])
    return leading and chunk.index[-1] > 3 and word not in map(key, others)


def wrong_width(line: int, fields: Sequence[str], layout: Layout, request: Request) -> InputError:
    """The refusal of a row whose cells might lie under the wrong columns."""
    count, columns = len(fields), len(layout.names)
    model = "the header" if layout.named else "the first line"
    advice = "Quote any cell that holds the separator" if count > columns else "Mend that line"
    if request.schema is None:
        advice += ", or use --set data.format=baskets if each line is a basket"
    if columns == 1:
        advice += ", or --set 'data.separator=;' if this is one column with decimal commas"
    return InputError(
        f"Line {line} of {request.name} has {count} field{'s' * (count != 1)}, but {model} has "
        f"{columns}; it starts with {quoted(fields[0])}. {advice}."
    )
