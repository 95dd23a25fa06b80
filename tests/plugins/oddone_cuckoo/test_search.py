import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from oddone.contracts import Context
from oddone_cuckoo._lloyd import Rows
from oddone_cuckoo._search import cuckoo_search, levy_steps


def squared_error(values, centres):
    return cdist(values, centres, "sqeuclidean").min(axis=1).sum()


@given(seed=st.integers(0, 10**6), rows=st.integers(8, 1200), k=st.integers(1, 8))
def test_a_lloyd_step_moves_each_centre_to_its_mean(seed, rows, k):
    values = np.random.default_rng(seed).normal(size=(rows, 3)) + 100
    clusters = cdist(values, values[:k]).argmin(axis=1)
    means = np.array([values[clusters == cluster].mean(axis=0) for cluster in range(k)])
    nest = Rows(values).refine(values[:k], 1)
    assert nest.centres == pytest.approx(means)
    assert nest.error == pytest.approx(np.square(values - means[clusters]).sum(), abs=1e-9)


def test_levy_steps_have_a_tail_of_exponent_one_and_a_half():
    sizes = abs(levy_steps((400_000,), np.random.default_rng(0)))
    assert (sizes > 5).mean() / (sizes > 20).mean() == pytest.approx(4**1.5, rel=0.1)


def test_the_search_beats_its_first_nests_and_ten_restarts():
    values = np.random.default_rng(0).lognormal(size=(600, 5))
    searched, unsearched = (
        squared_error(values, cuckoo_search(values, 20, 8, generations, Context()))
        for generations in (30, 0)
    )
    assert searched < min(unsearched, KMeans(20, n_init=10, random_state=0).fit(values).inertia_)
