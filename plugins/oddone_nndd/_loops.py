"""The compiled loops of the neighbour search.

Each keeps a row's nearest so far in `best` and `found`, ordered by distance and then by row number,
and sums every distance in a fixed order. So a row's neighbours do not depend on its batch.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddone.contracts import FloatArray, IntArray
from oddone.jit import compiled

Words: TypeAlias = NDArray[np.uint64]
Singles: TypeAlias = NDArray[np.float32]

LEAF = 64


@compiled
def _offer(best: FloatArray, found: IntArray, distance: float, row: int) -> None:
    place = len(best)
    while place and (
        distance < best[place - 1] or (distance == best[place - 1] and row < found[place - 1])
    ):
        if place < len(best):
            best[place], found[place] = best[place - 1], found[place - 1]
        place -= 1
    if place < len(best):
        best[place], found[place] = distance, row


@compiled
def _count_bits(word: np.uint64) -> np.int64:
    """The compiler knows this idiom, and emits the processor's own instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@compiled
def descend(
    numbers: FloatArray,
    words: Words,
    children: IntArray,
    boxes: FloatArray,
    masks: Words,
    leaf_numbers: FloatArray,
    leaf_words: Words,
    leaf_rows: IntArray,
    hamming: bool,
    best: FloatArray,
    found: IntArray,
) -> None:
    """Search the tree depth first, nearer child first, and skip each box that lies too far."""
    stack, bounds = np.empty(512, np.int64), np.empty(512)
    sums = np.empty(LEAF)
    for query in range(len(numbers)):
        stack[0], bounds[0], depth = 0, 0.0, 1
        worst = np.inf
        while depth:
            depth -= 1
            node = stack[depth]
            if bounds[depth] > worst:
                continue
            if children[node] > 0:
                for child in range(children[node], children[node] + 2):
                    bound = 0.0
                    for f in range(numbers.shape[1]):
                        value = numbers[query, f]
                        gap = value - min(max(value, boxes[child, 0, f]), boxes[child, 1, f])
                        bound += (gap != 0) if hamming else gap * gap
                    for w in range(words.shape[1]):
                        word = words[query, w]
                        bound += _count_bits(
                            (masks[child, 0, w] & ~word) | (word & ~masks[child, 1, w])
                        )
                    stack[depth], bounds[depth] = child, bound
                    depth += 1
                if bounds[depth - 1] > bounds[depth - 2]:
                    stack[depth - 1], stack[depth - 2] = stack[depth - 2], stack[depth - 1]
                    bounds[depth - 1], bounds[depth - 2] = bounds[depth - 2], bounds[depth - 1]
                continue

            leaf = -children[node]
            for slot in range(LEAF):
                sums[slot] = 0.0
            for f in range(numbers.shape[1]):
                value = numbers[query, f]
                for slot in range(LEAF):
                    gap = value - leaf_numbers[leaf, f, slot]
                    sums[slot] += (gap != 0) if hamming else gap * gap
            for w in range(words.shape[1]):
                word = words[query, w]
                for slot in range(LEAF):
                    sums[slot] += np.int32(_count_bits(word ^ leaf_words[leaf, w, slot]))
            for slot in range(LEAF):
                if sums[slot] <= worst and leaf_rows[leaf, slot] >= 0:
                    _offer(best[query], found[query], sums[slot], leaf_rows[leaf, slot])
                    worst = best[query, -1]


@compiled
def refine(
    queries: FloatArray,
    points: FloatArray,
    estimates: Singles,
    first: int,
    best: FloatArray,
    found: IntArray,
) -> None:
    """Measure exactly each pair whose estimate, which is never too high, could place it."""
    for query in range(len(queries)):
        worst = best[query, -1]
        for column in range(estimates.shape[1]):
            if not estimates[query, column] > worst:
                distance = 0.0
                for f in range(queries.shape[1]):
                    gap = queries[query, f] - points[first + column, f]
                    distance += gap * gap
                _offer(best[query], found[query], distance, first + column)
                worst = best[query, -1]
