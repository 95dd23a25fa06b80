"""Rows of any length in one array: row `r` is `parts[indptr[r]:indptr[r + 1]]`."""

import numpy as np

from oddone.contracts import IntArray


def owners(indptr: IntArray) -> IntArray:
    """The row of each part."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def select(indptr: IntArray, rows: IntArray | slice) -> tuple[IntArray, IntArray | slice]:
    """The `indptr` of some rows, and where their parts are."""
    if isinstance(rows, slice):
        start, stop, _ = rows.indices(len(indptr) - 1)
        return indptr[start : stop + 1] - indptr[start], slice(indptr[start], indptr[stop])
    starts = indptr[rows]
    lengths = indptr[rows + 1] - starts
    own = np.append(0, np.cumsum(lengths))
    return own, np.arange(own[-1]) + np.repeat(starts - own[:-1], lengths)
