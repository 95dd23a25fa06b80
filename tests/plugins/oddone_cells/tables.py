"""Seeded business tables, and frames as the view `Table`."""

import numpy as np
import pandas as pd

from oddone.contracts import Context, Table, TableColumn
from oddone_cells._cells import Cells


def column(name, values):
    if values.dtype.kind == "M":
        days = (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return TableColumn(name, "date", days, cycles=("weekday", "hour"))
    if values.dtype.kind in "fi":
        return TableColumn(name, "number", values)
    places, categories = pd.factorize(values)
    return TableColumn(name, "category", np.where(places < 0, np.nan, places), tuple(categories))


def table(frame, after=None, **fields):
    """With `after`, the categories of that training frame keep their places."""
    whole = frame if after is None else pd.concat([after, frame], ignore_index=True)
    columns = [column(name, values) for name, values in whole.items()]
    start = len(whole) - len(frame)
    return Table(
        tuple(
            TableColumn(c.name, c.role, c.values[start:], c.categories, "", c.cycles)
            for c in columns
        ),
        **fields,
    )


class Fitted:
    """A code that takes and gives frames."""

    def __init__(self, train, **fields):
        self.train, self.code = train, Cells().fit(table(train, **fields), Context())

    def bits(self, frame):
        return self.code.bits(table(frame, self.train))

    def shares(self, frame):
        return pd.DataFrame(self.code.shares(table(frame, self.train)), columns=frame.columns)

    def verdicts(self, frame, name):
        values = getattr(self.code.judge_cells(table(frame, self.train)), name)
        return pd.DataFrame(values, columns=frame.columns)


def payments(rows=4000, vendors=100, seed=0):
    """Each vendor has its town and its usual amount, and each town its region."""
    rng, usual = np.random.default_rng(seed), np.random.default_rng(99).normal(5, 1.5, vendors)
    vendor = rng.integers(vendors, size=rows)
    towns = np.array([f"{a}{b}" for a in ("north", "west", "up", "old") for b in ENDINGS])
    return pd.DataFrame(
        {
            "vendor": [f"V{number}" for number in vendor],
            "town": towns[vendor % len(towns)],
            "region": np.array(["hills", "coast", "plain", "lakes", "moors"])[vendor % 5],
            "clerk": rng.choice(["ann", "bob", "eve"], rows),
            "amount": np.exp(usual[vendor] + rng.normal(0, 0.2, rows)).round(2),
        }
    )


ENDINGS = ("bury", "field", "haven", "minster", "wick")
