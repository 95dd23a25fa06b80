"""k-means in kernel space (equation 3), where a centre is the mean of its members' images."""

import numpy as np

from oddone.contracts import Context, FloatArray, IntArray
from oddone.kernels import Kernel

_RESTARTS = 4
_STEPS = 50
_CHUNK = 4096


def kernel_kmeans(
    kernel: Kernel, sample: FloatArray, k: int, values: FloatArray, context: Context
) -> IntArray:
    """Cluster the sample, then give each row of `values` its nearest cluster."""
    matrix, rng = kernel.matrix(sample, sample), context.rng()
    starts = range(0, len(values), _CHUNK)
    with context.progress("Clustering", _RESTARTS + len(starts)) as advance:
        trials = []
        for _ in range(_RESTARTS):
            trials.append(_lloyd(matrix, _seed(matrix, k, rng)))
            advance(1)
        _, shares, centre_squares = min(trials, key=lambda trial: trial[0])
        towards_centres = kernel.weighted_sum(sample, shares)

        def place(start: int) -> IntArray:
            advance(1)
            across = towards_centres(values[start : start + _CHUNK])
            clusters: IntArray = (centre_squares - 2 * across).argmin(axis=1)
            return clusters

        return np.concatenate(context.map(place, starts))


def _seed(matrix: FloatArray, k: int, rng: np.random.Generator) -> IntArray:
    """k-means++: draw each centre by squared distance, and join each row to the nearest."""
    diagonal = matrix.diagonal()
    clusters, nearest = np.zeros(len(matrix), np.int64), np.full(len(matrix), np.inf)
    centre = int(rng.integers(len(matrix)))
    for cluster in range(k):
        squares = np.maximum(diagonal + diagonal[centre] - 2 * matrix[centre], 0)
        clusters[squares < nearest] = cluster
        nearest = np.minimum(nearest, squares)
        if not nearest.any():
            break
        centre = rng.choice(len(matrix), p=nearest / nearest.sum())
    return clusters


def _lloyd(matrix: FloatArray, clusters: IntArray) -> tuple[float, FloatArray, FloatArray]:
    """The squared error, each row's share in each centre, and the centres' squared lengths."""
    for _ in range(_STEPS):
        members = clusters[:, None] == np.unique(clusters)
        shares = members / members.sum(axis=0)
        across = matrix @ shares
        centre_squares = (shares * across).sum(axis=0)
        squares = centre_squares - 2 * across
        clusters, previous = squares.argmin(axis=1), clusters
        if (clusters == previous).all():
            break
    return float(matrix.trace() + squares.min(axis=1).sum()), shares, centre_squares
