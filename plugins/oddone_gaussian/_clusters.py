"""The boundary `gaussian`, and its fitted record."""

from functools import cached_property

import numpy as np
from attrs import frozen

from oddone.contracts import (
    Context,
    Features,
    FloatArray,
    InputError,
    IntArray,
    Labels,
    at_least,
    option,
    within,
)

_LLOYD_STEPS = 3  # More steps give tighter clusters, at the price of a pass over the rows each.
# The pooled covariance counts as this many rows of a cluster. More steadies a small cluster, but
# hides its own shape.
_PRIOR_ROWS = 5
# No cluster's variance is below this share of the data's. Less makes near misses of equal rows odd.
_LEAST_SHARE = 1e-3
# Keeps constant data solvable and rounding out of tiny scores, but blurs distances below its root.
_LEAST_SQUARE = 1e-8
_MAX_CELLS = 25_000_000  # The whiteners then take 200 MB.
_BLOCK_CELLS = 1 << 18  # Larger blocks need fewer calls, but fall out of the processor's cache.


@frozen(eq=False)
class Ellipsoids:
    """One or more partitions of the normal rows, with a Gaussian for each cluster."""

    means: FloatArray
    whiteners: FloatArray
    """For each cluster, a matrix W whose W W' is the inverse of its covariance."""
    starts: IntArray
    """Each partition's first cluster."""
    least_square: float = 1e-8
    """The default is for files saved before this field existed."""

    def __attrs_post_init__(self) -> None:
        if not (
            self.means.ndim == 2
            and self.whiteners.shape == (*self.means.shape, self.means.shape[1])
            and self.starts.ndim == 1
            and len(self.starts)
            and ((self.starts >= 0) & (self.starts < len(self.means))).all()
        ):
            raise ValueError("the Gaussians' arrays do not fit together")
        if not 0 <= self.least_square < np.inf:
            raise ValueError("the least square must be finite and not negative")

    def distances(self, features: Features) -> FloatArray:
        """The Mahalanobis distance to the nearest cluster, averaged over the partitions."""
        rows, scores = features.values, np.empty(len(features))
        height = max(64, _BLOCK_CELLS // self.means.size)
        for top in range(0, len(rows), height):
            white = (rows[top : top + height] - self.means[0]) @ self.whiteners
            white -= self._white_means
            squares = np.einsum("crf,crf->cr", white, white)
            nearest = np.minimum.reduceat(squares, self.starts)
            scores[top : top + height] = np.sqrt(nearest + self.least_square).mean(axis=0)
        return scores

    @cached_property
    def _white_means(self) -> FloatArray:
        return np.asarray((self.means - self.means[0])[:, None] @ self.whiteners)


@frozen(kw_only=True)
class Gaussian:
    """The Mahalanobis distance to the normal rows, or to the nearest of their clusters."""

    k: int = option(
        1,
        "The most clusters. Above 1, the score is the mean over two seeded partitions each into "
        "k, k / 2 and k / 4 clusters.",
        within(1, 256),
    )
    shrinkage: float = option(
        0.05, "The share of the mean variance that is added to every feature's.", within(1e-6, 100)
    )
    max_rows: int = option(50_000, "Train on a seeded subset of this many rows.", at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> Ellipsoids:
        rows, rng = features.values[labels.believed_normal()], context.rng()
        k = min(self.k, len(rows) // _PRIOR_ROWS)
        sizes = [k // part for part in (1, 1, 2, 2, 4, 4) if k // part > 1] or [1]
        if sum(sizes) * rows.shape[1] ** 2 > _MAX_CELLS:
            raise InputError(
                f"{rows.shape[1]:,} features are too many for gaussian with k = {self.k}. "
                "Lower k, leave columns out, or use local-gaussian."
            )
        # A cluster of equal rows has no variance of its own.
        least = _LEAST_SHARE * (float(rows.var(axis=0).mean()) or 1.0) + _LEAST_SQUARE
        means: list[FloatArray] = []
        whiteners, starts = [], []
        with context.progress("Fitting Gaussians", len(sizes)) as advance:
            for size in sizes:
                clusters = _partition(rows, size, rng)
                starts.append(len(means))
                means += [cluster.mean(axis=0) for cluster in clusters]
                whiteners += self._whiteners(clusters, least)
                advance(1)
        return Ellipsoids(np.array(means), np.array(whiteners), np.array(starts), _LEAST_SQUARE)

    def _whiteners(self, clusters: list[FloatArray], least: float) -> list[FloatArray]:
        """A small cluster's covariance leans on the pooled one, and each on a sphere."""
        scatters = [(gaps := rows - rows.mean(axis=0)).T @ gaps for rows in clusters]
        pooled = np.sum(scatters, axis=0) / sum(map(len, clusters))
        identity, whiteners = np.eye(len(pooled)), []
        for scatter, rows in zip(scatters, clusters, strict=True):
            covariance = (scatter + _PRIOR_ROWS * pooled) / (len(rows) + _PRIOR_ROWS)
            ridge = self.shrinkage * covariance.diagonal().mean() + least
            factor = np.linalg.cholesky(covariance + ridge * identity)
            whiteners.append(np.linalg.inv(factor).T)
        return whiteners


def _partition(rows: FloatArray, size: int, rng: np.random.Generator) -> list[FloatArray]:
    """A few Lloyd steps from random rows. Unlike k-means++, they give no outlier its own centre."""
    if size == 1:
        return [rows]
    centres = rows[rng.permutation(len(rows))[:size]]
    for _ in range(_LLOYD_STEPS):
        nearest = (np.square(centres).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)
        clusters = [rows[nearest == number] for number in np.unique(nearest)]
        centres = np.array([cluster.mean(axis=0) for cluster in clusters])
    return clusters
