import numpy as np
import pytest
from attrs import evolve
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from sklearn.svm import OneClassSVM

from oddone.contracts import Context, Features, InputError, Labels
from oddone.kernels import Kernel
from oddone_svdd._learners import BiSoftSvdd, CuckooSvdd, SoftSvdd, Svdd
from oddone_svdd._sphere import Sphere

RNG = np.random.default_rng(0)
ANOMALOUS = np.arange(200) < 20
VALUES = RNG.normal(size=(200, 3)) + np.outer(ANOMALOUS, [2.5, 0, 0])
LABELS = Labels(ANOMALOUS, np.where(ANOMALOUS, 0.25, RNG.uniform(0.5, 1, 200)))
PROBES = 2 * RNG.normal(size=(300, 3))


def fit(learner, values=VALUES, labels=LABELS, jobs=1):
    labels = labels or Labels(np.zeros(len(values)))
    return learner.fit(Features(values), labels, Context(jobs=jobs))


def score(sphere, values):
    return sphere.distances(Features(values))


def test_it_ranks_rows_as_a_one_class_svm_does():
    ours = score(fit(Svdd(sigma=1.5, nu=0.1), labels=None), PROBES)
    theirs = OneClassSVM(gamma=0.5 / 1.5**2, nu=0.1).fit(VALUES).decision_function(PROBES)
    assert spearmanr(ours, -theirs).statistic > 0.999


def test_without_anomalies_the_score_is_minus_log_of_the_kernel_sum():
    sphere, probes = fit(Svdd(sigma=1.0), labels=None), np.vstack([PROBES, 1000 * PROBES])
    exponents = -cdist(probes, sphere.vectors, "sqeuclidean") / 2
    expected = -logsumexp(exponents, b=sphere.weights, axis=1)
    assert score(sphere, probes) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("learner", "normal", "anomalous"),
    [
        (Svdd(), 1.0 * ~ANOMALOUS, 1.0 * ANOMALOUS),
        (SoftSvdd(), LABELS.normality * ~ANOMALOUS, 0.75 * ANOMALOUS),
        (CuckooSvdd(sigma="auto"), LABELS.normality * ~ANOMALOUS, 0.75 * ANOMALOUS),
        (BiSoftSvdd(), LABELS.normality, 1 - LABELS.normality),
        (CuckooSvdd(sigma="auto", likelihood="bi"), LABELS.normality, 1 - LABELS.normality),
    ],
)
def test_memberships_bound_the_weights(learner, normal, anomalous):
    sphere = fit(evolve(learner, anomaly_cost=0.25))
    rows = cdist(sphere.vectors, VALUES).argmin(axis=1)
    c1 = 1 / (0.2 * normal.sum())
    assert (sphere.weights - c1 * normal[rows]).max() == pytest.approx(0, abs=1e-12)
    assert (sphere.weights + 0.25 * c1 * anomalous[rows]).min() == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_the_margin_pushes_anomalies_farther_out(kernel):
    def lead(margin):
        squares = fit(Svdd(kernel=kernel, margin=margin)).squared_distances(VALUES)
        return squares[ANOMALOUS].mean() - squares[~ANOMALOUS].mean()

    assert lead(False) < lead(True) == lead(1.0) < lead(2.0)


def test_the_score_rises_with_the_distance_where_the_kernel_sum_is_negative():
    sphere = fit(Svdd(margin=3.0))
    assert (sphere.kernel.matrix(VALUES, sphere.vectors) @ sphere.weights).min() < 0
    order = np.argsort(sphere.squared_distances(VALUES))
    assert (np.diff(score(sphere, VALUES)[order]) >= -1e-9).all()


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("direction", [1, -1])
def test_far_rows_stay_in_order_beyond_the_anomalies_too(kernel, direction):
    sphere = fit(Svdd(kernel=kernel, margin=True))
    scores = score(sphere, np.outer(np.geomspace(15, 1e6, 200), [direction, 0, 0]))
    assert np.isfinite(scores).all()
    assert (np.diff(scores, prepend=score(sphere, VALUES).max()) > 0).all()


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize(
    "values",
    [VALUES, VALUES * 1e-5 + 3, VALUES + np.outer(np.arange(200) % 2, [1e6, 0, 0])],
    ids=["plain", "scores near zero", "two remote clusters"],
)
def test_a_score_does_not_depend_on_its_batch(kernel, values):
    sphere = fit(Svdd(kernel=kernel, sigma=1.0), values)
    alone = [score(sphere, row[None])[0] for row in values]
    assert score(sphere, values) == pytest.approx(alone, rel=1e-9, abs=0)


def test_the_sphere_does_not_depend_on_the_threads():
    values = RNG.normal(size=(4500, 8))
    one, two = (fit(Svdd(nu=0.05), values, None, jobs) for jobs in (1, 2))
    assert np.array_equal(one.weights, two.weights)


def test_three_close_points_lie_inside_their_sphere():
    points = np.array([[1, 2, 3], [1, 2, 3.1], [1, 2, 3.2]])
    sphere = fit(Svdd(nu=0.02, sigma=1.0), points, None)
    radius = sphere.squared_distances(sphere.vectors).min()
    assert (sphere.squared_distances(points) <= radius * (1 + 1e-6)).all()


def test_copies_of_every_row_change_nothing():
    twice = fit(Svdd(sigma=1.0), np.vstack([VALUES, VALUES]), None)
    once = fit(Svdd(sigma=1.0), VALUES, None)
    assert score(twice, PROBES) == pytest.approx(score(once, PROBES), rel=1e-4)


def test_cross_validation_finds_a_sigma_that_sees_a_hole():
    angles = RNG.uniform(0, 2 * np.pi, 200)
    radii = np.where(ANOMALOUS, 3.3, np.resize([2.5, 4.0], 200))
    rings = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])

    def auc(sigma):
        sphere = fit(Svdd(sigma=sigma, anomaly_cost=0), rings, Labels(ANOMALOUS))
        return roc_auc_score(ANOMALOUS, score(sphere, rings[:, ::-1]))

    assert auc("auto") < 0.7 < 0.8 < auc("cv")


def test_cross_validation_finds_the_degree_that_sees_a_product():
    values = RNG.choice([-1.0, 1.0], size=(200, 3))
    odd = values.prod(axis=1) > 0
    assert fit(Svdd(kernel="poly", degree="cv"), values, Labels(odd)).kernel.degree >= 3


@pytest.mark.parametrize("sigma", [2**-4, 0.5, 8.0])
def test_standardised_scores_mean_the_same_for_any_sigma(sigma):
    train, test = np.random.default_rng(0).normal(size=(2, 600, 5))
    sphere = fit(Svdd(sigma=sigma), train, None).standardised(train, np.ones(600))
    assert (score(sphere, test) > 0).mean() == pytest.approx(0.5, abs=0.1)
    assert (score(sphere, test) > 1).mean() == pytest.approx(0.05, abs=0.03)


def test_a_cross_validated_kernel_gives_standardised_scores():
    scores = score(fit(CuckooSvdd(), labels=None), VALUES)
    assert np.median(scores) == pytest.approx(0, abs=0.1)


def test_memberships_that_leave_nothing_normal_are_refused():
    with pytest.raises(InputError, match="no normal row"):
        fit(SoftSvdd(), labels=Labels(ANOMALOUS, np.zeros(200)))


@pytest.mark.parametrize("weights", [np.ones(3) / 3, np.ones(200), np.full(200, np.nan)])
def test_a_damaged_record_is_refused(weights):
    with pytest.raises(ValueError, match="sphere needs"):
        Sphere(Kernel(), VALUES, weights)
