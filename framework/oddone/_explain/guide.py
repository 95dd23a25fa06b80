"""What explanations ask of the normal rows, for tables and baskets alike."""

from typing import Protocol

import numpy as np

from oddone._explain.records import Change
from oddone._tables.batch import Batch
from oddone._tables.edits import Edits
from oddone._tables.rows import Rows
from oddone.contracts import FloatArray, IntArray

NEIGHBOURS = 32
# Nearby rows are sought among this many normal rows, so that a reason stays cheap.
POOL = 2048


class Guide(Protocol):
    def likely_edits(self, rows: Rows) -> Edits:
        """For each row in turn, a few changes among which its oddest part should be."""

    def all_edits(self, row: Rows) -> Edits:
        """Every single change worth trying on one row."""

    def routes(self, row: Rows, limit: int) -> list[Edits]:
        """The changes that turn one row into each normal row within `limit` changes of it."""

    def reason(self, batch: Batch, row: int, edits: Edits) -> str:
        """One line, given changes to the row, the most helpful first."""

    def unheard_of(self, row: Rows) -> bool:
        """Whether one row holds a value beyond all that normal rows have."""

    def change(self, batch: Batch, row: int, part: int, value: float) -> Change:
        """A change in the file's own words."""


def nearest(distances: FloatArray) -> IntArray:
    """For each line, the places of its smallest distances, whatever their last bits."""
    count = min(NEIGHBOURS, distances.shape[1])
    keys = np.round(distances, 5) + np.arange(distances.shape[1]) * 1e-9
    near = np.argpartition(keys, count - 1, axis=1)[:, :count]
    return np.take_along_axis(near, np.argsort(np.take_along_axis(keys, near, 1), axis=1), 1)


def listed(words: list[str]) -> str:
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)
