"""Parquet files, workbooks and numpy archives."""

import importlib
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from oddone._files.fields import trimmed, wrong_width
from oddone._files.memory import declared_roles, frame_table, from_arrow
from oddone._files.options import Role
from oddone._files.sniff.dialect import choose_sheet, sniff_sheet
from oddone._files.source import (
    CHUNK_CELLS,
    Grid,
    Request,
    Source,
    WordLists,
    column_names,
    in_order,
    numbered,
)
from oddone._files.spelling import as_text
from oddone._files.text import Stream
from oddone._files.totals import without_totals
from oddone._files.words import Words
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
        try:
            batches = file.iter_batches(CHUNK_CELLS // max(len(names), 16), use_threads=False)
            yield from in_order(map(from_arrow, batches))
        except (arrow.ArrowException, ValueError) as error:
            raise damaged(error) from None

    # pandas saves a frame's unnamed index as a column.
    index: dict[int, Role] = {
        place: "identifier" for place, name in enumerate(names) if name.startswith("__index_level_")
    }
    return Grid(request, names, chunks, declared=declared_roles(empty) | index)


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
        rows = choose_sheet(book, request).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"{request.name} is not a readable workbook: {error}.") from None
    # A table need not start in column A.
    margin = min((p for row in rows for p, cell in enumerate(row) if cell != ""), default=0)
    rows = [list(map(_whole, row[margin:])) for row in rows]
    dialect = sniff_sheet(rows, request)
    if not dialect.names:
        words = Words.of([trimmed(list(map(as_text, row))) for row in rows[dialect.skip :]])
        return WordLists(
            request, iter([words.with_ids(dialect.id_name) if dialect.after_id else words])
        )
    width, kept = len(dialect.names), {}
    for number, row in enumerate(rows[dialect.skip :], dialect.skip + 1):
        if any(cell != "" for cell in row[width:]):
            raise wrong_width(number, trimmed(list(map(as_text, row))), dialect, request)
        if any(not isinstance(cell, str) or cell.strip() for cell in row):
            kept[number] = row[:width]
    frame = pd.DataFrame(list(kept.values()), list(kept), range(width), object)
    return without_totals(Grid(request, dialect.names, lambda _: [frame], named=dialect.named))


def _whole(cell: Any) -> Any:
    """A workbook stores the identifier 7 as 7.0."""
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return int(cell) if whole else cell
