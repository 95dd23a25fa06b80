"""Parquet files, workbooks and numpy archives."""

import importlib
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from oddone._tables import limits
from oddone._tables.reading import basket_layout, layout
from oddone._tables.reading.memory import basket_list, declared_roles, frame_table, from_arrow
from oddone._tables.reading.source import (
    CHUNK_CELLS,
    Request,
    Source,
    Table,
    by_place,
    column_names,
    numbered,
)
from oddone._tables.reading.spelling import Names, as_text, key, listed, nearest, quoted
from oddone._tables.reading.text import Stream
from oddone._tables.reading.totals import without_totals
from oddone._tables.schema import Role
from oddone.contracts import InputError


def _extra(module: str, extra: str, request: Request) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'Reading {request.name} needs the extra "{extra}": pip install ".[{extra}]"'
        ) from None


def open_parquet(stream: Stream, request: Request) -> Source:
    arrow = _extra("pyarrow", "parquet", request)
    parquet = _extra("pyarrow.parquet", "parquet", request)

    def damaged(error: Exception) -> InputError:
        return InputError(f"{request.name} is not a readable Parquet file: {error}")

    try:
        file = parquet.ParquetFile(stream.bytes, buffer_size=1 << 20, pre_buffer=False)
        empty = from_arrow(file.schema_arrow.empty_table())
    except (arrow.ArrowException, ValueError) as error:
        raise damaged(error) from None
    names = column_names(list(empty.columns), request)

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        start = 1
        try:
            for batch in file.iter_batches(CHUNK_CELLS // max(len(names), 16), use_threads=False):
                yield by_place(from_arrow(batch), pd.RangeIndex(start, start + len(batch)))
                start += len(batch)
        except (arrow.ArrowException, ValueError) as error:
            raise damaged(error) from None

    # pandas saves a frame's unnamed index as a column.
    index: dict[int, Role] = {
        place: "identifier" for place, name in enumerate(names) if name.startswith("__index_level_")
    }
    return Table(request, names, chunks, declared=declared_roles(empty) | index)


def open_npz(stream: Stream, request: Request) -> Source:
    try:
        archive = np.load(stream.bytes, allow_pickle=False)
        if "X" not in archive.files or archive["X"].ndim != 2:
            raise InputError(f"{request.name} has no two-dimensional array named X.")
        frame = pd.DataFrame(archive["X"])
        frame.columns = pd.Index(numbered(frame.shape[1]))
        if "y" in archive.files:
            frame["y"] = archive["y"].ravel()
    except InputError:
        raise
    except (ValueError, AttributeError):
        raise InputError(f"{request.name} is not an archive of plain arrays X and y.") from None
    table = frame_table(frame, request)
    measured = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "biuf"]
    return evolve(table, declared=dict.fromkeys(measured, "number"))


def open_workbook(stream: Stream, request: Request) -> Source:
    calamine = _extra("python_calamine", "xlsx", request)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream.bytes)
        rows = _chosen_sheet(book, request).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"{request.name} is not a readable workbook: {error}.") from None
    # A table need not start in column A.
    margin = min((p for row in rows for p, cell in enumerate(row) if cell != ""), default=0)
    rows = [list(map(_whole, row[margin:])) for row in rows]
    head = [(n, list(map(as_text, row))) for n, row in enumerate(rows[: layout.HEAD_ROWS], 1)]
    stated = basket_layout.stated_as_baskets(head, request)
    if stated or (stated is None and basket_layout.look_like_baskets(head)):
        return basket_list(rows[basket_layout.lines_above_baskets(head, request) :], request)
    found = layout.find_layout(head, request)
    width, kept = len(found.names), {}
    for number, row in enumerate(rows[found.skip :], found.skip + 1):
        if any(cell != "" for cell in row[width:]):
            raise layout.wrong_width(
                number, layout.trimmed(list(map(as_text, row))), found, request
            )
        if any(not isinstance(cell, str) or cell.strip() for cell in row):
            kept[number] = row[:width]
    frame = pd.DataFrame(list(kept.values()), list(kept), range(width), object)
    return without_totals(Table(request, found.names, lambda _: [frame], named=found.named))


def _whole(cell: Any) -> Any:
    """A workbook stores the identifier 7 as 7.0."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
    )


def _chosen_sheet(book: Any, request: Request) -> Any:
    """The sheet that is named, or else the one with the model's columns, or else the largest."""
    wanted = request.options.sheet
    named = [name for name in book.sheet_names if wanted and key(name) == key(wanted)]
    if wanted and not named and (request.schema is None or len(book.sheet_names) > 1):
        raise InputError(
            f"{request.name} has no sheet {quoted(wanted)}, which data.sheet names. "
            + nearest(wanted, book.sheet_names)
        )
    sheets = [book.get_sheet_by_name(name) for name in named or book.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError(f"{request.name} is empty.")

    def fitness(sheet: Any) -> tuple[int, int]:
        headers = (Names(list(map(as_text, row))) for row in sheet.to_python(nrows=30))
        found = (sum(names.find(n) is not None for n in request.expected) for names in headers)
        return max(found, default=0), sheet.height * sheet.width

    chosen = max(sheets, key=fitness) if sheets[1:] else sheets[0]
    limits.check(chosen.width, limits.COLUMNS, request.name, "columns")
    if others := [sheet.name for sheet in sheets if sheet is not chosen]:
        request.context.note(
            f"Sheet {quoted(chosen.name)} of {request.name} is read, not {listed(others)}; "
            "--set data.sheet=NAME chooses."
        )
    return chosen
