"""Fits the default recipe on each public data file, with no options, and scores that file with it.

Files that only describe another are left out: labels, names of items and planted rows.
An archive with its own split is fitted on its training part, and scored on its test part.
"""

import time

import numpy as np

import oddone
from shared_data import SHARED

NOT_DATA = (".items", ".labels", ".md", ".planted")


def outcome(path):
    try:
        scores = oddone.fit(path).score(path)["score"]
    except oddone.InputError as error:
        return 0, f"{path.name}: {error}"
    return len(scores), "" if np.isfinite(scores).all() else f"{path.name}: a score is not finite"


def run():
    table = []
    for folder in sorted(path for path in (SHARED / "data").iterdir() if path.is_dir()):
        start, paths = (
            time.perf_counter(),
            [p for p in sorted(folder.iterdir()) if p.suffix not in NOT_DATA],
        )
        rows, faults = zip(*map(outcome, paths), strict=True)
        figures = {
            "files": len(paths),
            "rows scored": sum(rows),
            "seconds": time.perf_counter() - start,
        }
        table.append({"folder": folder.name, **figures, "failed": "; ".join(filter(None, faults))})
    return table
