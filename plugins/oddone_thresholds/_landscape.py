"""Smets and Vreeken (2011), "The Odd One Out", section 2.8."""

import math
from statistics import NormalDist
from typing import Literal

import numpy as np
from attrs import frozen

from oddone.contracts import (
    Calibration,
    Context,
    FloatArray,
    InputError,
    KnownAnomaly,
    Landscape,
    Threshold,
    option,
)
from oddone_thresholds._cantelli import cantelli_bound, warn_if_dominated

# At this separation, normal curves lose 16% of each class, and Cantelli's bound is a coin toss.
_OVERLAP_K = 1.0


def landscape(calibration: Calibration, uniform: bool) -> Landscape:
    """The mean and deviation of near-copies of the known anomalies.

    The paper samples them. One swap has few outcomes, so this weighs every one by its probability.
    """
    copies = [_near_copies(anomaly, calibration, uniform) for anomaly in calibration.known]
    scores, weights = np.hstack([np.empty((2, 0)), *copies])
    if not len(scores):
        raise InputError("The labelled anomalies have no cell or item that could be swapped.")
    mean = float(np.average(scores, weights=weights))
    return Landscape(mean, math.sqrt(np.average((scores - mean) ** 2, weights=weights)))


def _near_copies(anomaly: KnownAnomaly, calibration: Calibration, uniform: bool) -> FloatArray:
    """Two lines: the score after each swap, and the swap's probability."""
    costs = anomaly.costs()
    swaps = {part: s for part in range(len(costs)) if len(s := anomaly.swaps(part))}
    if not swaps:
        return np.empty((2, 0))
    removal = np.ones(len(swaps)) if uniform else _removal(costs[list(swaps)], calibration.in_bits)
    lines = []
    for chance, scores in zip(removal / removal.sum(), swaps.values(), strict=True):
        insertion = np.ones(len(scores)) if uniform else _insertion(scores, calibration)
        lines.append([scores, chance * insertion / insertion.sum()])
    return np.hstack(lines)


def _removal(costs: FloatArray, in_bits: bool) -> FloatArray:
    """Pr(i) follows 2^(-1 / l(i)): the parts that fit worst go first."""
    if not in_bits and costs.any():
        costs = costs / costs.mean()
    return np.asarray(2 ** (-1 / np.maximum(costs, 0.01)))


def _insertion(scores: FloatArray, calibration: Calibration) -> FloatArray:
    """Pr(j) follows 2^-L. A score in other units has its p-value in that place."""
    if calibration.in_bits:
        return np.asarray(2 ** (scores.min() - scores))
    return calibration.p_values(scores)


def _crossing(normal: NormalDist, odd: NormalDist) -> float:
    """Where the two curves are equally high, between their means."""
    grid = np.linspace(normal.mean, odd.mean, 2001)
    errors = [1 - normal.cdf(value) + odd.cdf(value) for value in grid]
    return float(grid[np.argmin(errors)])


@frozen(kw_only=True)
class Balance:
    """Estimates the anomalies' scores from a few labelled ones, and balances the two errors."""

    balance: Literal["cantelli", "normal"] = option(
        "cantelli", "Make Cantelli's two bounds equal, or cut where the two normal curves cross."
    )
    swaps: Literal["likely", "uniform"] = option(
        "likely", "Swap as the paper does, or uniformly, which overrates the separation."
    )

    def fit(self, calibration: Calibration, context: Context) -> Threshold:
        if not calibration.known:
            raise InputError(
                "The threshold landscape needs at least one labelled anomaly. "
                "Give labels, or use the threshold conformal or cantelli."
            )
        estimate = landscape(calibration, self.swaps == "uniform")
        warn_if_dominated(calibration.normal, context)
        mean, gap = float(calibration.normal.mean()), estimate.mean - calibration.normal.mean()
        floor = 1e-6 * abs(gap) or 1e-12
        normal = NormalDist(mean, max(float(calibration.normal.std()), floor))
        odd = NormalDist(estimate.mean, max(estimate.sd, floor))
        k = float(gap / (normal.stdev + odd.stdev))
        if k < _OVERLAP_K:
            context.note(
                "The anomalies' scores overlap the normal rows' too much to be told apart: "
                "any threshold will make many errors."
            )
        if self.balance == "cantelli" or k <= 0:
            bound = cantelli_bound(k)
            return Threshold(mean + max(k, 0) * normal.stdev, bound, bound, estimate)
        value = _crossing(normal, odd)
        return Threshold(value, 1 - normal.cdf(value), odd.cdf(value), estimate)
