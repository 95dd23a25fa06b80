"""The shape of the training data, for recipes that adapt to it."""

import numpy as np

from oddone._tables.batch import Training
from oddone._tables.encoding.columns import finite, level_names
from oddone._tables.rows import Baskets
from oddone.contracts import Profile


def profile_of(training: Training) -> Profile:
    rows, schema = training.batch.rows, training.schema
    anomalies = int(training.anomalous.sum())
    if isinstance(rows, Baskets):
        return Profile(
            rows=len(rows),
            anomalies=anomalies,
            items=len(schema.items),
            baskets=True,
            even_length=len(np.unique(rows.lengths())) <= 1,
        )
    columns = schema.modelled
    numbers = [finite(v) for c, v in zip(columns, rows.values.T, strict=True) if c.role == "number"]
    return Profile(
        rows=len(rows),
        anomalies=anomalies,
        numbers=len(numbers),
        two_valued=sum(
            not len(v) or bool(((v == v.min()) | (v == v.max())).all()) for v in numbers
        ),
        categories=len(columns) - len(numbers),
        items=sum(len(level_names(column)) for column in columns),
    )
