"""How well scores and flags tell anomalies from normal rows."""

import math
from typing import TypeAlias

import numpy as np
from attrs import frozen

from oddone.contracts import BoolArray, FloatArray

Figures: TypeAlias = dict[str, float]
"""Shares from 0 to 1, by the names in TITLES. NaN where the test rows lack a class."""

TITLES = {
    "auc": "AUC",
    "average_precision": "average precision",
    "detection_rate": "detection",
    "false_alarm_rate": "false alarms",
    "expected_rate": "expected",
}
# Closest together at the low false-alarm rates, where detectors are used.
ROC_RATES = np.linspace(0, 1, 101) ** 2


@frozen(eq=False)
class Outcome:
    figures: Figures
    roc: FloatArray
    """The detection rate at each of ROC_RATES."""


def measure(truth: BoolArray, scores: FloatArray, flags: BoolArray, expected: float) -> Outcome:
    """`expected` is the false-alarm rate that the threshold was set for."""
    from sklearn.metrics import auc, average_precision_score, roc_curve

    figures = dict.fromkeys(TITLES, math.nan) | {"expected_rate": expected}
    roc = np.full(len(ROC_RATES), math.nan)
    for name, rows in (("detection_rate", truth), ("false_alarm_rate", ~truth)):
        if rows.any():
            figures[name] = float(flags[rows].mean())
    if truth.any() and not truth.all():
        false_alarms, detections, _ = roc_curve(truth, scores)
        figures["auc"] = float(auc(false_alarms, detections))
        figures["average_precision"] = float(average_precision_score(truth, scores))
        roc = np.interp(ROC_RATES, false_alarms, detections)
    return Outcome(figures, roc)
