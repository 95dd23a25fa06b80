import numpy as np
import pytest
from attrs import evolve
from scipy.spatial.distance import cdist

from oddone.contracts import Context, Features, InputError, Labels
from oddone_gaussian._clusters import Gaussian


def fit(values, **options):
    return Gaussian(**options).fit(Features(values), Labels(np.zeros(len(values), bool)), Context())


def test_one_cluster_gives_the_mahalanobis_distance():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 3)) @ [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]] + 7
    rows = rng.normal(7, 2, size=(50, 3))
    inverse = np.linalg.inv(np.cov(values.T, bias=True))
    expected = cdist(rows, [values.mean(axis=0)], "mahalanobis", VI=inverse).ravel()
    assert fit(values, shrinkage=1e-6).distances(Features(rows)) == pytest.approx(expected, 0.005)


def test_clusters_see_the_hole_in_a_ring():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 600)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.05, (600, 2))
    probes = Features(np.vstack([[0, 0], ring[500:]]))
    assert fit(ring[:500]).distances(probes).argmin() == 0
    assert fit(ring[:500], k=16).distances(probes).argmax() == 0


def test_few_rows_get_few_clusters_and_so_keep_their_scale():
    values = np.random.default_rng(0).normal(size=(130, 2))
    assert np.median(fit(values[:30], k=32).distances(Features(values[30:]))) < 3


def test_too_many_features_are_refused():
    with pytest.raises(InputError, match="6,000 features are too many"):
        fit(np.zeros((3, 6000)))


@pytest.mark.parametrize("damage", [{"starts": np.array([1])}, {"means": np.zeros((1, 3))}])
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(ValueError, match="do not fit together"):
        evolve(fit(np.eye(2)), **damage)
