"""Tables as businesses keep them, on which the false-alarm rate must hold for every recipe."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import oddone
from samples import NAMED_RECIPES, numbers

every_recipe = pytest.mark.parametrize("recipe", NAMED_RECIPES)
# One recipe for each view, where a case is settled before any detector sees the rows.
every_view = pytest.mark.parametrize("recipe", ["auto", "oc3", "nndd"])
ONE_PERCENT = {"threshold.use": "conformal", "threshold.rate": 0.01}


def flagged(model, data):
    return model.score(data)["anomaly"].mean()


def repeated(frame, seed, times=(2, 7)):
    return frame.loc[frame.index.repeat(np.random.default_rng(seed).integers(*times, len(frame)))]


@every_recipe
def test_copies_of_rows_keep_the_rate(recipe):
    model = oddone.fit(repeated(numbers(1000, seed=5), 0), recipe, settings=ONE_PERCENT)
    assert 0.002 <= flagged(model, numbers(4000, seed=1)) <= 0.02


def words(rows, columns, levels, seed):
    cells = np.random.default_rng(seed).choice(levels, (rows, columns), p=shares(levels))
    return "v" + pd.DataFrame(cells).add_prefix("c").astype(str)


def shares(levels):
    return 0.7 ** np.arange(levels) / np.sum(0.7 ** np.arange(levels))


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: repeated(numbers(600, "a", seed), seed),
        lambda seed: repeated(numbers(300, seed=seed), seed, (20, 21)),
        lambda seed: repeated(words(600, 12, 6, seed), seed).sample(frac=1, random_state=0),
        lambda seed: (
            repeated(words(600, 12, 6, seed), seed).radd(list("abcdefghijkl")).values.tolist()
        ),
    ],
    ids=["one column", "twenty copies", "shuffled categories", "baskets"],
)
def test_other_copies_keep_the_rate(draw):
    model = oddone.fit(draw(0), "local-gaussian", settings={"threshold.rate": 0.05})
    assert 0.015 <= flagged(model, draw(1)) <= 0.085
    assert any("copies of a row" in note for note in model.notes)


@pytest.mark.parametrize("recipe", ["auto", "oc3", "svdd"])
def test_a_repeat_that_is_only_a_common_row_keeps_the_rate(recipe):
    settings = {"threshold.use": "conformal", "threshold.rate": 0.05}
    model = oddone.fit(words(2000, 3, 9, 0), recipe, settings=settings)
    assert 0.02 <= flagged(model, words(5000, 3, 9, 1)) <= 0.065
    assert not any("copies" in note for note in model.notes)


def invoices(count, first, seed):
    """The lines of one invoice are alike."""
    lines = repeated(
        numbers(count, "ab", seed).assign(invoice_no=first + np.arange(count)), seed, (1, 6)
    )
    return lines.assign(a=lines["a"] + 0.01 * numbers(len(lines), "a", seed + 9)["a"].to_numpy())


@every_recipe
def test_an_invoice_number_is_a_group(recipe):
    model = oddone.fit(invoices(600, 5000, 0), recipe, settings=ONE_PERCENT)
    assert (model.columns["invoice_no"], model.info()["group"]) == ("group", "invoice_no")
    assert flagged(model, invoices(1000, 9000, 1)) <= 0.025


def days(start, rows=600, seed=0):
    offsets = np.sort(np.random.default_rng(seed).integers(90, size=rows))
    return pd.Series(pd.Timestamp(start) + pd.to_timedelta(offsets, "D"))


DATES = {
    "digits": lambda d: {"when": d.dt.strftime("%Y%m%d").astype(int)},
    "seconds": lambda d: {"t": (d - pd.Timestamp(0)) // pd.Timedelta("1s")},
    "milliseconds": lambda d: {"created": (d - pd.Timestamp(0)) // pd.Timedelta("1ms")},
    "spreadsheet": lambda d: {"Posting Date": (d - pd.Timestamp("1899-12-30")).dt.days},
    "month": lambda d: {"period": d.dt.strftime("%Y-%m")},
    "named month": lambda d: {"p": d.dt.strftime("%b %Y")},
    "month in digits": lambda d: {"p": d.dt.strftime("%Y%m").astype(int)},
    "month ends": lambda d: {"p": d + pd.offsets.MonthEnd(0)},
    "quarter": lambda d: {"p": d.dt.to_period("Q").astype(str)},
    "split": lambda d: {"year": d.dt.year, "month": d.dt.month, "day": d.dt.day},
    "split by name": lambda d: {"SaleYear": d.dt.year, "SaleMonth": d.dt.month_name()},
    "lone month": lambda d: {"month": d.dt.month},
}


@every_view
@pytest.mark.parametrize("form", DATES)
def test_later_dates_are_no_alarm_however_they_are_written(recipe, form):
    train = numbers(600, "ab").assign(**(written := DATES[form](days("2024-01-01"))))
    model = oddone.fit(train, recipe, settings=ONE_PERCENT)
    assert {model.columns[name] for name in written} == {"date"}
    assert flagged(model, numbers(600, "ab", 1).assign(**DATES[form](days("2024-04-01")))) <= 0.03


def test_a_split_date_has_a_weekday_and_must_exist():
    working = pd.Series(pd.bdate_range("2024-01-01", periods=60)).repeat(5).reset_index(drop=True)
    model = oddone.fit(numbers(300, "a").assign(**DATES["split"](working)), "nndd")
    new = pd.DataFrame({"a": 0, "year": 2024, "month": [4, 4, 2], "day": [5, 6, 30]})
    friday, saturday, never = model.score(new, reasons=True)["reason"]
    assert not friday
    assert saturday.startswith("day = 2024-04-06, a Saturday, never occurs")
    assert never == "day = 2024-2-30 is not a date"


@cache
def orders(recipe, first=8):
    minutes = np.random.default_rng(0).integers(60 * first, 60 * first + 600, 600)
    placed = days("2024-01-01") + pd.to_timedelta(minutes, "m")
    return oddone.fit(numbers(600, ["amount"]).assign(placed=placed), recipe)


@every_recipe
@pytest.mark.parametrize(("first", "usual", "odd"), [(8, "11", "03"), (20, "00", "13")])
def test_an_hour_that_training_never_had_is_flagged_and_named(recipe, first, usual, odd):
    new = pd.DataFrame({"amount": 0, "placed": [f"2024-04-10 {h}:00" for h in (usual, odd)]})
    fine, late = orders(recipe, first).explain(new)
    assert (fine.anomaly, late.anomaly) == (False, True)
    assert f"in the hour from {odd}:00" in late.reason


@every_view
@pytest.mark.parametrize("written", [lambda d: d, lambda d: d.map(pd.Timestamp.isoformat)])
def test_a_time_is_that_of_its_own_place(recipe, written):
    def business_days(start):
        midnights = pd.Series(pd.bdate_range(start, periods=40, tz="Europe/London")).repeat(8)
        return numbers(320, "a").assign(day=written(midnights).array)

    model = oddone.fit(business_days("2024-01-01"), recipe)
    winter, summer = (model.score(business_days(start)) for start in ("2024-01-01", "2024-04-01"))
    assert summer.equals(winter)


@every_recipe
def test_a_duration_is_a_number(recipe):
    seconds = np.random.default_rng(0).integers(20, 900, 400)
    model = oddone.fit(
        pd.DataFrame({"call": [f"00:{s // 60:02}:{s % 60:02}" for s in seconds]}), recipe
    )
    usual, long = model.explain(pd.DataFrame({"call": ["00:05:10", "09:00:00"]}))
    assert (model.columns["call"], usual.anomaly, long.anomaly) == ("number", False, True)
    assert long.reason.startswith("call = 09:00:00 is far above the usual 00:00:")


@every_recipe
@pytest.mark.parametrize(("sentinel", "count"), [(999999, 1), (-999, 21)])
def test_a_gross_training_value_is_named_and_blinds_nothing(recipe, sentinel, count):
    frame = numbers(1000, "xy") * 5 + 50
    frame.loc[17 : 16 + count, "x"] = sentinel
    model = oddone.fit(frame, recipe)
    assert model.score(pd.DataFrame({"x": [50, 200], "y": 50}))["anomaly"].tolist() == [False, True]
    assert any(f"row 18 (x = {sentinel})" in note for note in model.notes)


def amounts(seed=0):
    return pd.DataFrame({"amount": np.random.default_rng(seed).lognormal(5, 1, 1000).round(2)})


@every_recipe
@pytest.mark.parametrize("sign", [1, -1])
def test_a_sign_that_training_never_had_is_odd(recipe, sign):
    model = oddone.fit(sign * amounts(), recipe)
    scored = model.score(pd.DataFrame({"amount": [sign * 150, sign * -40]}), reasons=True)
    assert scored["anomaly"].tolist() == [False, True]
    assert f"is {'negative' if sign > 0 else 'positive'}, against the usual" in scored["reason"][1]


@every_recipe
def test_clean_skewed_amounts_pass_a_scan(recipe):
    tail = {"threshold.use": "tail"}
    flags = [
        oddone.scan(amounts(seed), recipe, settings=tail)["anomaly"].sum() for seed in range(4)
    ]
    assert max(flags) <= 2


@every_recipe
def test_rounding_in_the_last_bits_is_no_difference(recipe):
    frame = pd.DataFrame({"rate": 0.1, "step": np.resize([0.3, 0.1 + 0.2, 0.7], 300)})
    model = oddone.fit(frame, recipe)
    assert model.score(frame.astype(np.float32)).equals(model.score(frame))
    assert model.score(frame.assign(rate=0.1001))["anomaly"].all()


@pytest.mark.parametrize("bins", ["kmeans", "width", "quantile"])
def test_a_value_in_a_wide_gap_is_dearer_than_both_sides(bins):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.integers(2, size=500) * rng.normal(100, 2, 500)})
    model = oddone.fit(frame, "oc3", settings={"encode.bins": bins})
    low, high, *between = model.score(pd.DataFrame({"x": [0, 100, 40, 60]}))["score"]
    assert min(between) > max(low, high) + 5


@every_view
def test_a_word_that_often_stands_for_a_number_keeps_the_rate(recipe):
    def doses(seed):
        frame = numbers(600, "ab", seed).astype(object)
        frame.loc[::10, "a"] = "pending"
        return frame

    model = oddone.fit(doses(0), recipe, settings=ONE_PERCENT)
    assert flagged(model, doses(1)) <= 0.03
    assert any("'pending'" in note and "columns.a" in note for note in model.notes)


@pytest.mark.parametrize(("recipe", "kept"), [("nndd", 50), ("oc3", 100)])
def test_pooled_categories_get_a_note(recipe, kept):
    model = oddone.fit(pd.DataFrame({"shop": [f"s{n % 150}" for n in range(900)]}), recipe)
    assert any(f"{kept} commonest categories of 'shop'" in note for note in model.notes)
