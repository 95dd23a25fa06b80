"""JSON Lines: an object for each row, or a list for each basket."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import pandas as pd

from oddone._files import limits
from oddone._files.options import Role
from oddone._files.source import CHUNK_ROWS, Grid, Request, Source, WordLists, column_names
from oddone._files.spelling import Names, as_text
from oddone._files.text import Stream, Text
from oddone._files.words import Words
from oddone._text import quoted
from oddone.contracts import InputError


def open_json_lines(stream: Stream, request: Request) -> Source:
    values = _values(Text(stream, request), request)
    parts = iter(lambda: list(islice(values, CHUNK_ROWS)), [])
    # A key may first occur on any line. Scoring streams, so it takes the first chunk's keys.
    head = list(values) if request.trained is None else next(parts, [])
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


def _values(text: Text, request: Request) -> Iterator[tuple[int, Any]]:
    """Each line's number and value: all objects, or all lists."""
    kind: type | None = None
    for number, line in enumerate(text.lines(), 1):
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
