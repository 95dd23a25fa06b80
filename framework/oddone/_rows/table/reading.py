"""The last stage of reading a table: inferring its columns' roles, or applying a model's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from oddone._files.options import Role
from oddone._files.source import Grid, Request, numbered
from oddone._files.spelling import Names
from oddone._rows.protocols import Batch, Order
from oddone._rows.table.column import Column
from oddone._rows.table.converter import Converter
from oddone._rows.table.focus import as_contexts, focus_of
from oddone._rows.table.ordering import named_place, order_of
from oddone._rows.table.roles import infer_columns
from oddone._rows.table.rounding import Rounding
from oddone._rows.table.rows import Cells
from oddone._rows.table.times import cycles_of
from oddone._text import among_names, listed, quoted
from oddone.contracts import FloatArray, Focus, InputError


@frozen(eq=False)
class Learned:
    """A training table, read."""

    columns: tuple[Column, ...]
    batch: Batch
    classes: "pd.Series[Any] | None"
    order: Order
    focus: Focus


def learn_columns(table: Grid, roles: Mapping[str, Role]) -> Learned:
    request, options = table.request, table.request.options
    group, time = (
        named_place(table, options.group, "data.group"),
        named_place(table, options.time, "data.time"),
    )
    label = None if options.label is None else table.place_of(options.label, "--label")
    given: dict[int, Role] = {} if group is None else {group: "group"}
    given |= {table.place_of(name, "[columns]"): role for name, role in roles.items()}
    given |= {table.place_of(name, "--ignore"): "ignored" for name in options.ignore}
    if label is not None:
        given[label] = "ignored"
    # Codes to compare within must keep their spelling, so they are read as words.
    within = [table.place_of(name, "--within") for name in options.within]
    frame = table.whole({**dict.fromkeys(within, "category"), **given})
    if not len(frame):
        raise InputError(f"There are no rows in {request.name}.")
    columns = infer_columns(table, frame, given | as_contexts(table, frame, given))
    places = {column.name: place for place, column in enumerate(columns)}
    batch = next(_typed(table, columns, places, [frame], len(frame)))
    values = cast(Cells, batch.rows).values
    columns = _with_values(columns, values, request)
    order = order_of(table, frame, columns, values, group, time)
    return Learned(
        columns, batch, None if label is None else frame[label], order, focus_of(table, columns)
    )


def _with_values(
    columns: Sequence[Column], values: FloatArray, request: Request
) -> tuple[Column, ...]:
    """Add a date's cycles, and a number's rounding, which `values` undergo in place."""
    completed = {}
    for j, column in enumerate(column for column in columns if column.modelled):
        if column.role == "number" and (rounding := Rounding.of(values[:, j])):
            values[:, j] = rounding.apply(values[:, j])
            completed[column.name] = evolve(column, rounding=rounding)
        elif column.role == "date":
            has_year = not column.date_of or any(
                c.unit == "year" and c.date_of == column.name for c in columns
            )
            completed[column.name] = evolve(column, cycles=cycles_of(values[:, j], has_year))
            if "weekday" not in completed[column.name].cycles:
                request.context.note(
                    f"The weekday of {quoted(column.name)} is not judged: that takes dates to the "
                    "day, over two weeks or more."
                )
    return tuple(completed.get(column.name, column) for column in columns)


def batches_of(table: Grid, columns: Sequence[Column], size: int) -> Iterator[Batch]:
    places = match_columns(table, columns)
    roles: dict[int, Role] = dict.fromkeys(range(len(table.names)), "ignored")
    roles |= {places[c.name]: c.role for c in columns if c.name in places}
    return _typed(table, columns, places, table.chunks(roles), size)


def _typed(
    table: Grid,
    columns: Sequence[Column],
    places: Mapping[str, int],
    chunks: Iterable[pd.DataFrame],
    size: int,
) -> Iterator[Batch]:
    needed = [column for column in columns if column.needed]
    converter = Converter(table, needed, [places[column.name] for column in needed])
    copied = [c.name for c in columns if c.copied and c.name in places]
    start = 0
    for chunk in chunks:
        cells, stop = converter.convert(chunk), start + len(chunk)
        index = pd.RangeIndex(start, stop) if table.index is None else table.index[start:stop]
        identifiers = (
            chunk[[places[name] for name in copied]].set_axis(copied, axis=1).set_axis(index)
        )
        original = chunk.set_axis(list(table.names), axis=1)
        for at in range(0, len(chunk), size):
            part = slice(at, at + size)
            yield Batch(cells.take(part), identifiers.iloc[part], start + at, original.iloc[part])
        start = stop
    if not start:
        index = pd.RangeIndex(0) if table.index is None else table.index
        yield Batch(
            Cells(np.empty((0, sum(column.modelled for column in columns)))),
            pd.DataFrame(index=index, columns=copied),
            original=pd.DataFrame(columns=list(table.names)),
        )


def match_columns(table: Grid, columns: Sequence[Column]) -> dict[str, int]:
    """The place in the table of each of the schema's columns that it has."""
    request, trained = table.request, [column.name for column in columns]
    if not table.named:
        return _by_position(table, columns)
    names, present = Names(table.names), set(table.names)
    places = {name: place for name in trained if (place := names.find(name)) is not None}
    # Of columns such as T and t, one cannot stand in for the other.
    taken = {places[name] for name in places if name in present}
    places = {name: p for name, p in places.items() if name in present or p not in taken}
    if not places and trained == numbered(len(table.names)):
        request.context.note("The model's columns have no names, so they are matched by position.")
        return _by_position(table, columns)
    used = set(places.values())
    extra = [name for place, name in enumerate(table.names) if place not in used]
    if missing := [name for name in request.expected if name not in places]:
        raise InputError(
            f"The model needs the column{'s' * (len(missing) > 1)} {listed(missing)}, which "
            f"{request.name} lacks.{among_names(missing[0], extra or table.names)}"
        )
    if extra:
        request.context.note(f"Columns that the model does not know are left out: {listed(extra)}.")
    return places


def _by_position(table: Grid, columns: Sequence[Column]) -> dict[str, int]:
    needed = [column for column in columns if column.needed]
    unlabelled = [c for c in columns if c.name != table.request.options.label]
    for some in (needed, columns, unlabelled):
        if len(some) == len(table.names):
            return {column.name: place for place, column in enumerate(some)}
    raise InputError(
        f"The model needs {len(needed)} columns ({listed(table.request.expected)}), but "
        f"{table.request.name} has {len(table.names)}, without names."
    )
