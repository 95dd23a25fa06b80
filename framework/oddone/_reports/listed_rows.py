"""Rows cut loose from their batch, so that a report can keep a few and let the batch go."""

from typing import Self

import pandas as pd
from attrs import frozen

from oddone._model.verdicts import Verdicts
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
        lines = table.take(places).itertuples(index=False, name=None)
        listed = []
        for place, line in zip(places.tolist(), lines, strict=True):
            row, *cells, score, p_value, anomaly, reason = line
            names = tuple("" if pd.isna(cell) else str(cell) for cell in cells)
            listed.append(cls(row, names, score, p_value, anomaly, reason, verdicts.alone(place)))
        return listed

    def values(self) -> list[tuple[str, str]]:
        return self.verdict.fitted.schema.spell(self.verdict.batch.rows)
