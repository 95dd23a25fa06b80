"""Fewer rows to stand for many, since kernel methods pay for every pair."""

import numpy as np

from oddone.contracts import BoolArray, FloatArray, IntArray


def distinct_rows(values: FloatArray) -> tuple[IntArray, IntArray]:
    """The first row of each set of equal rows, ascending, and each row's place among those."""
    seen: dict[bytes, int] = {}
    # Adding 0 turns -0.0 into 0.0.
    twins = [seen.setdefault((row + 0.0).tobytes(), number) for number, row in enumerate(values)]
    return np.unique(np.array(twins, np.int64), return_inverse=True)


def stratified_subset(anomalous: BoolArray, size: int, rng: np.random.Generator) -> IntArray:
    """At most `size` row numbers, ascending, of which the rarer label gets up to half."""
    if len(anomalous) <= size:
        return np.arange(len(anomalous))
    rare, common = sorted((np.flatnonzero(anomalous), np.flatnonzero(~anomalous)), key=len)
    rare = rng.permutation(rare)[: size // 2]
    return np.sort(np.concatenate([rare, rng.permutation(common)[: size - len(rare)]]))
