"""ARFF, dense and sparse.

liac-arff is told that every attribute is a string. It then only splits the lines, so a stray word
or an undeclared category makes its row odd, as in any other format, and stops nothing.
"""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache, partial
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

# What Weka takes and liac-arff does not: dates, a number's range, a comment that ends a line, a
# row's weight, and white space between values.
_TYPED = r"""^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
_DATE = re.compile(_TYPED + r"""date\b\s*['"]?(.*?)['"]?$""", re.I)
_RANGE = re.compile(_TYPED + r"(numeric|real|integer)\b.*", re.I)
_QUOTED = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_COMMENT = re.compile(_QUOTED + r"|(?<![^\s,}'\"])%.*")
_WEIGHT = re.compile(r"\s*,\s*\{[\d.]+\}$")
_BETWEEN = re.compile(_QUOTED + r"|\s*,\s*|\s+")
# Java's letters for the parts of a date, by their first few repeats, as strptime's.
_JAVA = {"y": "%Y", "yy": "%y", "yyy": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d"}
_JAVA |= {"D": "%j", "E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "m": "%M", "s": "%S"}
_JAVA |= {"S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"}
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
            if bare := (_COMMENT.sub(r"\1", line) if "%" in line else line).strip():
                yield bare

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
    lines, formats = _Lines(text, request), dict[int, str]()

    def header() -> Iterator[str]:
        for count, line in enumerate(lines, 1):
            limits.check(count - 2, limits.COLUMNS, request.name, "columns")
            line = _RANGE.sub(r"\1\2", re.sub(r"^(@\w+)\s+", r"\1 ", line))
            if dated := _DATE.match(line):
                formats[count - 2], line = _strptime(dated[2]), dated[1] + "string"
            yield line

    with lines.blamed("@relation, then each @attribute with a new name and a type, then @data"):
        attributes = arff.load(header(), return_type=arff.DENSE_GEN)["attributes"]
    kinds = [kind for _, kind in attributes]
    declared: dict[int, Role] = {p: "category" for p, k in enumerate(kinds) if isinstance(k, list)}
    declared |= dict.fromkeys(formats, "date")
    names = column_names([name for name, _ in attributes], request)

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        rows = ((lines.number, row) for row in _rows(iter(lines), kinds))
        with lines.blamed(f"{len(kinds)} values, with any that holds a space or comma in quotes"):
            while part := dict(islice(rows, CHUNK_CELLS // max(4 * len(kinds), 1))):
                frame = pd.DataFrame(list(part.values()), list(part), dtype=object)
                for place in filter(formats.get, formats):
                    frame[place] = frame[place].map(cache(partial(_date, formats[place])), "ignore")
                yield frame.astype("category")  # Each word is then held once.

    return Grid(request, names, chunks, "line", declared=declared, notation=Notation("."))


def _strptime(pattern: str) -> str:
    def part(match: re.Match[str]) -> str:
        runs = (match[0][:length] for length in (4, 3, 2, 1))
        return next((_JAVA[run] for run in runs if run in _JAVA), match[0].strip("'\\"))

    return re.sub(r"\\?'[^']*'|([A-Za-z])\1*", part, pattern)


def _date(form: str, text: str) -> str:
    """In ISO 8601. A text that does not fit the declared format is marked, to be a stray word."""
    try:
        return datetime.strptime(text, form).isoformat(" ")
    except ValueError:
        return f"{text} (against its format)"


def _plain_row(line: str) -> str:
    line = _WEIGHT.sub("", line) if line.endswith("}") else line
    spaced = (" " in line or "\t" in line) and not line.startswith("{")
    return _BETWEEN.sub(lambda match: match[1] or ",", line) if spaced else line


def _rows(lines: Iterator[str], kinds: list[Any]) -> Iterator[list[str | None]]:
    lines = map(_plain_row, lines)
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
