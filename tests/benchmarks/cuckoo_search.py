"""Cuckoo k-means beside scikit-learn's k-means++ restarts, given the same processor time.

Both run on one thread, on standardised data. For each of five seeds the cuckoo search runs with its
defaults, and then k-means++ restarts until it has used at least as much time; its best restart
counts. The ratio is the mean of cuckoo's squared error over the restarts', so below 1 is better.
"""

from time import process_time

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from oddone.contracts import Context
from oddone_cuckoo._generators import CuckooKMeans
from oddone_cuckoo._search import cuckoo_search
from shared_data import SHARED

SETS = ("abalone", "delft_pump_5x3", "diabetes", "segment", "spambase", "waveform")
SEEDS = 5


def squared_error(values, centres):
    return np.square(pairwise_distances_argmin_min(values, centres)[1]).sum()


def contest(values, k, seed):
    defaults = CuckooKMeans()
    start = process_time()
    centres = cuckoo_search(values, k, defaults.nests, defaults.generations, Context(seed))
    budget = process_time() - start

    restarts, state, start = [], np.random.RandomState(seed), process_time()
    while process_time() - start < budget:
        restarts.append(KMeans(k, n_init=1, random_state=state).fit(values))
    best = min(restarts, key=lambda restart: restart.inertia_).cluster_centers_
    return squared_error(values, centres), squared_error(values, best), len(restarts)


def run() -> list[dict]:
    rows = []
    with threadpool_limits(1):
        cuckoo_search(np.eye(3), 2, 2, 1, Context())
        for name in SETS:
            table = pd.read_csv(SHARED / "data" / "numeric" / f"{name}.csv").drop(columns="class")
            values = np.ascontiguousarray(scale(table.to_numpy(float)))
            for k in (10, 30):
                ours, theirs, restarts = np.transpose([contest(values, k, s) for s in range(SEEDS)])
                rows.append(
                    {
                        "set": name,
                        "k": k,
                        "cuckoo error": round(ours.mean(), 1),
                        "k-means++ error": round(theirs.mean(), 1),
                        "restarts": round(restarts.mean()),
                        "ratio": round((ours / theirs).mean(), 4),
                    }
                )
    return rows
