"""The judge of labels where there are no memberships."""

import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression

from oddone._training.suspects import _normality_by_score


@pytest.mark.parametrize(("rows", "levels"), [(1, 1), (50, 1), (300, 20), (300, 10_000)])
@pytest.mark.parametrize("seed", range(3))
def test_normality_is_the_isotonic_regression_of_the_labels(rows, levels, seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(levels, size=rows) / levels
    anomalous = rng.random(rows) < 0.1 + scores / 2
    expected = IsotonicRegression(increasing=False).fit_transform(scores, ~anomalous * 1.0)
    assert _normality_by_score(scores, anomalous) == pytest.approx(expected)
