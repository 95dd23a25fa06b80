"""A fitted SVDD, and the score that it hands on."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from oddone.contracts import Features, FloatArray, IntArray
from oddone.kernels import Kernel

_UNDERFLOW = 1e-200
_ROUNDING = 1e-15
_AGREEMENT = 1e-10  # A score that rounding could move by more than this share is redone.
_PAIRS = 1 << 18
_LEAST_UNIT = 1e-3


@frozen(eq=False)
class Sphere:
    """A centre in kernel space: sum b_i phi(x_i), over support vectors x_i with weights b_i."""

    kernel: Kernel
    vectors: FloatArray
    weights: FloatArray
    origin: float = 0.0
    unit: float = 1.0
    """Scores are measured from `origin`, in steps of `unit`."""
    floor: float = 1e-3
    """See `_score`. The default is for files saved before this field existed."""

    def __attrs_post_init__(self) -> None:
        if self.vectors.ndim != 2 or self.weights.shape != self.vectors.shape[:1]:
            raise ValueError("a sphere needs one weight for each support vector")
        if not (np.isfinite(self.vectors).all() and abs(self.weights.sum() - 1) < 1e-3):
            raise ValueError("a sphere needs finite support vectors whose weights sum to 1")
        if not (np.isfinite(self.origin) and self.unit > 0):
            raise ValueError("a sphere needs a finite origin and a positive unit")
        if not 0 < self.floor < np.inf:
            raise ValueError("a sphere needs a finite, positive floor")

    def distances(self, features: Features) -> FloatArray:
        """d^2 from the centre; for the RBF kernel, which caps d^2, a score that rises with it."""
        measure = self._uncapped if self.kernel.name == "rbf" else self.squared_distances
        return (measure(features.values) - self.origin) / self.unit

    def squared_distances(self, x: FloatArray) -> FloatArray:
        """d^2(x) = K(x, x) - 2 sum b_i K(x_i, x) + b'Kb."""
        own = self.kernel.diagonal(x)
        if self.kernel.name == "linear":
            linear: FloatArray = np.square(x - self._mean).sum(axis=1)
            return linear
        squares = own - 2 * self._sum(x) + self._centre_square
        error = _ROUNDING * self.kernel.degree * (np.sqrt(own) + self._reach) ** 2
        for row in np.flatnonzero(error > _AGREEMENT * abs(squares - self.origin)):
            # Alone, a row meets the same arithmetic whatever batch it came in.
            alone = x[row : row + 1].copy()
            squares[row] = (self.kernel.diagonal(alone) - 2 * self._sum(alone))[0]
            squares[row] += self._centre_square
        return np.maximum(squares, 0)

    def standardised(self, normal: FloatArray, copies: IntArray) -> "Sphere":
        """This sphere, with 0 and 1 near the median and the 95th percentile of normal scores.

        Each of the normal training rows is scored without its share, among its copies, of its own
        weight. Otherwise a narrow kernel would give them all one score.
        """
        if self.kernel.name == "rbf":
            scores = self._pair_by_pair(normal, 1 - 1 / copies)
        else:
            scores = self.squared_distances(normal)
        scores = scores[np.isfinite(scores)]
        if not len(scores):
            return self
        median, high = map(float, np.quantile(scores, [0.5, 0.95]))
        # Where nearly all rows score alike, their spread is rounding and no unit.
        unit = max(high - median, _LEAST_UNIT * abs(high))
        return evolve(self, origin=median, unit=unit if unit > _LEAST_UNIT**3 else 1.0)

    def _uncapped(self, x: FloatArray) -> FloatArray:
        """The score from matrix products, redone pair by pair where they cannot be trusted."""
        pull, push = self._sides(x).T
        log_pull, log_push = np.log(np.maximum([pull, push], _UNDERFLOW**1.5))
        scores = _score(log_pull, log_push, self.floor)
        lengths = self.kernel.gamma * np.square(x - self._middle).sum(axis=1)
        remainder = np.maximum(abs(pull - push), np.clip(pull, _UNDERFLOW, self.floor))
        with np.errstate(over="ignore"):
            error = _ROUNDING * (1 + lengths + self._width) * (pull + push) / remainder
        doubtful = (pull < _UNDERFLOW) | (error > _AGREEMENT * abs(scores - self.origin))
        if doubtful.any():
            scores[doubtful] = self._pair_by_pair(x[doubtful], np.ones(doubtful.sum()))
        return scores

    def _pair_by_pair(self, x: FloatArray, own_shares: FloatArray) -> FloatArray:
        """The score in logarithms. A support vector equal to a row counts by that row's share."""
        from scipy.spatial.distance import cdist

        scores, step = np.empty(len(x)), max(1, _PAIRS // len(self.vectors))
        pulling, pushing = np.flatnonzero(self.weights > 0), np.flatnonzero(self.weights < 0)
        for rows in (slice(top, top + step) for top in range(0, len(x), step)):
            squares = cdist(x[rows], self.vectors, "sqeuclidean")
            with np.errstate(divide="ignore", invalid="ignore"):
                own = np.log(own_shares[rows, None])
                terms = np.where(squares == 0, own, -self.kernel.gamma * squares)
                terms += np.log(abs(self.weights))
                log_pull, log_push = (
                    _log_sum(terms.take(side, axis=1)) for side in (pulling, pushing)
                )
                scores[rows] = _score(log_pull, log_push, self.floor)
        return scores

    @cached_property
    def _sum(self) -> Callable[[FloatArray], FloatArray]:
        return self.kernel.weighted_sum(self.vectors, self.weights)

    @cached_property
    def _sides(self) -> Callable[[FloatArray], FloatArray]:
        """The kernel sums over the positive weights (the pull) and the negative (the push)."""
        sides = np.maximum(np.column_stack([self.weights, -self.weights]), 0)
        return self.kernel.weighted_sum(self.vectors, sides)

    @cached_property
    def _mean(self) -> FloatArray:
        return self.weights @ self.vectors

    @cached_property
    def _middle(self) -> FloatArray:
        middle: FloatArray = np.median(self.vectors, axis=0)
        return middle

    @cached_property
    def _width(self) -> float:
        lengths = np.square(self.vectors - self._middle).sum(axis=1)
        return self.kernel.gamma * float(np.median(lengths))

    @cached_property
    def _centre_square(self) -> float:
        return float(self.weights @ self._sum(self.vectors))

    @cached_property
    def _reach(self) -> float:
        return float(abs(self.weights) @ np.sqrt(self.kernel.diagonal(self.vectors)))


def _score(log_pull: FloatArray, log_push: FloatArray, floor: float) -> FloatArray:
    """-log s for the kernel sum s = pull - push, continued below t = min(pull, floor).

    Labelled anomalies can push s to zero and beyond, so below t the score is
    -log t + log(2 - s / t). It has the same value and slope at t, and still rises as s falls.
    Far from the normal rows t is the pull itself, so the score grows with the distance.
    """
    log_floor = np.minimum(log_pull, np.log(floor))
    with np.errstate(all="ignore"):
        total = np.exp(log_pull) - np.exp(log_push)
        near = np.where(total >= floor, -np.log(total), np.log((2 - total / floor) / floor))
    far = np.logaddexp(0, log_push - log_pull) - log_pull
    return np.where(log_pull > log_floor, near, far)


def _log_sum(terms: FloatArray) -> FloatArray:
    """log sum exp of each line. Unlike scipy's, it keeps clear of slow underflows."""
    top = terms.max(axis=1, initial=-np.inf)
    rest = np.exp(np.fmax(terms - top[:, None], -100))
    logs: FloatArray = top + np.log(rest.sum(axis=1))
    return logs
