"""Nearest neighbours among points: by a k-d tree in few dimensions, and by products in many."""

import numpy as np

from oddone.contracts import FloatArray, IntArray

TREE_FEATURES = 12
_QUERIES = 64
_GROUP = 16
_JITTER = 1e-6


class Neighbours:
    def __init__(self, points: FloatArray, k: int) -> None:
        self._k = min(k, len(points))
        self._middle = np.median(points, axis=0)
        # Whole numbers tie often, and rounding would break those ties differently in each batch.
        noise = np.random.default_rng(0).uniform(-_JITTER, _JITTER, points.shape)
        points = points - self._middle + noise * points.std(axis=0)
        self._tree = None
        if 0 < points.shape[1] <= TREE_FEATURES:
            from scipy.spatial import KDTree

            self._tree = KDTree(points, leafsize=32, balanced_tree=False)
            return
        groups = max(self._k, -(-len(points) // _GROUP))
        self._columns = np.zeros((points.shape[1] + 1, groups * _GROUP))
        self._columns[-1] = np.finfo(np.float64).max
        self._columns[:, : len(points)] = np.vstack([-2 * points.T, np.square(points).sum(axis=1)])

    def of(self, rows: FloatArray) -> IntArray:
        """The numbers of each row's k nearest points, ascending."""
        rows = rows - self._middle
        if self._tree is not None:
            return np.sort(self._tree.query(rows, self._k)[1].reshape(len(rows), self._k))
        lifted = np.column_stack([rows, np.ones(len(rows))])
        blocks = np.split(lifted, range(_QUERIES, len(rows), _QUERIES))
        return np.sort(np.concatenate([self._least(block @ self._columns) for block in blocks]))

    def _least(self, squares: FloatArray) -> IntArray:
        """The k least lie in the k groups of least minimum, and minima are far cheaper to find."""
        k, groups = self._k, squares.shape[1] // _GROUP
        minima = squares.reshape(-1, _GROUP, groups).min(axis=1)
        best = np.argpartition(minima, k - 1)[:, :k, None]
        candidates = (best + groups * np.arange(_GROUP)).reshape(-1, k * _GROUP)
        chosen = np.argpartition(np.take_along_axis(squares, candidates, 1), k - 1)[:, :k]
        return np.take_along_axis(candidates, chosen, 1)
