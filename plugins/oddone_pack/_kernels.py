"""Pack's hot loops.

A leaf's *table* has two lines, for its rows without and with the tree's own item. Each line gives
the weight of those rows that hold each item and, last, the weight of them all.
"""

from math import log2, pi, sqrt

import numpy as np

from oddone.contracts import BoolArray, FloatArray, IntArray
from oddone.jit import compiled

# Rows walk one tree together, which keeps it in the cache and its branches predictable.
_BLOCK = 64


@compiled
def leaf_bits(absent: float, present: float) -> float:
    """1 bit to mark a leaf, n H(p) for its n rows, and the regret of their NML code.

    The regret's expansion, log(sqrt(pi n / 2) + 2/3 + sqrt(2 pi / n) / 24), is within 0.02 bits
    from one row up and, unlike the exact sum, takes fractional weights.
    """
    n = absent + present
    bits = 1 + log2(sqrt(pi * n / 2) + 2 / 3 + sqrt(2 * pi / n) / 24)
    if absent > 0 and present > 0:
        bits += absent * log2(n / absent) + present * log2(n / present)
    return bits


def split_bits(n_items: int) -> float:
    """1 bit to mark an inner node, and the name of the item that it tests."""
    return 1 + log2(n_items)


@compiled
def best_split(table: FloatArray, barred: BoolArray, price: float) -> tuple[float, int]:
    """The most bits that splitting a leaf saves, and the item to test, or else (0, -1)."""
    absent, present = table[0, -1], table[1, -1]
    best_gain, best_item = 0.0, -1
    if absent == 0 or present == 0:
        return best_gain, best_item
    before = leaf_bits(absent, present) - price
    for item in range(len(barred)):
        a, p = table[0, item], table[1, item]
        if barred[item] or not 0 < a + p < absent + present:
            continue
        # Rounded, so that equal gains tie whatever the order of their terms.
        gain = np.rint((before - leaf_bits(a, p) - leaf_bits(absent - a, present - p)) * 1e6) / 1e6
        if gain > best_gain:
            best_gain, best_item = gain, item
    return best_gain, best_item


@compiled
def tally(
    indptr: IntArray, items: IntArray, weights: FloatArray, rows: IntArray, n_items: int
) -> FloatArray:
    """One line of a table, over the given rows."""
    line = np.zeros(n_items + 1)
    for row in rows:
        weight = weights[row]
        line[n_items] += weight
        for item in items[indptr[row] : indptr[row + 1]]:
            line[np.uint32(item)] += weight  # Unsigned, to spare the test for a negative index.
    return line


@compiled
def walk(
    indptr: IntArray,
    items: IntArray,
    n_items: int,
    trees: IntArray,
    tests: IntArray,
    children: IntArray,
    lengths: FloatArray,
) -> FloatArray:
    """For each row, the sum over the trees of the code length at the leaf that the row reaches."""
    bits = np.zeros(len(indptr) - 1)
    held = np.zeros((n_items, _BLOCK), np.uint8)
    for start in range(0, len(bits), _BLOCK):
        block = range(start, min(start + _BLOCK, len(bits)))
        held[:] = 0
        for row in block:
            for place in range(indptr[row], indptr[row + 1]):
                held[items[place], row - start] = 1
        for item in trees:
            for row in block:
                node = item
                while tests[node] >= 0:
                    node = children[node] + held[tests[node], row - start]
                bits[row] += lengths[node, held[item, row - start]]
    return bits
