"""Smets and Vreeken's Table 2, on its twelve public sets: AUC, with the paper's in brackets.

Each class in turn is normal and all others are anomalies. AUC is averaged over 10 folds, and given
as the mean and deviation over classes. Models train on the normal class alone.

oc3 mines closed itemsets at the minsup of the paper's Table 1; on connect4, where that is too slow,
it takes "auto". The column "default" is oc3 with no options, so with "auto" on every set.

svdd has the polynomial kernel, whose degree (1 to 6) is cross-validated against the training fold's
anomalies; they cost nothing in the fit itself. nndd takes Tax's ratio of Hamming distances, with k
by leave-one-out likelihood. nndd trains on at most 2,000 rows, and svdd on 4,000 with the
anomalies. The last lines are paired t-tests of oc3 against each other column.
"""

from typing import NamedTuple

import numpy as np
from _experiments import UNCALIBRATED, all_cores, entrant, transactions
from scipy.stats import ttest_rel

from oddone._evaluation.contest import contest
from oddone._evaluation.trials import Design, trials_of


class Published(NamedTuple):
    minsup: int
    oc3: float
    svdd: float
    nndd: float


PAPER = {
    "adult": Published(50, 68.63, 72.86, 65.64),
    "anneal": Published(1, 95.58, 93.62, 97.32),
    "breast": Published(1, 87.12, 96.47, 72.77),
    "chess": Published(400, 68.57, 65.62, 82.27),
    "chessKRvK": Published(1, 94.89, 86.46, 80.38),
    "connect4": Published(1, 73.73, 55.14, 62.22),
    "led7": Published(1, 91.45, 93.41, 79.43),
    "mushroom": Published(1, 100.00, 97.69, 99.92),
    "nursery": Published(1, 98.43, 98.68, 84.54),
    "pageBlocks": Published(1, 52.59, 56.79, 51.13),
    "penDigits": Published(10, 98.25, 98.98, 98.32),
    "pima": Published(1, 50.94, 65.32, 50.63),
}
MAX_ROWS = 2_000
COLUMNS = {
    "oc3": ("oc3", {}),
    "default": ("oc3", {}),
    "svdd": (
        "svdd",
        {
            "boundary.kernel": "poly",
            "boundary.degree": "cv",
            "boundary.anomaly_cost": 0.0,
            "boundary.max_rows": 2 * MAX_ROWS,  # Up to half go to the anomalies.
        },
    ),
    "nndd": (
        "nndd",
        {
            "boundary.metric": "hamming",
            "boundary.score": "ratio",
            "boundary.k": "auto",
            "boundary.max_rows": MAX_ROWS,
        },
    ),
    "pack": ("oc3", {"compressor.use": "pack"}),
    "slim": ("oc3", {"compressor.use": "slim"}),
}


def minsup(name):
    return "auto" if name == "connect4" else PAPER[name].minsup


def auc(name, column):
    """The mean and deviation over classes, in percent."""
    data, (recipe, settings) = transactions(name), COLUMNS[column]
    if column == "oc3":
        settings = {"compressor.minsup": minsup(name)}
    design = Design(folds=10, each_class=True, one_class=column != "svdd")
    with all_cores() as context:
        entrants = [entrant(column, recipe, data, UNCALIBRATED | settings)]
        (result,) = contest(entrants, trials_of(data, design, context), context)
    return 100 * result.mean.figures["auc"], 100 * result.sd["auc"]


def footer(means, column):
    """A column's mean over the sets, and a paired t-test of oc3 against it."""
    cells = {"mean": f"{np.mean(means[column]):.1f}"}
    if column != "oc3":
        cells["oc3 less this"] = f"{np.mean(means['oc3']) - np.mean(means[column]):+.1f}"
        cells["p"] = f"{ttest_rel(means['oc3'], means[column]).pvalue:.2f}"
    return cells


def run() -> list[dict]:
    found = {column: {name: auc(name, column) for name in PAPER} for column in COLUMNS}
    ours = {column: [mean for mean, _ in own.values()] for column, own in found.items()}
    paper = dict(zip(Published._fields, zip(*PAPER.values(), strict=True), strict=True))
    lines = {name: {"set": name, "minsup": minsup(name)} for name in PAPER}
    for column, own in found.items():
        cells = {name: f"{mean:.1f} ± {sd:.1f}" for name, (mean, sd) in own.items()}
        cells |= footer(ours, column)
        if column in paper:
            theirs = {name: f"{getattr(row, column):.1f}" for name, row in PAPER.items()}
            theirs |= footer(paper, column)
            cells = {line: f"{cell} ({theirs[line]})" for line, cell in cells.items()}
        for line, cell in cells.items():
            lines.setdefault(line, {"set": line})[column] = cell
    return list(lines.values())
