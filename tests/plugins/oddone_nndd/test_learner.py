import numpy as np
import pytest
from attrs import evolve
from scipy.spatial.distance import cdist

from oddone.contracts import Context, Features, InputError, Labels
from oddone_nndd._learner import Nndd

RNG = np.random.default_rng(0)
VALUES = RNG.normal(size=(300, 3))
PROBES = RNG.normal(size=(40, 3))


def fit(learner, values=VALUES, labels=None):
    return learner.fit(Features(values), labels or Labels(np.zeros(len(values))), Context())


def score(boundary, values):
    return boundary.distances(Features(values))


def test_the_default_is_the_mean_distance_to_five_rows_copies_included():
    values = np.vstack([VALUES, VALUES[:100], VALUES[:50]])
    expected = np.sort(cdist(PROBES, values))[:, :5].mean(axis=1)
    assert score(fit(Nndd(), values), PROBES) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 4])
def test_the_ratio_compares_a_row_with_its_kth_neighbour(k):
    distances = cdist(PROBES, VALUES)
    neighbours = np.argsort(distances)[:, k - 1]
    expected = np.sort(distances)[:, k - 1] / np.sort(cdist(VALUES[neighbours], VALUES))[:, k]
    assert score(fit(Nndd(k=k, score="ratio")), PROBES) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
@pytest.mark.parametrize("kind", ["mean", "ratio"])
@pytest.mark.parametrize("k", [3, "auto", 10**9])
def test_identical_rows_give_finite_scores(metric, kind, k):
    boundary = fit(Nndd(k=k, metric=metric, score=kind), np.ones((6, 2)))
    same, other = score(boundary, [[1, 1], [1, 4]])
    assert same == 0 < other < np.inf


def test_neighbours_count_by_their_normality():
    values = np.array([[1.0], [2], [3], [4], [5], [6]])
    labels = Labels([1, 0, 0, 0, 0, 0], [0.9, 0.25, 0.5, 1, 0.75, 1])
    expected = (0.5 * 3 + 1 * 4 + 0.5 * 5) / 2
    assert score(fit(Nndd(k=2), values, labels), [[0]]) == pytest.approx([expected])


def test_k_is_chosen_by_leave_one_out_likelihood():
    # Each row has six close companions, and then a long way to go.
    clumps = np.repeat(100 * VALUES[:20, :1], 7, axis=0) + np.tile(np.eye(7), (20, 1))
    assert fit(Nndd(k="auto"), clumps).k == 6


@pytest.mark.parametrize("columns", [3, 80])
@pytest.mark.parametrize("kind", ["mean", "ratio"])
def test_a_score_is_the_same_in_any_batch_to_the_last_bit(columns, kind):
    values = RNG.integers(0, 3, (200, columns)) / 7 + 1000
    boundary = fit(Nndd(score=kind), values, Labels(np.zeros(200), RNG.uniform(0.5, 1, 200)))
    assert score(boundary, values).tolist() == [score(boundary, row[None])[0] for row in values]


def test_a_feature_that_was_constant_in_training_still_counts():
    values = Features([[0, 0], [1, 0]], indicators=[True, True])
    boundary = Nndd(k=1).fit(values, Labels([0, 0]), Context())
    assert score(boundary, [[1, 0], [1, 3], [1, 1e6]]).tolist() == [0, 3, 1e6]


def test_memberships_that_leave_nothing_normal_are_refused():
    with pytest.raises(InputError, match="no normal row"):
        fit(Nndd(), labels=Labels(np.zeros(300), np.zeros(300)))


@pytest.mark.parametrize(
    "damage",
    [{"k": 0}, {"weights": np.ones(7)}, {"weights": np.zeros(300)}, {"numbers": VALUES[:, :2]}],
)
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(ValueError, match="neighbours"):
        evolve(fit(Nndd()), **damage)
