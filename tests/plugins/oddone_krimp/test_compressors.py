from collections import Counter

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddone.contracts import Context, CoveringCode, Monitor, SizedCode, Transactions
from oddone_krimp import _compressors, _krimp, _slim, _state
from oddone_krimp._candidates import mine_candidates
from oddone_krimp._compressors import Krimp, Slim
from oddone_krimp._database import Database
from oddone_krimp._joins import with_room

from .databases import any_width, itemsets, narrow, planted
from .oracle import Oracle

both = pytest.mark.parametrize(
    "compressor",
    [Krimp(), Slim(), Krimp(max_candidates=100)],
    ids=["krimp", "slim", "krimp-then-joins"],
)


class Listener(Monitor):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def assert_counts_match_the_oracle(code, data):
    oracle, patterns = Oracle(data), itemsets(code)
    assert patterns == oracle.in_cover_order(patterns)
    assert len(set(patterns)) == len(patterns)
    assert Counter({frozenset(p.items): p.usage for p in code.patterns()}) == oracle.usage(patterns)
    assert all(p.support == oracle.support(frozenset(p.items)) for p in code.patterns())
    assert code.total_bits == pytest.approx(oracle.total_bits(patterns))


@given(any_width, st.integers(1, 4))
def test_krimp_with_closed_candidates_picks_the_oracles_table(data, minsup):
    code = Krimp(minsup=minsup).fit(data, Context())
    assert itemsets(code) == Oracle(data).krimp(minsup, closed=True)
    assert_counts_match_the_oracle(code, data)


@given(narrow, st.integers(1, 4))
def test_krimp_with_all_candidates_picks_the_oracles_table(data, minsup):
    code = Krimp(minsup=minsup, candidates="all").fit(data, Context())
    assert itemsets(code) == Oracle(data).krimp(minsup, closed=False)


@given(any_width)
def test_slim_keeps_true_counts_and_never_lengthens_the_description(data):
    code = Slim().fit(data, Context())
    assert_counts_match_the_oracle(code, data)
    assert code.total_bits <= Oracle(data).total_bits([]) + 1e-6


@both
@pytest.mark.parametrize("bit_set_bytes", [0, 2_000, 20_000])
def test_lists_of_rows_and_bit_sets_give_one_table(compressor, bit_set_bytes, monkeypatch):
    data = planted(2, 300, 90, 12, n_patterns=12, weighted=True)
    usual = compressor.fit(data, Context())
    monkeypatch.setattr(_state, "_BIT_SET_BYTES", bit_set_bytes)
    monkeypatch.setattr(_state, "_MAX_LOGARITHMS", 5)
    assert itemsets(compressor.fit(data, Context())) == itemsets(usual)


@both
def test_counts_stay_true_as_the_arrays_grow(compressor):
    data = planted(3, 1500, 300, 6, n_patterns=400)
    code = compressor.fit(data, Context())
    assert len(itemsets(code)) > 256
    assert_counts_match_the_oracle(code, data)


@both
@pytest.mark.parametrize("jobs", [2, 5])
def test_the_table_does_not_depend_on_jobs(compressor, jobs, monkeypatch):
    data = planted(4, 2000, 40, 6, n_patterns=40, weighted=True)
    monkeypatch.setattr(_krimp, "_QUIET_WORK", 0)
    alone, together = (compressor.fit(data, Context(jobs=n)) for n in (1, jobs))
    assert alone.patterns() == together.patterns()


def test_slim_resumes_where_it_paused(monkeypatch):
    data = planted(5, 300, 30, 6, n_patterns=12)
    usual = Slim().fit(data, Context())
    monkeypatch.setattr(_slim, "WORK_PER_CALL", 100)
    assert Slim().fit(data, Context()).patterns() == usual.patterns()


@pytest.mark.parametrize("seed", range(4))
def test_slim_does_not_depend_on_when_its_heap_is_cleared(seed, monkeypatch):
    data = planted(seed, 1000, 60, 12, n_patterns=60)
    usual = Slim().fit(data, Context())
    # Items that never occur enlarge the heap, so its superseded joins are cleared at other times.
    assert itemsets(Slim().fit(attrs.evolve(data, n_items=900), Context())) == itemsets(usual)

    def always_cleared(heap, queue, entries):
        return with_room(heap[: queue[0].joins], queue, entries)

    monkeypatch.setattr(_slim, "WORK_PER_CALL", 10_000)
    monkeypatch.setattr(_slim, "with_room", always_cleared)
    assert Slim().fit(data, Context()).patterns() == usual.patterns()


def test_slim_finds_the_planted_patterns():
    blocks = [{0, 1, 2}, {3, 4, 5, 6}, {7, 8}]
    data = Transactions.from_rows([*blocks * 30, blocks[0] | blocks[1], blocks[1] | {9}])
    assert sorted(map(set, itemsets(Slim().fit(data, Context()))), key=min) == blocks


def test_a_smaller_budget_stops_slim_sooner_and_says_so():
    data, listener = planted(6, 1000, 40, 6, n_patterns=30), Listener()
    context = Context(monitor=listener)
    codes = [Slim(budget=budget).fit(data, context) for budget in (1, 100, 100_000)]
    assert codes[0].total_bits > codes[1].total_bits > codes[2].total_bits
    assert ["stopped at its budget" in note for note in listener.notes] == [True, True]
    assert_counts_match_the_oracle(codes[1], data)


@both
def test_a_weight_of_two_counts_as_two_rows(compressor):
    data = planted(7, 80, 12, 4)
    doubled = compressor.fit(attrs.evolve(data, weights=2 * data.weights), Context())
    repeated = compressor.fit(Transactions.from_rows([*data, *data], data.n_items), Context())
    assert doubled.patterns() == repeated.patterns()


def test_overlapping_patterns_with_one_pruned_still_cover_exactly():
    a, b, c = range(3)
    data = Transactions.from_rows([[a, b, c]] * 40 + [[a, b]] + [[b, c]] + [[a], [b], [c]] * 9)
    assert itemsets(Krimp(minsup=41).fit(data, Context())) == [{a, b}]
    code = Krimp(minsup=1).fit(data, Context())
    assert itemsets(code) == [{a, b, c}]
    for row in data:
        assert sorted(item for entry in code.cover(row) for item in entry.items) == row.tolist()


@both
@pytest.mark.parametrize(
    ("rows", "n_items"), [([], 3), ([[], []], 0), ([[], []], 3), ([[1]], 3), ([[0, 2]], 3)]
)
def test_next_to_no_data_still_gives_a_code(compressor, rows, n_items):
    code = compressor.fit(Transactions.from_rows(rows, n_items), Context())
    assert isinstance(code, CoveringCode) and isinstance(code, SizedCode)
    empty, full = code.bits(Transactions.from_rows([[], range(n_items)], n_items))
    assert empty == 0
    assert np.isfinite([full, code.total_bits]).all()


def test_a_share_of_the_weight_is_rounded_up_to_a_count():
    data = Transactions.from_rows([[0, 1, 2]] * 7 + [[3]] * 93)
    assert itemsets(Krimp(minsup=0.07).fit(data, Context())) == [{0, 1, 2}]
    for minsup in (0.071, 1.0, 8, 10**30):
        assert itemsets(Krimp(minsup=minsup).fit(data, Context())) == []


def fit_with_notes(compressor, data):
    listener = Listener()
    return compressor.fit(data, Context(monitor=listener)), listener.notes


def test_auto_is_plain_krimp_where_it_reaches_minsup_one():
    data = planted(8, 200, 12, 4)
    code, notes = fit_with_notes(Krimp(), data)
    assert (itemsets(code), notes) == (Oracle(data).krimp(1, closed=True), [])


def test_a_given_minsup_ignores_the_budget_and_makes_no_joins():
    data = planted(8, 200, 12, 4)
    code, notes = fit_with_notes(Krimp(minsup=30, max_candidates=1), data)
    assert (itemsets(code), notes) == (Oracle(data).krimp(30, closed=True), [])


def test_above_minsup_one_joins_go_on_from_krimps_table_and_say_so():
    data = planted(8, 400, 40, 4, n_patterns=40)
    minsup = next(n for n in range(5, 40) if len(Oracle(data).candidates(n, True)) <= 60)
    code, (note,) = fit_with_notes(Krimp(max_candidates=60), data)
    assert f"minsup = {minsup}," in note and "went on from Krimp's code table" in note
    assert code.total_bits < Krimp(minsup=minsup).fit(data, Context()).total_bits
    assert any(len(p.items) > 1 and p.support < minsup for p in code.patterns())
    assert_counts_match_the_oracle(code, data)


@pytest.mark.parametrize(
    ("data", "max_candidates"),
    [(planted(8, 200, 12, 4), 2), (planted(8, 8000, 40, 4, n_patterns=40), 60)],
    ids=["high-share", "high-count"],
)
def test_at_a_high_minsup_joins_start_from_single_items_and_say_so(data, max_candidates):
    code, (note,) = fit_with_notes(Krimp(max_candidates=max_candidates), data)
    assert "Slim's joins built the code table." in note
    assert code.patterns() == Slim().fit(data, Context()).patterns()


def test_the_note_says_when_the_joins_run_out_of_budget(monkeypatch):
    monkeypatch.setattr(_compressors, "_JOIN_BUDGET", 1)
    _, (note,) = fit_with_notes(Krimp(max_candidates=2), planted(8, 200, 12, 4))
    assert "budget ran out" in note


@given(any_width, st.integers(1, 8))
def test_a_table_carried_over_to_all_the_items_is_the_same_table(data, rows):
    database, context = Database.of(data), Context()
    candidates = mine_candidates(database, database.units(rows), True, None, context)
    selected = _krimp.krimp(database.frequent(candidates.minsup), candidates, context)
    code = _krimp.carry_over(selected.patterns(), database, context).code_table()
    assert code.patterns() == selected.code_table().patterns()
    assert_counts_match_the_oracle(code, data)


@given(any_width, st.integers(1, 30))
def test_joins_after_krimp_keep_true_counts(data, max_candidates):
    assert_counts_match_the_oracle(Krimp(max_candidates=max_candidates).fit(data, Context()), data)


@pytest.mark.parametrize("minsup", [0, -1, 0.0, 1.5, float("nan")])
def test_a_meaningless_minsup_is_refused(minsup):
    with pytest.raises(ValueError, match="minsup must be"):
        Krimp(minsup=minsup)
