"""The fitted record of both compressors."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from attrs import frozen

from oddone.contracts import FloatArray, IntArray, Pattern, Transactions


@frozen(eq=False)
class CodeTable:
    """Entries in cover order, ending with a singleton for every item.

    Entry `e` is `items[indptr[e]:indptr[e + 1]]`, ascending.
    """

    indptr: IntArray
    items: IntArray
    usage: FloatArray
    support: FloatArray
    smoothing: float = 1.0
    """Added to each usage. The default is for files saved before this field existed."""

    def __attrs_post_init__(self) -> None:
        indptr, items, counts = self.indptr, self.items, (self.usage, self.support)
        if not (
            indptr.ndim == items.ndim == 1
            and indptr.dtype.kind == items.dtype.kind == "i"
            and all(values.shape == (len(indptr) - 1,) for values in counts)
            and all(np.all(np.isfinite(values) & (values >= 0)) for values in counts)
            and indptr[0] == 0
            and indptr[-1] == len(items)
            and np.all((indptr >= 0) & (indptr <= len(items)))
        ):
            raise ValueError("the arrays of the code table do not fit together")
        lengths = np.diff(indptr)
        if np.any(lengths < 1) or np.any(np.diff(lengths) > 0):
            raise ValueError("the code table is not in cover order")
        singletons = np.sort(items[indptr[self._n_patterns] :])
        if np.any(singletons != np.arange(len(singletons))) or np.any(
            (items < 0) | (items >= len(singletons))
        ):
            raise ValueError("the code table needs one singleton for every item")
        if not 0 < self.smoothing < np.inf:
            raise ValueError("the code table's smoothing must be finite and positive")

    @property
    def total_bits(self) -> float:
        """L(CT) + L(D | CT), over the entries in use and with no Laplace correction."""
        used = self.usage > 0
        if not used.any():
            return 0.0
        code_bits = -np.log2(self.usage[used] / self.usage.sum())
        supports = self.support[self._singletons]
        in_table = self.items[np.repeat(used, np.diff(self.indptr))]
        standard_bits = -np.log2(supports[in_table] / supports.sum())
        return float((self.usage[used] + 1) @ code_bits + standard_bits.sum())

    def bits(self, data: Transactions) -> FloatArray:
        """Each row's encoded length."""
        from oddone_krimp._encoding import encoded_lengths

        self._check(data.items)
        return encoded_lengths(data.indptr, data.items, *self._search, self._bits, self._item_bits)

    def patterns(self) -> Sequence[Pattern]:
        """The code table in cover order."""
        return self._patterns

    def cover(self, row: IntArray) -> Sequence[Pattern]:
        """The entries that encode a row, in cover order."""
        from oddone_krimp._encoding import cover

        self._check(row)
        free = np.zeros(len(self._singletons), np.int64)
        free[np.asarray(row, np.int64)] = 1
        used = np.empty(self._n_patterns, np.int64)
        cover(free, *self._search, used)
        entries = [*np.flatnonzero(used), *np.sort(self._singletons[free != 0])]
        return [self._patterns[entry] for entry in entries]

    def _check(self, items: IntArray) -> None:
        if len(items) and not 0 <= np.min(items) <= np.max(items) < len(self._singletons):
            raise ValueError(f"this code table knows only items below {len(self._singletons)}")

    @cached_property
    def _n_patterns(self) -> int:
        return int(np.count_nonzero(np.diff(self.indptr) > 1))

    @cached_property
    def _singletons(self) -> IntArray:
        """Each item's entry."""
        return self._n_patterns + np.argsort(self.items[self.indptr[self._n_patterns] :])

    @cached_property
    def _bits(self) -> FloatArray:
        """Code lengths after Laplace's correction, which gives unused entries a code too."""
        usage = self.usage.astype(np.float64) + self.smoothing
        return np.asarray(np.log2(usage.sum() / usage))

    @cached_property
    def _item_bits(self) -> FloatArray:
        return self._bits[self._singletons]

    @cached_property
    def _search(self) -> tuple[IntArray, IntArray]:
        """The patterns with their rarest items first, so that a mismatch shows soonest."""
        indptr = self.indptr[: self._n_patterns + 1]
        items = self.items[: indptr[-1]]
        owners = np.repeat(np.arange(self._n_patterns), np.diff(indptr))
        order = np.lexsort((-self._singletons[items], owners))
        return indptr.astype(np.int64), items[order].astype(np.uint32)

    @cached_property
    def _patterns(self) -> tuple[Pattern, ...]:
        items = self.items.tolist()
        itemsets = (tuple(items[start:stop]) for start, stop in pairwise(self.indptr.tolist()))
        return tuple(
            map(Pattern, itemsets, self._bits.tolist(), self.usage.tolist(), self.support.tolist())
        )
