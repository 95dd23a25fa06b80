"""Benjamini and Hochberg's procedure, which holds for conformal p-values (Bates et al., 2023)."""

import math

import numpy as np
from attrs import frozen

from oddone.contracts import Calibration, Context, IntArray, Threshold, option, within

_SLACK = 1e-9


@frozen(kw_only=True)
class Fdr:
    """Flags as many of a file's rows as it can, while few of those alarms are false."""

    rate: float = option(0.1, "The share of the alarms that may be false.", within(0, 1, "()"))

    def fit(self, calibration: Calibration, context: Context) -> Threshold:
        """The threshold for a file of one row, which is the lowest that any file gets."""
        n = len(calibration.normal)
        rank = max(1, math.floor(self.rate * (n + 1) + _SLACK))
        return Threshold(float(calibration.normal[-min(rank, n)]), max(self.rate, 1 / (n + 1)))

    def for_file(self, calibration: Calibration, counts: IntArray, context: Context) -> Threshold:
        n, rows = len(calibration.normal), int(counts.sum())
        p_values = np.arange(1, n + 1) / (n + 1)
        met = (p_values * rows <= self.rate * np.cumsum(counts[:n]) + _SLACK) & (counts[:n] > 0)
        if met.any():
            last = np.flatnonzero(met)[-1]
            return Threshold(float(calibration.normal[-1 - last]), float(p_values[last]))
        if (fewest := math.ceil(rows / (self.rate * (n + 1)) - _SLACK)) > 1:
            context.note(
                f"With {n:,} held-out normal rows, fdr can flag no fewer than {fewest:,} of these "
                f"{rows:,} rows, so it would miss a few odd ones. Fit on more rows, score fewer at "
                "once, or use the threshold conformal."
            )
        return Threshold(math.inf, 0.0)
