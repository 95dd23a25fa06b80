"""Small seeded data whose odd rows any sound method finds."""

from collections.abc import Iterator

import numpy as np

from oddone.contracts import Features, FloatArray, Labels, Transactions

# Spread past 128, to catch a code that keeps a row in one or two machine words.
N_ITEMS = 150
THEMES = ([0, 1, 2, 3], [2, 3, 70, 71], [0, 70, 140, 141])
EXTRAS = (10, 11, 12, 13, 14, 15)
UNSEEN = (5, N_ITEMS - 1)


def baskets(count: int, seed: int = 0) -> list[list[int]]:
    """Each is one of the themes, with the odd extra item."""
    rng = np.random.default_rng(seed)
    return [
        THEMES[rng.integers(len(THEMES))] + [item for item in EXTRAS if rng.random() < 0.1]
        for _ in range(count)
    ]


def table(rows: list[list[int]]) -> Transactions:
    """Rows of three columns, each with the values 0 to 3."""
    data = Transactions.from_rows(np.array(rows) + np.array([0, 4, 8]), 12)
    return Transactions(data.indptr, data.items, 12, columns=np.repeat([0, 1, 2], 4))


NUMBERS = 3
CONSTANT = NUMBERS + 2
"""The indicator of a category that training never shows."""


def points(count: int, seed: int = 0) -> FloatArray:
    """Numbers in a Gaussian cloud, then the three indicators of one category."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(count, NUMBERS))
    return np.hstack([numbers, np.eye(3)[rng.integers(2, size=count)]])


def features(values: FloatArray) -> Features:
    places = np.arange(values.shape[1])
    return Features(values, np.minimum(places, NUMBERS), places >= NUMBERS)


def anomalies(count: int, seed: int = 0) -> FloatArray:
    """A tight cloud, well away from the normal one."""
    values = points(count, seed)
    values[:, :NUMBERS] = 4 + values[:, :NUMBERS] / 4
    return values


def labelled() -> tuple[Features, Labels]:
    """100 normal rows and 20 anomalies, shuffled and rightly labelled."""
    order = np.random.default_rng(0).permutation(120)
    return features(np.vstack([points(100), anomalies(20, 1)])[order]), Labels(order >= 100)


def doubted() -> tuple[Features, Labels]:
    """The same, as a membership generator might hand them on."""
    rows, labels = labelled()
    doubt = np.random.default_rng(0).uniform(0, 0.4, len(rows))
    return rows, Labels(labels.anomalous, np.abs(labels.normality - doubt))


def awkward() -> Iterator[tuple[str, Features, Labels]]:
    """Training sets that get a valid result or an InputError."""
    for description, values, anomalous in [
        ("no labelled anomaly", points(40), 0),
        ("one labelled anomaly", np.vstack([anomalies(1), points(40)]), 1),
        ("one row", points(1), 0),
        ("three rows", points(3), 1),
        ("identical rows", points(1).repeat(30, axis=0), 0),
        ("identical rows with both labels", points(1).repeat(30, axis=0), 5),
    ]:
        yield description, features(values), Labels(np.arange(len(values)) < anomalous)
