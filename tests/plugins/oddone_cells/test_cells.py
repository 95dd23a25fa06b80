"""What `cells` finds odd, and which cell it blames."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import oddone
from oddone.contracts import Focus

from .tables import Fitted, payments

rng = np.random.default_rng


@cache
def on_payments():
    return Fitted(payments())


def stands_out(fitted, odd, ordinary):
    return fitted.bits(odd).min() > np.quantile(fitted.bits(ordinary), 0.99)


def test_an_amount_is_odd_for_its_vendor():
    fitted, new = on_payments(), payments(300, seed=1)
    small = new[new["amount"] < 200]
    raised = small.assign(amount=small["amount"] * 6)
    assert stands_out(fitted, raised, new)
    assert (fitted.shares(raised).idxmax(axis=1) == "amount").mean() > 0.9
    assert (fitted.verdicts(raised, "given")["amount"] == 0).all()
    suggested = fitted.verdicts(raised, "suggestions")["amount"]
    assert np.allclose(
        suggested, fitted.train.groupby("vendor")["amount"].median()[small["vendor"]], 0.1
    )


@pytest.mark.parametrize("name", ["vendor", "town", "region"])
def test_the_wrong_cell_is_blamed_and_not_those_that_it_makes_odd(name):
    fitted, new, other = on_payments(), payments(300, seed=1), payments(300, seed=2)
    differs = new["region"] != other["region"]
    wrong = new.assign(**{name: other[name]})[differs]
    assert (fitted.shares(wrong).idxmax(axis=1) == name).mean() > 0.9
    suspect = fitted.verdicts(wrong, "suspect")
    assert suspect.pop(name).mean() > 0.8
    assert suspect.any(axis=1).mean() < 0.1


def test_shares_sum_to_the_bits():
    fitted, new = on_payments(), payments(50, seed=1).assign(town="upwick")
    assert fitted.shares(new).sum(axis=1).to_numpy() == pytest.approx(fitted.bits(new))


def test_p_values_are_about_uniform_on_ordinary_numbers():
    p_values = on_payments().verdicts(payments(2000, seed=1), "p_values")["amount"]
    assert 0.03 < (p_values <= 0.05).mean() < 0.07


@pytest.mark.parametrize("share", [0.01, 0.15])
def test_the_cut_holds_however_many_rows_are_dirty(share):
    def dirtied(frame, seed):
        wrong = pd.DataFrame(rng(seed).random((len(frame), 2)) < share, columns=["town", "amount"])
        slips = [
            f"{town[: n % 6]}{'qxz'[n % 3]}{town[n % 6 + 1 :]}" for n, town in frame["town"].items()
        ]
        frame["town"] = frame["town"].mask(wrong["town"], pd.Series(slips))
        frame["amount"] = frame["amount"].mask(wrong["amount"], frame["amount"] * 100)
        return frame, wrong

    fitted, (new, wrong) = Fitted(dirtied(payments(), 5)[0]), dirtied(payments(2000, seed=1), 6)
    suspect = fitted.verdicts(new, "suspect")
    for name, truth in wrong.items():
        assert suspect[name][truth].mean() > 0.7
    assert suspect.sum().sum() < 1.1 * wrong.sum().sum()


def test_a_rare_flag_is_not_suspect():
    frame = payments().assign(urgent=np.where(rng(3).random(4000) < 0.03, "yes", "no"))
    assert not Fitted(frame).verdicts(frame, "suspect")["urgent"].any()


def test_a_new_customer_is_no_alarm_where_a_tenth_are_new():
    def orders(seed, fresh):
        names = [f"C{n}" for n in rng(seed).integers(50, size=2000)]
        frame = pd.DataFrame({"customer": names, "size": rng(seed).normal(size=2000)})
        frame.loc[: fresh - 1, "customer"] = [f"C{seed}{n:04}" for n in range(fresh)]
        return frame

    new = orders(2, 100).assign(size=0.0)
    often, never = Fitted(orders(1, 200)), Fitted(orders(1, 0))
    assert often.bits(new)[:100].min() > often.bits(new)[100:].max()
    assert often.bits(new).max() < np.quantile(often.bits(orders(3, 200)), 0.99)
    assert not often.verdicts(new, "suspect").any(axis=None)
    assert stands_out(never, new[:100], orders(3, 0))


def test_a_new_spelling_of_an_odd_shape_costs_more_than_one_of_the_usual_shape():
    codes = pd.DataFrame({"code": [f"AB-{n}" for n in rng(0).integers(3000, size=2000)]})
    usual, odd, blank = Fitted(codes).bits(pd.DataFrame({"code": ["AB-9999", "AB_99x", None]}))
    assert min(odd, blank) > usual + 5


def test_a_number_that_its_context_fixes_is_odd_at_a_small_change():
    route = rng(0).integers(80, size=2000)
    frame = pd.DataFrame({"route": [f"R{n}" for n in route], "departs": 300.0 + 13 * route})
    assert stands_out(Fitted(frame), frame.assign(departs=frame["departs"] + 1), frame)


def test_a_pair_of_columns_is_a_context():
    item, size = rng(0).integers(8, size=(2, 3000))
    price = rng(1).uniform(1, 100, (8, 8))[item, size] * rng(2).normal(1, 0.01, 3000)
    frame = pd.DataFrame({"item": item.astype(str), "size": size.astype(str), "price": price})
    fitted = Fitted(frame)
    dearer = fitted.bits(frame.assign(price=price + 30))
    assert np.median(dearer) > np.quantile(fitted.bits(frame), 0.99)


def test_a_context_that_only_identifies_a_group_is_not_chosen():
    invoice = np.arange(2000) // 5
    frame = pd.DataFrame(
        {"invoice": invoice.astype(str), "till": rng(0).choice(list("abcd"), 400)[invoice]}
    )
    assert Fitted(frame).code.columns[1].given
    assert not Fitted(frame, groups=invoice).code.columns[1].given


def test_a_context_that_holds_only_for_a_while_is_not_chosen_where_rows_are_ordered():
    week = np.arange(3000) // 100
    frame = pd.DataFrame({"week": week.astype(str), "till": rng(0).choice(list("abcd"), 30)[week]})
    assert Fitted(frame).code.columns[1].given
    assert not Fitted(frame, ordered=True).code.columns[1].given


def test_a_late_flight_is_blamed_on_its_delay_and_not_its_distance():
    distance = rng(0).choice(
        [200, 500, 750, 1000, 1400, 2475], 5000, p=[0.25] * 3 + [0.1, 0.1, 0.05]
    )
    delay = (rng(1).lognormal(2, 1, 5000) - 10).round()
    frame = pd.DataFrame(
        {
            "distance": distance,
            "air_time": (distance / 8 + rng(2).normal(20, 5, 5000)).round(),
            "dep_delay": delay,
            "arr_delay": (delay + rng(3).normal(0, 8, 5000)).round(),
        }
    )
    late = frame[distance == 2475].assign(dep_delay=420.0, arr_delay=415.0)
    assert Fitted(frame).shares(late).idxmax(axis=1).str.endswith("delay").all()


@pytest.mark.parametrize(
    ("values", "odd"),
    [
        (rng(0).lognormal(4, 1.5, 1000), -40),
        (rng(0).exponential(50, 1000), -1),
        (-rng(0).exponential(50, 1000), 1),
        (rng(0).normal(100, 3, 1000) * (rng(1).random(1000) < 0.5), 40),
        (rng(0).normal(100, 3, 1000) * rng(1).choice([-1, 1], 1000), 5),
        (rng(0).choice([0.0, 1, 2, 100], 1000), 40),
        (rng(0).normal(size=1000), np.nan),
    ],
)
def test_a_new_sign_a_wide_gap_and_a_first_blank_are_odd(values, odd):
    frame = pd.DataFrame({"x": values})
    assert stands_out(Fitted(frame), pd.DataFrame({"x": [float(odd)]}), frame)


def test_an_hour_is_odd_but_a_later_date_is_not():
    days, hours = rng(0).integers(200, size=1000), rng(1).uniform(8, 18, 1000)
    frame = pd.DataFrame(
        {"at": pd.Timestamp("2024-01-01") + pd.to_timedelta(days * 24 + hours, "h")}
    )
    fitted = Fitted(frame)
    assert stands_out(fitted, pd.DataFrame({"at": [pd.Timestamp("2024-03-05 03:00")]}), frame)
    assert fitted.bits(frame + pd.Timedelta(weeks=500)) == pytest.approx(fitted.bits(frame))


def test_only_focused_columns_are_judged():
    fitted = Fitted(payments(), focus=Focus(("amount",)))
    new = payments(50, seed=1).assign(town="nowhere", clerk="nobody")
    assert not fitted.shares(new).drop(columns="amount").any(axis=None)
    assert not fitted.verdicts(new, "suspect").any(axis=None)


@pytest.mark.parametrize(("side", "factor"), [("high", 50), ("low", 1 / 50)])
def test_a_side_makes_a_number_odd_one_way(side, factor):
    fitted, new = Fitted(payments(), focus=Focus(("amount",), side=side)), payments(200, seed=1)
    odd, harmless = (new.assign(amount=new["amount"] * by) for by in (factor, 1 / factor))
    assert stands_out(fitted, odd, new)
    assert fitted.bits(harmless).max() < np.quantile(fitted.bits(new), 0.9)
    assert not fitted.verdicts(harmless, "suspect").any(axis=None)


def test_within_forces_its_context_and_backs_off_for_a_new_group():
    fitted, new = Fitted(payments(), focus=Focus(("amount",), ("town",))), payments(200, seed=1)
    assert (fitted.verdicts(new, "given")["amount"] == 1).all()
    assert fitted.bits(new.assign(vendor="V0")) == pytest.approx(fitted.bits(new))
    usual, huge = fitted.bits(new[:2].assign(town="nowhere", amount=[150, 1e9]))
    assert usual < 1 < 10 < huge


def test_within_two_columns_backs_off_to_each():
    fitted = Fitted(payments(), focus=Focus(("amount",), ("vendor", "clerk")))
    new = payments(200, seed=1).assign(clerk="nobody")
    assert stands_out(fitted, new.assign(amount=new["amount"] * 20), new)


@pytest.mark.parametrize("columns", [1, 5])
@pytest.mark.parametrize("noise", ["normal", "lognormal"])
def test_a_scan_of_clean_noise_flags_next_to_nothing(noise, columns):
    values = getattr(rng(columns), noise)(size=(2000, columns))
    assert oddone.scan(values, "cells", jobs=1)["anomaly"].sum() <= 2
