import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator, estimator_checks_generator

import oddone
from oddone.sklearn import OddOneDetector

ROWS = np.random.default_rng(0).normal(size=(200, 3))
NEW = np.array([[0.0, 0, 0], [1000, 0, 0]])
MIXED = pd.DataFrame(
    {
        "size": np.where(np.arange(200) % 20, ROWS[:, 0], np.nan),
        "colour": ["red", "blue"] * 100,
        "shape": pd.Categorical(["round", "flat"] * 100),
    }
)


# Both demand that some clean training rows be flagged. oddone calls no fixed share of them odd: its
# threshold is set for unseen rows, which score higher than the rows that the model has learned.
EXPECTED_FAILURES = {"check_outliers_fit_predict", "check_outliers_train"}


def test_passes_check_estimator():
    results = check_estimator(OddOneDetector(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {name: failed[name] for name in failed.keys() - EXPECTED_FAILURES} == {}
    assert sum(result["status"] == "passed" for result in results) > 30


def test_passes_the_expected_failures_with_a_threshold_set_on_the_training_scores():
    detector = OddOneDetector(settings={"calibrate.folds": 0, "threshold.rate": 0.1})
    checks = [
        check
        for _, check in estimator_checks_generator(detector)
        if check.func.__name__ in EXPECTED_FAILURES
    ]
    assert {check.func.__name__ for check in checks} == EXPECTED_FAILURES
    for check in checks:
        check(detector)


def test_gives_the_model_of_oddone_fit_with_the_signs_turned():
    settings, labels = {"boundary.nu": 0.1, "threshold.rate": 0.2}, ROWS[:, 0] > 1.5
    detector = OddOneDetector("svdd", settings=settings, random_state=3, n_jobs=2)
    detector.fit(ROWS, labels=labels)
    model = oddone.fit(ROWS, "svdd", labels=labels, settings=settings, seed=3)
    judged = model.score(ROWS)
    assert detector.score_samples(ROWS) == pytest.approx(-judged["score"])
    assert detector.decision_function(ROWS) == pytest.approx(
        model.threshold.value - judged["score"]
    )
    assert detector.predict(ROWS).tolist() == np.where(judged["anomaly"], -1, 1).tolist()
    assert 0 < judged["anomaly"].mean() < 0.5


def test_a_score_tied_with_the_threshold_passes():
    recipe = {"compressor": {"use": "pack"}, "threshold": {"use": "quantile", "rate": 0.1}}
    same = pd.DataFrame({"colour": ["red"] * 100})
    detector = OddOneDetector(recipe, settings={"calibrate.folds": 0}).fit(same)
    detector.offset_ *= 1 - 1e-12
    assert detector.decision_function(same[:1]).tolist() == [0]
    assert detector.predict(same[:1]).tolist() == [1]


def test_an_infinity_never_passes():
    detector = OddOneDetector("nndd").fit(ROWS)
    detector.offset_ = -1e300
    assert detector.predict([[0, 0, 0], [np.inf, 0, 0]]).tolist() == [1, -1]


def test_works_in_a_pipeline_cloned_and_pickled():
    pipeline = clone(make_pipeline(StandardScaler(), OddOneDetector("nndd"))).fit(ROWS)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert copy.predict(NEW).tolist() == [1, -1]
    assert copy.score_samples(NEW).tolist() == pipeline.score_samples(NEW).tolist()


def test_grid_search_finds_the_better_settings():
    # The anomalies lie between two clusters, where a plain ball has its centre.
    rows = np.vstack([ROWS[:100] - 6, ROWS[100:] + 6, ROWS[:20]])
    odd = np.arange(220) >= 200
    grid = {"settings": [{"boundary.kernel": "linear"}, {"boundary.sigma": 0.3}]}
    search = GridSearchCV(
        OddOneDetector("svdd"),
        grid,
        scoring="roc_auc",
        cv=StratifiedKFold(2, shuffle=True, random_state=0),
        error_score="raise",
    )
    search.fit(rows, np.where(odd, -1, 1), labels=odd)
    assert search.best_params_ == {"settings": {"boundary.sigma": 0.3}}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pd.DataFrame.to_numpy])
def test_takes_mixed_columns(convert):
    new = pd.DataFrame({"size": [0.0, 0.0], "colour": ["red", "red"], "shape": ["round", "flat"]})
    detector = OddOneDetector("oc3").fit(convert(MIXED))
    assert detector.predict(convert(new)).tolist() == [1, -1]


def test_columns_go_by_position_as_in_scikit_learn():
    names = ["a", "b", "c"]
    named = OddOneDetector("nndd").fit(pd.DataFrame(ROWS, columns=names))
    bare = OddOneDetector("nndd").fit(ROWS)
    assert named.feature_names_in_.tolist() == names
    with pytest.warns(UserWarning, match="feature names"):
        assert named.score_samples(NEW) == pytest.approx(bare.score_samples(NEW))
    with pytest.warns(UserWarning, match="feature names"):
        assert bare.predict(pd.DataFrame(NEW, columns=names)).tolist() == [1, -1]
    with pytest.raises(ValueError, match="same order"):
        named.predict(pd.DataFrame(NEW, columns=names[::-1]))


def test_takes_sparse_baskets():
    baskets = sparse.csr_array([[1, 1, 0, 0], [0, 0, 1, 1]] * 50)
    new = [[1, 1, 0, 0], [1, 0, 1, 0]]
    detector = OddOneDetector("oc3").fit(baskets)
    assert detector.predict(sparse.coo_array(new)).tolist() == [1, -1]
    assert detector.predict(new).tolist() == [1, -1]
