import math

import numpy as np
import pytest

from oddone._evaluation.measures import ROC_RATES, measure
from oddone._evaluation.results import Result

TRUTH = np.array([False, False, False, False, True, True])
SCORES = np.array([1.0, 2, 3, 5, 3, 6])


def test_the_figures_of_a_small_case():
    outcome = measure(TRUTH, SCORES, SCORES > 4, 0.1)
    assert outcome.figures == pytest.approx(
        {
            "auc": (2.5 + 4) / 8,
            "average_precision": (1 + 2 / 4) / 2,
            "detection_rate": 1 / 2,
            "false_alarm_rate": 1 / 4,
            "expected_rate": 0.1,
        }
    )
    # The tie at 3 is a slope from (0.25, 0.5) to (0.5, 1).
    assert outcome.roc == pytest.approx(np.clip(2 * ROC_RATES, 0.5, 1))


def test_a_fold_without_anomalies_counts_for_false_alarms_alone():
    outcomes = (
        measure(TRUTH, SCORES, SCORES > 4, 0.1),
        measure(TRUTH[:4], SCORES[:4], SCORES[:4] > 1, 0.1),
    )
    result = Result("x", "x", {}, 0, None, outcomes)
    facts = result.to_dict()
    assert facts["auc"] == {"mean": 0.8125, "sd": None, "values": [0.8125, None]}
    assert facts["false_alarm_rate"]["mean"] == 0.5
    assert facts["false_alarm_rate"]["sd"] == pytest.approx(math.sqrt(0.125))
    assert result.mean.roc.tolist() == outcomes[0].roc.tolist()
    assert (result.cell("detection_rate"), result.cell("false_alarm_rate")) == (
        "50.0",
        "50.0 ± 35.4",
    )
