"""`auto` on four business tables, beside a pandas z-score of the logarithm within the group.

Each is fitted on its training months with no options and scores the next month, in which a few
numbers were raised to a multiple of their group's maximum. All figures are percentages.

- AUC: the planted rows against all the others.
- named: the planted rows whose reason begins with the planted column.
- found: the planted rows that score above 99% of the others; told nothing, told the column and
  the side (focus), and told the group too (within). The pandas rule is told all three.
- flagged: the ordinary rows flagged at the 1% setting; in the next month, and in a random half of
  both files' ordinary rows that keeps groups and copies whole.
- late: of the flagged flights over two hours late, those whose reason begins with a delay or time.

Two last lines give the seconds and peak memory of large fits, each in a fresh process.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _timing import process
from sklearn.metrics import roc_auc_score

import oddone
from oddone.contracts import Monitor
from shared_data import SHARED

DATA = SHARED / "data" / "business"
PLANTED = {
    "cards": ("AMOUNT", "MERCHNUM"),
    "payments": ("Amount", "VendorNum"),
    "retail": ("UnitPrice", "StockCode"),
    "flights": ("air_time", "dest"),
}
# The pandas rule passes smaller groups, and takes no deviation as less than this.
RULE_ROWS, RULE_DEVIATION = 5, 0.1
FIT = "import oddone, sys; oddone.fit(sys.argv[1], jobs=1)"


def pandas_rule(train, later, number, group):
    def logs(frame):
        return np.log(pd.to_numeric(frame[number]).clip(lower=0.01))

    usual = logs(train).groupby(train[group]).agg(["count", "mean", "std"])
    usual = usual[usual["count"] >= RULE_ROWS].reindex(later[group]).set_index(later.index)
    return ((logs(later) - usual["mean"]) / usual["std"].clip(lower=RULE_DEVIATION)).fillna(0)


def found(scores, planted):
    return (scores[planted] > np.quantile(scores[~planted], 0.99)).mean()


def flagged_at_random(rows, roles, folder):
    keys = [name for name, role in roles.items() if role == "group"] or list(rows)
    units = rows.groupby(keys, dropna=False).ngroup().to_numpy()
    rng = np.random.default_rng(0)
    first = (rng.random(units.max() + 1) < 0.5)[units]
    # Shuffled by unit, so that the rows follow no date and the lines of a group stay together.
    order = np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")
    rows, first = rows.iloc[order], first[order]
    rows[first].to_csv(folder / "first.csv", index=False)
    rows[~first].to_csv(folder / "second.csv", index=False)
    return oddone.fit(folder / "first.csv").score(folder / "second.csv")["anomaly"].mean()


def late_flights(later, scored):
    late = later[["dep_delay", "arr_delay"]].apply(pd.to_numeric).max(axis=1) > 120
    reasons = scored["reason"][late & scored["anomaly"]]
    return reasons.str.match(r"\w*(delay|time|hour|minute)").mean()


def measure(name, folder):
    number, group = PLANTED[name]
    paths = [DATA / f"{name}-{part}.csv.gz" for part in ("train", "next")]
    train, later = (pd.read_csv(path, dtype=str) for path in paths)
    places = np.loadtxt(DATA / f"{name}-next.planted", dtype=int)
    planted = np.isin(later.index + 1, places)

    def told(**focus):
        model = oddone.fit(paths[0], focus=number, side="high", **focus)
        return found(model.score(paths[1])["score"], planted)

    model = oddone.fit(paths[0])
    scored, rule = model.score(paths[1], reasons=True), pandas_rule(train, later, number, group)
    reasons = [one.reason for one in model.explain(paths[1], rows=places.tolist())]
    ordinary = pd.concat([train, later[~planted]])
    return {
        "AUC": roc_auc_score(planted, scored["score"]),
        "AUC, pandas": roc_auc_score(planted, rule),
        "named": np.mean([reason.startswith(f"{number} ") for reason in reasons]),
        "found": found(scored["score"], planted),
        "found, focus": told(),
        "found, within": told(within=group),
        "found, pandas": found(rule, planted),
        "flagged, next": scored["anomaly"][~planted].mean(),
        "flagged, random": flagged_at_random(ordinary, model.columns, folder),
        "late": late_flights(later, scored) if name == "flights" else np.nan,
    }


def large_fits(folder):
    rng = np.random.default_rng(0)
    vendors = rng.permutation(np.arange(200_000) % 50_000)
    amounts = np.exp(rng.normal(5, 1.5, 50_000)[vendors] + rng.normal(0, 0.3, len(vendors)))
    tables = {
        "50,000 levels in 200,000 rows": pd.DataFrame(
            {"vendor": [f"V{vendor}" for vendor in vendors], "amount": amounts.round(2)}
        ),
        "300,000 flights": pd.read_csv(DATA / "flights-2013.csv.gz", dtype=str, nrows=300_000),
    }
    for name, table in tables.items():
        table.to_csv(folder / "large.csv", index=False)
        seconds, megabytes, _ = process(FIT, folder / "large.csv")
        yield {"table": name, "fit, s": round(seconds, 1), "peak, MB": round(megabytes)}


def run():
    with tempfile.TemporaryDirectory() as folder, oddone.using(Monitor()):
        table = pd.DataFrame({name: measure(name, Path(folder)) for name in PLANTED}).T
        table.loc["mean"] = table.mean()
        lines = [
            {"table": name} | (100 * line).round(1).dropna().to_dict()
            for name, line in table.iterrows()
        ]
        return [*lines, *large_fits(Path(folder))]
