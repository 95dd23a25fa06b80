"""Reading rows to score, a batch at a time, by a model's schema."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from oddone._tables.batch import Batch
from oddone._tables.options import DataOptions
from oddone._tables.reading import baskets
from oddone._tables.reading.basket_layout import long_form_columns
from oddone._tables.reading.cells import Converter, Words
from oddone._tables.reading.opening import open_source, whole
from oddone._tables.reading.source import BasketList, Table, numbered
from oddone._tables.reading.spelling import Names, listed, nearest, quoted
from oddone._tables.rows import Cells
from oddone._tables.schema import Role, Schema
from oddone.contracts import Context, InputError


def read_batches(
    data: Any, schema: Schema, options: DataOptions, context: Context, size: int
) -> Iterator[Batch]:
    """The rows in order, in one or more batches of at most `size`."""
    with open_source(data, options, context, schema) as source:
        if isinstance(source, Table) and not schema.baskets:
            yield from _of_table(source, schema, size)
        elif schema.baskets:
            listing = _gathered(source) if isinstance(source, Table) else source
            yield from _of_baskets(listing, schema, size)
        else:
            raise InputError(
                f"The model was fitted on a table, but {source.request.name} holds baskets."
            )


def identifiers_of(
    table: Table, chunk: pd.DataFrame, places: Mapping[str, int], start: int
) -> pd.DataFrame:
    """A chunk's identifier columns, on a frame's own index or else on places from 0."""
    stop = start + len(chunk)
    index = pd.RangeIndex(start, stop) if table.index is None else table.index[start:stop]
    columns = {name: chunk[place].reset_index(drop=True) for name, place in places.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(chunk))).set_axis(index)


def _of_table(table: Table, schema: Schema, size: int) -> Iterator[Batch]:
    places = _match(table, schema)
    roles: dict[int, Role] = dict.fromkeys(range(len(table.names)), "ignored")
    roles |= {places[c.name]: c.role for c in schema.columns if c.name in places}
    copied = {
        c.name: places[c.name]
        for c in schema.columns
        if c.role == "identifier" and c.name in places
    }
    converter = Converter(table, schema.modelled, [places[c.name] for c in schema.modelled])
    start = 0
    for chunk in table.chunks(roles):
        cells, words = converter.convert(chunk)
        identifiers = identifiers_of(table, chunk, copied, start)
        by_batch: dict[int, Words] = defaultdict(dict)
        for (row, column), text in words.items():
            by_batch[row // size][row % size, column] = text
        for at in range(0, len(chunk), size):
            part = slice(at, at + size)
            yield Batch(
                Cells(cells.values[part]), identifiers.iloc[part], start + at, by_batch[at // size]
            )
        start += len(chunk)
    if not start:
        nothing = pd.DataFrame(columns=range(len(table.names)))
        cells = Cells(np.empty((0, len(schema.modelled))))
        yield Batch(cells, identifiers_of(table, nothing, copied, 0))


def _match(table: Table, schema: Schema) -> dict[str, int]:
    """The place in the table of each of the schema's columns that it has."""
    request, trained = table.request, [column.name for column in schema.columns]
    if not table.named:
        return _by_position(table, schema)
    names, present = Names(table.names), set(table.names)
    places = {name: place for name in trained if (place := names.find(name)) is not None}
    # Of columns such as T and t, one cannot stand in for the other.
    taken = {places[name] for name in places if name in present}
    places = {name: p for name, p in places.items() if name in present or p not in taken}
    if not places and trained == numbered(len(table.names)):
        request.context.note("The model's columns have no names, so they are matched by position.")
        return _by_position(table, schema)
    used = set(places.values())
    extra = [name for place, name in enumerate(table.names) if place not in used]
    if missing := [name for name in request.expected if name not in places]:
        raise InputError(
            f"The model needs the column{'s' * (len(missing) > 1)} {listed(missing)}, which "
            f"{request.name} lacks. {nearest(missing[0], extra or table.names)}"
        )
    if extra:
        request.context.note(f"Columns that the model does not know are left out: {listed(extra)}.")
    return places


def _by_position(table: Table, schema: Schema) -> dict[str, int]:
    unlabelled = [c for c in schema.columns if c.name != table.request.options.label]
    for columns in (schema.modelled, schema.columns, unlabelled):
        if len(columns) == len(table.names):
            return {column.name: place for place, column in enumerate(columns)}
    raise InputError(
        f"The model needs {len(schema.modelled)} columns ({listed(table.request.expected)}), but "
        f"{table.request.name} has {len(table.names)}, without names."
    )


def _gathered(table: Table) -> BasketList:
    columns = long_form_columns(table.names, table.request) or table.request.expected
    if not columns:
        raise InputError(
            f"The model was fitted on baskets, but {table.request.name} is a table. If it is in "
            "long form, use --set data.basket=COLUMN --set data.item=COLUMN"
        )
    places = table.place_of(columns[0], "data.basket"), table.place_of(columns[1], "data.item")
    frame = whole(table, dict.fromkeys(range(len(table.names)), "category"))
    return baskets.gather(table, frame, *places)[0]


def _of_baskets(source: BasketList, schema: Schema, size: int) -> Iterator[Batch]:
    request = source.request
    items = baskets.Items(schema.items, request)
    start = seen = unseen = empty = 0
    example = ""

    def identifiers(count: int) -> pd.DataFrame:
        if source.identifiers is not None:
            return source.identifiers.iloc[start : start + count]
        index = range(start + count) if source.index is None else source.index
        return pd.DataFrame(index=index[start : start + count])

    for chunk in source.chunks:
        for at in range(0, len(chunk), size):
            rows, new = items.number(chunk[at : at + size])
            yield Batch(rows, identifiers(len(rows)), start, new_items=new)
            start += len(rows)
            seen += len(rows.items)
            unseen += int((rows.items >= len(schema.items)).sum())
            empty += int((rows.lengths() == 0).sum())
            example = example or next(iter(new), "")
    if not start:
        yield Batch(items.number([])[0], identifiers(0))
    baskets.note_empty(empty, request)
    if 2 * unseen > seen:
        request.context.note(
            f"Most items in {request.name} are new to the model, such as {quoted(example)}."
        )
