"""Peak memory of the kernel and neighbour recipes on 100,000 rows by 50 columns.

Each recipe is fitted with its defaults, calibration included, in a process of its own, on seeded
Gaussian rows of which 1% are shifted and labelled anomalous. The last line lifts `max_rows`, so
that the solver sees every row, and skips cross-fitting. The peer is the kernel matrix that none
builds.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

ROWS, COLUMNS = 100_000, 50
TRIALS = (
    *((name, {}) for name in ("svdd", "nndd", "cs-svdd", "ls-svdd", "cuckoo-lof-svdd")),
    ("svdd", {"boundary.max_rows": ROWS, "calibrate.folds": 0}),
)


def peak_bytes(recipe, settings):
    import oddone

    values = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    anomalous = np.arange(ROWS) % 100 == 0
    values[anomalous] += 1
    oddone.fit(values, recipe, labels=anomalous, settings=settings)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def run() -> list[dict]:
    rows = []
    for recipe, settings in TRIALS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_bytes, recipe, settings).result()
        rows.append(
            {
                "recipe": recipe + ", all rows" * bool(settings),
                "peak GB": round(peak / 1e9, 2),
                "kernel matrix GB": 8 * ROWS**2 / 1e9,
            }
        )
    return rows
