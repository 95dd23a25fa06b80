"""CSV and TSV. pandas reads each regular block; the csv module reads the rest, line by line."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from oddone._tables import limits
from oddone._tables.reading import numbers
from oddone._tables.reading.fields import head_rows, records
from oddone._tables.reading.layout import (
    Layout,
    Record,
    find_layout,
    trimmed,
    wrong_width,
)
from oddone._tables.reading.source import Notation, Request, Table, by_place
from oddone._tables.reading.text import Text, split_lines
from oddone._tables.schema import Role
from oddone.contracts import BoolArray

_ARROW_STRINGS = getattr(pd.Series([""]).dtype, "storage", "") == "pyarrow"
"""pandas reads words fastest as Arrow's strings or, without those, as categories."""
_NO_DECIMAL = "\x01"
"""Until the decimal mark is settled, pandas may convert whole numbers only."""


def open_delimited(text: Text, separator: str, request: Request) -> Table:
    head = head_rows(text, separator)
    if len(head) < 2:  # Let a cell that is too long be refused as such.
        list(records(split_lines(text.head), separator, 1, request))
    limits.check(
        max((len(row) for _, row in head), default=0), limits.COLUMNS, request.name, "columns"
    )
    reader = _Reader(text, separator, find_layout(head, request), head, request)
    layout = reader.layout
    return Table(
        request, layout.names, reader.chunks, "line", layout.named, notation=reader.notation
    )


class _Reader:
    def __init__(
        self, text: Text, separator: str, layout: Layout, head: Sequence[Record], request: Request
    ) -> None:
        self.text, self.separator, self.layout, self.request = text, separator, layout, request
        self.sample = [row for line, row in head if line > layout.skip and len(row) == layout.width]
        self.notation = Notation(separator=separator)
        self.line = layout.skip + 1
        self.verbatim: set[int] = set()

    def chunks(self, roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        roles = {**dict.fromkeys(self._plain_decimals(roles), "number"), **roles}
        blocks = self.text.blocks()
        first = "".join(split_lines(next(blocks))[self.layout.skip :])
        for block in filter(None, chain([first], blocks)):
            frame = self._regular(block, roles)
            yield self._irregular(block) if frame is None else frame

    def _plain_decimals(self, roles: Mapping[int, Role]) -> list[int]:
        """Columns that open with numbers such as 1.5, which need never be held as texts."""
        if self.separator == ";" or self.request.options.decimal == ",":
            return []
        places = [
            place
            for place, cells in enumerate(zip(*self.sample[:8], strict=True))
            if roles.get(place, "number") == "number"
            and numbers.marks_shown(cells)["."] > len(cells) / 2
        ]
        self.notation.decimal = "." if places else None
        return places

    def _regular(self, block: str, roles: Mapping[int, Role]) -> pd.DataFrame | None:
        """The block, if each of its lines is one full row."""
        data = block.encode()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        if b"\0" in data or np.diff(ends, prepend=0).max() > limits.CELL:
            return None
        width, columns = self.layout.width, len(self.layout.names)
        counted = [place for place in range(width) if roles.get(place) == "number"]
        try:
            frame = self._parse(data, roles)
            # Left to itself pandas is fastest, but it would turn the code 007 into 7.
            worded = set(range(frame.shape[1])) - set(counted) - self.verbatim
            if retyped := {place for place in worded if not isinstance(frame.iat[0, place], str)}:
                self.verbatim |= retyped
                frame = self._parse(data, roles)
        except (ValueError, IndexError, OverflowError):
            return None
        if frame.shape != (len(ends), width) or not self._full(frame, data, counted):
            return None
        frame.index = pd.RangeIndex(self.line, self.line + len(frame))
        self.line += len(frame)
        return frame.iloc[:, :columns] if columns < width else frame

    def _parse(self, data: bytes, roles: Mapping[int, Role]) -> pd.DataFrame:
        blanks: dict[Any, Any] = {p: ["", "?", "NA"] for p in roles if roles[p] == "number"}
        kinds: dict[Any, Any] = {p: "category" for p in roles if roles[p] == "category"}
        kinds = ({} if _ARROW_STRINGS else kinds) | dict.fromkeys(self.verbatim, str)
        # Skipping spaces slows pandas by half, even where there are none.
        starts = (b"\n ", f"{self.separator} ".encode())
        spaced = b" " in data and (data[:1] == b" " or any(start in data for start in starts))
        return pd.read_csv(
            io.BytesIO(data),
            sep=self.separator,
            header=None,
            dtype=kinds or None,
            decimal=self.notation.decimal or _NO_DECIMAL,
            keep_default_na=False,
            na_values=blanks,
            skipinitialspace=spaced,
            low_memory=False,
        )

    def _full(self, frame: pd.DataFrame, data: bytes, counted: Sequence[int]) -> bool:
        """Whether pandas neither padded a row, nor kept a blank one, nor took words for truths."""
        width, dtypes = self.layout.width, frame.dtypes.tolist()
        for place in counted:
            if dtypes[place].kind not in "iuf" and frame[place].isin([True, False]).any():
                return False
        if not all(_empty(frame[place]).all() for place in range(len(self.layout.names), width)):
            return False
        blank = _empty(frame[width - 1])
        if not blank.any():
            return True
        characters = np.frombuffer(data, np.uint8)
        separators = characters == ord(self.separator)
        if b'"' in data:
            separators &= ~np.logical_xor.accumulate(characters == ord('"'))
        if np.count_nonzero(separators) != len(frame) * (width - 1):
            return False
        for place in range(width - 1):
            if blank.any():
                blank[blank.copy()] = _empty(frame[place][blank])
        return not blank.any()

    def _irregular(self, block: str) -> pd.DataFrame:
        """The block's rows, with blank ones skipped and ragged ones refused."""
        lines, columns = split_lines(block), len(self.layout.names)
        first, taken = self.line, 0

        def continued() -> Iterator[str]:
            # A quoted cell may run on past the block.
            nonlocal taken
            for line in chain(lines, iter(lambda: self.text.read(0), "")):
                taken += 1
                yield line

        rows = {}
        for line, fields in records(continued(), self.separator, first, self.request):
            if "".join(fields).strip():
                spare = len(fields) > columns and len(trimmed(fields)) > columns
                if spare or not columns <= len(fields) <= self.layout.width:
                    raise wrong_width(line, fields, self.layout, self.request)
                rows[line] = fields[:columns]
            if taken >= len(lines):
                break
        self.line += taken
        frame = pd.DataFrame(list(rows.values()), columns=range(columns), dtype=object)
        return by_place(frame, pd.Index(list(rows), dtype=np.int64))


def _empty(cells: "pd.Series[Any]") -> BoolArray:
    if cells.dtype.kind in "iuf":
        return np.isnan(cells.to_numpy())
    return cells.isin([""]).to_numpy(bool, copy=True) | cells.isna().to_numpy()
