import numpy as np

from oddone.contracts import Context, Features, Labels
from oddone_nndd._learner import Nndd
from oddone_nndd._sampled import Lesinn


def test_a_tight_group_hides_from_neighbours_but_not_from_small_samples():
    values = np.random.default_rng(0).normal(size=(1000, 3))
    values[:15] = 6 + 0.01 * values[:15]
    rows, labels = Features(values), Labels(np.zeros(1000, bool))
    near, sampled = (one.fit(rows, labels, Context()).distances(rows) for one in (Nndd(), Lesinn()))
    assert near[:15].max() < np.median(near)
    assert sampled[:15].min() > sampled[15:].max()
