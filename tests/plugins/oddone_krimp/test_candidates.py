from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddone.contracts import Context, InputError, Transactions
from oddone_krimp import _candidates, _miner
from oddone_krimp._database import Database

from .databases import any_width, narrow, planted
from .oracle import Oracle


def mine(data, minsup, closed, budget=None, jobs=1):
    """The minsup used, and the candidates with their supports."""
    database = Database.of(data)
    candidates = _candidates.mine_candidates(
        database, database.units(minsup), closed, budget, Context(jobs=jobs)
    )
    return candidates.minsup * database.unit, [
        (frozenset(database.names[block.items[start:stop]].tolist()), support * database.unit)
        for block in candidates.blocks()
        for (start, stop), support in zip(pairwise(block.indptr), block.supports, strict=True)
    ]


def expected(data, minsup, closed):
    oracle = Oracle(data)
    return [(itemset, oracle.support(itemset)) for itemset in oracle.candidates(minsup, closed)]


@given(any_width, st.integers(1, 6), st.integers(1, 2))
def test_closed_itemsets_are_the_oracles_in_its_order(data, minsup, jobs):
    assert mine(data, minsup, True, jobs=jobs) == (minsup, expected(data, minsup, True))


@given(narrow, st.integers(1, 6))
def test_all_itemsets_are_the_oracles_in_its_order(data, minsup):
    assert mine(data, minsup, False) == (minsup, expected(data, minsup, False))


def test_all_itemsets_where_one_item_meets_more_than_128_others():
    pairs = [[item, item + 1] for item in range(1, 200)]
    weights = [1] * len(pairs) + [110] * len(pairs)
    data = Transactions.from_rows([[0, *pair] for pair in pairs] + pairs, weights=weights)
    assert mine(data, 1, False)[1] == expected(data, 1, False)


@given(narrow, st.integers(1, 40), st.booleans(), st.integers(1, 2))
def test_a_budget_gives_the_lowest_minsup_that_fits(data, budget, closed, jobs):
    minsup, found = mine(data, 1, closed, budget, jobs)
    assert found == expected(data, minsup, closed)
    assert len(found) <= budget
    assert minsup == 1 or len(expected(data, minsup - 1, closed)) > budget


def test_pausing_after_every_itemset_changes_nothing(monkeypatch):
    data = planted(1, 60, 10, 4)
    monkeypatch.setattr(_miner, "_ITEMS_PER_CALL", 1)
    monkeypatch.setattr(_candidates, "_ITEMS_PER_BLOCK", 7)
    assert mine(data, 2, False)[1] == expected(data, 2, False)


def test_a_budget_ends_the_search_of_countless_equally_frequent_itemsets():
    assert mine(Transactions.from_rows([range(100)] * 3), 1, False, budget=1000) == (4, [])


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_minsup_that_would_fill_memory_is_refused_with_a_way_out(monkeypatch, jobs):
    monkeypatch.setattr(_candidates, "_MAX_BYTES", 1_000_000)
    data = Transactions.from_rows(np.tile(np.arange(100), (3, 1)))
    with pytest.raises(InputError, match=r'Raise compressor\.minsup.*"auto".*"slim"'):
        mine(data, 1, False, jobs=jobs)
