"""Rows cut loose from their batch, so that a report can keep a few and let the batch go."""

from typing import Self

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from oddone._explain.baskets import item_name
from oddone._fitting.verdicts import Verdicts
from oddone._tables.batch import Batch
from oddone._tables.rows import Baskets
from oddone._tables.words import show
from oddone.contracts import IntArray


@frozen(eq=False)
class ListedRow:
    row: int
    identifiers: tuple[str, ...]
    score: float
    p_value: float
    anomaly: bool
    reason: str
    verdict: Verdicts
    """Of this row alone."""

    @classmethod
    def some(cls, verdicts: Verdicts, table: pd.DataFrame, places: IntArray) -> list[Self]:
        """`table` is the batch's part of the scores file."""
        words: dict[int, dict[tuple[int, int], str]] = {place: {} for place in places.tolist()}
        for (place, column), word in verdicts.batch.words.items():
            if place in words:
                words[place][0, column] = word
        lines = table.take(places).itertuples(index=False, name=None)
        return [
            cls(
                row,
                tuple("" if pd.isna(name) else str(name) for name in names),
                score,
                p_value,
                anomaly,
                reason,
                _alone(verdicts, place, words[place]),
            )
            for place, (row, *names, score, p_value, anomaly, reason) in zip(
                words, lines, strict=True
            )
        ]

    def values(self) -> list[tuple[str, str]]:
        """Each column's name and value; or each item, with no name."""
        schema, batch = self.verdict.fitted.state.schema, self.verdict.batch
        if isinstance(batch.rows, Baskets):
            return [("", item_name(schema, batch, item)) for item in batch.rows.items.tolist()]
        cells = zip(schema.modelled, batch.rows.values[0].tolist(), strict=True)
        return [
            (column.name, batch.words.get((0, place)) or show(column, value))
            for place, (column, value) in enumerate(cells)
        ]


_NO_IDENTIFIERS = pd.DataFrame(index=[0])


def _alone(verdicts: Verdicts, place: int, words: dict[tuple[int, int], str]) -> Verdicts:
    batch, one = verdicts.batch, np.array([place])
    rows, new_items = batch.rows.take(one), tuple[str, ...]()
    if isinstance(rows, Baskets):
        known = len(verdicts.fitted.state.schema.items)
        new = rows.items >= known
        new_items = tuple(batch.new_items[item - known] for item in rows.items[new].tolist())
        rows.items[new] = known + np.arange(len(new_items))
    return evolve(
        verdicts,
        batch=Batch(rows, _NO_IDENTIFIERS, batch.start + place, words, new_items),
        shares=verdicts.shares[:, one],
        judge_of=verdicts.judge_of[one],
    )
