"""How time and memory grow with ten times the columns, the items in a basket, or the rows.

Each size runs as a process of its own, which gives the peak. Seconds are taken within it, after a
small run has loaded the compiled code. Columns are Gaussian; the model is fitted on 300 rows, and
one row in which a cell is far out is explained, and reported among 20 others. Baskets are 300
random draws from five times as many items. The mixed table is adult.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _timing import process, seconds

import oddone
from shared_data import SHARED

TESTS = str(Path(__file__).parents[1])
RUN = f"import sys; sys.path[:0] = {[TESTS, TESTS + '/benchmarks']!r}; import growth; growth.main()"


def columns(size, folder):
    rng = np.random.default_rng(0)
    model, rows = oddone.fit(rng.normal(size=(300, size))), rng.normal(size=(21, size))
    rows[0, 7] = 1000
    return {
        "explain": seconds(model.explain, rows[:1], runs=1),
        "report": seconds(model.report, rows, folder / "report.html", runs=1),
    }


def items(size, folder):
    rng = np.random.default_rng(0)
    baskets = [rng.choice(5 * size, size - rng.integers(10), False).tolist() for _ in range(300)]
    return {"fit": seconds(oddone.fit, baskets, runs=1)}


def rows(size, folder):
    frame = pd.read_csv(SHARED / "data" / "tables" / "adult.csv").sample(size, random_state=0)
    return {"fit oc3": seconds(oddone.fit, frame, "oc3", runs=1)}


SIZES = {"columns": (20, 500), "items": (12, 120), "rows": (100, 3000)}


def main():
    name, size = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        globals()[name](SIZES[name][0], Path(folder))
        print(json.dumps(globals()[name](int(size), Path(folder))))


def run():
    table = []
    for name, (_, size) in SIZES.items():
        (_, _, small), (_, peak, large) = (process(RUN, name, n) for n in (size, 10 * size))
        for work, before in json.loads(small).items():
            after = json.loads(large)[work]
            figures = {"seconds": after, "growth": after / before, "peak MB": peak}
            table.append({"work": work, "size": f"{10 * size:,} {name}", **figures})
    return table
