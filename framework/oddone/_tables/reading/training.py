"""Reading a whole training file, and learning its schema."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from oddone._tables.batch import Batch, Training
from oddone._tables.options import DataOptions
from oddone._tables.reading import baskets
from oddone._tables.reading.basket_layout import likely_long_form, long_form_columns
from oddone._tables.reading.cells import Converter
from oddone._tables.reading.labels import read_labels
from oddone._tables.reading.opening import open_source, whole
from oddone._tables.reading.roles import infer, setting
from oddone._tables.reading.scoring import identifiers_of
from oddone._tables.reading.source import BasketList, Table
from oddone._tables.reading.spelling import as_text, key, listed, quoted
from oddone._tables.schema import Column, Role, Schema
from oddone.contracts import Context, InputError


def read_training(
    data: Any, options: DataOptions, roles: Mapping[str, Role], labels: Any, context: Context
) -> Training:
    """Read all rows, their labels, and the part that each column plays."""
    with open_source(data, options, context) as source:
        if isinstance(source, BasketList):
            if named := options.label or next(iter(roles), None):
                raise InputError(
                    f"{source.request.name} holds baskets, so it has no column {quoted(named)}. "
                    "Give labels with --label-file, or use --set data.format=table"
                )
            return _of_baskets(source, labels, None)
        if columns := long_form_columns(source.names, source.request):
            return _of_long_form(source, *columns, labels)
        if options.format is None and (columns := likely_long_form(source.names)):
            context.note(
                f"{source.request.name} is read as a table. If it is baskets in long form, set "
                f"data.basket to {quoted(columns[0])} and data.item to {quoted(columns[1])}."
            )
        return _of_table(source, roles, labels)


def _of_baskets(source: BasketList, labels: Any, column: "pd.Series[Any] | None") -> Training:
    request = source.request
    rows, items = baskets.learn_items(source)
    if not items:
        raise InputError(f"There are no items in {request.name}: it is empty.")
    baskets.note_empty(int((rows.lengths() == 0).sum()), request)
    identifiers = source.identifiers
    columns: tuple[Column, ...] = ()
    if identifiers is None:
        identifiers = pd.DataFrame(index=range(len(rows)) if source.index is None else source.index)
    else:
        columns = (
            Column(identifiers.columns[0], "identifier"),
            Column(source.item_column, "ignored"),
        )
    return Training(
        Schema(columns, items, baskets=True),
        Batch(rows, identifiers),
        *read_labels(request, len(rows), labels, column),
    )


def _of_long_form(table: Table, basket: str, item: str, labels: Any) -> Training:
    options = table.request.options
    places = table.place_of(basket, "data.basket"), table.place_of(item, "data.item")
    label = None if options.label is None else table.place_of(options.label, "--label")
    frame = whole(table, dict.fromkeys(range(len(table.names)), "category"))
    source, owners = baskets.gather(table, frame, *places)
    if not options.basket:
        table.request.context.note(
            f"{table.request.name} is read as baskets of {quoted(item)}, one for each "
            f"{quoted(basket)}; --set data.format=table changes that."
        )
    if label is None:
        return _of_baskets(source, labels, None)
    texts = pd.Series([as_text(cell).strip() or None for cell in frame[label]], dtype=object)
    kinds = texts.map(key, na_action="ignore").groupby(owners).transform("nunique").to_numpy()
    if (kinds > 1).any():
        raise InputError(
            f"The lines of basket {table.cite(frame[places[0]], int(kinds.argmax()))}, "
            "have different labels."
        )
    return _of_baskets(source, labels, texts.groupby(owners).first())


def _of_table(table: Table, roles: Mapping[str, Role], labels: Any) -> Training:
    request, options = table.request, table.request.options
    given = {table.place_of(name, "[columns]"): role for name, role in roles.items()}
    given |= {table.place_of(name, "--ignore"): "ignored" for name in options.ignore}
    label = None if options.label is None else table.place_of(options.label, "--label")
    if label is not None:
        given[label] = "ignored"
    frame = whole(table, given)
    if not len(frame):
        raise InputError(f"There are no rows in {request.name}.")
    schema = Schema(_columns(table, frame, given))
    places = [p for p, c in enumerate(schema.columns) if c.role not in ("identifier", "ignored")]
    cells, words = Converter(table, schema.modelled, places).convert(frame)
    copied = {c.name: p for p, c in enumerate(schema.columns) if c.role == "identifier"}
    batch = Batch(cells, identifiers_of(table, frame, copied, 0), words=words)
    column = None if label is None else frame[label]
    return Training(schema, batch, *read_labels(request, len(frame), labels, column))


def _columns(table: Table, frame: pd.DataFrame, given: Mapping[int, Role]) -> tuple[Column, ...]:
    """Infer the roles that are not given, and say which columns that leaves out."""
    known = {**table.declared, **given}
    columns = [infer(table, frame[p], name, known.get(p)) for p, name in enumerate(table.names)]
    left_out = [
        p for p, c in enumerate(columns) if c.role in ("identifier", "ignored") and p not in given
    ]
    if not Schema(tuple(columns)).modelled:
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
