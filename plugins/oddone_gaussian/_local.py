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
    IntArray,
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
    indicators: BoolArray | None = None
    """The features that are searched as bits, which is faster. They get no jitter."""

    def __attrs_post_init__(self) -> None:
        if not (self.points.ndim == 2 and self.scales.shape == self.points.shape[1:]):
            raise ValueError("the rows and their scales do not fit together")
        if not (len(self.points) and self.k >= 1 and (self.scales > 0).all()):
            raise ValueError("local Gaussians need rows, a positive k and positive scales")
        if not (0 < self.ridge < np.inf and 0 < self.least_square < np.inf):
            raise ValueError("local Gaussians need a finite, positive ridge and least square")
        if self.metric is not None and self.metric.shape != self.scales.shape * 2:
            raise ValueError("the rows and their metric do not fit together")
        if self.indicators is not None and self.indicators.shape != self.scales.shape:
            raise ValueError("the rows and their indicators do not fit together")
        if not 0 <= self.jitter < np.inf:
            raise ValueError("the jitter must be finite and not negative")

    def distances(self, features: Features) -> FloatArray:
        """The distance from the patch, in the features' units."""
        from oddone_gaussian._patch import off_patch

        rows = self._measured(features.values)
        found = self._neighbours.nearest(rows, min(self.k, len(self.points)))[0]
        return off_patch(rows, self._points, found, self.ridge, self.least_square)

    def _measured(self, rows: FloatArray) -> FloatArray:
        scaled = rows / self.scales
        if self.metric is not None:
            mixed, block = self._mixing
            scaled[:, mixed] = scaled[:, mixed] @ block
        return np.ascontiguousarray(scaled)

    @cached_property
    def _mixing(self) -> tuple[IntArray, FloatArray]:
        """The features that the metric changes, and its part for those."""
        metric = np.asarray(self.metric)
        changed = metric != np.eye(len(metric))
        mixed = np.flatnonzero(changed.any(axis=0) | changed.any(axis=1))
        return mixed, metric[np.ix_(mixed, mixed)]

    @cached_property
    def _points(self) -> FloatArray:
        return self._measured(self.points)

    @cached_property
    def _neighbours(self) -> Neighbours:
        """Whole numbers tie often. A seeded jitter gives each tie to a random point."""
        points, varies = self._points.copy(), np.ptp(self._points, axis=0) > 0
        bits = np.zeros(len(varies), bool) if self.indicators is None else self.indicators
        shape = len(points), int(varies.sum())
        noise = np.random.default_rng(0).uniform(-self.jitter, self.jitter, shape)
        points[:, varies] += noise * (points.std(axis=0) * ~bits)[varies]
        return Neighbours(Features(points, indicators=bits))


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
        bits = features.indicators & ((rows == 0) | (rows == 1)).all(axis=0)
        if not np.ptp(rows, axis=0)[~bits].any():
            # Bits get no jitter. If nothing else varies, each tie would go to the earliest row.
            bits[:] = False
        return Patches(rows, scales, self.k, _RIDGE, _LEAST_SQUARE, _JITTER, metric, bits)


def _scales(rows: FloatArray) -> FloatArray:
    """A heavy tail inflates a column's deviation, which mutes the column. Undo half of that."""
    deviations = rows.std(axis=0)
    graded = ((rows > rows.min(axis=0)) & (rows < rows.max(axis=0))).any(axis=0) & (deviations > 0)
    # For a Gaussian, the mean absolute deviation is sqrt(2 / pi) standard ones.
    robust = np.abs(rows - np.median(rows, axis=0)).mean(axis=0) * np.sqrt(np.pi / 2)
    ratios = np.divide(robust, deviations, out=np.ones_like(robust), where=graded)
    return np.asarray(np.sqrt(np.maximum(ratios, 0.1)))
