"""Hashes by which equal parts and equal rows are found."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oddone.contracts import IntArray

Keys: TypeAlias = NDArray[np.uint64]


def scrambled(numbers: Keys) -> Keys:
    return np.asarray(pd.util.hash_array(numbers.ravel())).reshape(numbers.shape)


def row_keys(parts: Keys, lengths: IntArray) -> Keys:
    """The sum of each row's part keys. Unequal rows share one with a chance of 2^-64."""
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(parts)])
    return np.asarray(np.diff(sums[np.concatenate([[0], np.cumsum(lengths)])]))
