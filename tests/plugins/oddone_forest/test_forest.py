import numpy as np
import pytest
from attrs import evolve
from sklearn.metrics import roc_auc_score

from oddone.contracts import Context, Features, Labels
from oddone_forest._forest import _FLOOR, Forest, _singles


def corner(rows, seed):
    """The anomalies lie within the range of the normal rows, among four columns of noise."""
    values = np.random.default_rng(seed).uniform(size=(rows, 6))
    return values, (values[:, 0] > 0.65) & (values[:, 1] > 0.65)


def fit(values, anomalous, **options):
    return Forest(**options).fit(Features(values), Labels(anomalous), Context())


def shrunk_chance(tree, row):
    path = tree.decision_path(row[None]).indices
    means, sizes = tree.value[path].ravel(), tree.weighted_n_node_samples[path]
    return means[0] + (np.diff(means) / (1 + Forest().shrinkage / sizes[:-1])).sum()


def test_the_stored_nodes_score_as_scikit_learns_trees_do(monkeypatch):
    grown, grow = [], Forest._grow

    def keeping(*arguments, **options):
        grown.append(grow(*arguments, **options))
        return grown[-1]

    monkeypatch.setattr(Forest, "_grow", keeping)
    values, anomalous = corner(300, 0)
    trees, rows = fit(values, anomalous, trees=6), corner(40, 1)[0] * 0.9 + 0.05
    chances = [[shrunk_chance(t, row) for t in grown] for row in _singles(rows, trees.centre)]
    expected = np.log(np.mean(chances, axis=1) + _FLOOR * anomalous.mean())
    assert trees.distances(Features(rows)) == pytest.approx(expected)


def test_it_learns_from_labels_of_which_a_fifth_are_wrong():
    (values, anomalous), (rows, truth) = corner(800, 0), corner(500, 1)
    trees = fit(values, anomalous ^ (np.arange(800) % 5 == 0))
    assert roc_auc_score(truth, trees.distances(Features(rows))) > 0.95


def test_large_unscaled_numbers_keep_their_differences():
    (values, anomalous), (rows, truth) = corner(400, 0), corner(200, 1)
    trees = fit(values + 1e9, anomalous, trees=20)
    assert roc_auc_score(truth, trees.distances(Features(rows + 1e9))) > 0.95


def test_it_learns_the_memberships_in_place_of_the_labels():
    (values, anomalous), (rows, truth) = corner(400, 0), corner(200, 1)
    labels = Labels(np.arange(400) < 40, ~anomalous)
    trees = Forest(trees=20).fit(Features(values), labels, Context())
    assert roc_auc_score(truth, trees.distances(Features(rows))) > 0.95


@pytest.mark.parametrize(
    ("name", "value"), [("rights", 0), ("rights", 10**6), ("features", 6), ("roots", -1)]
)
def test_nodes_that_would_lead_the_walk_astray_are_refused(name, value):
    trees = fit(*corner(200, 0), trees=2)
    damaged = getattr(trees, name).copy()
    damaged[0] = value
    with pytest.raises(ValueError, match="do not form trees"):
        evolve(trees, **{name: damaged})
