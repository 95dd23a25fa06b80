"""Choosing the reader for some data."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from oddone._tables.options import DataOptions
from oddone._tables.reading import basket_layout, baskets, binary, delimited
from oddone._tables.reading.arff_files import open_arff
from oddone._tables.reading.fields import find_separator, head_rows
from oddone._tables.reading.json_lines import open_json_lines
from oddone._tables.reading.memory import open_object
from oddone._tables.reading.source import Request, Source, Table
from oddone._tables.reading.text import Stream, Text, opened
from oddone._tables.reading.totals import without_totals
from oddone._tables.schema import Role, Schema
from oddone.contracts import Context


@contextmanager
def open_source(
    data: Any, options: DataOptions, context: Context, schema: Schema | None = None
) -> Iterator[Source]:
    if not isinstance(data, str | os.PathLike):
        yield open_object(data, Request("the data", options, context, schema))
        return
    request = Request(os.fspath(data), options, context, schema)
    with opened(Path(data), request) as stream:
        yield _READERS.get(stream.suffix, _open_text)(stream, request)


def _open_text(stream: Stream, request: Request) -> Source:
    text = Text(stream, request)
    separator = find_separator(text, request)
    in_baskets = basket_layout.stated_as_baskets(head_rows(text, separator), request)
    if in_baskets is not False:
        between = baskets.basket_separator(text, stream.suffix, request)
        lines = head_rows(text, between)
        numbered = baskets.holds_only_digits(text) and not request.options.separator
        if (
            in_baskets
            or (stream.suffix == ".dat" and not request.options.label)
            or (
                numbered and between == " " and " " in text.head.strip() and stream.suffix != ".csv"
            )
            or basket_layout.look_like_baskets(lines, cautious=between == " ")
        ):
            return baskets.open_lines(text, between, request)
    return without_totals(delimited.open_delimited(text, separator, request))


_READERS: dict[str, Callable[[Stream, Request], Source]] = {
    ".arff": open_arff,
    ".npz": binary.open_npz,
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], open_json_lines),
    **dict.fromkeys([".parquet", ".pq"], binary.open_parquet),
    **dict.fromkeys([".ods", ".xls", ".xlsm", ".xlsx"], binary.open_workbook),
}


def whole(table: Table, roles: Mapping[int, Role]) -> pd.DataFrame:
    """All of a table's rows in one chunk."""
    chunks = []
    with table.request.context.progress("Reading") as advance:
        for chunk in table.chunks(roles):
            chunks.append(chunk)
            advance(len(chunk))
    if len(chunks) == 1:
        return chunks[0]
    if not chunks:
        return pd.DataFrame(columns=range(len(table.names)), dtype=object)
    return pd.concat(chunks)
