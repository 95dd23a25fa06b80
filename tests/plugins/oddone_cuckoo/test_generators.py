import numpy as np
import pytest

from oddone.contracts import Context, Features, Labels
from oddone.kernels import Kernel
from oddone_cuckoo._generators import CuckooKMeans, KernelKMeans
from oddone_cuckoo._kernel_kmeans import kernel_kmeans

BLOB = np.repeat([0, 1, 2], 40)
VALUES = np.random.default_rng(0).normal(size=(120, 3)) + 30 * np.eye(3)[BLOB]
ANOMALOUS = np.tile(np.arange(40), 3) < np.array([0, 10, 36])[BLOB]


def fit(generator, labels=None, values=VALUES):
    return generator.fit(Features(values), labels or Labels(ANOMALOUS), Context())


@pytest.mark.parametrize(
    "generator",
    [
        *(KernelKMeans(k=3, kernel=name) for name in ("rbf", "poly", "linear")),
        KernelKMeans(k=3, sigma="cv"),
        KernelKMeans(k=3, max_rows=30),
        CuckooKMeans(k=3),
        CuckooKMeans(k=3, max_rows=30),
    ],
)
def test_normality_is_the_share_of_the_cluster_labelled_normal(generator):
    assert fit(generator).normality == pytest.approx(np.array([1, 0.75, 0.1])[BLOB])


@pytest.mark.parametrize("kind", [KernelKMeans, CuckooKMeans])
class TestBoth:
    def test_a_second_generator_weighs_each_label_by_the_first(self, kind):
        expected = [1, 30 * 0.75 / (30 * 0.75 + 10 * 0.25), 4 * 0.1 / (4 * 0.1 + 36 * 0.9)]
        assert fit(kind(k=3), fit(kind(k=3))).normality == pytest.approx(np.array(expected)[BLOB])

    def test_more_clusters_than_distinct_rows(self, kind):
        labels = fit(kind(k=500), values=np.eye(3)[BLOB])
        assert labels.normality == pytest.approx(np.array([1, 0.75, 0.1])[BLOB])

    def test_identical_rows_share_one_cluster(self, kind):
        assert fit(kind(), values=np.ones((120, 2))).normality == pytest.approx(74 / 120)

    def test_without_anomalies_the_labels_stand(self, kind):
        labels = Labels(np.zeros(120))
        assert fit(kind(), labels) is labels


def test_the_rows_farthest_from_their_centres_are_marked():
    values = VALUES.copy()
    values[[5, 50, 100], 0] += 7
    labels = fit(CuckooKMeans(k=3, mark=0.03), Labels(np.zeros(120)), values)
    assert np.flatnonzero(labels.anomalous).tolist() == [5, 50, 100]
    assert np.array_equal(labels.normality, ~labels.anomalous)


def test_rows_on_their_centres_are_never_marked():
    labels = fit(CuckooKMeans(mark=0.5), Labels(np.zeros(120)), VALUES[BLOB * 40])
    assert not labels.anomalous.any()


def test_each_row_is_nearest_to_its_own_centre_in_kernel_space():
    values, kernel = VALUES[:40], Kernel(sigma=0.8)
    clusters = kernel_kmeans(kernel, values, 4, values, Context())
    matrix = kernel.matrix(values, values)
    squares = [
        matrix[np.ix_(members, members)].mean() - 2 * matrix[members].mean(axis=0)
        for members in clusters == np.arange(4)[:, None]
    ]
    assert np.array_equal(np.argmin(squares, axis=0), clusters)


def test_a_sample_too_large_for_its_kernel_matrix_gives_the_same_clusters(monkeypatch):
    kept = fit(KernelKMeans()).normality
    monkeypatch.setattr("oddone_cuckoo._kernel_kmeans._MATRIX_ROWS", 10)
    assert np.array_equal(fit(KernelKMeans()).normality, kept)
