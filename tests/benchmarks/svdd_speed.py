"""`svdd` beside scikit-learn's OneClassSVM, fitting 20,000 rows and scoring 20,000 others.

Both get the same standardised rows, RBF kernel and nu. libsvm stops when no two gradients differ by
1e-3, with multipliers that sum to nu n; in our units that is 2e-3 / (nu n), which is what we ask
for, times a spread below 1. Each figure is OneClassSVM's time over ours, from medians of three
runs. "One thread" times the boundary alone. "Whole" times `oddone.fit` without cross-fitting (which
also scores the training rows) and `model.score`, on all cores. OneClassSVM can use only one.
"""

from statistics import median
from time import perf_counter

import numpy as np
from quality_sets import adbench_set
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.preprocessing import scale
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_limits

import oddone
from oddone.contracts import Context, Features, Labels
from oddone_svdd._learners import Svdd

SETS = ("10_cover", "32_shuttle", "8_celeba")
ROWS = 20_000
NU = 0.2
RUNS = 3


def timed(function, *arguments):
    seconds = []
    for _ in range(RUNS):
        start = perf_counter()
        result = function(*arguments)
        seconds.append(perf_counter() - start)
    return result, median(seconds)


def compare(train, test):
    sigma = float(np.median(pdist(train[:1000]))) / 2
    options = {"sigma": sigma, "nu": NU, "tolerance": 2e-3 / (NU * ROWS), "max_rows": ROWS}
    recipe = {
        "encode": {"scale": "none"},
        "boundary": {"use": "svdd", **options},
        "calibrate": {"folds": 0},
    }
    oddone.fit(train[:200], recipe)

    peer, peer_fit = timed(OneClassSVM(nu=NU, gamma=0.5 / sigma**2).fit, train)
    peer_scores, peer_score = timed(peer.decision_function, test)
    with threadpool_limits(1):
        sphere, fit = timed(Svdd(**options).fit, Features(train), Labels(np.zeros(ROWS)), Context())
        scores, score = timed(sphere.distances, Features(test))
    model, whole_fit = timed(oddone.fit, train, recipe)
    _, whole_score = timed(model.score, test)
    return {
        "fit, one thread": peer_fit / fit,
        "score, one thread": peer_score / score,
        "fit, whole": peer_fit / whole_fit,
        "score, whole": peer_score / whole_score,
        "rank correlation": f"{spearmanr(scores, -peer_scores).statistic:.6f}",
    }


def run():
    gaussian = np.random.default_rng(0).normal(size=(2, ROWS, 40))
    rows = [{"set": "Gaussian", "columns": 40, **compare(*gaussian)}]
    for name in SETS:
        values = scale(adbench_set(name)[0].sample(2 * ROWS, random_state=0).to_numpy())
        rows.append({"set": name, "columns": values.shape[1], **compare(*np.split(values, 2))})
    return rows
