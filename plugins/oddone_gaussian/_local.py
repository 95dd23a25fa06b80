"""The boundary `local-gaussian`, and its fitted record.

A row is compared with the flat patch that its nearest normal rows span, as in the local hyperplane
distance of Vincent and Bengio (2001). Gaps between sampled rows then cost little, and a step off
the surface on which they lie costs in full.
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from oddone.contracts import (
    BoolArray,
    Context,
    Features,
    FloatArray,
    Labels,
    at_least,
    option,
    within,
)
from oddone.kernels import Neighbours
from oddone_gaussian._metric import local_metric

# A lower ridge forgives longer steps along the patch. A higher one tends to the plain distance
# from the neighbours' mean.
_RIDGE = 0.3
# Keeps the patch solvable where all neighbours are equal, but blurs distances below its root.
_LEAST_SQUARE = 1e-8
# In standard deviations: enough to outweigh rounding, too little to reorder unequal distances.
_JITTER = 1e-6
_BLOCK_CELLS = 1 << 18  # Larger blocks need fewer calls, but fall out of the processor's cache.


@frozen(eq=False)
class Patches:
    points: FloatArray
    """The normal rows."""
    scales: FloatArray
    k: int
    ridge: float = 0.3
    least_square: float = 1e-8
    jitter: float = 1e-6
    """The last three defaults are for files saved before these fields existed."""
    metric: FloatArray | None = None
    """A matrix by which the scaled rows are multiplied."""

    def __attrs_post_init__(self) -> None:
        if not (self.points.ndim == 2 and self.scales.shape == self.points.shape[1:]):
            raise ValueError("the rows and their scales do not fit together")
        if not (len(self.points) and self.k >= 1 and (self.scales > 0).all()):
            raise ValueError("local Gaussians need rows, a positive k and positive scales")
        if not (0 < self.ridge < np.inf and 0 < self.least_square < np.inf):
            raise ValueError("local Gaussians need a finite, positive ridge and least square")
        if self.metric is not None and self.metric.shape != self.scales.shape * 2:
            raise ValueError("the rows and their metric do not fit together")
        if not 0 <= self.jitter < np.inf:
            raise ValueError("the jitter must be finite and not negative")

    def distances(self, features: Features) -> FloatArray:
        """The distance from the patch, in the features' units."""
        rows, scores = self._measured(features.values), np.empty(len(features))
        height = max(64, _BLOCK_CELLS // (self.k * max(self.k, rows.shape[1])))
        count = min(self.k, len(self.points))
        for top in range(0, len(rows), height):
            block = rows[top : top + height]
            found = self._neighbours.nearest(block[:, self._varies], count)[0]
            near = self._points[found]
            scores[top : top + height] = _off_patch(block, near, self.ridge, self.least_square)
        return scores

    def _measured(self, rows: FloatArray) -> FloatArray:
        return rows / self.scales if self.metric is None else rows / self.scales @ self.metric

    @cached_property
    def _points(self) -> FloatArray:
        return self._measured(self.points)

    @cached_property
    def _varies(self) -> BoolArray:
        return np.asarray(np.ptp(self._points, axis=0) > 0)

    @cached_property
    def _neighbours(self) -> Neighbours:
        """Whole numbers tie often. A seeded jitter gives each tie to a random point."""
        points = self._points[:, self._varies]
        noise = np.random.default_rng(0).uniform(-self.jitter, self.jitter, points.shape)
        return Neighbours(points + noise * points.std(axis=0))


def _off_patch(
    rows: FloatArray, neighbours: FloatArray, ridge: float, least_square: float
) -> FloatArray:
    """The root of min |r - w N|^2 + penalty |w|^2, for the row r and its neighbours N.

    Both are measured from the neighbours' mean, and the penalty is `ridge` times their variance.
    Up to a factor, this is the Mahalanobis distance under the neighbours' shrunk covariance.
    """
    k = neighbours.shape[1]
    mean = neighbours.mean(axis=1, keepdims=True)
    spokes, gap = neighbours - mean, rows[:, None] - mean
    gram = spokes @ spokes.mT
    penalty = ridge * np.trace(gram, axis1=1, axis2=2) / k + least_square
    weights = np.linalg.solve(gram + penalty[:, None, None] * np.eye(k), spokes @ gap.mT)
    rest = gap - weights.mT @ spokes
    squares = np.square(rest).sum(axis=(1, 2)) + penalty * np.square(weights).sum(axis=(1, 2))
    return np.asarray(np.sqrt(squares + least_square))


@frozen(kw_only=True)
class LocalGaussian:
    """A row's distance from the flat patch through its nearest normal rows."""

    k: int = option(10, "How many neighbours span the patch.", within(1, 200))
    max_rows: int = option(20_000, "Train on a seeded subset of this many rows.", at_least(2))
    whiten: bool = option(
        False, "Stretch the directions in which normal rows differ little from their neighbours."
    )

    def fit(self, features: Features, labels: Labels, context: Context) -> Patches:
        rows = features.values[labels.believed_normal()]
        scales = _scales(rows)
        metric = local_metric(rows / scales, features.indicators, context) if self.whiten else None
        return Patches(rows, scales, self.k, _RIDGE, _LEAST_SQUARE, _JITTER, metric)


def _scales(rows: FloatArray) -> FloatArray:
    """A heavy tail inflates a column's deviation, which mutes the column. Undo half of that."""
    deviations = rows.std(axis=0)
    graded = ((rows > rows.min(axis=0)) & (rows < rows.max(axis=0))).any(axis=0) & (deviations > 0)
    # For a Gaussian, the mean absolute deviation is sqrt(2 / pi) standard ones.
    robust = np.abs(rows - np.median(rows, axis=0)).mean(axis=0) * np.sqrt(np.pi / 2)
    ratios = np.divide(robust, deviations, out=np.ones_like(robust), where=graded)
    return np.asarray(np.sqrt(np.maximum(ratios, 0.1)))
