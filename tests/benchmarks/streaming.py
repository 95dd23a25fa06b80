"""Scoring a large CSV file with an oc3 model, beside pandas reading it and writing the scores.

The file repeats unseen normal rows of a table, drawn at random. Pandas writes the same five columns
or, in the second ratio, the score alone. Both sides run as fresh processes, start-up included.
Seconds are a median of three; the ten-million-row file is scored once.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import oddone
from shared_data import SHARED

MILLION = 1_000_000
TABLES = {"mushroom": ("class", "edible"), "adult": ("income", "<=50K")}
ODDONE = "from oddone._cli import main; main(standalone_mode=False)"
PANDAS = """
import numpy as np, pandas as pd, sys
n = len(pd.read_csv(sys.argv[1]))
scores = np.random.default_rng(0).random((2, n))
table = {"row": np.arange(1, n + 1), "score": scores[0], "p_value": scores[1], "anomaly": False}
pd.DataFrame(table).assign(reason="").to_csv(sys.argv[2], index=False, columns=sys.argv[3:] or None)
"""
# The kernel's own high-water mark, which, unlike ru_maxrss, owes nothing to the parent.
PEAK = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def timed(code, *arguments):
    """Wall seconds, peak megabytes and the output of one process."""
    start = time.perf_counter()
    command = [sys.executable, "-c", code + PEAK, *map(str, arguments)]
    output, _, peak = subprocess.check_output(command, text=True).strip().rpartition("\n")
    return time.perf_counter() - start, int(peak) / 1000, output


def measure(name, folder):
    label, normal = TABLES[name]
    frame = pd.read_csv(SHARED / "data" / "tables" / f"{name}.csv")
    frame = frame[frame.pop(label) == normal].sample(frac=1, random_state=0)
    model, data, out = folder / "m.oddone", folder / "in.csv", folder / "out.csv"
    oddone.fit(frame[: len(frame) // 2], "oc3").save(model)
    unseen = frame[len(frame) // 2 :].sample(MILLION, replace=True, random_state=0)
    unseen.to_csv(data, index=False)
    score = (ODDONE, "score", model, data, "-o", out, "--json")
    sides = (score, (PANDAS, data, out), (PANDAS, data, out, "score"))
    runs = [[timed(*side) for side in sides] for _ in range(3)]
    ours, theirs, bare = (statistics.median(run[side][0] for run in runs) for side in range(3))
    body = data.read_bytes().partition(b"\n")[2]
    with data.open("ab") as file:
        file.writelines([body] * 9)
    return {
        "table": name,
        "flagged of a million": json.loads(runs[0][0][2])["flagged"],
        "oddone, s": ours,
        "pandas, s": theirs,
        "ratio": ours / theirs,
        "ratio, score alone": ours / bare,
        "MB, one million": runs[0][0][1],
        "MB, ten million": timed(*score)[1],
    }


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [measure(name, Path(folder)) for name in TABLES]
