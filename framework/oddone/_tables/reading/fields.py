"""Cutting lines into fields, and finding the separator to cut them at."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from oddone._tables import limits
from oddone._tables.reading.layout import (
    HEAD_ROWS,
    Record,
)
from oddone._tables.reading.source import Request
from oddone._tables.reading.spelling import quoted
from oddone._tables.reading.text import Text
from oddone.contracts import InputError

SEPARATORS = ("\t", ";", "|", ",")


def given_separator(request: Request) -> str | None:
    given = request.options.separator
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given or "", given)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(
            f"data.separator must be one ASCII character, tab or space, not {quoted(given)}."
        )
    return separator


def records(lines: Iterable[str], separator: str, first: int, request: Request) -> Iterator[Record]:
    """The rows of some lines, of which the first has the number `first`."""
    pending: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            pending.append(line)
            yield line
        pending.append("")

    try:
        for fields in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(pending) > 1:
                # A lone quotation mark would swallow the rows after it.
                list(csv.reader(pending, delimiter=separator, skipinitialspace=True, strict=True))
            if len(pending) > 1 or len(pending[0]) > limits.CELL:
                subject = f"A cell on line {first} of {request.name}"
                limits.check(max(map(len, fields), default=0), limits.CELL, subject, "characters")
            yield first, fields
            first += len(pending)
            pending.clear()
    except csv.Error:
        if len(pending) == 1:
            subject = f"A cell on line {first} of {request.name}"
            limits.check(len(pending[0]), limits.CELL, subject, "characters")
        raise InputError(
            f"Line {first} of {request.name} opens a quotation mark that is not closed "
            f"within {limits.CELL:,} characters, at the end of a cell."
        ) from None


def head_rows(text: Text, separator: str) -> list[Record]:
    """The first rows, read leniently."""
    reader = csv.reader(io.StringIO(text.head), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    with suppress(csv.Error):  # It is reported when the rows are read in earnest.
        for fields in islice(reader, HEAD_ROWS):
            rows.append((line, fields))
            line = reader.line_num + 1
    return rows


def find_separator(text: Text, request: Request) -> str:
    """The separator that cuts the most lines into equally many fields."""
    given = given_separator(request)
    if given and (request.schema is None or given in text.head or len(request.expected) == 1):
        return given

    def regularity(separator: str) -> float:
        widths = [len(row) for _, row in head_rows(text, separator) if "".join(row).strip()]
        counts = Counter(width for width in widths if width > 1)
        # A header that is not cut makes this one column, whose cells hold that character.
        alone = separator != "," and 2 * counts.total() <= len(widths)
        return 0 if alone else max(counts.values(), default=0) / max(len(widths), 1)

    scores = {sep: regularity(sep) for sep in SEPARATORS if sep in text.head}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
