"""The record on awkward tables, under weights, and when its file is damaged."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from attrs import evolve

from oddone.contracts import Context, Focus
from oddone_cells._cells import Cells

from .tables import Fitted, payments, table

pytestmark = pytest.mark.filterwarnings("error")
rng = np.random.default_rng
COLUMNS = {
    "gaussian": rng(0).normal(size=300),
    "skewed": rng(0).lognormal(size=300),
    "constant": np.full(300, 0.1),
    "zeros": np.zeros(300),
    "flag": np.arange(300) % 2.0,
    "mostly zero": rng(0).lognormal(size=300) * (np.arange(300) % 3 == 0),
    "huge": rng(0).normal(size=300) * 1e307,
    "minute": rng(0).lognormal(size=300) * 1e-300,
    "three rows": np.array([1.5, 2.5, 2]),
    "one row": np.array([4.0]),
    "blank": np.full(300, np.nan),
}


@pytest.mark.parametrize("side", ["both", "high"])
@pytest.mark.parametrize("name", COLUMNS)
def test_any_number_has_a_finite_score(name, side):
    frame = pd.DataFrame({"x": COLUMNS[name]}).assign(kind=lambda f: (f.index % 2).astype(str))
    fitted = Fitted(frame, focus=Focus(("x",), side=side) if side == "high" else Focus())
    new = pd.DataFrame({"x": [np.inf, -np.inf, np.nan, 1e300, -1.7e308, 0, 5e-324], "kind": "new"})
    assert np.isfinite(fitted.shares(new)).all(axis=None)
    assert (fitted.verdicts(new, "p_values") > 0).all(axis=None)
    assert fitted.bits(new[:0]).shape == (0,)
    assert fitted.verdicts(new[:0], "suspect").shape == (0, 2)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", [n for n in COLUMNS if n not in ("huge", "minute", "blank")])
def test_scores_keep_rising_far_beyond_the_range(name, sign):
    far = pd.DataFrame({"x": sign * np.array([1e2, 1e3, 1e6, 1e12, 1e100, 1e290])})
    assert (np.diff(Fitted(pd.DataFrame({"x": COLUMNS[name]})).bits(far)) > 0).all()


@pytest.mark.parametrize("name", ["constant", "flag", "mostly zero"])
def test_rounding_to_float32_is_no_difference(name):
    frame = pd.DataFrame({"x": COLUMNS[name] + 0.1})
    fitted = Fitted(frame)
    assert fitted.bits(frame.astype("float32")) == pytest.approx(fitted.bits(frame), abs=0.01)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_weight_acts_as_copies_in_one_group(ordered):
    frame, new = payments(600, 20), payments(100, 25, seed=1)
    weights = rng(0).choice([1, 5], 600)
    rows = np.repeat(np.arange(600), weights)
    weighted = Fitted(frame, weights=weights, ordered=ordered)
    copied = Fitted(frame.iloc[rows], groups=rows, ordered=ordered)
    assert copied.bits(new) == pytest.approx(weighted.bits(new), rel=1e-9)


def test_a_row_is_judged_alike_alone_and_in_a_batch():
    fitted, new = Fitted(payments(1000, 20)), payments(12, 25, seed=1)
    new["town"] = new["town"].to_numpy()[::-1]
    for judge in (fitted.shares, lambda frame: fitted.verdicts(frame, "suspect")):
        alone = np.vstack([judge(new[row : row + 1]) for row in range(len(new))])
        assert np.allclose(alone, judge(new), rtol=1e-9, atol=0)


def test_jobs_change_nothing():
    view = table(payments(1000, 20))
    one, two = (Cells().fit(view, Context(jobs=jobs)).bits(view) for jobs in (1, 2))
    assert one.tolist() == two.tolist()


def test_a_wide_table_finds_the_one_link_among_its_columns():
    frame = pd.DataFrame(rng(0).normal(size=(300, 100))).add_prefix("x")
    frame["x99"] = frame["x3"] + rng(1).normal(0, 0.05, 300)
    broken = frame[:5].assign(x3=1.2, x99=-1.2)
    assert set(Fitted(frame).shares(broken).idxmax(axis=1)) <= {"x3", "x99"}


def test_no_contexts_leaves_each_column_alone():
    code = Cells(contexts=0).fit(table(payments(500, 20)), Context())
    assert not any(column.given for column in code.columns)


def test_a_damaged_record_is_refused():
    code = Fitted(payments(1000, 20)).code
    town, amount = code.columns[1], code.columns[4]
    step, sizes = town.codes[0].steps[0], amount.number.steps[0]
    for record, change in [
        (code, {"width": 2}),
        (code, {"aspects": code.aspects[:1]}),
        (code.aspects[0], {"known": code.aspects[0].known[::-1]}),
        (code.cut, {"gross": np.nan}),
        (town, {"allowances": np.zeros(9)}),
        (town.tail, {"shares": town.tail.shares[1:]}),
        (town.codes[0], {"novelty": 0.0}),
        (step, {"counts": -step.counts}),
        (step, {"keys": step.keys[1:]}),
        (step, {"discount": 1.0}),
        (sizes, {"moments": sizes.moments[:, 1:]}),
        (sizes, {"stretches": -1 - sizes.stretches}),
        (amount.number, {"floor": 0.0}),
        (amount.number.ruler, {"spread": 0.0}),
    ]:
        with pytest.raises(ValueError, match=r"\w"):
            evolve(record, **change)


def test_importing_the_plugin_loads_nothing_heavy():
    code = "import sys, oddone_cells; assert not {'numba', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
