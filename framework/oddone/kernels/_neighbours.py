"""The exact search for nearest neighbours."""

from typing import Literal

import numpy as np

from oddone.contracts import Features, FloatArray, IntArray


class Neighbours:
    """An index of points that finds the nearest ones to any row, exactly.

    The "hamming" distance is the number of columns that differ. Give the points as `Features`
    to say which features share a column, and which are indicators: those are searched faster,
    as bits, and must be 0 or 1 in the points.

    Building an index loads numba. Several threads may then search it at once.
    """

    def __init__(
        self, points: Features | FloatArray, metric: Literal["euclidean", "hamming"] = "euclidean"
    ) -> None:
        from oddone.kernels._indexes import EuclideanIndex, HammingIndex

        if metric not in ("euclidean", "hamming"):
            raise ValueError(f'metric must be "euclidean" or "hamming", not {metric!r}')
        values = points.values if isinstance(points, Features) else np.asarray(points, np.float64)
        if values.ndim != 2 or not len(values) or not np.isfinite(values).all():
            raise ValueError("the points must be a matrix of finite numbers, with at least one row")
        features = points if isinstance(points, Features) else Features(values)
        self._size, self._width = values.shape
        self._index = HammingIndex(features) if metric == "hamming" else EuclideanIndex(features)

    def nearest(self, values: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
        """For each row of `values`, the numbers of its `count` nearest points, and their distances.

        The nearest comes first, and a tie goes to the earlier point. A row's result does not
        depend on the other rows.
        """
        values = np.asarray(values, np.float64, "C")
        # The compiled loops check no bounds.
        if values.ndim != 2 or values.shape[1] != self._width:
            raise ValueError(f"the rows must be a matrix with the points' {self._width} features")
        if not 1 <= count <= self._size:
            raise ValueError(f"count must be from 1 to the {self._size} points, not {count}")
        if np.isnan(values).any():
            raise ValueError("a row that holds NaN has no nearest point")
        return self._index.nearest(values, count)
