"""Frequent itemsets by LCM (Uno, Kiyomi and Arimura, 2004), with database reduction.

An itemset belongs to the search of its rarest item, the root, and grows by ever more frequent
items. Those that it may still gain are its tail. Rows with equal tails are merged, keeping the
items that they share, which is all that a closure needs. The rows are sorted, so they are adjacent.
"""

from typing import NamedTuple

from oddone.jit import compiled
from oddone_krimp._native import Array, at, lowest_bit, step

_WORK_PER_CALL = 20_000_000


class Stack(NamedTuple):
    """One root's depth-first search, which can pause. Items are bits, numbered for this root."""

    masks: Array
    """[word, row]: the reduced rows of every depth, one depth after another."""
    weights: Array
    bounds: Array
    """Where each depth's rows start."""
    itemsets: Array
    """[depth, word]."""
    tails: Array
    """[depth, word]: the frequent extensions."""
    untried: Array
    """For each depth, the lowest bit not yet tried as an extension."""
    picked: Array
    counts: Array


@step
def _extend(stack: Stack, depth: int, bit: int, closed: bool) -> tuple[int, int]:
    """Pick the rows that hold the bit, and write the extended itemset at the next depth.

    Returns their number and weight, or zeros if the closure gains an item rarer than the bit:
    another branch finds that itemset.
    """
    masks, picked = stack.masks, stack.picked
    home, shift = at(bit >> 6), bit & 63
    n = 0
    for row in range(stack.bounds[depth], stack.bounds[depth + 1]):
        picked[at(n)] = row
        n += masks[home, at(row)] >> shift & 1
    for word in range(len(masks) - 1, -1, -1):
        itemset = stack.itemsets[depth, word] | (word == bit >> 6) << shift
        below = -1 if word < bit >> 6 else ((word == bit >> 6) << shift) - (word == bit >> 6)
        if closed:
            shared = -1
            for place in range(n):
                shared &= masks[at(word), picked[place]]
            if shared & ~itemset & ~below:
                return 0, 0
            itemset = shared
        stack.itemsets[depth + 1, word] = itemset
        stack.tails[depth + 1, word] = stack.tails[depth, word] & below & ~itemset
    support = 0
    for place in range(n):
        support += stack.weights[picked[place]]
    return n, support


@step
def _reduce(stack: Stack, depth: int, n: int, minsup: int) -> bool:
    """Keep the frequent items of this depth's tail and, if any, merge the picked rows into it."""
    masks, weights, picked, counts = stack.masks, stack.weights, stack.picked, stack.counts
    words = 0
    for word in range(len(masks)):
        tail = rest = stack.tails[depth, word]
        if not tail:
            continue
        for place in range(n):
            mask, weight = masks[word, picked[place]] & tail, weights[picked[place]]
            while mask:
                counts[at(lowest_bit(mask))] += weight
                mask &= mask - 1
        while rest:
            shift = lowest_bit(rest)
            tail ^= (counts[at(shift)] < minsup) << shift
            counts[at(shift)] = 0
            rest &= rest - 1
        stack.tails[depth, word] = tail
        if tail:
            words = word + 1
    if not words:
        return False
    last = stack.bounds[depth] - 1
    for place in range(n):
        row, held, differs = picked[place], 0, last < stack.bounds[depth]
        for word in range(words):
            mask = masks[word, row] & stack.tails[depth, word]
            held |= mask
            differs |= mask != masks[word, at(last)] & stack.tails[depth, word]
        if held:
            last += differs
            weights[at(last)] = weights[row] + (0 if differs else weights[at(last)])
            for word in range(len(masks)):
                masks[word, at(last)] = masks[word, row] & (masks[word, at(last)] | -int(differs))
    stack.bounds[depth + 1] = last + 1
    return True


@compiled
def search(
    stack: Stack,
    depth: int,
    root_bit: int,
    ranks: Array,
    minsup: int,
    closed: bool,
    items: Array,
    lengths: Array,
    supports: Array,
) -> tuple[int, int, int]:
    """Go on until done (depth -1) or due to pause. Returns the depth, itemsets and items found."""
    found = filled = work = 0
    while depth >= 0 and work < _WORK_PER_CALL and filled + len(ranks) <= len(items):
        if 2 * stack.bounds[depth + 1] > len(stack.weights):
            break
        bit = stack.untried[depth]
        if bit >= len(ranks) or (depth == 0 and bit > root_bit):
            depth -= 1
            continue
        rest = stack.tails[depth, bit >> 6] & -1 << (bit & 63)
        if not rest:
            stack.untried[depth] = (bit | 63) + 1
            continue
        bit = (bit & ~63) + lowest_bit(rest)
        stack.untried[depth] = bit + 1
        n, support = _extend(stack, depth, bit, closed)
        work += stack.bounds[depth + 1] - stack.bounds[depth] + n * len(stack.masks)
        if support < minsup:
            continue
        start = filled
        for word in range(len(stack.masks)):
            itemset = stack.itemsets[depth + 1, word]
            while itemset:
                items[at(filled)] = ranks[at(64 * word + lowest_bit(itemset))]
                filled += 1
                itemset &= itemset - 1
        if filled - start > 1:
            lengths[found], supports[found] = filled - start, support
            found += 1
        else:
            filled = start
        if _reduce(stack, depth + 1, n, minsup):
            depth += 1
            stack.untried[depth] = 0
    return depth, found, filled
