"""Dhiviya and Jayanthi's comparison: five methods and plain SVDD on eight sets, with wrong labels.

The class that the paper's Table I names first is normal. Half of its rows (at most 400) and a tenth
as many anomalies train, with a share of each class's labels flipped; up to 1,500 other normal rows
and 500 anomalies test, with true labels. Each figure is the mean AUC, in percent, of five such
splits, with the recipe's defaults. cuckoo-lof-svdd is the method as the paper's abstract gives it.
Only the cuckoo recipes cross-validate sigma by default, so three rivals also run with it tuned.
"""

import numpy as np
import pandas as pd
import quality_sets
from _experiments import UNCALIBRATED, all_cores, entrant, load

from oddone._evaluation.contest import contest
from oddone._evaluation.trials import Trial

NORMAL = quality_sets.NUMERIC_NORMAL | {"thyroid": [2]}
RECIPES = ("svdd", "cs-svdd", "ls-svdd", "cbs-svdd", "lbs-svdd", "cuckoo-svdd", "cuckoo-lof-svdd")
METHODS = {recipe: (recipe, {}) for recipe in RECIPES} | {
    f"{recipe}, tuned": (recipe, {"boundary.sigma": "cv"}) for recipe in RECIPES[:3]
}
FLIPS = (0.0, 0.1, 0.2, 0.3)
SPLITS = 5


def trial(anomalous, flip, seed):
    places = pd.Series(range(len(anomalous)))
    train, test, truth, labels = quality_sets.imperfect_labels(places, anomalous, flip, seed)
    return Trial(train.to_numpy(), labels, test.to_numpy(), truth, seed, flip)


def aucs(name, methods=METHODS):
    """One line for each method, one column for each share of flipped labels."""
    data = load(f"numeric/{name}.csv", label="class", normal=list(map(str, NORMAL[name])))
    trials = [trial(data.anomalous, flip, seed) for seed in range(SPLITS) for flip in FLIPS]
    entrants = [
        entrant(method, recipe, data, UNCALIBRATED | settings)
        for method, (recipe, settings) in methods.items()
    ]
    with all_cores() as context:
        results = contest(entrants, trials, context)
    return np.reshape([100 * r.mean.figures["auc"] for r in results], (len(methods), len(FLIPS)))


def run() -> list[dict]:
    found = {name: aucs(name) for name in NORMAL}
    found["mean"] = np.mean(list(found.values()), axis=0)
    return [
        {"set": name, "flipped": f"{flip:.0%}", **dict(zip(METHODS, line.round(1), strict=True))}
        for name, table in found.items()
        for flip, line in zip(FLIPS, table.T, strict=True)
    ]
