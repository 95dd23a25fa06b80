"""The dual that every SVDD shares, solved a block of rows at a time with no kernel cache."""

from typing import Self

import numpy as np
from attrs import frozen

from oddone.contracts import Context, FloatArray, IntArray
from oddone.kernels import Kernel
from oddone_svdd._smo import smo

_BLOCK = 1024
_STEPS = 20_000
_ROUNDS = 40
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
    """The weights b, once no two rows' gradients F = linear - 2 Kb break optimality by more."""
    with context.progress("Fitting the sphere") as advance:

        def pull(weights: FloatArray) -> FloatArray:
            """2 K weights."""
            used = np.flatnonzero(weights)
            total = dual.kernel.weighted_sum(dual.points[used], 2 * weights[used])

            def chunk(start: int) -> FloatArray:
                advance(1)
                return total(dual.points[start : start + _CHUNK])

            return np.concatenate(context.map(chunk, range(0, len(dual.points), _CHUNK)))

        # Rounding in the largest gradient sets a limit to what can be asked.
        tolerance = max(tolerance, 1e-14 * abs(dual.linear).max(), 1e-200)
        weights = _fill(dual.upper, dual.linear - pull(_rough_centre(dual.upper, context)))
        gradient = dual.linear - pull(weights)
        for _ in range(_ROUNDS + _ROUNDS * len(weights) // _BLOCK):
            rising = np.where(weights < dual.upper, gradient, -np.inf)
            falling = np.where(weights > dual.lower, gradient, np.inf)
            gap = rising.max() - falling.min()
            if gap <= tolerance:
                return weights
            block = _violators(rising, falling)
            # A block's exact optimum is wasted while the rows outside it are far from theirs.
            aim = tolerance / 2 if len(block) == len(weights) else max(tolerance / 2, gap / 100)
            moved = _optimise(dual, block, weights, gradient, aim)
            gradient -= pull(moved - weights)
            weights = moved
    context.note("The SVDD solver reached its limit of steps before its tolerance.")
    return weights


def _violators(rising: FloatArray, falling: FloatArray) -> IntArray:
    """The rows that gain most by rising and by falling."""
    if len(rising) <= _BLOCK:
        return np.arange(len(rising))
    half = _BLOCK // 2
    return np.union1d(np.argpartition(-rising, half)[:half], np.argpartition(falling, half)[:half])


def _optimise(
    dual: Dual, block: IntArray, weights: FloatArray, gradient: FloatArray, tolerance: float
) -> FloatArray:
    """The weights after SMO on one block."""
    points, part = dual.points[block], weights[block]
    matrix = dual.kernel.matrix(points, points)
    bounds = dual.lower[block], dual.upper[block]
    smo(matrix, matrix.diagonal().copy(), gradient[block], part, *bounds, tolerance, _STEPS)
    moved = weights.copy()
    moved[block] = part
    return moved


def _rough_centre(upper: FloatArray, context: Context) -> FloatArray:
    """Weights on a few normal rows. The rows farthest from that centre have the lowest density."""
    rows = context.rng().permutation(np.flatnonzero(upper))[:_DENSITY_ROWS]
    weights = np.zeros(len(upper))
    weights[rows] = upper[rows] / upper[rows].sum()
    return weights


def _fill(upper: FloatArray, remoteness: FloatArray) -> FloatArray:
    """A feasible start: the most remote rows at their upper bounds, until the weights sum to 1."""
    order = np.argsort(-remoteness, kind="stable")
    before = np.cumsum(upper[order]) - upper[order]
    weights = np.empty(len(upper))
    weights[order] = np.clip(1 - before, 0, upper[order])
    return weights
