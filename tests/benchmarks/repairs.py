"""How often a repair or a reason names the one cell that was spoiled.

Models are fitted on half of the normal rows. In 300 of the others, one cell is set to another value
of its column (mushroom) or to 50 deviations above its mean. Shares are of the flagged rows.
"""

import numpy as np
import pandas as pd

import oddone
from shared_data import SHARED

ROWS = 300
CASES = (
    ("tables/mushroom.csv", "edible", "oc3"),
    ("numeric/segment.csv", None, "svdd"),
    ("numeric/segment.csv", None, "nndd"),
    ("numeric/diabetes.csv", None, "svdd"),
    ("numeric/diabetes.csv", None, "nndd"),
)


def spoil(frame, rows, rng):
    """The rows with one cell changed in each, and that cell's column and true value."""
    rows, truth = rows.copy(), []
    columns = [column for column in frame if frame[column].nunique() > 1]
    for index in rows.index:
        column = rng.choice(columns)
        values, own = frame[column], rows.at[index, column]
        if values.dtype.kind == "f":
            rows.at[index, column] = values.mean() + 50 * values.std()
        else:
            rows.at[index, column] = rng.choice([v for v in values.unique() if v != own])
        truth.append((column, None if own == "?" else own))
    return rows, truth


def measure(name, normal, recipe):
    rng = np.random.default_rng(0)
    frame = pd.read_csv(SHARED / "data" / name)
    classes = frame.pop("class")
    frame = frame if normal else frame.astype(float)
    own = (frame[classes == normal] if normal else frame).sample(frac=1, random_state=0)
    half = len(own) // 2
    rows, truth = spoil(frame, own[half : half + ROWS], rng)
    model = oddone.fit(own[:half], recipe)
    named, restored, blamed = [], [], []
    for explanation, (column, value) in zip(model.explain(rows), truth, strict=True):
        if explanation.anomaly:
            changes = explanation.repair.changes if explanation.repair else ()
            named.append(column in [change.column for change in changes])
            restored.append((column, value) in [(change.column, change.new) for change in changes])
            blamed.append(explanation.reason.startswith(f"{column} "))
    return {
        "set": name.split("/")[1],
        "recipe": recipe,
        "flagged": len(named),
        "repair names the column, %": 100 * np.mean(named),
        "restores the value, %": 100 * np.mean(restored) if normal else None,
        "reason opens with the column, %": 100 * np.mean(blamed),
    }


def run():
    return [measure(*case) for case in CASES]
