"""Which columns are tried as each column's contexts. A wide table cannot afford them all."""

from collections.abc import Sequence

import numpy as np

from oddone.contracts import FloatArray, IntArray, Table, TableColumn
from oddone_cells._sample import Sample

# The pairs of columns that are tried in all, and the fewest that are tried for any one column.
_PAIRS, _LEAST = 1_200, 3
# More pairs of rows measure likeness more surely, and more slowly.
_ROW_PAIRS = 2_000
# With more categories than this, few random pairs of rows share one.
_MANY_CATEGORIES = 20
# Columns are compared with the rest in batches, which bounds the memory for a wide table.
_BATCH = 256


def shortlists(
    table: Table, sample: Sample, judged: Sequence[int], rng: np.random.Generator
) -> dict[int, list[int]]:
    """Columns are related if the pairs of rows that are alike in one are alike in the other."""
    width, size = len(table.columns), max(_LEAST, _PAIRS // max(len(judged), 1))
    if width - 1 <= size:
        return {place: [other for other in range(width) if other != place] for place in judged}
    first, second = _row_pairs(table, sample, rng)
    likeness = np.array([_likeness(column, first, second) for column in table.columns], np.float32)
    likeness -= likeness.mean(axis=1, keepdims=True)
    likeness /= np.maximum(np.linalg.norm(likeness, axis=1, keepdims=True), 1e-9)
    lists: dict[int, list[int]] = {}
    for start in range(0, len(judged), _BATCH):
        places = list(judged[start : start + _BATCH])
        links = likeness[places] @ likeness.T
        links[np.arange(len(places)), places] = -np.inf
        lists |= dict(zip(places, np.argsort(-links, axis=1)[:, :size].tolist(), strict=True))
    return lists


def _row_pairs(table: Table, sample: Sample, rng: np.random.Generator) -> IntArray:
    """Random pairs, and pairs that share a category: few random ones share a vendor."""
    pairs = [rng.choice(sample.rows, (2, _ROW_PAIRS))]
    many = [column for column in table.columns if len(column.categories) > _MANY_CATEGORIES]
    for column in many[:_ROW_PAIRS]:
        rows = rng.permutation(sample.rows)
        rows = rows[np.argsort(column.values[rows], kind="stable")]
        at = rng.integers(len(rows), size=_ROW_PAIRS // len(many) + 1)
        pairs.append(np.array([rows[at - 1], rows[at]]))
    return np.hstack(pairs)


def _likeness(column: TableColumn, first: IntArray, second: IntArray) -> FloatArray:
    values = np.concatenate([column.values[first], column.values[second]])
    ranks = np.unique(values, return_inverse=True)[1].reshape(2, -1)
    gaps = np.abs(ranks[0] - ranks[1])
    return np.asarray(-(gaps > 0).astype(float) if column.role == "category" else -np.sqrt(gaps))
