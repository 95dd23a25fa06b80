"""The compiled walk down the trees."""

import numpy as np
from numpy.typing import NDArray

from oddone.contracts import FloatArray, IntArray
from oddone.jit import compiled


@compiled
def add_leaves(
    rows: NDArray[np.float32],
    roots: IntArray,
    features: IntArray,
    rights: IntArray,
    values: FloatArray,
    sums: FloatArray,
) -> None:
    """Add to each row's sum the value of its leaf in every tree."""
    for root in roots:
        for row in range(len(rows)):
            node = root
            while features[node] >= 0:
                node = node + 1 if rows[row, features[node]] <= values[node] else rights[node]
            sums[row] += values[node]
