"""The boundary `lesinn` (Pang, Ting and Albrecht, 2015), and its fitted record.

A small sample rarely holds an odd row, so odd rows cannot vouch for each other, however alike.
"""

import numpy as np
from attrs import frozen

from oddone.contracts import Context, Features, FloatArray, IntArray, Labels, option, within


@frozen(eq=False)
class Samples:
    points: FloatArray
    starts: IntArray
    """Each sample's first point."""

    def __attrs_post_init__(self) -> None:
        if not (
            self.points.ndim == 2
            and self.starts.ndim == 1
            and len(self.starts)
            and ((self.starts >= 0) & (self.starts < len(self.points))).all()
        ):
            raise ValueError("the samples' arrays do not fit together")

    def distances(self, features: Features) -> FloatArray:
        """The distance to the nearest point of a sample, averaged over the samples."""
        from oddone_nndd._nearest import mean_nearest

        if features.values.shape[1] != self.points.shape[1]:
            raise ValueError("the rows have other features than the training rows")
        return mean_nearest(
            features.values, self.points.T.copy(), np.append(self.starts, len(self.points))
        )


@frozen(kw_only=True)
class Lesinn:
    """The distance to the nearest of a few normal rows, over many draws. Hard to mask."""

    k: int = option(64, "The most rows in a sample. The least is an eighth.", within(1, 4096))
    samples: int = option(32, "How many samples.", within(1, 1000))

    def fit(self, features: Features, labels: Labels, context: Context) -> Samples:
        rows, rng = features.values[labels.believed_normal()], context.rng()
        most = max(1, min(self.k, len(rows) // 2))
        sizes = np.geomspace(most, max(1, most / 8), self.samples).round().astype(np.int64)
        drawn = np.concatenate([rng.choice(len(rows), size, replace=False) for size in sizes])
        return Samples(rows[drawn], np.cumsum(sizes) - sizes)
