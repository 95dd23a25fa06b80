"""Finds numbers so far out that, trained on, they would set their column's scale."""

from collections.abc import Sequence

import numpy as np

from oddone._rows.table.rows import Cells, Column
from oddone.contracts import BoolArray, FloatArray

# The grossest go first, so that they have no say in which others are gross.
_DEVIATIONS = (100.0, 5.5)
_GAP = 1.4
_MOST = 0.02
_FEWEST_ROWS = 20


def gross_rows(columns: Sequence[Column], rows: Cells) -> BoolArray:
    gross = rows.broken()
    ordered = [place for place, column in enumerate(columns) if column.role != "category"]
    for deviations in _DEVIATIONS:
        found = gross.copy()
        for place in ordered:
            kept = np.flatnonzero(~gross & np.isfinite(rows.values[:, place]))
            if len(kept) >= _FEWEST_ROWS:
                found[kept] |= _beyond_a_gap(rows.values[kept, place], deviations)
        # In a wide, heavy-tailed table most rows have some far cell, and then none is special.
        if np.count_nonzero(found & ~gross) <= max(1, len(rows) // 10):
            gross = found
    return gross


def _beyond_a_gap(values: FloatArray, deviations: float) -> BoolArray:
    """The few values past a wide gap, by the deviation of the values short of it."""
    distances = np.abs(values.clip(-1e150, 1e150) - np.median(values).clip(-1e150, 1e150))
    ranked = np.sort(distances)
    spread = np.sqrt(np.cumsum(ranked**2) / np.arange(1, len(ranked) + 1))
    gaps = (ranked[1:] > _GAP * ranked[:-1]) & (ranked[1:] > deviations * spread[:-1])
    # A column that is mostly one value is a flag; only a lone exception to it counts.
    gaps[:-1] &= spread[:-2] > 0
    gaps[: -max(1, int(_MOST * len(values)))] = False
    return np.asarray(distances > (ranked[gaps.argmax()] if gaps.any() else np.inf))
