"""Writes orders-2024.csv and orders-2025.csv: a synthetic purchasing process, one event a line."""

from pathlib import Path

import numpy as np
import pandas as pd


def case(rng):
    events = ["Create PO", *["Change PO"] * rng.choice(3, p=[0.7, 0.2, 0.1]), "Approve PO"]
    return [*events, *rng.permutation(["Receive goods", "Receive invoice"]).tolist(), "Pay"]


def write(folder, year, cases, rng):
    lines = []
    for number, events in enumerate(cases, 1):
        start = pd.Timestamp(year, 1, 6, 9) + pd.Timedelta(hours=17 * number)
        times = start + pd.to_timedelta(np.cumsum(rng.integers(1, 60, len(events))), "h")
        lines += [
            (f"PO-{year % 100}{number:03}", *line) for line in zip(events, times, strict=True)
        ]
    log = pd.DataFrame(lines, columns=["order", "activity", "time"]).sort_values(
        "time", kind="stable"
    )
    log.to_csv(folder / f"orders-{year}.csv", index=False)


def main(folder):
    rng = np.random.default_rng(0)
    write(folder, 2024, [case(rng) for _ in range(300)], rng)
    cases = [case(rng) for _ in range(40)]
    cases[6].remove("Approve PO")
    cases[17].append("Pay")
    cases[28].insert(1, cases[28].pop())
    write(folder, 2025, cases, rng)


if __name__ == "__main__":
    main(Path(__file__).parent)
