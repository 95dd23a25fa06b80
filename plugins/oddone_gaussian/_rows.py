"""Which rows the Gaussians describe."""

from oddone.contracts import Features, FloatArray, Labels


def normal_rows(features: Features, labels: Labels) -> FloatArray:
    """The rows labelled normal, less those that the memberships doubt."""
    belief = labels.normality * ~labels.anomalous
    return features.values.compress(~labels.anomalous & (belief >= belief.max() / 2), axis=0)
