"""`model.score_row` on raw rows of adult, beside PyOD's KNN on rows that are already encoded.

Both are fitted on 2,000 rows, and are then given 1,000 others, one to a call.
"""

import pandas as pd
from _timing import seconds
from pyod.models.knn import KNN
from sklearn.preprocessing import scale

import oddone
from shared_data import SHARED

FITTED, SCORED = 2_000, 1_000


def run():
    adult = pd.read_csv(SHARED / "data" / "tables" / "adult.csv")[: FITTED + SCORED]
    points = scale(pd.get_dummies(adult).to_numpy(float))
    model, peer = oddone.fit(adult[:FITTED]), KNN().fit(points[:FITTED])
    theirs = seconds(lambda: [peer.decision_function(row[None]) for row in points[FITTED:]])
    table = []
    for cells, frame in {"typed": adult, "all text": adult.astype(str)}.items():
        rows = frame[FITTED:].to_dict("records")
        ours = seconds(lambda rows=rows: list(map(model.score_row, rows)))
        table.append({"cells": cells, "ms": 1000 * ours / SCORED, "times KNN": ours / theirs})
    return table
