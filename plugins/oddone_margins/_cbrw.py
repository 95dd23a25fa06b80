"""The boundary `cbrw`: coupled biased random walks (Pang, Cao and Chen, 2016).

A value is odd if it is rare and keeps company with other odd values. A rare value that occurs at
random, which only adds noise to a count, gets little weight.
"""

import numpy as np
from attrs import frozen

from oddone.contracts import (
    BoolArray,
    Context,
    Features,
    FloatArray,
    IntArray,
    Labels,
    at_least,
    option,
)

_DAMPING = 0.95
_STEPS = 60


@frozen(eq=False)
class ValueWeights:
    low: FloatArray
    high: FloatArray
    """The range of each feature among the normal rows."""
    weights: FloatArray
    """What a row gains by being in the upper half of that range."""

    def __attrs_post_init__(self) -> None:
        if not self.low.shape == self.high.shape == self.weights.shape == (len(self.low),):
            raise ValueError("the weights and their ranges do not fit together")

    def distances(self, features: Features) -> FloatArray:
        """The summed weights of a row's values, plus its distance from the normal rows' range."""
        rows = features.values
        beyond = np.linalg.norm(rows - rows.clip(self.low, self.high), axis=1)
        return np.asarray(((rows > (self.low + self.high) / 2) * self.weights).sum(axis=1) + beyond)


@frozen(kw_only=True)
class Cbrw:
    """Weighs each category by how rare it is, and how rare those that it occurs with are."""

    max_rows: int = option(10_000, "Train on a seeded subset of this many rows.", at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> ValueWeights:
        rows = features.values[labels.believed_normal()]
        low, high = rows.min(axis=0), rows.max(axis=0)
        varying, weights = np.flatnonzero(low < high), np.zeros(len(low))
        upper, columns = rows[:, varying] > (low + high)[varying] / 2, features.columns[varying]
        # A column with one feature has a second value: the lower half.
        lone = np.bincount(columns)[columns] == 1
        if len(varying):
            both = _walk(np.hstack([upper, ~upper[:, lone]]), np.append(columns, columns[lone]))
            weights[varying] = both[: len(varying)]
            weights[varying[lone]] -= both[len(varying) :]
        return ValueWeights(low, high, weights)


def _walk(held: BoolArray, columns: IntArray) -> FloatArray:
    """Each value's share of the walk's time, times its column's; the greatest is 1."""
    values = held.astype(np.float32)
    counts, modes = held.sum(axis=0) + 0.5, np.zeros(columns.max() + 1)
    np.maximum.at(modes, columns, counts)
    rarity = 1 - counts / modes[columns] + np.maximum(1 - modes[columns] / len(held), 0)
    steps = (values.T @ values) * (columns[:, None] != columns) * (rarity / counts)
    steps /= steps.sum(axis=1, keepdims=True) + 1e-12
    time = np.ones(len(counts))
    for _ in range(_STEPS):
        time = 1 - _DAMPING + _DAMPING * time @ steps
    weights = time * np.bincount(columns, time)[columns]
    return np.asarray(weights / weights.max())
