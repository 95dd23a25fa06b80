"""Memberships as a vote among the rows of a group."""

import numpy as np

from oddone.contracts import FloatArray, Labels


def label_votes(labels: Labels) -> FloatArray:
    """Each row's votes for normal and for anomalous: its belief in its own label, and 0."""
    return np.column_stack(
        [labels.normality * ~labels.anomalous, (1 - labels.normality) * labels.anomalous]
    )


def normal_share(votes: FloatArray, otherwise: FloatArray | float = 0.5) -> FloatArray:
    """The share of each line of summed votes that is for normal, or `otherwise` if it has none."""
    total = votes.sum(axis=1)
    share = np.full(len(votes), otherwise, np.float64)
    np.divide(votes[:, 0], total, out=share, where=total > 0)
    return share.clip(0, 1)
