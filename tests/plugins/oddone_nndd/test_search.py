import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from oddone.contracts import Features
from oddone_nndd._search import _Products, search
from oddone_nndd._tree import Tree


def check(found, distances, expected):
    order = np.argsort(expected, axis=1, kind="stable")[:, : found.shape[1]]
    assert np.array_equal(found, order)
    assert distances == pytest.approx(np.take_along_axis(expected, order, 1), rel=1e-12, abs=0)


@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([1, 5, 64, 65, 700]),
    numbers=st.sampled_from([0, 1, 3, 20, 70]),
    bits=st.sampled_from([1, 9, 130]),
    count=st.integers(1, 70),
)
def test_euclidean_neighbours_are_exact_and_ties_go_to_the_earlier(
    seed, rows, numbers, bits, count
):
    rng = np.random.default_rng(seed)
    whole = rng.integers(-2, 3, (rows + 20, numbers))
    values = np.hstack([whole, rng.random((rows + 20, bits)) < 0.2]).astype(float)
    points, queries = values[:rows], values[-25:]
    index = search(Features(points, indicators=np.arange(numbers + bits) >= numbers), "euclidean")
    check(*index.nearest(queries, min(count, rows)), cdist(queries, points))


@pytest.mark.parametrize("offset", [0, 1e6, 1e30])
def test_products_lose_no_neighbour_to_rounding(offset):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1500, 70)) * np.geomspace(1e-3, 1, 1500)[:, None]
    points[::3] = points[::3] * max(1, offset * 1e-9) + offset
    queries, index = points[::5], search(Features(points), "euclidean")
    check(*index.nearest(queries, 4), cdist(queries, points))


@pytest.mark.parametrize(("columns", "kind"), [(3, Tree), (30, _Products)])
def test_the_tree_is_used_only_where_it_prunes(columns, kind):
    points = np.random.default_rng(0).normal(size=(3000, columns))
    assert isinstance(search(Features(points), "euclidean")._index, kind)


def test_hamming_counts_the_columns_that_differ():
    rng = np.random.default_rng(0)
    # A number, two categories of which the last value is unseen, and two items of a basket.
    cells = rng.integers(0, [3, 4, 4, 2, 2], (430, 5))
    cells[400:410, 1] = 4
    one_hot = np.eye(5, 4)
    values = np.hstack(
        [cells[:, :1] * 0.37, one_hot[cells[:, 1]], one_hot[cells[:, 2]], cells[:, 3:]]
    )
    points = Features(values[:400], [0, 1, 1, 1, 1, 2, 2, 2, 2, -1, -1], np.arange(11) > 0)
    expected = (cells[400:, None] != cells[:400]).sum(axis=2)
    check(*search(points, "hamming").nearest(values[400:], 12), expected)
