"""Folds keep groups whole, and run forward where rows are ordered in time."""

import numpy as np
import pandas as pd
import pytest
from attrs import frozen

import oddone
from oddone.contracts import FloatArray, Table
from samples import numbers, oddone_cli, oddone_json

MEETINGS = []


@frozen
class Met:
    rows: FloatArray

    def bits(self, table):
        MEETINGS.append((self.rows.astype(int), table["n"].values.astype(int)))
        return np.zeros(len(table))


@frozen
class Spy:
    def fit(self, table: Table, context) -> Met:
        return Met(table["n"].values)


def ledger():
    """Each order has three lines, and each day four orders."""
    rows = np.arange(600)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows // 12, "D")
    return pd.DataFrame(
        {"n": rows, "order_id": 7000 + rows // 3, "day": day, "clerk": [f"c{n % 20}" for n in rows]}
    )


@pytest.fixture
def splits(registry):
    """The row numbers on the two sides of each fold of a fit, or of an evaluation."""
    oddone.register("spy", Spy, kind="compressor")

    def run(frame, function=oddone.fit, **settings):
        MEETINGS.clear()
        settings = {key.replace("_", ".", 1): value for key, value in settings.items()}
        function(frame, "spy", settings={"columns.n": "number", **settings}, jobs=1)
        return [(train, held) for train, held in MEETINGS if not np.array_equal(train, held)]

    return run


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)], ids=["rising", "falling"])
def test_ordered_rows_are_judged_by_earlier_days_alone(splits, rows):
    folds = splits(ledger()[rows])
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(300, 600))
    for train, held in folds:
        assert sorted(train) == list(range(held.min() // 12 * 12))


def test_a_holdout_of_ordered_rows_is_the_latest_and_the_model_sees_all(splits):
    ((train, held),) = splits(ledger(), calibrate_holdout=0.2)
    assert (train.max(), held.min()) == (479, 480)
    model = oddone.fit(ledger(), "spy", settings={"columns.n": "number", "calibrate.holdout": 0.2})
    assert len(model._fitted.blend.detectors[0].members[0].record.rows) == 600


@pytest.mark.parametrize(
    "settings", [{"data_time": False}, {"data_time": "none", "calibrate_holdout": 0.3}]
)
def test_shuffled_folds_keep_a_group_whole(splits, settings):
    for train, held in splits(ledger(), **settings):
        assert not set(train // 3) & set(held // 3)
        assert held.min() < train.max()


def test_rows_in_no_order_are_shuffled_unless_the_time_is_named(splits):
    frame = ledger().sample(frac=1, random_state=0)
    assert sum(len(held) for _, held in splits(frame)) == 600
    for column in ("day", "order_id"):
        assert all(train.max() < held.min() for train, held in splits(frame, data_time=column))


def test_the_group_can_be_named_or_turned_off(splits):
    for train, held in splits(ledger(), data_group="clerk", data_time=False):
        assert not set(train % 20) & set(held % 20)
    folds = splits(ledger(), data_group=False, data_time=False)
    assert all(set(train // 3) & set(held // 3) for train, held in folds)


def test_evaluate_splits_in_the_same_way(splits):
    forward = splits(ledger(), oddone.evaluate, calibrate_folds=0)
    assert [train.max() < held.min() for train, held in forward] == [True] * 5
    shuffled = splits(ledger(), oddone.evaluate, calibrate_folds=0, data_time=False)
    assert [set(train // 3) & set(held // 3) for train, held in shuffled] == [set()] * 5


def test_the_group_and_the_time_are_reported_with_their_options(folder):
    ledger().drop(columns="n").to_csv("in.csv", index=False)
    notes = oddone_cli("fit", "in.csv", "-o", "m", "--recipe", "nndd").stderr
    assert "--set data.group=false" in notes
    assert "--set data.time=false" in notes
    facts = oddone_json("info", "m")
    assert (facts["group"], facts["time"]) == ("order_id", "day")
    assert oddone.load("m").score_to("in.csv", "out.csv").rows == 600
    assert pd.read_csv("out.csv")["order_id"].tolist() == ledger()["order_id"].tolist()


def test_a_rate_that_the_later_rows_cannot_show_falls_back_on_shuffled_folds():
    frame = numbers(600).assign(day=ledger()["day"])
    model = oddone.fit(frame, "nndd", settings={"threshold.rate": 0.002})
    assert (model.info()["threshold"]["held_out_rows"], model.info()["time"]) == (600, None)
    assert any("may not hold for later rows" in note for note in model.notes)


def test_a_wrong_label_among_the_earliest_rows_is_still_suspected():
    frame, labels = numbers(600).assign(day=ledger()["day"]), np.arange(600) % 20 == 0
    frame.loc[labels, "a"] += 8
    labels[40] = False
    assert oddone.fit(frame, labels=labels).suspect_labels == [41]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"data.group": "clerck"}, "Did you mean 'clerk'"), ({"data.time": "clerk"}, "needs dates")],
)
def test_an_unfit_column_is_refused(settings, message):
    with pytest.raises(oddone.InputError, match=message):
        oddone.fit(ledger(), "nndd", settings=settings)
