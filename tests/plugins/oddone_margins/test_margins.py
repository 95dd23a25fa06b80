import numpy as np
import pandas as pd

import oddone
from oddone.contracts import Context, Features, Labels
from oddone_margins._margins import Margins


def scores(values, probes):
    record = Margins().fit(Features(values), Labels(np.zeros(len(values), bool)), Context())
    return record.distances(Features(probes))


def test_a_value_between_round_numbers_is_odd():
    values = np.random.default_rng(0).integers(-20, 21, (1000, 2)) / 10
    on, between = scores(values, [[0.5, 0.1], [0.55, 0.1]])
    assert between > max(on, np.quantile(scores(values, values), 0.99))


def test_the_score_keeps_rising_beyond_the_range():
    values = np.random.default_rng(0).normal(size=(500, 2))
    assert (np.diff(scores(values, [[0, 0], [0, 3], [0, 6], [0, 60]])) > 0).all()


def test_cbrw_charges_rare_values_that_go_together_more_than_a_stray_one():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["usual", "other"], (2000, 4), p=[0.7, 0.3]), columns=[*"abcd"])
    table.loc[:39, ["a", "b", "c"]] = "rare"
    table.loc[rng.choice(np.arange(40, 2000), 40, replace=False), "d"] = "rare"
    usual = dict.fromkeys("abcd", "usual")
    rows = [usual, usual | {"d": "rare"}, usual | {"a": "rare"}]
    assert oddone.fit(table, "cbrw").score(rows)["score"].diff()[1:].gt(0).all()
