import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddone.contracts import Context, Features, Labels
from oddone.kernels import Kernel
from oddone_lof._lof import KernelLof


def normality(generator, values, labels):
    return generator.fit(Features(values), labels, Context()).normality


def by_the_equations(kernel, values, labels, k):
    distances = np.sqrt(kernel.squared_distances(values, values))
    np.fill_diagonal(distances, -1)
    neighbours = np.argsort(distances)[:, 1 : k + 1]
    belief = np.where(labels.anomalous, 1 - labels.normality, labels.normality)
    for i, near in enumerate(neighbours):
        radius = np.mean([max(distances[i, j], distances[j, neighbours[j, -1]]) for j in near])
        group = distances[i] <= radius * (1 + 1e-10)
        yield belief[group & ~labels.anomalous].sum() / belief[group].sum()


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 60),
    k=st.integers(1, 12),
    name=st.sampled_from(["rbf", "poly", "linear"]),
    chained=st.booleans(),
)
def test_it_follows_the_equations(seed, rows, k, name, chained):
    rng = np.random.default_rng(seed)
    values, anomalous = rng.normal(size=(rows, 3)), np.arange(rows) % 3 == 0
    labels = Labels(anomalous, rng.uniform(0.1, 0.9, rows)) if chained else Labels(anomalous)
    expected = list(by_the_equations(Kernel(name, 1.5), values, labels, k))
    assert normality(KernelLof(kernel=name, sigma=1.5, k=k), values, labels) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_all_copies_of_a_row_are_in_its_group(kernel):
    values = np.repeat(np.random.default_rng(0).normal(size=(3, 40)), 20, axis=0)
    anomalous = np.isin(np.arange(60), [0, 1, 2, 3, 4, 20])
    expected = np.repeat([0.75, 0.95, 1], 20)
    assert normality(KernelLof(kernel=kernel), values, Labels(anomalous)) == pytest.approx(expected)


def test_remote_rows_keep_a_small_group_where_the_kernel_rounds_to_zero():
    values = np.append(np.linspace(0, 1, 200), [1000, 1100, 1200, 1300, 1400])[:, None]
    assert normality(KernelLof(k=3), values, Labels(values[:, 0] > 1))[200:].max() == 0


def test_a_subset_speaks_for_all_rows():
    rng = np.random.default_rng(0)
    truth = np.arange(3000) < 300
    values = rng.normal(size=(3000, 2)) + 20 * truth[:, None]
    labels = Labels(truth | (rng.random(3000) < 0.1))
    shares = normality(KernelLof(max_rows=300), values, labels)
    assert shares[truth].max() == 0
    assert shares[~truth].mean() == pytest.approx(0.9, abs=0.03)


def test_the_kernel_can_be_cross_validated():
    values = np.random.default_rng(0).normal(size=(120, 2))
    labels = Labels(values[:, 0] > 0.5)
    assert (
        normality(KernelLof(kernel="poly", degree="cv"), values, labels)[labels.anomalous].mean()
        < 0.3
    )


def test_without_anomalies_the_labels_stand():
    labels = Labels(np.zeros(5))
    assert KernelLof().fit(Features(np.eye(5)), labels, Context()) is labels
