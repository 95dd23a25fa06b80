"""Sequential minimal optimisation on a block of rows whose kernel matrix is at hand."""

import numpy as np

from oddone.contracts import FloatArray
from oddone.jit import compiled


@compiled
def smo(
    kernel: FloatArray,
    diagonal: FloatArray,
    gradient: FloatArray,
    weights: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
    tolerance: float,
    max_steps: int,
) -> None:
    """Move weight between pairs, in place, until no gradient F gains more than the tolerance.

    Row i has the largest F that can rise. Its partner j maximises (F_i - F_j)^2 / D(i, j)^2,
    which is four times what the best step between them gains.
    """
    size = len(weights)
    gains = np.empty(size)
    for _ in range(max_steps):
        i, top, bottom = 0, -np.inf, np.inf
        for row in range(size):
            rising = gradient[row] if weights[row] < upper[row] else -np.inf
            falling = gradient[row] if weights[row] > lower[row] else np.inf
            if rising > top:
                i, top = row, rising
            if falling < bottom:
                bottom = falling
        if not top - bottom > tolerance:
            return

        for row in range(size):
            slope = top - gradient[row]
            curve = max(diagonal[i] + diagonal[row] - 2 * kernel[i, row], tolerance)
            gains[row] = slope * abs(slope) / curve if weights[row] > lower[row] else 0.0
        j, best = 0, 0.0
        for row in range(size):
            if gains[row] > best:
                j, best = row, gains[row]

        curve = max(diagonal[i] + diagonal[j] - 2 * kernel[i, j], 1e-3 * tolerance)
        room, stock = upper[i] - weights[i], weights[j] - lower[j]
        step = min((top - gradient[j]) / (2 * curve), room, stock)
        weights[i] = upper[i] if step == room else weights[i] + step
        weights[j] = lower[j] if step == stock else weights[j] - step
        for row in range(size):
            gradient[row] -= 2 * step * (kernel[i, row] - kernel[j, row])
