"""The last stage of reading a table: inferring its columns' roles, or applying a model's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oddone._files.options import Role
from oddone._files.source import Grid, numbered
from oddone._files.spelling import Names
from oddone._rows.protocols import Batch
from oddone._rows.table.converter import Converter
from oddone._rows.table.roles import infer, setting
from oddone._rows.table.rows import Cells, Column
from oddone._text import among_names, listed, quoted
from oddone.contracts import InputError


def learn_columns(
    table: Grid, roles: Mapping[str, Role]
) -> "tuple[tuple[Column, ...], Batch, pd.Series[Any] | None]":
    """A training table's columns, its rows, and its column of labels."""
    request, options = table.request, table.request.options
    given = {table.place_of(name, "[columns]"): role for name, role in roles.items()}
    given |= {table.place_of(name, "--ignore"): "ignored" for name in options.ignore}
    label = None if options.label is None else table.place_of(options.label, "--label")
    if label is not None:
        given[label] = "ignored"
    frame = table.whole(given)
    if not len(frame):
        raise InputError(f"There are no rows in {request.name}.")
    columns = _columns(table, frame, given)
    places = {column.name: place for place, column in enumerate(columns)}
    batch = next(_typed(table, columns, places, [frame], len(frame)))
    return columns, batch, None if label is None else frame[label]


def batches_of(table: Grid, columns: Sequence[Column], size: int) -> Iterator[Batch]:
    places = _match(table, columns)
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
    modelled = [column for column in columns if column.modelled]
    converter = Converter(table, modelled, [places[column.name] for column in modelled])
    copied = [c.name for c in columns if c.role == "identifier" and c.name in places]
    start = 0
    for chunk in chunks:
        cells, stop = converter.convert(chunk), start + len(chunk)
        index = pd.RangeIndex(start, stop) if table.index is None else table.index[start:stop]
        identifiers = (
            chunk[[places[name] for name in copied]].set_axis(copied, axis=1).set_axis(index)
        )
        for at in range(0, len(chunk), size):
            part = slice(at, at + size)
            yield Batch(cells.take(part), identifiers.iloc[part], start + at)
        start = stop
    if not start:
        index = pd.RangeIndex(0) if table.index is None else table.index
        yield Batch(Cells(np.empty((0, len(modelled)))), pd.DataFrame(index=index, columns=copied))


def _match(table: Grid, columns: Sequence[Column]) -> dict[str, int]:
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
    modelled = [column for column in columns if column.modelled]
    unlabelled = [c for c in columns if c.name != table.request.options.label]
    for some in (modelled, columns, unlabelled):
        if len(some) == len(table.names):
            return {column.name: place for place, column in enumerate(some)}
    raise InputError(
        f"The model needs {len(modelled)} columns ({listed(table.request.expected)}), but "
        f"{table.request.name} has {len(table.names)}, without names."
    )


def _columns(table: Grid, frame: pd.DataFrame, given: Mapping[int, Role]) -> tuple[Column, ...]:
    """Infer the roles that are not given, and say which columns that leaves out."""
    known = {**table.declared, **given}
    columns = [infer(table, frame[p], name, known.get(p)) for p, name in enumerate(table.names)]
    left_out = [p for p, column in enumerate(columns) if not column.modelled and p not in given]
    if not any(column.modelled for column in columns):
        if len(left_out) == 1 and np.isfinite(pd.to_numeric(frame[left_out[0]], "coerce")).all():
            # Running numbers that are all there is were meant as data.
            place = left_out.pop()
            columns[place] = Column(table.names[place], "number")
        else:
            names = [table.names[place] for place in left_out]
            raise InputError(
                f"No column of {table.request.name} is left to model"
                + (
                    f": {listed(names)} hold identifiers or free text. "
                    f"{setting(names[0], 'category')} keeps one."
                    if names
                    else ", once labels, identifiers and ignored columns are set aside."
                )
            )
    for place in left_out:
        name, role = columns[place].name, columns[place].role
        why = (
            "identifies rows, so it is copied to the output and"
            if role == "identifier"
            else "is free text, so it is"
        )
        numeric = pd.to_numeric(frame[place].iloc[:20], "coerce").notna().all()
        table.request.context.note(
            f"Column {quoted(name)} {why} left out of the model; "
            f"{setting(name, 'number' if numeric else 'category')} keeps it in."
        )
    return tuple(columns)
