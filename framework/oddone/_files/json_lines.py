"""JSON Lines: an object for each row, or a list for each basket."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import pandas as pd

from oddone._files import limits
from oddone._files.options import Role
from oddone._files.source import Grid, Request, Source, WordLists, column_names
from oddone._files.spelling import Names, as_text
from oddone._files.text import Stream, Text, split_lines
from oddone._files.words import Words
from oddone._text import quoted
from oddone.contracts import InputError


def open_json_lines(stream: Stream, request: Request) -> Source:
    return json_source(Text(stream, request), request)


def json_source(text: Text, request: Request) -> Source:
    parts = filter(None, _parts(text, request))
    # A key may first occur on any line. Scoring streams, so it takes the first block's keys.
    head = list(chain.from_iterable(parts)) if request.trained is None else next(parts, [])
    if not head:
        raise InputError(f"{request.name} is empty.")
    if isinstance(head[0][1], list):
        lists = ([list(map(as_text, row)) for _, row in part] for part in chain([head], parts))
        return WordLists(request, map(Words.of, lists))
    keys = list(head[0][1])
    known = Names(keys)
    for name in dict.fromkeys(chain.from_iterable(row for _, row in head)):
        if known.find(name) is None:
            keys.append(name)
            limits.check(len(keys), limits.COLUMNS, request.name, "columns")
            known.add(name)

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        for part in chain([head], parts):
            spelled = set(chain.from_iterable(row for _, row in part))
            places = {name: known.find(name) for name in spelled}
            rows = [{places[name]: cell for name, cell in row.items()} for _, row in part]
            yield pd.DataFrame(rows, [line for line, _ in part], range(len(keys)), object)

    return Grid(request, column_names(keys, request), chunks, "line")


def _parts(text: Text, request: Request) -> Iterator[list[tuple[int, Any]]]:
    """For each block, each line's number and value: all objects, or all lists."""
    first, kind = 1, None
    for lines in map(split_lines, text.blocks()):
        part = list(_values(lines, first, kind, request))
        first, kind = first + len(lines), type(part[0][1]) if part else kind
        yield part


def _values(
    lines: list[str], first: int, kind: type | None, request: Request
) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, first):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Line {number} of {request.name} is not JSON ({getattr(error, 'msg', error)}): "
                f"{quoted(line.strip())}. JSON Lines has one whole object on each line."
            ) from None
        kind = kind or (list if isinstance(value, list) else dict)
        nested = isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
        if nested or not isinstance(value, kind):
            raise InputError(
                f"Line {number} of {request.name} holds {quoted(line.strip())}. JSON Lines has one "
                "object on every line of a table, or one list of items on every line of baskets."
            )
        yield number, value
