import numpy as np
import pandas as pd
import pytest
from attrs import frozen
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import oddone
from oddone.contracts import FloatArray, Labels
from samples import animals, baskets, labelled, numbers
from shared_data import shared

BLEND = {"compressor": {"use": "slim"}, "boundary": {"use": "nndd", "weight": 2}}
RAW = {"scale": "none"}


@frozen
class Memory:
    seen: FloatArray

    def distances(self, features):
        return 1.0 - np.isin(features.values[:, 0], self.seen)


@frozen
class Memoriser:
    """Scores 0 the rows that it trained on, and 1 all others."""

    max_rows: int = 10**6

    def fit(self, features, labels, context) -> Memory:
        return Memory(features.values[:, 0])


@frozen
class Size:
    weight: float

    def bits(self, data):
        return np.full(len(data), self.weight)


@frozen
class Weigher:
    def fit(self, data, context) -> Size:
        return Size(data.weights.sum())


@frozen
class Doubter:
    def fit(self, features, labels, context) -> Labels:
        return Labels(labels.anomalous, 0.1 + labels.normality / 2)


@pytest.fixture
def memorise(registry):
    oddone.register("memoriser", Memoriser, kind="boundary")
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(100)})

    def fit(calibrate, labels=None, **options):
        boundary = {"use": "memoriser", **options}
        recipe = {"boundary": boundary, "calibrate": calibrate, "encode": RAW}
        model = oddone.fit(frame, recipe, labels=labels)
        return model, model._fitted.held_out.normal, model.score(frame)["score"] == 0

    return fit


def test_folds_score_each_normal_row_unseen_and_then_refit(memorise):
    _, held_out, seen = memorise({"folds": 4}, labels=np.arange(100) < 3)
    assert held_out.tolist() == [1] * 97
    assert seen.all()


def test_a_holdout_is_never_trained_on(memorise):
    _, held_out, seen = memorise({"holdout": 0.25})
    assert held_out.tolist() == [1] * 25
    assert seen.sum() == 75


def test_no_folds_use_the_training_scores_and_say_so(memorise):
    model, held_out, _ = memorise({"folds": 0})
    assert held_out.tolist() == [0] * 100
    assert "no rate holds" in model.notes[0]


def test_max_rows_keeps_the_anomalies_and_says_so(memorise):
    model, _, seen = memorise({}, labels=np.arange(100) < 5, max_rows=20)
    assert seen.sum() == 20
    assert seen[:5].all()
    assert "memoriser was trained on 20 of 100 rows (max_rows)." in model.notes


def test_chained_memberships_reach_a_compressor_as_sixteenths(registry):
    oddone.register("weigher", Weigher, kind="compressor")
    oddone.register("doubter", Doubter, kind="membership")
    recipe = {"membership": [{"use": "doubter"}] * 2, "compressor": {"use": "weigher"}}
    model = oddone.fit([["a"]] * 30, recipe, labels=np.arange(30) < 10)
    # The normalities are 0.15 and 0.4.
    assert model.score([["a"]])["score"][0] == 10 * 2 / 16 + 20 * 6 / 16


@pytest.mark.parametrize("recipe", ["oc3", "svdd", "nndd", BLEND], ids=str)
def test_the_false_alarm_rate_holds_on_unseen_rows(recipe):
    unseen = numbers(2000, seed=99)
    models = [oddone.fit(numbers(300, seed=seed), recipe, seed=seed) for seed in range(4)]
    conformal, cantelli = (
        np.mean([m.with_threshold(use, rate=0.1).score(unseen)["anomaly"].mean() for m in models])
        for use in ("conformal", "cantelli")
    )
    assert 0.05 <= conformal <= 0.125
    assert cantelli <= 0.1


def test_a_blend_sums_standardised_scores_by_weight():
    frame, new = numbers(), numbers(20, seed=1)
    total = 0
    for kind, table in BLEND.items():
        alone = oddone.fit(frame, {kind: table})
        median, high = np.quantile(alone._fitted.held_out.normal, [0.5, 0.9])
        total += table.get("weight", 1) * (alone.score(new)["score"] - median) / (high - median)
    np.testing.assert_allclose(oddone.fit(frame, BLEND).score(new)["score"], total)


def test_an_ensemble_averages_codes_that_see_the_data_differently():
    frame = numbers(columns="abcd")
    recipe = {"compressor": {"use": "slim"}, "ensemble": {"members": 4, "columns": 0.5}}
    model = oddone.fit(frame, recipe)
    members = model._fitted.blend.detectors[0].members
    assert [len(member.encoder.columns) for member in members] == [4, 2, 2, 2]
    edges = [tuple(column.edges) for member in members for column in member.encoder.columns]
    assert len(set(edges)) == len(edges)
    rows = model._fitted.usual.rows
    each = [member.score(rows) for member in members]
    np.testing.assert_allclose(model._fitted.blend.score(rows), np.mean(each, axis=0))


def test_adjusting_for_length_stops_punishing_big_shops():
    rng, popularity = np.random.default_rng(0), 1 / np.arange(1, 41)
    shops = [
        [f"i{n}" for n in rng.choice(40, length, replace=False, p=popularity / popularity.sum())]
        for length in [*rng.integers(1, 10, 400), 12]
    ]
    for adjust in (False, True):
        model = oddone.fit(shops[:-1], "oc3", settings={"encode.adjust_length": adjust})
        big, odd = model.score([shops[-1], ["i37", "i38", "i39"]])["score"]
        assert (odd > big) == adjust


@pytest.mark.parametrize("recipe", ["auto", "ls-svdd", "nndd"])
def test_wrong_labels_are_suspected_by_their_row_numbers(recipe):
    frame, labels = labelled(200, 40)
    frame.iloc[4] = 0
    labels[[4, 219]] ^= True
    assert sorted(oddone.fit(frame, recipe, labels=labels).suspect_labels) == [5, 220]


@pytest.mark.parametrize("recipe", ["oc3", "svdd", "auto"])
def test_a_landscape_can_be_drawn_later_for_any_detector(recipe):
    frame, labels = labelled(300, 4)
    model = oddone.fit(frame, recipe, labels=labels).with_threshold("landscape")
    new, truth = labelled(200, 50, seed=1)
    assert model.threshold.value < model.threshold.landscape.mean
    assert (model.score(new)["anomaly"] == truth).mean() > 0.97


def test_a_series_of_labels_follows_the_frames_index():
    frame, labels = labelled()
    backwards = pd.Series(labels)[::-1]
    expected = oddone.fit(frame, "nndd", labels=labels).threshold
    assert oddone.fit(frame, "nndd", labels=backwards).threshold == expected


def test_a_blend_of_tied_scores_does_not_magnify_their_last_bits():
    scored = oddone.fit(np.ones((50, 2))).score(np.array([[1, 1], [1, 2]]))
    assert scored["anomaly"].tolist() == [False, True]
    assert scored["score"].abs().max() < 1e6


def test_boundaries_run_on_baskets_and_compressors_on_numbers():
    assert oddone.fit(baskets(), "svdd").score([["jam", "basil", "tea"]])["anomaly"][0]
    assert oddone.fit(numbers(), "oc3").score(numbers(1) + 30)["anomaly"][0]


CELLS = st.sampled_from([0.0, 1.0, -2.5, 1e-300, 1e12, 1e300, np.nan])
WORDS = st.sampled_from(["a", "b", "c", None])


@settings(max_examples=25)
@given(st.data(), st.integers(3, 25), st.sampled_from(["auto", "oc3", "svdd", "nndd"]))
def test_any_table_gives_finite_scores_that_depend_on_the_row_alone(data, rows, recipe):
    kinds = data.draw(st.lists(st.sampled_from([CELLS, WORDS]), min_size=1, max_size=4))
    frame = pd.DataFrame(
        {
            f"c{n}": data.draw(st.lists(kind, min_size=2 * rows, max_size=2 * rows))
            for n, kind in enumerate(kinds)
        }
    ).assign(anchor=np.resize([1.5, 2.5, 1.5], 2 * rows))
    model = oddone.fit(frame[:rows], recipe)
    together = model.score(frame)
    assert np.isfinite(together["score"]).all()
    assert together["p_value"].between(1 / (rows + 1), 1).all()
    apart = pd.concat([model.score(frame[-1:]), model.score(frame[-2::-1])]).sort_index()
    pd.testing.assert_frame_equal(apart, together, rtol=1e-9)
    assert model.explain(frame[-1:])[0].reason


def test_the_model_is_the_same_when_chunks_go_to_threads():
    model, new = oddone.fit(animals(), BLEND), animals(5000, seed=1)
    pd.testing.assert_frame_equal(model.score(new, jobs=1), model.score(new, jobs=2), rtol=1e-9)


def test_oc3_tells_poisonous_mushrooms_from_edible_ones():
    frame = pd.read_csv(shared("data/tables/mushroom.csv"))
    poisonous = frame.pop("class") == "poisonous"
    train = frame[~poisonous].sample(frac=0.5, random_state=0)
    scored = oddone.fit(train, "oc3").score(frame.drop(train.index))
    truth = poisonous[scored.index]
    assert roc_auc_score(truth, scored["score"]) >= 0.999
    assert scored["anomaly"][~truth].mean() < 0.1
