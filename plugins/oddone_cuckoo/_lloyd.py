"""Lloyd's step of k-means, on which the cuckoo search spends its time."""

import numpy as np
from attrs import frozen

from oddone.contracts import FloatArray, IntArray
from oddone.jit import compiled

_TILE = 512


@frozen(eq=False)
class Nest:
    """Centres, the squared error of their clusters (equation 2), and whether a step moves them."""

    centres: FloatArray
    error: float
    settled: bool


class Rows:
    """Rows to cluster, centred so that products lose few digits."""

    def __init__(self, values: FloatArray) -> None:
        self.values = values
        self._middle = np.median(values[:: 1 + len(values) // 100], axis=0)
        self._centred = values - self._middle
        self._squares = np.einsum("ij,ij->i", self._centred, self._centred)
        self._tiles = [
            (rows, self._centred[rows].T.copy())
            for rows in (slice(top, top + _TILE) for top in range(0, len(values), _TILE))
        ]

    def assign(self, centres: FloatArray) -> tuple[IntArray, FloatArray]:
        """Each row's nearest centre, and roughly the squared distance to it."""
        centres = centres - self._middle
        lengths, doubled = np.einsum("ij,ij->i", centres, centres), -2 * centres
        clusters, squares = np.empty(len(self.values), np.int64), np.empty(len(self.values))
        for rows, tile in self._tiles:
            _least(doubled @ tile, lengths, clusters[rows], squares[rows])
        squares += self._squares
        return clusters, np.maximum(squares, 0, out=squares)

    def nearest(self, centres: FloatArray) -> tuple[IntArray, FloatArray]:
        """The same, with the squared distances exact."""
        clusters = self.assign(centres)[0]
        gaps = self.values - centres[clusters]
        return clusters, np.einsum("ij,ij->i", gaps, gaps)

    def refine(self, centres: FloatArray, steps: int) -> Nest:
        """Move each centre to the mean of its rows, up to `steps` times."""
        for _ in range(steps):
            clusters, squares = self.assign(centres)
            sums, counts = np.zeros(centres.shape), np.zeros((len(centres), 1))
            _gather(self.values, clusters, sums, counts)
            means = np.divide(sums, counts, out=centres.copy(), where=counts > 0)
            gain = (counts * np.square(means - centres)).sum()
            centres = means
            if not gain:
                break
        return Nest(centres, float(squares.sum() - gain), not gain)


@compiled
def _least(
    products: FloatArray, lengths: FloatArray, clusters: IntArray, least: FloatArray
) -> None:
    """For each row, the centre c with the least |c|^2 - 2 c.x."""
    for row in range(len(least)):
        clusters[row], least[row] = 0, np.inf
    for centre in range(len(lengths)):
        length = lengths[centre]
        for row in range(len(least)):
            value, before = products[centre, row] + length, least[row]
            clusters[row] += (centre - clusters[row]) * (value < before)
            least[row] = min(value, before)


@compiled
def _gather(values: FloatArray, clusters: IntArray, sums: FloatArray, counts: FloatArray) -> None:
    for row in range(len(values)):
        cluster = clusters[row]
        counts[cluster, 0] += 1
        for f in range(values.shape[1]):
            sums[cluster, f] += values[row, f]
