from attrs import evolve

from oddone.contracts import Calibration, Threshold


def with_miss_rate(threshold: Threshold, calibration: Calibration) -> Threshold:
    """Add the share of the held-out labelled anomalies that pass, if there are any."""
    if not len(calibration.anomalous):
        return threshold
    return evolve(threshold, miss_rate=float(1 - threshold.flags(calibration.anomalous).mean()))
