"""A spreadsheet's closing row of totals, which is no row of the table."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd
from attrs import evolve

from oddone._files.fields import is_value
from oddone._files.options import Role
from oddone._files.source import Grid, Request
from oddone._files.spelling import as_text, key

_TOTALS = re.compile(r"((grand )?totals?|sum):?")


def without_totals(table: Grid) -> Grid:
    """Hold back a row that looks like totals, and drop it if it proves to be the last."""

    def chunks(roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        held = None
        for chunk in filter(len, table.chunks(roles)):
            if held is not None:
                yield held
            held = chunk.iloc[-1:] if _ends_in_totals(chunk, table.request) else None
            yield chunk if held is None else chunk.iloc[:-1]
        if held is not None:
            table.request.context.note(
                f"{table.counts.capitalize()} {held.index[0]} of {table.request.name} is "
                "skipped as a row of totals."
            )

    return evolve(table, chunks=chunks)


def _ends_in_totals(chunk: pd.DataFrame, request: Request) -> bool:
    cells = [key(as_text(cell)) for cell in chunk.iloc[-1]]
    words = [place for place, cell in enumerate(cells) if cell and not is_value(cell)]
    if len(words) != 1 or not _TOTALS.fullmatch(word := cells[words[0]]):
        return False
    above = (key(as_text(cell)) for cell in chunk[words[0]].iloc[:-1])
    leading = not any(cells[: words[0]]) and any(cells[words[0] + 1 :])
    return leading and chunk.index[-1] > 3 and word not in request.known_words and word not in above
