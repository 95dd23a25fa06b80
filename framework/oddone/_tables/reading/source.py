"""What every format is opened as: a table of untyped cells, or lists of item names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd
from attrs import define, field, frozen

from oddone._tables import limits
from oddone._tables.options import DataOptions
from oddone._tables.reading.spelling import (
    BLANKS,
    Names,
    as_text,
    cased_key,
    key,
    nearest,
    quoted,
    tidy,
)
from oddone._tables.schema import Role, Schema
from oddone.contracts import Context, InputError

CHUNK_ROWS = 20_000
CHUNK_CELLS = 2_000_000

Chunks: TypeAlias = Callable[[Mapping[int, Role]], Iterable[pd.DataFrame]]


@frozen
class Request:
    """What is known before the data is opened."""

    name: str
    """The data, as messages call it."""
    options: DataOptions
    context: Context
    schema: Schema | None = None
    """None in training."""

    @property
    def key(self) -> Callable[[str], str]:
        """What the spellings of one category or item share."""
        return cased_key if self.options.match_case else key

    @cached_property
    def blanks(self) -> frozenset[str]:
        """The keys of the words that are blank anywhere."""
        return BLANKS | set(map(key, self.options.blanks))

    @cached_property
    def expected(self) -> list[str]:
        """The names of the columns that must be there."""
        if self.schema is None:
            return []
        columns = self.schema.columns if self.schema.baskets else self.schema.modelled
        return [column.name for column in columns]


@define
class Notation:
    """How one file writes numbers and dates. Each is settled once, when its cells first show it."""

    decimal: str | None = None
    dates: str | None = None
    separator: str | None = None


@frozen(eq=False)
class Table:
    """Columns of cells as the format gives them: texts, numbers, dates or a mixture."""

    request: Request
    names: Sequence[str]
    chunks: Chunks
    """Reads the rows, once, given the roles that are known. A chunk's index numbers its rows."""
    counts: str = "row"
    """What that index counts."""
    named: bool = True
    """False for an array, or a file with no header."""
    declared: Mapping[int, Role] = field(factory=dict)
    """The roles that the format itself states."""
    index: "pd.Index[Any] | None" = None
    """A frame's own index."""
    notation: Notation = field(factory=Notation)

    def place_of(self, name: str, option: str) -> int:
        """Find the column that an option names."""
        place = Names(self.names).find(name)
        if place is None:
            raise InputError(
                f"{self.request.name} has no column {quoted(name)}, which {option} names. "
                + nearest(name, self.names)
            )
        return place

    def cite(self, cells: "pd.Series[Any]", row: int) -> str:
        """A cell and where it is, for a message."""
        column = self.names[int(str(cells.name))]
        return (
            f"{quoted(cells.iloc[row])} in column {quoted(column)}, "
            f"{self.counts} {cells.index[row]} of {self.request.name}"
        )


@frozen(eq=False)
class BasketList:
    """Baskets as lists of item names, some at a time."""

    request: Request
    chunks: Iterator[Sequence[Sequence[str]]]
    identifiers: pd.DataFrame | None = None
    """In long form, each basket's id."""
    item_column: str = ""
    index: "pd.Index[Any] | None" = None


Source: TypeAlias = Table | BasketList


def numbered(width: int) -> list[str]:
    """Names for columns that have none."""
    return [f"x{place + 1}" for place in range(width)]


def column_names(header: Sequence[object], request: Request) -> list[str]:
    """Tidy a header, and refuse one that is too wide or repeats a name."""
    limits.check(len(header), limits.COLUMNS, request.name, "columns")
    names = [tidy(as_text(cell)) or f"column {place + 1}" for place, cell in enumerate(header)]
    for name, count in Counter(names).items():
        if count > 1 and (request.schema is None or name in request.expected):
            raise InputError(
                f"{request.name} has {count} columns named {quoted(name)}. Rename all but one."
            )
    return names


def by_place(frame: pd.DataFrame, numbers: Any) -> pd.DataFrame:
    """A chunk: the frame with its columns called by place and its rows by number."""
    frame = frame.copy(deep=False)
    frame.columns = pd.RangeIndex(frame.shape[1])
    frame.index = numbers
    for place in [place for place, dtype in enumerate(frame.dtypes) if dtype.kind == "m"]:
        frame[place] = frame[place].dt.total_seconds()
    return frame
