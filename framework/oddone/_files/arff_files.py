"""ARFF, dense and sparse.

liac-arff is told that every attribute is a string. It then only splits the lines, so a stray word
or an undeclared category makes its row odd, as in any other format, and stops nothing.
"""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import arff
import pandas as pd

from oddone._files import limits
from oddone._files.options import Role
from oddone._files.source import CHUNK_CELLS, Grid, Notation, Request, Source, column_names
from oddone._files.text import Stream, Text
from oddone._text import quoted
from oddone.contracts import InputError

# liac-arff takes neither dates nor a comment that ends a line of the header.
_DATE = re.compile(r"""^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.I)
_COMMENT = re.compile(r"""\s%[^'"{}]*$""")
_NUMERIC = ("NUMERIC", "REAL", "INTEGER")


class _Lines:
    """The lines that matter, remembering the latest one for messages."""

    def __init__(self, text: Text, request: Request) -> None:
        self._numbered = enumerate(text.lines(), 1)
        self._request = request
        self.number, self.latest = 0, ""

    def __iter__(self) -> Iterator[str]:
        for number, line in self._numbered:
            self.number, self.latest = number, line.strip()
            if self.latest and not self.latest.startswith("%"):
                yield self.latest

    @contextmanager
    def blamed(self, expected: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (arff.ArffException, ValueError, IndexError, KeyError, csv.Error):
            raise InputError(
                f"Line {self.number} of {self._request.name} is not valid ARFF: "
                f"{quoted(self.latest)}. Expected {expected}."
            ) from None


def open_arff(stream: Stream, request: Request) -> Source:
    text = Text(stream, request)
    if not text.head.strip():
        raise InputError(f"{request.name} is empty.")
    lines = _Lines(text, request)

    def header() -> Iterator[str]:
        for count, line in enumerate(lines, 1):
            limits.check(count - 2, limits.COLUMNS, request.name, "columns")
            line = _COMMENT.sub("", re.sub(r"^(@\w+)\s+", r"\1 ", line))
            yield _DATE.sub(r"\1string", line)

    with lines.blamed("@relation, then each @attribute with a new name and a type, then @data"):
        attributes = arff.load(header(), return_type=arff.DENSE_GEN)["attributes"]
    kinds = [kind for _, kind in attributes]
    declared: dict[int, Role] = {p: "category" for p, k in enumerate(kinds) if isinstance(k, list)}
    names = column_names([name for name, _ in attributes], request)

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        rows = ((lines.number, row) for row in _rows(iter(lines), kinds))
        with lines.blamed(f"{len(kinds)} values, with any that holds a space or comma in quotes"):
            while part := dict(islice(rows, CHUNK_CELLS // max(4 * len(kinds), 1))):
                frame = pd.DataFrame(list(part.values()), list(part), dtype=object)
                yield frame.astype("category")  # Each word is then held once.

    return Grid(request, names, chunks, "line", declared=declared, notation=Notation("."))


def _rows(lines: Iterator[str], kinds: list[Any]) -> Iterator[list[str | None]]:
    first = next(lines, None)
    if first is None:
        return
    strings = (f"@attribute a{place} string" for place in range(len(kinds)))
    text = chain(["@relation rows"], strings, ["@data", first], lines)
    if not first.startswith("{"):
        yield from arff.load(text, return_type=arff.DENSE_GEN)["data"]
        return
    # A sparse row leaves out zeros, and the first of a category's values.
    zeros = [k[0] if isinstance(k, list) else "0" if k in _NUMERIC else None for k in kinds]
    for row in arff.load(text, return_type=arff.LOD_GEN)["data"]:
        yield [row.get(place, zero) for place, zero in enumerate(zeros)]
