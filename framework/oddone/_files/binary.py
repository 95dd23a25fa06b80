"""Parquet files and numpy archives."""

import importlib
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from oddone._files.memory import declared_roles, frame_table, from_arrow
from oddone._files.options import Role
from oddone._files.source import (
    CHUNK_CELLS,
    Grid,
    Request,
    Source,
    column_names,
    in_order,
    numbered,
)
from oddone._files.text import Stream
from oddone.contracts import InputError


def extra(module: str, name: str, request: Request) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'Reading {request.name} needs the extra "{name}": pip install ".[{name}]"'
        ) from None


def open_parquet(stream: Stream, request: Request) -> Source:
    arrow = extra("pyarrow", "parquet", request)
    parquet = extra("pyarrow.parquet", "parquet", request)

    def damaged(error: Exception) -> InputError:
        return InputError(f"{request.name} is not a readable Parquet file: {error}")

    try:
        file = parquet.ParquetFile(
            stream.bytes, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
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
    # Only pandas' own metadata tells that whole numbers were categories.
    schema = file.schema_arrow
    saved = (schema.pandas_metadata or {}).get("columns", [])
    categorical = {one.get("field_name") for one in saved if one["pandas_type"] == "categorical"}
    coded: dict[int, Role] = {
        p: "category" for p, name in enumerate(schema.names) if name in categorical
    }
    lists = [place for place, kind in enumerate(schema.types) if _lists_words(kind, arrow.types)]
    return Grid(request, names, chunks, declared=declared_roles(empty) | coded | index, lists=lists)


def _lists_words(kind: Any, types: ModuleType) -> bool:
    if not (types.is_list(kind) or types.is_large_list(kind)):
        return False
    return not (types.is_nested(kind.value_type) or types.is_floating(kind.value_type))


def open_npz(stream: Stream, request: Request) -> Source:
    try:
        archive = np.load(stream.bytes, allow_pickle=False)
        own = "train" if request.trained is None else "test"
        name = next((name for name in ("X", f"X_{own}", own) if name in archive.files), None)
        if name is None or archive[name].ndim != 2:
            raise InputError(f"{request.name} has no two-dimensional array named X or {own}.")
        if name != "X":
            request.context.note(f"The array {name} of {request.name} is read.")
        frame = pd.DataFrame(archive[name])
        frame.columns = pd.Index(numbered(frame.shape[1]))
        if name == "X" and "y" in archive.files:
            frame["y"] = archive["y"].ravel()
    except InputError:
        raise
    except (ValueError, AttributeError):
        raise InputError(f"{request.name} is not an archive of plain arrays X and y.") from None
    table = frame_table(frame, request)
    measured = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "biuf"]
    return evolve(table, declared=dict.fromkeys(measured, "number"))
