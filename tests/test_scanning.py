"""Files in which the odd rows could hide each other, or in which there are none."""

import numpy as np
import pandas as pd
import pytest

import oddone
from samples import numbers, oddone_cli, oddone_json

pytestmark = pytest.mark.usefixtures("folder")


def flagged(frame):
    return sorted(oddone.scan(frame).query("anomaly").index)


def said(frame):
    frame.to_csv("in.csv", index=False)
    return " ".join(oddone_cli("scan", "in.csv").stdout.split())


def test_a_gross_value_among_ten_is_flagged():
    frame = (50 + numbers(10, "a")).round(1)
    frame.loc[4] = 1_000_000
    assert flagged(frame) == [4]


@pytest.mark.parametrize("count", [19, 21, 45])
def test_sentinels_are_all_flagged(count):
    frame = 50 + numbers(1000)
    frame.loc[: count - 1, "b"] = -999
    assert flagged(frame) == list(range(count))


@pytest.mark.parametrize(("columns", "shift"), [("ab", 10), ("abcd", 5), ("abcdefghij", 3)])
def test_a_tight_group_far_from_the_rest_is_flagged(columns, shift):
    frame = numbers(1020, columns)
    frame.loc[:19] = shift + 0.05 * frame.loc[:19]
    assert flagged(frame) == list(range(20))


def test_one_far_cell_among_many_columns_of_noise_is_flagged():
    frame = numbers(1000, [f"c{number}" for number in range(150)])
    frame.loc[7, "c70"] = 9
    assert flagged(frame) == [7]


@pytest.mark.parametrize("spoil", [lambda rows: rows + 6, lambda rows: rows * 5])
def test_a_file_with_a_third_of_odd_rows_is_not_cleared(spoil):
    frame = numbers(900)
    frame.loc[:299] = spoil(frame.loc[:299])
    words = said(frame)
    assert "Nothing stands out" not in words
    assert "odd rows could pass" in words or "a large group passes" in words
    assert "The oddest rows that passed" in words


def test_a_few_rows_are_not_cleared():
    assert "With only 12 rows" in said(numbers(12))


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_plain_noise_is_cleared_and_its_oddest_rows_are_still_listed(draw):
    frame = pd.DataFrame(getattr(np.random.default_rng(1), draw)(size=(400, 3))).add_prefix("x")
    assert "Nothing stands out" in said(frame)
    facts = oddone_json("scan", "in.csv", "-o", "scores.csv")
    highest = pd.read_csv("scores.csv").nlargest(10, "score")["row"].tolist()
    assert (facts["oddest"], facts["doubt"]) == ([], None)
    assert [row["row"] for row in facts["runners_up"]] == highest
    assert all(row["reason"] for row in facts["runners_up"])
