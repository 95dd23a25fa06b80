import numpy as np
import pandas as pd
import pytest

import oddone
from oddone._explain.patterns import fault_tolerant_cover
from oddone.contracts import Pattern
from samples import animals, baskets, numbers

CAT = {"kind": "cat", "coat": "fur", "call": "miaow", "farm": "north", "weight": 4.0}
BLEND = {"compressor": {"use": "slim"}, "boundary": {"use": "nndd"}}
DETECTORS = pytest.mark.parametrize("recipe", ["oc3", "svdd", "nndd", "auto", BLEND], ids=str)
CONFORMAL = {"threshold.use": "conformal", "threshold.rate": 0.01}


def cat(**changes):
    return pd.DataFrame([CAT | changes])


@pytest.fixture(scope="module")
def oc3():
    return oddone.fit(animals(), "oc3")


@DETECTORS
def test_a_repair_restores_a_wrong_cell_and_holds_when_rescored(recipe):
    model = oddone.fit(animals(), recipe, settings=CONFORMAL)
    (explanation,) = model.explain(cat(call="moo"))
    assert explanation.anomaly
    assert explanation.reason.startswith("call = moo never occurs with ")
    assert explanation.to_dict()["repair"]["changes"] == [
        {"column": "call", "from": "moo", "to": "miaow"}
    ]
    assert explanation.certainty == "recording error"
    rescored = model.score(cat())
    assert explanation.repair.score == pytest.approx(rescored["score"][0])
    assert not rescored["anomaly"][0]


@DETECTORS
def test_a_repair_takes_as_many_changes_as_it_needs_and_delta_limits_them(recipe):
    model, row = oddone.fit(numbers(400, "abcde"), recipe), numbers(1, "abcde") * 0
    row[["b", "d"]] = 500
    (explanation,) = model.explain(row)
    changes = {change.column: change.new for change in explanation.repair.changes}
    assert changes.keys() == {"b", "d"}
    assert not model.score(row.assign(**changes))["anomaly"][0]
    assert explanation.descent[0] > model.threshold.value >= explanation.descent[1]
    (limited,) = model.explain(row, delta=1)
    assert (limited.repair, limited.certainty) == (None, "true anomaly")
    assert "No small change" in str(limited)


def test_the_cover_gives_back_the_row_and_its_bits(oc3):
    (explanation,) = oc3.explain(cat(coat="scales", weight=9000))
    items = [item for pattern in explanation.cover for item in pattern.items]
    assert sorted(item.split()[0] for item in items) == sorted(CAT)
    assert "coat = scales" in items
    assert sum(pattern.bits for pattern in explanation.cover) == pytest.approx(explanation.score)
    assert "coat = scales was never seen in training" in explanation.reason
    assert "weight = 9000 is far above the usual" in explanation.reason


def test_missing_patterns_and_the_tolerant_cover_point_at_the_wrong_cell(oc3):
    (explanation,) = oc3.explain(cat(call="moo"))
    assert explanation.missing[0].lacks == ("call = miaow",)
    tolerant = explanation.tolerant_cover
    assert (tolerant.added, tolerant.removed) == (("call = miaow",), ("call = moo",))
    assert tolerant.bits == pytest.approx(oc3.score(cat())["score"][0])


@pytest.mark.parametrize(
    ("delta", "expected"),
    [(0, [(0, 1), (5,), (6,)]), (1, [(0, 1, 2), (5,)]), (2, [(0, 1, 2, 3)])],
)
def test_algorithm_1_takes_the_first_pattern_within_delta(delta, expected):
    itemsets = [(0, 1, 2, 3), (0, 1, 2), (0, 1), *((item,) for item in range(7))]
    table = [Pattern(items, 1.0, 1.0, 1.0) for items in itemsets]
    cover = fault_tolerant_cover(frozenset({0, 1, 5, 6}), table, delta, np.full(7, -1))
    assert [pattern.items for pattern in cover] == expected


def test_a_row_with_a_second_extreme_value_is_no_recording_error():
    model = oddone.fit(numbers(400, "abcdefgh"), "oc3")
    (explanation,) = model.explain((numbers(1, "abcdefgh") * 0).assign(a=90, b=-4))
    assert [change.column for change in explanation.repair.changes] == ["a"]
    assert explanation.certainty == "true anomaly"
    assert "; b = -4 is " in explanation.reason


def test_independent_columns_are_no_conditions():
    explanations = oddone.fit(numbers(500, "abcdefgh"), "nndd").explain(numbers(40, "abcdefgh", 1))
    assert sum(" where " in explanation.reason for explanation in explanations) <= 3


def test_a_row_that_passes_needs_no_change(oc3):
    (explanation,) = oc3.explain(cat())
    assert (explanation.anomaly, explanation.repair.changes) == (False, ())


def test_a_number_is_odd_under_a_condition():
    (explanation,) = oddone.fit(animals(), "nndd").explain(cat(weight=600))
    assert explanation.reason.startswith("weight = 600 is far above the usual 3.2")
    assert " where " in explanation.reason


def test_dates_are_spoken_of_as_dates():
    frame = numbers(200, "a").assign(day=pd.date_range("2024-01-01", periods=200))
    (explanation,) = oddone.fit(frame, "nndd").explain(
        pd.DataFrame({"a": [0], "day": "1900-01-01"})
    )
    assert explanation.reason == "day = 1900-01-01 is far before the usual 2024-01-03 to 2024-07-16"


def test_a_blank_that_never_occurs_is_the_reason(oc3):
    assert (
        oc3.explain(cat(call=None))[0].reason == "call is blank, which never occurs in normal rows"
    )


@pytest.mark.parametrize("recipe", ["oc3", "nndd"])
def test_baskets_are_repaired_by_items(recipe):
    model = oddone.fit(baskets(), recipe)
    (odd,) = model.explain([["bread", "butter", "jam", "basil"]])
    assert odd.reason.startswith("basil never occurs with ")
    assert [change.old for change in odd.repair.changes] == ["basil"]
    (novel,) = model.explain([["tea", "milk", "caviar", "gold"]])
    assert novel.reason == "caviar and gold were never seen in training"
    assert {change.old for change in novel.repair.changes} == {"caviar", "gold"}
    if novel.cover:
        assert sum(pattern.bits for pattern in novel.cover) == pytest.approx(novel.score)


def test_a_boundary_can_miss_an_item():
    (explanation,) = oddone.fit(baskets(), "nndd").explain([["bread", "butter"]])
    assert explanation.reason.startswith("it lacks jam, which is in 100% of normal baskets with")


def test_in_a_blend_the_reason_is_the_loudest_detectors():
    for weight, loudest in ((1e-4, "slim"), (1e4, "nndd")):
        model = oddone.fit(animals(), BLEND, settings={"boundary.weight": weight})
        assert model.explain(cat(call="moo"))[0].detector == loudest


def test_never_is_said_only_when_every_normal_row_was_kept(monkeypatch):
    monkeypatch.setattr("oddone._training.fit._MAX_USUAL_ROWS", 100)
    reason = oddone.fit(animals(), "oc3").explain(cat(call="moo"))[0].reason
    assert "is rare with" in reason
    assert "sampled normal rows" in reason


def test_explanations_print_users_text_as_text(oc3):
    explanations = oc3.explain(cat(coat="<b>\x1b[2J"))
    assert "\x1b" not in str(explanations)
    assert "coat = <b>\\x1b[2J" in str(explanations)
    assert "coat = &lt;b&gt;" in explanations._repr_html_()
