import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from oddone.contracts import Context, Features, InputError, Labels
from oddone.kernels import (
    Kernel,
    KernelOptions,
    distinct_rows,
    label_votes,
    normal_share,
    stratified_subset,
)

FORMULAS = {
    Kernel("rbf", 2.0): lambda x, z: np.exp(-cdist(x, z, "sqeuclidean") / 8),
    Kernel("rbf", 2.0, offset=4.0): lambda x, z: np.exp(-cdist(x, z, "sqeuclidean") / 8) + 0.5,
    Kernel("poly", 2.0, 3): lambda x, z: (x @ z.T / 8 + 1) ** 3,
    Kernel("linear"): lambda x, z: x @ z.T,
}
ROWS = np.random.default_rng(0).normal(size=(700, 4))


@pytest.mark.parametrize("kernel", FORMULAS, ids=repr)
def test_kernels_follow_their_formulas(kernel):
    formula, x, z, weights = FORMULAS[kernel], ROWS[:400] + 1, ROWS, ROWS[:, :2]
    own, others = formula(x, x).diagonal(), formula(z, z).diagonal()
    assert np.allclose(kernel.matrix(x, z), formula(x, z))
    assert np.allclose(kernel.diagonal(x), own)
    assert np.allclose(kernel.squared_distances(x, z), own[:, None] + others - 2 * formula(x, z))
    assert np.allclose(kernel.weighted_sum(z, weights)(x), formula(x, z) @ weights)
    assert not kernel.weighted_sum(z[:0], np.zeros(0))(x).any()


def test_remote_rows_keep_their_digits():
    values = np.vstack([ROWS[:50], ROWS[:3] + 1e8]) + 1e6
    expected = np.exp(-cdist(values, values, "sqeuclidean") / 2)
    assert np.allclose(Kernel().matrix(values, values), expected, rtol=0, atol=1e-7)


def test_an_overflowing_kernel_is_refused():
    with pytest.raises(InputError, match="overflows"):
        Kernel("poly", degree=10).diagonal(np.array([[1e20]]))


def choose(options, anomalies=0, held_out=None, values=ROWS[:200]):
    labels = Labels(np.arange(len(values)) < anomalies)
    return options.choose_kernel(Features(values), labels, Context(), held_out)


def test_the_default_sigma_is_half_the_median_distance_between_normal_rows():
    assert choose(KernelOptions(), 20).sigma == pytest.approx(np.median(pdist(ROWS[20:200])) / 2)


def test_copies_do_not_shrink_the_default_sigma_to_nothing():
    assert choose(KernelOptions(), values=np.repeat([[0.0], [6.0]], [95, 5], axis=0)).sigma == 3
    assert choose(KernelOptions(), values=np.ones((9, 2))).sigma == 1


def test_cross_validation_takes_the_best_auc():
    def held_out(kernel, values, labels):
        return labels.anomalous * ((kernel.sigma, kernel.degree) == (0.25, 4))

    options = KernelOptions(kernel="poly", sigma="cv", degree="cv")
    assert choose(options, 10, held_out) == Kernel("poly", 0.25, 4)


@pytest.mark.parametrize("anomalies", [0, 1])
def test_cross_validation_without_labels_keeps_the_defaults(anomalies):
    assert choose(KernelOptions(sigma="cv"), anomalies) == choose(KernelOptions(), anomalies)


def test_distinct_rows():
    first, places = distinct_rows(np.array([[2.0, 0], [1, 1], [2, -0.0], [0, 2], [1, 1]]))
    assert (first.tolist(), places.tolist()) == ([0, 1, 3], [0, 1, 0, 2, 1])


@pytest.mark.parametrize(("anomalies", "kept"), [(3, 3), (40, 10), (97, 17)])
def test_a_subset_keeps_the_rarer_label(anomalies, kept):
    rows = stratified_subset(np.arange(100) < anomalies, 20, np.random.default_rng(0))
    assert (len(set(rows)), (rows < anomalies).sum()) == (20, kept)


def test_a_row_votes_for_its_own_label_by_its_belief():
    votes = label_votes(Labels([False, True, False], [0.75, 0.25, 0.0]))
    assert votes.tolist() == [[0.75, 0], [0, 0.75], [0, 0]]
    assert normal_share(votes, 0.125).tolist() == [1, 0, 0.125]
