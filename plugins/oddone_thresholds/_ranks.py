"""Thresholds that are one of the held-out scores. Rows tied with it pass."""

import math
from typing import Literal

from attrs import frozen

from oddone.contracts import Calibration, Context, InputError, Threshold, option, within
from oddone_thresholds._misses import with_miss_rate

DEFAULT_RATE = 0.01
# 0.29 * 100 is a hair under 29.
_SLACK = 1e-9


@frozen(kw_only=True)
class Conformal:
    """Flags a row whose conformal p-value is at most the rate, which then holds on average."""

    rate: float | Literal["auto"] = option(
        "auto",
        'The false-alarm rate allowed. "auto" is 0.01, or the lowest that the rows allow.',
        within(0, 1, "()"),
    )

    def fit(self, calibration: Calibration, context: Context) -> Threshold:
        n = len(calibration.normal)
        lowest = 1 / (n + 1)
        rate = max(DEFAULT_RATE, lowest) if self.rate == "auto" else self.rate
        if self.rate == "auto" and rate > DEFAULT_RATE:
            context.note(
                f"A false-alarm rate of 1% needs 99 held-out normal rows. "
                f"There are {n}, so the rate is {rate:.1%}."
            )
        rank = math.floor(rate * (n + 1) + _SLACK)
        if rank < 1:
            raise InputError(
                f"A conformal rate of {rate:g} needs {math.ceil(1 / rate - 1 - _SLACK):,} held-out "
                f"normal rows, and there are {n:,}. Ask for a rate of "
                f"{math.ceil(lowest * 1e4) / 1e4:g} or more, or use the threshold cantelli, "
                "which gives an estimate and no promise."
            )
        value = float(calibration.normal[-min(rank, n)])
        return with_miss_rate(Threshold(value, rate), calibration)


@frozen(kw_only=True)
class Quantile:
    """Flags at most the given share of the held-out normal rows."""

    rate: float = option(DEFAULT_RATE, "The share that may lie above it.", within(0, 1, "()"))

    def fit(self, calibration: Calibration, context: Context) -> Threshold:
        n = len(calibration.normal)
        rank = min(math.floor(self.rate * n + _SLACK) + 1, n)
        # A new row is as likely to fall into any of the n + 1 gaps between the held-out scores.
        expected = max(self.rate, rank / (n + 1))
        if expected > 1.25 * self.rate:
            context.note(
                f"With {n:,} held-out rows, expect {expected:.1%} false alarms from this quantile."
            )
        return with_miss_rate(Threshold(float(calibration.normal[-rank]), expected), calibration)
