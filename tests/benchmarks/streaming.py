"""Scoring a large CSV file with `auto`, beside pandas and pyarrow reading and writing its rows.

The model is fitted on 30,000 rows of flights-2013, drawn at random, and scores 300,000 others, with
reasons and drift. All three sides run as fresh processes, in turn, and each time is a median of
three. For the second peak, the file is repeated ten times over and scored once.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _timing import ODDONE, process

import oddone
from shared_data import SHARED

FITTED, SCORED = 30_000, 300_000
PANDAS = "import sys, pandas as pd; pd.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
ARROW = "import sys; from pyarrow import csv; csv.write_csv(csv.read_csv(sys.argv[1]), sys.argv[2])"


def measure(folder):
    path = SHARED / "data" / "business" / "flights-2013.csv.gz"
    flights = pd.read_csv(path, dtype=str, keep_default_na=False).sample(frac=1, random_state=0)
    train, model, data, out = (folder / name for name in ("a.csv", "m", "b.csv", "out.csv"))
    flights[:FITTED].sort_index().to_csv(train, index=False)
    flights[FITTED:][:SCORED].sort_index().to_csv(data, index=False)
    oddone.fit(train, out=model).score_to(train, None)
    score = (ODDONE, "score", model, data, "-o", out, "--json")
    runs = [
        [process(*side) for side in (score, (PANDAS, data, out), (ARROW, data, out))]
        for _ in range(3)
    ]
    ours, pandas, arrow = np.median([[side[0] for side in run] for run in runs], axis=0)
    body = data.read_bytes().partition(b"\n")[2]
    with data.open("ab") as file:
        file.writelines([body] * 9)
    return {
        "flagged": json.loads(runs[0][0][2])["flagged"],
        "seconds": ours,
        "times pandas": ours / pandas,
        "times pyarrow": ours / arrow,
        "peak MB": runs[0][0][1],
        "at ten times the rows": process(*score)[1],
    }


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [measure(Path(folder))]
