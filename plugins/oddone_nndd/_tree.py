"""A k-d tree over numbers and bits together."""

import numpy as np

from oddone.contracts import BoolArray, FloatArray, IntArray
from oddone_nndd._loops import Words, descend

_LEAF = 64
_QUERIES = 512


class Tree:
    """Node `i` has the children `children[i]` and the next, or else is the leaf `-children[i]`.

    A node's box is the range of each number, and its masks the bits that all and any rows set.
    """

    def __init__(self, numbers: FloatArray, bits: BoolArray, *, hamming: bool) -> None:
        self._hamming = hamming
        nodes: list[IntArray] = [np.arange(len(numbers))]
        children: list[int] = []
        leaves: list[IntArray] = []
        for rows in nodes:
            if len(rows) > _LEAF:
                children.append(len(nodes))
                nodes.extend(_split(numbers, bits, rows))
            else:
                children.append(-len(leaves))
                leaves.append(rows)
        self._children = np.array(children)

        # Spare slots repeat a leaf's first row, so that they do not widen its box.
        self._rows = np.full((len(leaves), _LEAF), -1)
        for leaf, rows in enumerate(leaves):
            self._rows[leaf, : len(rows)] = rows
        filled = np.where(self._rows < 0, self._rows[:, :1], self._rows)
        self._numbers = numbers[filled].transpose(0, 2, 1).copy()
        self._words = _pack(bits)[filled].transpose(0, 2, 1).copy()
        self._boxes = self._bounds(self._numbers, np.minimum, np.maximum)
        self._masks = self._bounds(self._words, np.bitwise_and, np.bitwise_or)

    def _bounds(self, leaves: np.ndarray, meet: np.ufunc, join: np.ufunc) -> np.ndarray:
        bounds = np.empty((len(self._children), 2, leaves.shape[1]), leaves.dtype)
        bounds[self._children <= 0] = np.stack([meet.reduce(leaves, 2), join.reduce(leaves, 2)], 1)
        if bounds.size:
            for node in np.flatnonzero(self._children > 0)[::-1]:
                left, right = bounds[self._children[node] : self._children[node] + 2]
                bounds[node] = meet(left[0], right[0]), join(left[1], right[1])
        return bounds

    def fill(self, numbers: FloatArray, bits: BoolArray, best: FloatArray, found: IntArray) -> int:
        """Write each row's nearest points into `found`, and their summed terms into `best`.

        Returns the work done, as the count of numbers and words compared.
        """
        words = _pack(bits)
        tree = self._children, self._boxes, self._masks, self._numbers, self._words, self._rows
        leaves = sum(
            descend(numbers[rows], words[rows], *tree, self._hamming, best[rows], found[rows])
            for rows in (slice(top, top + _QUERIES) for top in range(0, len(numbers), _QUERIES))
        )
        return int(leaves * _LEAF * (numbers.shape[1] + 2 * words.shape[1]))


def _split(numbers: FloatArray, bits: BoolArray, rows: IntArray) -> tuple[IntArray, IntArray]:
    """Cut at the mean of the feature that varies most, leaving at least an eighth on each side."""
    few = rows[:: 1 + len(rows) // 128]
    feature = int(np.hstack([numbers[few], bits[few]]).var(axis=0).argmax())
    width = numbers.shape[1]
    values = numbers[rows, feature] if feature < width else bits[rows, feature - width]
    cut = int((values < values.mean()).sum())
    if feature < width:
        # Full leaves are searched as fast as half-empty ones.
        cut = min(max(round(cut / _LEAF), 1), (len(rows) - 1) // _LEAF) * _LEAF
    cut = min(max(cut, len(rows) // 8), len(rows) - len(rows) // 8)
    order = rows[np.argpartition(values, cut)]
    return order[:cut], order[cut:]


def _pack(bits: BoolArray) -> Words:
    packed = np.zeros((len(bits), (bits.shape[1] + 63) // 64 * 8), np.uint8)
    packed[:, : (bits.shape[1] + 7) // 8] = np.packbits(bits, axis=1)
    return packed.view(np.uint64)
