"""Choosing the reader for some data."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from attrs import evolve

from oddone._tables.options import DataOptions
from oddone._tables.reading import baskets, delimited, formats, layout
from oddone._tables.reading.memory import open_object
from oddone._tables.reading.source import Request, Source, Table
from oddone._tables.reading.spelling import Names, as_text
from oddone._tables.reading.text import Stream, Text, opened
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
        source = formats.READERS.get(stream.suffix, _open_text)(stream, request)
        yield _without_total(source) if isinstance(source, Table) else source


def _open_text(stream: Stream, request: Request) -> Source:
    text = Text(stream, request)
    separator = delimited.find_separator(text, request)
    head = delimited.head_rows(text, separator)
    between_items = baskets.basket_separator(text, stream.suffix, request)
    if request.schema is not None:
        in_baskets = request.schema.baskets and not _is_long_form(head, request)
    elif request.options.format == "table" or _is_long_form(head, request):
        in_baskets = False
    else:
        lines = delimited.head_rows(text, between_items)
        in_baskets = (
            request.options.format == "baskets"
            or (stream.suffix == ".dat" and not request.options.label)
            or (between_items == " " and any(len(fields) > 1 for _, fields in lines))
            or layout.holds_baskets(lines)
        )
    if in_baskets:
        return baskets.open_lines(text, between_items, request)
    return delimited.open_delimited(text, separator, request)


def _is_long_form(head: list[layout.Record], request: Request) -> bool:
    for _, fields in head[:30]:
        columns = baskets.long_form_columns(layout.trimmed(fields), request)
        if columns and any(Names(fields).find(name) is not None for name in columns):
            return True
    # Long form under other names is refused by name, not taken for baskets of two items.
    expected = request.options.basket or request.expected
    widths = {len(fields) for _, fields in head if fields}
    return bool(expected) and (
        request.schema is None or (len(widths) == 1 and len(head) > 3 and 1 not in widths)
    )


def _without_total(table: Table) -> Table:
    """Drop a spreadsheet's closing row of totals."""
    if table.counts != "line" or len(table.names) < 2:
        return table

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        filled = (chunk for chunk in table.chunks(roles) if len(chunk))
        held = next(filled, None)
        if held is None:
            return
        for chunk in filled:
            yield held
            held = chunk
        last = [as_text(cell) for cell in held.iloc[-1]]
        if layout.is_total(last, [as_text(cell) for cell in held[0].iloc[:-1]]):
            table.request.context.note(
                f"Line {held.index[-1]} of {table.request.name} is skipped as a row of totals."
            )
            held = held.iloc[:-1]
        yield held

    return evolve(table, chunks=chunks)


def whole(table: Table, roles: Mapping[int, Role]) -> pd.DataFrame:
    """All of a table's rows in one chunk."""
    chunks = list(table.chunks(roles))
    if len(chunks) == 1:
        return chunks[0]
    if not chunks:
        return pd.DataFrame(columns=range(len(table.names)), dtype=object)
    return pd.concat(chunks)
