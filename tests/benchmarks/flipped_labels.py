"""Mean AUC of the SVDD family and nndd on ADBench as training labels are flipped.

On each set with 200 normal rows and 40 anomalies or more, half of the normal rows (at most 400) and
a tenth as many anomalies train. A share of each training class is flipped; test labels stay true.
The figures are means over the sets and two splits. The peer is a random forest on the same
labels.
"""

import logging

import numpy as np
from quality_sets import adbench, has_labels_to_spare, imperfect_labels
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import oddone

FLIPPED = (0.0, 0.1, 0.2, 0.3)
SEEDS = 2
NAMED = "svdd cs-svdd ls-svdd cbs-svdd lbs-svdd cuckoo-svdd cuckoo-bi-svdd cuckoo-lof-svdd nndd"
RECIPES = {
    **{name: (name, {}) for name in NAMED.split()},
    "ls-svdd, margin": ("ls-svdd", {"boundary.margin": True}),
    "ls-svdd, sigma by cv": ("ls-svdd", {"boundary.sigma": "cv"}),
    "nndd, kernel-lof": ("nndd", {"membership.use": "kernel-lof"}),
}


def scores(split, seed):
    for name, (recipe, settings) in RECIPES.items():
        settings = {**settings, "calibrate.folds": 0}
        model = oddone.fit(
            split.train, recipe, labels=split.labels, settings=settings, seed=seed, jobs=1
        )
        yield name, model.score(split.test)["score"]
    forest = RandomForestClassifier(100, min_samples_leaf=5, random_state=seed)
    yield "random forest", forest.fit(split.train, split.labels).predict_proba(split.test)[:, 1]


def run() -> list[dict]:
    logging.getLogger("oddone").setLevel(logging.ERROR)
    aucs = {}
    for _, table, anomalous in adbench():
        for flipped in FLIPPED if has_labels_to_spare(anomalous) else ():
            for seed in range(SEEDS):
                split = imperfect_labels(table, anomalous, flipped, seed)
                for name, values in scores(split, seed):
                    column = aucs.setdefault(name, {}).setdefault(f"{flipped:.0%}", [])
                    column.append(100 * roc_auc_score(split.truth, values))
    return [
        {"method": name, **{share: round(np.mean(auc), 1) for share, auc in columns.items()}}
        for name, columns in aucs.items()
    ]
