import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import oddone
from oddone_svdd import oddone_recipes
from shared_data import shared

RECIPES = [*oddone_recipes(), "nndd"]
QUICK = {"calibrate.folds": 2, "threshold.use": "cantelli", "threshold.rate": 0.01}


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("anomalies", [0, 12])
def test_cantelli_flags_a_far_row_of_heavy_tailed_data(recipe, anomalies):
    values = np.random.default_rng(0).standard_t(1.5, size=(150, 3))
    values[:anomalies, 0] += 6
    model = oddone.fit(values, recipe, labels=np.arange(150) < anomalies, settings=QUICK)
    far = np.vstack([np.diag(values.std(axis=0)), -np.diag(values.std(axis=0))]) * 1000
    assert model.score(far)["anomaly"].all()


@pytest.mark.parametrize("recipe", RECIPES)
def test_copies_a_constant_column_one_anomaly_and_few_rows(recipe):
    table = pd.DataFrame({"x": [0.5, 0.5, 0.5, 1.5, 1.5, 2.25, 9.5], "same": 3.5})
    model = oddone.fit(table, recipe, labels=table["x"] > 9, settings=QUICK)
    usual, odd, changed = model.score(pd.DataFrame({"x": [1.5, 9.5, 1.5], "same": [3.5, 3.5, 50]}))[
        "score"
    ]
    assert usual < changed < np.inf
    assert np.isfinite(odd)


def test_memberships_win_back_what_flipped_labels_lose():
    rng = np.random.default_rng(0)
    truth = np.arange(440) < 40
    train, test = rng.normal(size=(2, 440, 4)) + 1.8 * truth[:, None]
    labels = truth ^ (rng.random(440) < 0.3)

    def auc(recipe):
        model = oddone.fit(train, recipe, labels=labels, settings={"calibrate.folds": 0})
        return roc_auc_score(truth, model.score(test)["score"])

    assert min(auc("ls-svdd"), auc("cs-svdd"), auc("cuckoo-svdd")) > auc("svdd") + 0.02


def test_the_suspects_of_segment_are_its_flipped_labels():
    table = pd.read_csv(shared("data/numeric/segment.csv"))
    flipped = np.random.default_rng(0).permutation(len(table)) < len(table) // 10
    labels = (table.pop("class") != "brickface") ^ flipped
    model = oddone.fit(table, "ls-svdd", labels=labels, settings={"calibrate.folds": 0})
    found = flipped[np.array(model.suspect_labels) - 1]
    assert found.mean() >= 0.85
    assert found.sum() / flipped.sum() >= 0.85
