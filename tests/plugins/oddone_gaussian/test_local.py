import numpy as np
import pytest
from attrs import evolve

from oddone.contracts import Context, Features, Labels
from oddone_gaussian._local import _RIDGE, LocalGaussian


def fit(values, labels=None, **options):
    labels = labels or Labels(np.zeros(len(values), bool))
    return LocalGaussian(**options).fit(Features(values), labels, Context())


@pytest.mark.parametrize("width", [2, 5, 30])
def test_the_score_is_the_mahalanobis_distance_under_the_neighbours_covariance(width):
    rng = np.random.default_rng(width)
    patches, rows = fit(rng.normal(size=(200, width))), rng.normal(size=(20, width))
    points, expected = patches.points / patches.scales, []
    for row in rows / patches.scales:
        near = points[np.argsort(np.linalg.norm(points - row, axis=1))[:10]]
        covariance, gap = np.cov(near.T, bias=True), row - near.mean(axis=0)
        shape = np.eye(width) + 10 * covariance / (_RIDGE * np.trace(covariance))
        expected.append(np.sqrt(gap @ np.linalg.solve(shape, gap)))
    assert patches.distances(Features(rows)) == pytest.approx(expected, abs=1e-5)


def test_a_step_off_a_line_costs_more_than_a_longer_step_along_it():
    line = np.arange(-20.0, 21)[:, None] * [1, 1]
    along, off = fit(line).distances(Features([[0.5, 0.5], [0.3, -0.3]]))
    assert off > 2 * along


@pytest.mark.parametrize("width", [4, 20])
def test_tied_neighbours_are_chosen_alike_in_any_batch(width):
    rng = np.random.default_rng(0)
    values = rng.integers(3, size=(500, width)) / 0.7
    patches, rows = fit(values[:300]), values[300:]
    alone = [patches.distances(Features([row]))[0] for row in rows]
    assert patches.distances(Features(rows)) == pytest.approx(alone, rel=1e-9)


def test_a_heavy_tail_does_not_mute_its_column():
    rng = np.random.default_rng(0)
    values = np.column_stack(
        [rng.normal(size=2000), rng.lognormal(0, 2, 2000), np.arange(2000) < 9]
    )
    plain, heavy, flag = fit(values).scales
    assert plain == pytest.approx(1, abs=0.02)
    assert heavy < 0.7
    assert flag == 1


def test_anomalies_and_doubted_rows_are_no_neighbours():
    values = np.arange(5.0)[:, None]
    patches = fit(values, Labels([0, 0, 0, 1, 1], [1, 0.8, 0.2, 0.9, 0]))
    assert patches.points.ravel().tolist() == [0, 1]


@pytest.mark.parametrize("damage", [{"k": 0}, {"scales": np.ones(3)}, {"scales": np.zeros(2)}])
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(ValueError, match="scales"):
        evolve(fit(np.eye(2)), **damage)


def test_whitening_finds_a_small_step_off_a_tight_link():
    rng = np.random.default_rng(0)
    train, test = (rng.normal(size=(rows, 12)) for rows in (500, 200))
    for values in (train, test):
        values[:, 1] = values[:, 0] + 0.02 * values[:, 1]
    test[:100, 1] += 1
    found = {}
    for whiten in (False, True):
        learner = LocalGaussian(whiten=whiten)
        record = learner.fit(Features(train), Labels(np.zeros(500, bool)), Context())
        scores = record.distances(Features(test))
        found[whiten] = np.mean(scores[:100] > np.quantile(scores[100:], 0.9))
    assert found[True] > max(0.5, 2 * found[False])
