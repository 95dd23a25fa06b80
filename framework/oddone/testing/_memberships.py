"""The checks of membership generators."""

from typing import Any

import numpy as np

from oddone.contracts import FloatArray, Labels
from oddone.testing import _samples as samples
from oddone.testing._labelled import LabelledSuite
from oddone.testing._suite import Suite, require


class MembershipSuite(Suite):
    """On any view, whose sample comes from the suite of detectors on it."""

    def __init__(self, component: Any, kind: str, rows: Suite) -> None:
        super().__init__(component, kind)
        self._rows = rows

    def sample(self) -> tuple[Any, Labels]:
        view, *labels = self._rows.sample()
        # With some labels flipped, the result has more to it than ones and zeros.
        flipped = np.arange(len(view)) % 10 == 0
        return view, Labels(flipped ^ labels[0].anomalous if labels else flipped)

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


class FeatureMembershipSuite(MembershipSuite, LabelledSuite):
    def check_normality_follows_its_rows(self) -> None:
        features, labels = samples.labelled()
        for order in (np.arange(len(labels)), np.arange(len(labels))[::-1]):
            odd = labels.anomalous[order]
            normality = self.fit(samples.features(features.values[order]), Labels(odd)).normality
            require(
                np.median(normality[~odd]) > np.quantile(normality[odd], 0.75),
                "rightly labelled anomalies, far from the normal rows, must be the less normal",
            )
