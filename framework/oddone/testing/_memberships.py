"""The checks of membership generators."""

from typing import Any

import numpy as np

from oddone.contracts import Features, FloatArray, Labels
from oddone.testing import _samples as samples
from oddone.testing._labelled import LabelledSuite
from oddone.testing._suite import require


class MembershipSuite(LabelledSuite):
    def sample(self) -> tuple[Features, Labels]:
        # With some labels flipped, the result has more to it than ones and zeros.
        features, labels = samples.labelled()
        return features, Labels(labels.anomalous ^ (np.arange(len(labels)) % 10 == 0))

    def fit(self, *inputs: Any, seed: int = 0, jobs: int = 1) -> Labels:
        features, labels = inputs or self.sample()
        judged: Labels = super().fit(features, labels, seed=seed, jobs=jobs)
        require(isinstance(judged, Labels), "fit must return Labels")
        require(
            judged.anomalous.shape == judged.normality.shape == (len(features),),
            "fit must return a label and a normality for each row",
        )
        return judged

    def outcome(self, fitted: Labels) -> FloatArray:
        normality = fitted.normality
        require(((normality >= 0) & (normality <= 1)).all(), "normality must be from 0 to 1")
        require(
            normality[~fitted.anomalous].sum() > 0,
            "some row must stay labelled normal, with a normality above 0",
        )
        return np.concatenate([normality, fitted.anomalous])

    def check_normality_follows_its_rows(self) -> None:
        features, labels = samples.labelled()
        for order in (np.arange(len(labels)), np.arange(len(labels))[::-1]):
            odd = labels.anomalous[order]
            normality = self.fit(samples.features(features.values[order]), Labels(odd)).normality
            require(
                np.median(normality[~odd]) > np.quantile(normality[odd], 0.75),
                "rightly labelled anomalies, far from the normal rows, must be the less normal",
            )
