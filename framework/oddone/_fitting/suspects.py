"""Which labels look wrong."""

import numpy as np

from oddone.contracts import BoolArray, Calibration, FloatArray, IntArray

# An anomaly odder than this share of the normal rows keeps its label, however few its neighbours.
_ORDINARY = 0.1


def suspect_labels(
    anomalous: BoolArray, scores: FloatArray, normality: FloatArray | None
) -> IntArray:
    """The rows that are more likely of the other class, most doubtful first.

    Without memberships, a row's normality is the share of normal labels at its held-out score.
    """
    if normality is None:
        from sklearn.isotonic import IsotonicRegression

        ranks = np.unique(scores, return_inverse=True)[1]
        normality = IsotonicRegression(increasing=False).fit_transform(ranks, ~anomalous * 1.0)
    p_values = Calibration(scores[~anomalous]).p_values(scores)
    doubt = np.where(anomalous, normality * (p_values > _ORDINARY), 1 - normality)
    order = np.lexsort((np.where(anomalous, -p_values, p_values), -doubt))
    return order[doubt[order] > 0.5]
