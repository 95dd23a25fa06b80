"""The boundary `margins`, and its fitted record.

A distance over many columns forgives a value that lies between the round numbers, or in a narrow
gap, of its own column. Counting the normal values nearby, at several widths, does not.
"""

import numpy as np
from attrs import evolve, frozen

from oddone.contracts import Context, Features, FloatArray, Labels, at_least, option

# In the features' units: from the very same value to most of a deviation.
_WIDTHS = (1e-9, 0.01, 0.04, 0.16, 0.64)
# More lets one far cell stand out among many columns, but also the last of a heavy tail.
_PER_GAP = 1.0


@frozen(eq=False)
class Counts:
    ascending: FloatArray
    """A line for each feature: its values in the normal rows."""
    widths: FloatArray
    usual: FloatArray
    """For each feature, the rarity of a middling normal row. Only what exceeds it counts."""
    per_gap: float
    """The charge for the squared distance to the nearest normal value, where counts end."""

    def __attrs_post_init__(self) -> None:
        if not (self.ascending.ndim == 2 and self.usual.shape == self.ascending.shape[:1]):
            raise ValueError("the counts' arrays do not fit together")
        if not (self.ascending.size and self.widths.ndim == 1 and len(self.widths)):
            raise ValueError("counts need rows and widths")

    def distances(self, features: Features) -> FloatArray:
        """The root of the summed squares of the features' excess rarities."""
        excess = np.maximum(self.rarities(features.values) - self.usual[:, None], 0)
        return np.asarray(np.sqrt(np.square(excess).sum(axis=0)))

    def rarities(self, rows: FloatArray, copies: int = 0) -> FloatArray:
        """Minus the log of the count nearby, less the rows' own `copies`. A line a feature."""
        lines = np.empty(rows.T.shape)
        for line, normal, column in zip(lines, self.ascending, rows.T, strict=True):
            # Sorted and distinct, the values are found several times faster.
            values, places = np.unique(column, return_inverse=True)
            above = np.searchsorted(normal, values + self.widths[:, None], "right")
            counts = above - np.searchsorted(normal, values - self.widths[:, None]) - copies
            beside = normal[np.clip([above[0] - 1, above[0]], 0, len(normal) - 1)]
            gaps = np.abs(values - beside).min(axis=0)
            line[:] = (self.per_gap * gaps**2 - np.log(counts + 0.5).mean(axis=0))[places]
        return lines


@frozen(kw_only=True)
class Margins:
    """How few normal rows have about the same value, column by column."""

    max_rows: int = option(10_000, "Train on a seeded subset of this many rows.", at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> Counts:
        rows = features.values[labels.believed_normal()]
        counts = Counts(np.sort(rows.T), np.array(_WIDTHS), np.zeros(rows.shape[1]), _PER_GAP)
        return evolve(counts, usual=np.median(counts.rarities(rows, copies=1), axis=1))
