"""Which rows must stay on one side of a split: the lines of a group, and the copies of a row."""

import numpy as np
import pandas as pd

from oddone._rows.hashing import Keys, row_keys
from oddone._rows.protocols import Rows, Training
from oddone.contracts import BoolArray, IntArray

# A row that occurs more often than this is a common row, unless most repeated rows do.
_COMMON = 10
_FEW_DISTINCT = 100
# Copies may chain groups together. Beyond this share in one chain, the groups alone count.
_LONGEST_CHAIN = 0.1


def units_of(training: Training) -> IntArray:
    """A number for each row, from 0 as they first occur, which rows that belong together share."""
    copies, groups = copies_of(training.batch.rows), training.order.groups
    if groups is None:
        return copies
    groups = pd.factorize(groups)[0]
    if copies.max() + 1 == len(copies):
        return groups
    from scipy.sparse import coo_array, csgraph

    size = 2 * len(copies)
    links = coo_array((np.ones(len(copies)), (groups, len(copies) + copies)), (size, size))
    chains = pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]
    return chains if np.bincount(chains).max() <= _LONGEST_CHAIN * len(chains) else groups


def copies_of(rows: Rows) -> IntArray:
    """Like `units_of`, for equal rows. Rows that are equal by chance stay apart.

    New rows will equal those by the same chance, so parting them is what keeps the rate true.
    """
    own, equal = np.arange(len(rows)), pd.factorize(row_keys(rows.part_keys(), rows.lengths()))[0]
    firsts, counts = np.unique(equal, return_index=True, return_counts=True)[1:]
    repeated = counts > 1
    if not repeated.any() or _could_recur(rows.take(firsts))[repeated].mean() > 1 / 3:
        return own
    usual = 5 * np.median(counts[repeated]) if len(counts) >= _FEW_DISTINCT else 0
    common = counts > max(_COMMON, usual)
    return pd.factorize(np.where(common[equal], len(counts) + own, equal))[0]


def _could_recur(distinct: Rows) -> BoolArray:
    """Whether each row could have come about by chance, judged by the other distinct rows.

    It could if another row differs from it in one part alone, and that part of it is not rare.
    """
    parts, lengths = distinct.part_keys(), distinct.lengths()
    wholes, owners = row_keys(parts, lengths), np.repeat(np.arange(len(lengths)), lengths)
    # A row without one of its parts may equal another such rest, or a whole shorter row.
    near = _others(np.concatenate([wholes[owners] - parts, wholes]))[: len(parts)]
    expected = np.bincount(owners, near * _others(parts), len(lengths)) / len(lengths)
    return np.asarray(expected > 0.05)


def _others(keys: Keys) -> IntArray:
    """How many others each key equals."""
    numbers = pd.factorize(keys)[0]
    return np.asarray(np.bincount(numbers)[numbers] - 1)
