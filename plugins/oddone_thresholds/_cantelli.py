"""Smets and Vreeken (2011), "The Odd One Out", section 2.4."""

import math

import numpy as np
from attrs import frozen

from oddone.contracts import Calibration, Context, FloatArray, Threshold, option, within
from oddone_thresholds._misses import with_miss_rate

_FEW = 0.01
_DOMINANT = 0.75


def cantelli_bound(k: float) -> float:
    """Pr(X - mean >= k sd) <= 1 / (1 + k^2), for any distribution."""
    return 1 / (1 + k * k) if k > 0 else 1.0


def warn_if_dominated(scores: FloatArray, context: Context) -> None:
    squares = np.sort((scores - np.median(scores)) ** 2)
    few = math.ceil(_FEW * len(scores))
    if len(scores) >= 20 and squares[-few:].sum() > _DOMINANT * squares.sum():
        context.note(
            "A few training rows make up most of the scores' deviation, and push the threshold up. "
            "Find them with `oddone scan`, or use the threshold conformal."
        )


@frozen(kw_only=True)
class Cantelli:
    """Mean plus k deviations of the held-out scores: a cautious bound, whatever their shape."""

    rate: float = option(0.1, "The false-alarm rate allowed.", within(0, 1, "()"))

    def fit(self, calibration: Calibration, context: Context) -> Threshold:
        scores = calibration.normal
        warn_if_dominated(scores, context)
        k = math.sqrt(1 / self.rate - 1)
        value = float(scores.mean() + k * scores.std())
        return with_miss_rate(Threshold(value, self.rate), calibration)
