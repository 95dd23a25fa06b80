from math import log2

import attrs
import numpy as np
import pytest
from hypothesis import given

from oddone.contracts import Context, Transactions
from oddone_krimp._code_table import CodeTable
from oddone_krimp._compressors import Slim

from .databases import any_width, itemsets
from .oracle import Oracle

# The pattern (0, 1), then the singletons 1, 0 and the unseen 2.
SMALL = CodeTable(
    indptr=np.array([0, 2, 3, 4, 5]),
    items=np.array([0, 1, 1, 0, 2]),
    usage=np.array([3.0, 1, 0, 0]),
    support=np.array([3.0, 4, 3, 0]),
)


def test_scores_add_one_to_every_usage():
    rows = Transactions.from_rows([[0, 1], [1], [0], [0, 1, 2], []])
    assert SMALL.bits(rows).tolist() == [1, 2, 3, 4, 0]
    assert [pattern.bits for pattern in SMALL.patterns()] == [1, 2, 3, 3]


def test_the_total_counts_only_entries_in_use():
    codes = (3 + 1) * log2(4 / 3) + (1 + 1) * log2(4 / 1)
    assert SMALL.total_bits == pytest.approx(codes + log2(7 / 3) + 2 * log2(7 / 4))


@given(any_width)
def test_new_rows_get_the_oracles_cover_and_its_bits(data):
    code, oracle = Slim().fit(data, Context()), Oracle(data)
    rng = np.random.default_rng(0)
    rows = [set(row.tolist()) ^ {int(rng.integers(data.n_items))} for row in [*data] * 3]
    batch = Transactions.from_rows(rows, data.n_items)
    for row, bits in zip(batch, code.bits(batch), strict=True):
        cover = code.cover(row)
        assert [set(entry.items) for entry in cover] == oracle.cover(row.tolist(), itemsets(code))
        assert bits == pytest.approx(sum(entry.bits for entry in cover))
        assert bits == code.bits(Transactions.from_rows([row], data.n_items))[0]


@pytest.mark.parametrize("item", [-1, 3])
def test_an_item_without_a_number_is_refused(item):
    with pytest.raises(ValueError, match="items below 3"):
        SMALL.bits(Transactions([0, 1], [item], 3))
    with pytest.raises(ValueError, match="items below 3"):
        SMALL.cover(np.array([item]))


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("indptr", []),
        ("indptr", [0, 2, 3, 4, 6]),
        ("indptr", [0, 1, 3, 4, 5]),
        ("indptr", [0, 3, 2, 4, 5]),
        ("indptr", [0.0, 2, 3, 4, 5]),
        ("items", [0, 3, 1, 0, 2]),
        ("items", [0, -1, 1, 0, 2]),
        ("items", [0, 1, 1, 1, 2]),
        ("usage", [3.0, 1, 0]),
        ("usage", [3.0, -1, 0, 0]),
        ("support", [3.0, np.nan, 3, 0]),
    ],
)
def test_a_damaged_table_is_refused(field, values):
    with pytest.raises(ValueError, match="code table"):
        attrs.evolve(SMALL, **{field: np.array(values)})
