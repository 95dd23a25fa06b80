"""Drift warnings, the threshold fdr, learning from verdicts, and repeats, on real tables."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import quality_sets as sets

import oddone

BUSINESS = sets.DATA / "business"
LATE_MINUTES = 120


def drift():
    """Half of adult.csv trains, and batches of 1,000 rows are drawn from the rest."""
    adult = pd.read_csv(sets.DATA / "tables" / "adult.csv").sample(frac=1, random_state=0)
    train, rest = adult[: len(adult) // 2], adult[len(adult) // 2 :]
    model = oddone.fit(train)
    batches = [rest.sample(1000, random_state=seed) for seed in range(40)]
    yield (
        "Of 40 unchanged batches, warned",
        sum(any(model.score_to(b, None).warnings) for b in batches),
    )
    changes, batch = [], batches[0]
    for name, role in model.columns.items():
        cells = batch[name]
        changes.append((name, cells.mask(np.arange(1000) % 5 == 0)))
        if role == "number":
            changes.append((name, cells * 1000))
        elif role == "category":
            changes.append((name, cells.replace(cells.mode()[0], "renamed")))
    named = [
        model.drift(batch.assign(**{name: cells})).query("drifted").index.tolist() == [name]
        for name, cells in changes
    ]
    yield f"Of {len(named)} changes to one column, it alone is named", sum(named)
    weather = pd.read_csv(BUSINESS / "weather-2013.csv.gz")
    july = oddone.fit(weather.query("month <= 3")).drift(weather.query("month == 7"))
    yield "Weather in July, worst first", ", ".join(july.query("drifted").index)


def fdr():
    """ADBench's shuttle, in five fits on 10,000 normal rows. A batch has 1,000 other rows."""
    table, odd = sets.adbench_set("32_shuttle")
    dirty, clean = [], []
    for fit in range(5):
        normal = table[~odd].sample(frac=1, random_state=fit)
        model = oddone.fit(normal[:10_000]).with_threshold("fdr", rate=0.1)
        for seed, (flags, count) in product(range(50), [(dirty, 30), (clean, 0)]):
            drawn = normal[10_000:].sample(1000 - count, random_state=seed)
            batch = pd.concat([table[odd].sample(count, random_state=seed), drawn])
            flags.append(model.score(batch)["anomaly"].to_numpy())
    yield "fdr: false alarms, %", 100 * np.mean([f[30:].sum() / max(f.sum(), 1) for f in dirty])
    yield "fdr: anomalies found, %", 100 * np.mean([f[:30].mean() for f in dirty])
    calm = 100 * np.mean(~np.any(clean, axis=1).reshape(5, -1), axis=1)
    yield "fdr: clean batches with no alarm, %", calm.mean()
    yield "fdr: the same, in the worst fit", calm.min()


def is_late(flights):
    return (flights[["dep_delay", "arr_delay"]] > LATE_MINUTES).any(axis=1).to_numpy()


def review():
    """Alarms on flights over two hours late are confirmed, and the others dismissed."""
    train, following = (BUSINESS / f"flights-{part}.csv.gz" for part in ("train", "next"))
    before = oddone.fit(train)
    with tempfile.TemporaryDirectory() as folder:
        before.score_to(following, None, flagged=(path := Path(folder, "flagged.csv")))
        alarms = pd.read_csv(path, keep_default_na=False, na_values=[""])
        late = is_late(alarms)
        alarms.assign(verdict=np.where(late, "anomaly", "normal")).to_csv(path, index=False)
        after = oddone.fit(train, reviewed=path)
    again = after.score(following)["anomaly"].to_numpy()[alarms["row"] - 1]
    yield f"Of {late.sum()} confirmed, flagged again, %", 100 * again[late].mean()
    yield f"Of {(~late).sum()} dismissed, flagged again, %", 100 * again[~late].mean()
    month = pd.read_csv(following)["month"].max() + 1
    later = pd.read_csv(BUSINESS / "flights-2013.csv.gz").query(f"month == {month}")
    for name, model in (("before", before), ("after", after)):
        flags = model.score(later)["anomaly"].to_numpy()
        yield f"Unwanted alarms a month later, {name}", int((flags & ~is_late(later)).sum())


def repeats():
    path = BUSINESS / "payments-next.csv.gz"
    exact = pd.read_csv(path, dtype=str).duplicated()
    found = oddone.scan(path, duplicates="all")["duplicate_of"].sort_index().notna()
    yield f"Of {exact.sum():,} exact repeats, found", int((found & exact).sum())
    yield "Other rows called repeats", int((found & ~exact).sum())


def run() -> list[dict]:
    parts = (drift, fdr, review, repeats)
    return [{"what": what, "measured": figure} for part in parts for what, figure in part()]
