"""Write the example's two tables: `python generate.py [FOLDER]`.

The data is synthetic. It imitates newborn screening, describes no real child, and is no guide to
medicine. Only `random.random` is drawn from, since Python promises its sequence for a seed.
"""

import csv
import math
import random
import sys
from pathlib import Path
from statistics import NormalDist

SEED = 2011
LAST_YEAR, THIS_WEEK = 3_000, 250
KNOWN_CASES = ["hypothyroidism", "MCADD"] * 4
# The row of last-year.csv in which a healthy baby has the wrong label.
MISLABELLED = 1_500

# By row of this-week.csv: the baby that it starts from, and what is planted in it.
PLANTED = {
    # Two diseases, like the known cases.
    23: ("maternity", {"TSH": 143.0, "T4": 14}),
    88: ("maternity", {"C8": 1.35, "C10": 0.41}),
    # A disease with no known case.
    131: ("home", {"phenylalanine": 1140}),
    # A typing error: one digit too many.
    164: ("maternity", {"weight_g": 34500}),
    # An impossible combination of values that are each common.
    207: ("intensive care", {"place": "home"}),
}


class Babies:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed).random

    def pick(self, shares: dict[str, float]) -> str:
        left = self.chance()
        for choice, share in shares.items():
            if (left := left - share) < 0:
                return choice
        return choice

    def near(self, usual: float, spread: float) -> float:
        """A log-normal value: positive, with a longer tail above."""
        return usual * math.exp(NormalDist(0, spread).inv_cdf(self.chance()))

    def healthy(self, place: str | None = None) -> dict[str, object]:
        place = place or self.pick({"maternity": 0.72, "home": 0.18, "intensive care": 0.1})
        early = place == "intensive care"
        weeks = round(self.near(32, 0.04) if early else self.near(39.5, 0.025))
        carnitine = self.near(1, 0.25)
        return {
            "place": place,
            "taken_by": "midwife" if place == "home" else "nurse",
            "bed": "incubator" if early else "cot",
            "feeding": "tube" if early else self.pick({"breast": 0.7, "formula": 0.28, "": 0.02}),
            "weeks": weeks,
            "weight_g": int(round(self.near(3450 * (weeks / 39.5) ** 3, 0.08), -1)),
            "TSH": round(self.near(2.4, 0.4), 1),
            "T4": round(self.near(105 if early else 175, 0.12)) if self.chance() > 0.02 else "",
            "phenylalanine": round(self.near(58, 0.15)),
            "C8": round(0.07 * carnitine, 2),
            "C10": round(0.09 * carnitine * self.near(1, 0.05), 2),
        }

    def ill(self, diagnosis: str) -> dict[str, object]:
        if diagnosis == "MCADD":
            signs = {"C8": round(self.near(1.1, 0.2), 2), "C10": round(self.near(0.32, 0.15), 2)}
        else:
            signs = {"TSH": round(self.near(110, 0.2), 1), "T4": round(self.near(25, 0.3))}
        return self.healthy() | signs | {"diagnosis": diagnosis}


def write(path: Path, rows: list[dict[str, object]], first_card: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["sample_id", *rows[0]], lineterminator="\n")
        writer.writeheader()
        writer.writerows(
            {"sample_id": f"NB-{n:05}"} | row for n, row in enumerate(rows, first_card)
        )


def main(folder: Path) -> None:
    babies = Babies(SEED)
    last_year = [babies.healthy() | {"diagnosis": "healthy"} for _ in range(LAST_YEAR)]
    for number, diagnosis in enumerate(KNOWN_CASES):
        last_year[170 + 361 * number] = babies.ill(diagnosis)
    last_year[MISLABELLED - 1]["diagnosis"] = "MCADD"
    this_week = [babies.healthy() for _ in range(THIS_WEEK)]
    for row, (place, planted) in PLANTED.items():
        this_week[row - 1] = babies.healthy(place) | planted
    write(folder / "last-year.csv", last_year, 1)
    write(folder / "this-week.csv", this_week, LAST_YEAR + 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
