"""The checks of threshold strategies."""

from math import isfinite
from statistics import NormalDist

import attrs
import numpy as np

from oddone.contracts import Calibration, FloatArray, Threshold
from oddone.testing._suite import Suite, case, reloaded, require


@attrs.frozen
class _Anomaly:
    """A known anomaly whose score is the sum of its parts' costs."""

    parts: tuple[float, ...]

    def costs(self) -> FloatArray:
        return np.array(self.parts)

    def swaps(self, part: int) -> FloatArray:
        rest = sum(self.parts) - self.parts[part]
        return np.array([rest + cost for cost in (2.0, 5.0, 9.0, 12.0)])


def _calibration(normal: FloatArray, *, in_bits: bool = True) -> Calibration:
    parts = np.random.default_rng(0).uniform(4, 10, (6, 5))
    known = [_Anomaly(tuple(row)) for row in parts.tolist()]
    return Calibration(normal, parts.sum(axis=1), known, in_bits)


def _bell(count: int) -> FloatArray:
    return np.array([NormalDist(20, 3).inv_cdf((rank + 0.5) / count) for rank in range(count)])


class ThresholdSuite(Suite):
    def sample(self) -> tuple[Calibration]:
        return (_calibration(_bell(2000)),)

    def outcome(self, fitted: Threshold) -> FloatArray:
        require(isinstance(fitted, Threshold), "fit must return a Threshold")
        numbers = [fitted.value, fitted.rate, fitted.miss_rate or 0]
        require(all(0 <= rate <= 1 for rate in numbers[1:]), "rates must be from 0 to 1")
        if fitted.landscape is not None:
            numbers += attrs.astuple(fitted.landscape)
        require(all(map(isfinite, numbers)), "a threshold's numbers must be finite")
        return np.array(numbers)

    def check_stated_rate_is_kept(self) -> None:
        for description, scores, in_bits in [
            ("bell-shaped code lengths", _bell(2000), True),
            ("bell-shaped scores below zero", _bell(2000) - 100, False),
            ("many tied scores", _bell(2000).round(), True),
        ]:
            with case(description):
                threshold = self.fit(_calibration(scores, in_bits=in_bits))
                flagged = threshold.flags(scores).mean()
                require(
                    flagged <= 1.25 * threshold.rate + 0.005,
                    f"it states a rate of {threshold.rate:.1%} but flags {flagged:.1%}",
                )

    def check_far_scores_are_flagged(self) -> None:
        flags = self.fit().flags(np.array([20 + 3 * 1000.0]))
        require(flags.all(), "a score 1,000 deviations out must be flagged")

    def check_threshold_survives_saving(self) -> None:
        threshold = self.fit()
        require(reloaded(threshold, Threshold) == threshold, "a loaded threshold differs")

    def check_awkward_data_is_fitted_or_refused(self) -> None:
        for description, calibration in [
            ("no known anomaly", Calibration(_bell(2000))),
            ("two scores", _calibration(_bell(2))),
            ("identical scores", _calibration(np.full(2000, 20.0))),
            ("anomalies that score as normal rows do", _calibration(_bell(2000) + 15)),
        ]:
            with case(description, may_refuse=True):
                self.outcome(self.fit(calibration))
