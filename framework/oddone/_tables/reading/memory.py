"""Data that is already in Python: frames, Arrow tables, arrays, sparse matrices and lists."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oddone._tables import limits
from oddone._tables.reading.source import (
    CHUNK_CELLS,
    CHUNK_ROWS,
    BasketList,
    Request,
    Source,
    Table,
    by_place,
    column_names,
    numbered,
)
from oddone._tables.reading.spelling import as_text
from oddone._tables.schema import Role
from oddone.contracts import InputError

_BASKETS = (list, tuple, set, frozenset, np.ndarray)


def open_object(data: Any, request: Request) -> Source:
    library = type(data).__module__.partition(".")[0]
    if isinstance(data, pd.Series):
        if len(data) and all(isinstance(row, _BASKETS) for row in data):
            return basket_list(data.tolist(), request, data.index)
        data = data.to_frame("x1" if data.name is None else data.name)
    if isinstance(data, pd.DataFrame):
        return frame_table(data, request, index=data.index)
    if library == "polars" and hasattr(data, "get_columns"):
        return frame_table(_from_polars(data), request)
    if library == "pyarrow" and hasattr(data, "column_names"):
        return frame_table(from_arrow(data), request)
    if hasattr(data, "tocsr"):
        return _sparse_table(data.tocsr(), request)
    if isinstance(data, list | tuple):
        return _open_list(data, request)
    if hasattr(data, "__array__"):
        return _array_table(data if isinstance(data, np.ndarray) else np.asarray(data), request)
    raise InputError(
        "The data must be a path, a DataFrame, an array, a sparse matrix or a list of baskets, "
        f"not {type(data).__name__}."
    )


def _from_polars(data: Any) -> pd.DataFrame:
    # Column by column, since its own conversion needs pyarrow.
    def convert(cells: Any) -> "pd.Series[Any]":
        declared = str(cells.dtype).startswith(("Categorical", "Enum"))
        if cells.dtype.is_integer() and cells.null_count():
            return pd.Series(cells.to_list(), dtype=object)
        values = cells.to_list() if cells.dtype.is_nested() else cells.to_numpy()
        return pd.Series(values, dtype="category" if declared else None)

    return pd.DataFrame({cells.name: convert(cells) for cells in data.get_columns()})


def from_arrow(data: Any) -> pd.DataFrame:
    """An Arrow table or batch, with long integers kept exact beside blanks."""
    frame: pd.DataFrame = data.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return frame


def declared_roles(frame: pd.DataFrame) -> dict[int, Role]:
    categorical = (isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes)
    return {place: "category" for place, declared in enumerate(categorical) if declared}


def frame_table(
    frame: pd.DataFrame, request: Request, index: "pd.Index[Any] | None" = None, named: bool = True
) -> Table:
    names = column_names(list(frame.columns), request)
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported: column {name!r} holds complex numbers.")
    step = max(1, len(frame) if request.schema is None else CHUNK_CELLS // max(len(names), 1))

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        for start in range(0, len(frame), step):
            part = frame.iloc[start : start + step]
            yield by_place(part, pd.RangeIndex(start + 1, start + 1 + len(part)))

    return Table(request, names, chunks, "row", named, declared_roles(frame), index)


def _array_table(array: Any, request: Request) -> Table:
    if array.dtype.names:
        return frame_table(pd.DataFrame(array), request)
    if array.ndim == 1 and len(request.expected) <= 1:
        array = array[:, None]
    if array.ndim != 2:
        raise InputError(
            f"An array needs one line for each row and one column for each feature, not shape "
            f"{array.shape}. Reshape your data; a single row is array.reshape(1, -1)."
        )
    limits.check(array.shape[1], limits.COLUMNS, request.name, "columns")
    frame = pd.DataFrame(array, columns=numbered(array.shape[1]), copy=False)
    return frame_table(frame, request, named=False)


def _sparse_table(matrix: Any, request: Request) -> Table:
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError("A sparse matrix needs two dimensions and real numbers.")
    rows, width = matrix.shape
    limits.check(width, limits.COLUMNS, request.name, "columns")
    if request.schema is None:
        limits.check(rows * width, limits.SPARSE_CELLS, request.name, "cells, zeros included")
    step = max(1, rows if request.schema is None else CHUNK_CELLS // max(width, 1))

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        for start in range(0, rows, step):
            dense = pd.DataFrame(matrix[start : start + step].toarray(), copy=False)
            yield by_place(dense, pd.RangeIndex(start + 1, start + 1 + len(dense)))

    return Table(request, numbered(width), chunks, named=False)


def _open_list(rows: Sequence[Any], request: Request) -> Source:
    if rows and all(isinstance(row, Mapping) for row in rows):
        return frame_table(pd.DataFrame(list(rows)), request)
    if rows and all(isinstance(row, int | float | np.number) for row in rows):
        return _array_table(np.array(rows), request)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, _BASKETS):
            raise InputError(
                f"Row {number} of the data is a {type(row).__name__}; each row must be a list."
            )
    widths = {len(row) for row in rows}
    if request.schema is not None:
        tabular = not request.schema.baskets
    elif request.options.format:
        tabular = request.options.format == "table"
    else:
        cells = (cell for row in rows for cell in row)
        tabular = any(isinstance(c, float | np.floating) and not np.isnan(c) for c in cells)
    if not tabular:
        return basket_list(rows, request)
    if len(widths) > 1:
        raise InputError(
            f"The rows of a table must be equally long, but these have {min(widths)} to "
            f"{max(widths)} values."
        )
    width = widths.pop() if rows else len(request.expected)
    frame = pd.DataFrame([list(row) for row in rows], columns=numbered(width))
    return frame_table(frame, request, named=False)


def basket_list(
    rows: Sequence[Any], request: Request, index: "pd.Index[Any] | None" = None
) -> BasketList:
    chunks = (
        [[as_text(item) for item in basket] for basket in rows[start : start + CHUNK_ROWS]]
        for start in range(0, len(rows), CHUNK_ROWS)
    )
    return BasketList(request, chunks, index=index)
