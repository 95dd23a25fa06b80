"""The checks of detectors that take `Features`."""

from collections.abc import Iterable

import numpy as np

from oddone.contracts import Features, Labels
from oddone.testing import _samples as samples
from oddone.testing._detectors import DetectorSuite
from oddone.testing._labelled import LabelledSuite
from oddone.testing._suite import require


class FeatureSuite(DetectorSuite, LabelledSuite):
    def sample(self) -> tuple[Features, Labels]:
        return samples.labelled()

    def probes(self, rows: Iterable[int] | None = None) -> Features:
        seen = samples.labelled()[0].values[:5]
        values = np.vstack([seen, samples.points(15, 2), samples.anomalies(5, 3)])
        values[-1, 0] = -1e6
        return samples.features(values if rows is None else values[list(rows)])

    def check_odd_rows_score_higher(self) -> None:
        record = self.fit()
        usual = self.score(record, samples.features(samples.points(100, 2)))
        odd = self.score(record, samples.features(samples.anomalies(20, 3)))
        require(
            np.median(odd) > np.quantile(usual, 0.9),
            "rows like the labelled anomalies must score above nine in ten normal rows",
        )

    def check_far_rows_score_higher(self) -> None:
        values = samples.points(102, 2)
        values[:2, 0] = 1000, -1000
        scores = self.score(self.fit(), samples.features(values))
        require(
            scores[:2].min() > scores[2:].max(),
            "a row 1,000 deviations out, on either side, must score above the normal rows",
        )

    def check_unseen_items_are_not_free(self) -> None:
        record, usual = self.fit(), samples.points(50, 2)
        unseen = usual.copy()
        unseen[:, samples.CONSTANT] = 1
        before, after = (self.score(record, samples.features(rows)) for rows in (usual, unseen))
        require(
            np.median(after - before) > 0,
            "a feature that was constant in training must raise the score when it differs",
        )
