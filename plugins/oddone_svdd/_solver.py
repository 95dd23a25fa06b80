"""The dual that every SVDD shares, solved a block of rows at a time with no kernel cache."""

from typing import Self

import numpy as np
from attrs import frozen

from oddone.contracts import Context, FloatArray, IntArray
from oddone.kernels import Kernel
from oddone_svdd._smo import smo

_BLOCK = 1024
_STEPS = 20_000
_ROUNDS = 300
_DENSITY_ROWS = 256
_CHUNK = 4096


@frozen(eq=False)
class Dual:
    """Maximise sum b_i linear_i - b'Kb, with sum b = 1 and lower <= b <= upper."""

    kernel: Kernel
    points: FloatArray
    linear: FloatArray
    lower: FloatArray
    upper: FloatArray

    @classmethod
    def of(
        cls, kernel: Kernel, points: FloatArray, lower: FloatArray, upper: FloatArray, margin: float
    ) -> Self:
        """SVDD's dual. A margin sets a row's two sides apart, so each gets its own multiplier."""
        linear = kernel.diagonal(points)
        if margin:
            none = np.zeros(len(points))
            points, linear = np.vstack([points, points]), np.append(linear, linear - margin)
            lower, upper = np.append(none, lower), np.append(upper, none)
        movable = lower < upper
        return cls(kernel, points[movable], linear[movable], lower[movable], upper[movable])


def solve(dual: Dual, tolerance: float, context: Context) -> FloatArray:
    """The weights b, once no pair of rows breaks optimality by more than the tolerance."""
    tolerance = max(tolerance, 1e-14 * abs(dual.linear).max(), 1e-200)
    with context.progress("Fitting the sphere") as advance:

        def pull(rows: IntArray, amounts: FloatArray) -> FloatArray:
            vectors = dual.points[rows]

            def chunk(start: int) -> FloatArray:
                advance(1)
                return dual.kernel.products(dual.points[start : start + _CHUNK], vectors, amounts)

            return np.concatenate(context.map(chunk, range(0, len(dual.points), _CHUNK)))

        rng = context.rng()
        sample = rng.permutation(np.flatnonzero(dual.upper))[:_DENSITY_ROWS]
        weights = _fill(
            dual.upper,
            dual.linear - 2 * pull(sample, dual.upper[sample] / dual.upper[sample].sum()),
        )
        support = np.flatnonzero(weights)
        gradient = dual.linear - 2 * pull(support, weights[support])
        for _ in range(_ROUNDS):
            rising = np.where(weights < dual.upper, gradient, -np.inf)
            falling = np.where(weights > dual.lower, gradient, np.inf)
            gap = rising.max() - falling.min()
            if gap <= tolerance:
                break
            block = np.union1d(
                np.argsort(-rising)[: _BLOCK // 2], np.argsort(falling)[: _BLOCK // 2]
            )
            points, moved = dual.points[block], weights[block]
            matrix = dual.kernel.matrix(points, points)
            smo(
                matrix,
                matrix.diagonal().copy(),
                gradient[block],
                moved,
                dual.lower[block],
                dual.upper[block],
                max(tolerance / 2, gap / 100),
                _STEPS,
            )
            change = moved - weights[block]
            weights[block] = moved
            gradient -= 2 * pull(block[change != 0], change[change != 0])
    return weights


def _fill(upper: FloatArray, remoteness: FloatArray) -> FloatArray:
    """A feasible start: the most remote rows at their upper bounds, until the weights sum to 1."""
    order = np.argsort(-remoteness, kind="stable")
    before = np.cumsum(upper[order]) - upper[order]
    weights = np.empty(len(upper))
    weights[order] = np.clip(1 - before, 0, upper[order])
    return weights
