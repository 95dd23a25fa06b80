"""What components are given: the views of the rows, and their labels."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, Self, TypeAlias

import numpy as np
from attrs import Factory, field, frozen
from numpy.typing import ArrayLike, NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]


# One dtype and layout for each field, so that a compiled kernel is compiled once.
def _require(values: ArrayLike, dtype: type) -> NDArray[Any]:
    """As `np.require` with the flags C and W, but with less overhead for a single row."""
    array: NDArray[Any] = np.asarray(values, dtype, "C")
    return array if array.flags.writeable else array.copy()


def _floats(values: ArrayLike) -> FloatArray:
    return _require(values, np.float64)


def _int32(values: ArrayLike) -> IntArray:
    return _require(values, np.int32)


def _int64(values: ArrayLike) -> IntArray:
    return _require(values, np.int64)


def _bools(values: ArrayLike) -> BoolArray:
    return _require(values, np.bool_)


_ONES = Factory(lambda view: np.ones(len(view)), takes_self=True)


@frozen(eq=False)
class Transactions:
    """Weighted rows of items. Row `r` is `items[indptr[r]:indptr[r + 1]]`, ascending, maybe empty.

    Items are numbered below `n_items`, in fitting and scoring alike. Some numbers never occur in
    training: they stand for unseen values, and a code must still give them a finite length.
    """

    indptr: IntArray = field(converter=_int64)
    items: IntArray = field(converter=_int32)
    n_items: int
    weights: FloatArray = field(default=_ONES, converter=_floats)
    """How many times each row counts: a positive multiple of 1/16."""
    columns: IntArray = field(
        default=Factory(lambda self: np.full(self.n_items, -1), takes_self=True), converter=_int32
    )
    """Each item's column, of which a row holds exactly one item; -1 for the items of baskets."""

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Iterable[int]],
        n_items: int | None = None,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Build transactions from lists of item numbers."""
        baskets = [sorted(set(row)) for row in rows]
        items = np.fromiter(chain.from_iterable(baskets), np.int32)
        return cls(
            np.cumsum([0, *map(len, baskets)]),
            items,
            int(items.max(initial=-1)) + 1 if n_items is None else n_items,
            np.ones(len(baskets)) if weights is None else weights,
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __iter__(self) -> Iterator[IntArray]:
        return (self.items[start:stop] for start, stop in pairwise(self.indptr))

    def supports(self) -> FloatArray:
        """The total weight of the rows that hold each item."""
        weights = np.repeat(self.weights, np.diff(self.indptr))
        return _floats(np.bincount(self.items, weights, self.n_items))

    def total(self, item_values: FloatArray) -> FloatArray:
        """For each row, the sum of its items' values."""
        rows = np.repeat(np.arange(len(self)), np.diff(self.indptr))
        return _floats(np.bincount(rows, item_values[self.items], len(self)))


@frozen(eq=False)
class Sequences:
    """Weighted rows of events in order. Row `r` is `events[indptr[r]:indptr[r + 1]]`, maybe empty.

    Events are numbered below `n_events`, in fitting and scoring alike. Some numbers never occur in
    training: the last stands for every unseen event, and a code must give it a finite length.
    """

    indptr: IntArray = field(converter=_int64)
    events: IntArray = field(converter=_int32)
    n_events: int
    weights: FloatArray = field(default=_ONES, converter=_floats)
    """For a compressor, how many times each row counts: a positive multiple of 1/16."""
    names: tuple[str, ...] = field(
        default=Factory(lambda self: tuple(map(str, range(self.n_events))), takes_self=True)
    )
    """Each event's name, by its number."""

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Iterable[int]],
        n_events: int | None = None,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Build sequences from lists of event numbers."""
        lists = [list(row) for row in rows]
        events = np.fromiter(chain.from_iterable(lists), np.int32)
        return cls(
            np.cumsum([0, *map(len, lists)]),
            events,
            int(events.max(initial=-1)) + 1 if n_events is None else n_events,
            np.ones(len(lists)) if weights is None else weights,
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __iter__(self) -> Iterator[IntArray]:
        return (self.events[start:stop] for start, stop in pairwise(self.indptr))

    def total(self, shares: FloatArray) -> FloatArray:
        """For each row, the sum of some values, given one for each entry of `events`."""
        rows = np.repeat(np.arange(len(self)), np.diff(self.indptr))
        return _floats(np.bincount(rows, shares, len(self)))


@frozen(eq=False)
class Features:
    """Rows as points: finite, scaled numbers, and 0/1 indicators for categories, blanks and items.

    A feature may be constant in training and differ in a scored row, which is then odd for it.
    """

    values: FloatArray = field(converter=_floats)
    """One line for each row, one column for each feature."""
    columns: IntArray = field(
        default=Factory(lambda self: np.arange(self.values.shape[1]), takes_self=True),
        converter=_int32,
    )
    """Each feature's column in the table. The indicators of one category share theirs."""
    indicators: BoolArray = field(
        default=Factory(lambda self: np.zeros(self.values.shape[1]), takes_self=True),
        converter=_bools,
    )
    """Which features are indicators."""
    weights: FloatArray = field(default=_ONES, converter=_floats)
    """For a compressor, how many times each row counts. A boundary is given `Labels`."""

    def __len__(self) -> int:
        return len(self.values)


@frozen(eq=False)
class Labels:
    """Each row's label, and how normal the row is believed to be."""

    anomalous: BoolArray = field(converter=_bools)
    normality: FloatArray = field(
        default=Factory(lambda self: ~self.anomalous, takes_self=True), converter=_floats
    )
    """From 0 to 1. Until a membership generator has run it is 1 if labelled normal, else 0."""

    def __len__(self) -> int:
        return len(self.anomalous)

    def believed_normal(self) -> BoolArray:
        """The rows labelled normal that have at least half the highest normality among them."""
        belief = self.normality * ~self.anomalous
        return np.asarray(~self.anomalous & (belief >= belief.max(initial=0) / 2))
