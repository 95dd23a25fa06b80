"""A fitted SVDD, and the score that it hands on."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import frozen

from oddone.contracts import Features, FloatArray
from oddone.kernels import Kernel

_FLOOR = 1e-3  # Below this kernel sum the score leaves -log, which has a pole at 0.
_UNDERFLOW = 1e-200
_ROUNDING = 1e-15
_AGREEMENT = 1e-10  # A score that rounding could move by more than this share is redone.
_PAIRS = 1 << 18


@frozen(eq=False)
class Sphere:
    """A centre in kernel space: sum b_i phi(x_i), over support vectors x_i with weights b_i."""

    kernel: Kernel
    vectors: FloatArray
    weights: FloatArray

    def __attrs_post_init__(self) -> None:
        if self.vectors.ndim != 2 or self.weights.shape != self.vectors.shape[:1]:
            raise ValueError("a sphere needs one weight for each support vector")
        if not (np.isfinite(self.vectors).all() and abs(self.weights.sum() - 1) < 1e-3):
            raise ValueError("a sphere needs finite support vectors whose weights sum to 1")

    def distances(self, features: Features) -> FloatArray:
        """d^2 from the centre; for the RBF kernel, which caps d^2, a score that rises with it."""
        if self.kernel.name == "rbf":
            return self._uncapped(features.values)
        return self.squared_distances(features.values)

    def squared_distances(self, x: FloatArray) -> FloatArray:
        """d^2(x) = K(x, x) - 2 sum b_i K(x_i, x) + b'Kb."""
        kernel = self.kernel
        if kernel.name == "linear":
            linear: FloatArray = np.square(x - self._mean).sum(axis=1)
            return linear
        own = kernel.diagonal(x)
        squares = own - 2 * self._sum(x) + self._centre_square
        error = _ROUNDING * kernel.degree * (np.sqrt(own) + self._reach) ** 2
        for row in np.flatnonzero(error > _AGREEMENT * squares):
            # Alone, a row meets the same arithmetic whatever batch it came in.
            alone = x[row : row + 1].copy()
            across = self._sum(alone)[0]
            squares[row] = kernel.diagonal(alone)[0] - 2 * across + self._centre_square
        return np.maximum(squares, 0)

    def _uncapped(self, x: FloatArray) -> FloatArray:
        """The score from matrix products, redone pair by pair where they cannot be trusted."""
        pull, push = self._sides(x).T
        scores = _score(*np.log(np.maximum([pull, push], _UNDERFLOW**1.5)))
        lengths = self.kernel.gamma * np.square(x - self._middle).sum(axis=1)
        cancellation = (pull + push) / np.maximum(
            abs(pull - push), np.clip(pull, _UNDERFLOW, _FLOOR)
        )
        error = _ROUNDING * (1 + lengths + self._width) * cancellation
        doubtful = np.flatnonzero((pull < _UNDERFLOW) | (error > _AGREEMENT * abs(scores)))
        step = max(1, _PAIRS // len(self.vectors))
        for start in range(0, len(doubtful), step):
            rows = doubtful[start : start + step]
            scores[rows] = _score(self._log_sum(x[rows], 1), self._log_sum(x[rows], -1))
        return scores

    def _log_sum(self, x: FloatArray, sign: int) -> FloatArray:
        """log sum |b_i| K(x_i, x) over the weights of one sign, with no underflow or product."""
        from scipy.spatial.distance import cdist

        side = sign * self.weights > 0
        if not side.any():
            return np.full(len(x), -np.inf)
        terms = cdist(x, self.vectors[side], "sqeuclidean")
        terms *= -self.kernel.gamma
        terms += np.log(sign * self.weights[side])
        top = terms.max(axis=1)
        terms -= top[:, None]
        logs: FloatArray = top + np.log(np.exp(np.maximum(terms, -100)).sum(axis=1))
        return logs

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


def _score(log_pull: FloatArray, log_push: FloatArray) -> FloatArray:
    """-log s for the kernel sum s = pull - push, continued below t = min(pull, floor).

    Labelled anomalies can push s to zero and beyond, so below t the score is
    -log t + log(2 - s / t). It has the same value and slope at t, and still rises as s falls.
    Far from the normal rows t is the pull itself, so the score grows with the distance.
    """
    log_floor = np.minimum(log_pull, np.log(_FLOOR))
    with np.errstate(all="ignore"):
        total = np.exp(log_pull) - np.exp(log_push)
        near = np.where(total >= _FLOOR, -np.log(total), np.log((2 - total / _FLOOR) / _FLOOR))
    far = np.logaddexp(0, log_push - log_pull) - log_pull
    return np.where(log_pull > log_floor, near, far)
