"""Choosing the reader for some data."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from oddone._files.arff_files import open_arff
from oddone._files.binary import open_npz, open_parquet
from oddone._files.delimited import open_text, text_source
from oddone._files.folders import parts_of, with_partition
from oddone._files.joining import Opener, join, reviewed_rows
from oddone._files.json_lines import json_source, open_json_lines
from oddone._files.memory import open_object
from oddone._files.options import DataOptions
from oddone._files.source import Grid, Request, Source, Trained
from oddone._files.text import Stream, Text, opened
from oddone._files.workbooks import open_workbook
from oddone.contracts import Context


@contextmanager
def open_source(
    data: Any, options: DataOptions, context: Context, trained: Trained | None = None
) -> Iterator[Source]:
    if is_pipe(data):
        request = Request("the input", options, context, trained)
        with ExitStack() as stack:
            yield _open_pipe(Stream(data, "", stack, live=trained is not None), request)
        return
    if not isinstance(data, str | os.PathLike):
        yield open_object(data, Request("the data", options, context, trained))
        return
    request = Request(os.fspath(data), options, context, trained)
    if not (folder := Path(data)).is_dir():
        with _open_file(Path(data), None, request) as source:
            yield source
        return
    first, *others = (
        partial(_open_file, part, folder, evolve(request, name=str(part)))
        for part in parts_of(folder)
    )
    with first() as source:
        yield join(source, others, [request.name])


@contextmanager
def _open_file(path: Path, folder: Path | None, request: Request) -> Iterator[Source]:
    with opened(path, request) as stream:
        yield with_partition(_READERS.get(stream.suffix, open_text)(stream, request), path, folder)


def is_pipe(data: Any) -> bool:
    """Whether the data is an open stream of bytes, such as standard input."""
    return hasattr(data, "read1")


def _open_pipe(stream: Stream, request: Request) -> Source:
    text = Text(stream, request)
    is_json = text.head.lstrip().startswith(("{", '["', "[]"))
    source = json_source(text, request) if is_json else text_source(text, "", request)
    if isinstance(source, Grid) and (trained := request.trained):
        # The first rows cannot speak for those to come.
        own = request.own_notation()
        source.notation.decimal = (
            own.decimal if source.notation.separator != ";" or trained.decimal else None
        )
        source.notation.dates = own.dates
    return source


_READERS: dict[str, Callable[[Stream, Request], Source]] = {
    ".arff": open_arff,
    ".npz": open_npz,
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], open_json_lines),
    **dict.fromkeys([".parquet", ".pq"], open_parquet),
    **dict.fromkeys([".ods", ".xls", ".xlsm", ".xlsx"], open_workbook),
}


@contextmanager
def open_training(data: Any, options: DataOptions, context: Context) -> Iterator[Source]:
    """The data, which may be a list of files, and after it any reviewed rows."""
    head, *rest = paths_of(data) or [data]
    others: list[Opener] = [partial(open_source, path, options, context) for path in rest]
    with ExitStack() as stack:
        first = stack.enter_context(open_source(head, options, context))
        names = [first.request.name, *map(os.fspath, rest)]
        if not options.reviewed:
            yield join(first, others, names)
            return
        # oddone wrote this file, so what the options say of the training file's dialect is void.
        plain = DataOptions(format="table", dates=options.dates)
        file = stack.enter_context(open_source(options.reviewed, plain, context))
        reviewed, verdicts = reviewed_rows(file, first)
        whole = join(first, [*others, lambda: nullcontext(reviewed)], [*names, file.request.name])
        yield evolve(whole, request=evolve(whole.request, verdicts=verdicts))


def paths_of(data: Any) -> list[Any]:
    """The files that the data names: one, several or none. Bare words name no files."""
    if isinstance(data, str | os.PathLike):
        return [data]
    listed = isinstance(data, list | tuple) and all(isinstance(p, str | os.PathLike) for p in data)
    return list(data) if listed and any(Path(p).suffix or Path(p).exists() for p in data) else []


def without_folders(text: str, *files: Any) -> str:
    """The text, with each of these that is a file called by its name alone."""
    for file in files:
        if name := file_name(file):
            text = text.replace(os.fspath(file), name)
    return text


def file_name(data: Any) -> str | None:
    """The name without its folder, if the data is a file."""
    return Path(data).name if isinstance(data, str | os.PathLike) else None
