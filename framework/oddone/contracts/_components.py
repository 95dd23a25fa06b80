"""The Protocols of detectors and membership generators.

A component is a frozen attrs class whose fields are its recipe options. Its `fit` returns a frozen
attrs record of arrays, plain values, tuples and other such records. The core saves that record, and
finds its class again from the return annotation of `fit`.

A detector that grows faster than its input declares an option `max_rows`. The core then fits it
on a seeded subset of that size, and says so.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from attrs import frozen

from oddone.contracts._context import Context
from oddone.contracts._data import Features, FloatArray, IntArray, Labels, Transactions


@frozen
class Pattern:
    """An entry of a code table: an itemset, its length when scoring, and its weighted counts."""

    items: tuple[int, ...]
    bits: float
    usage: float
    support: float


class Code(Protocol):
    """A fitted compressor."""

    def bits(self, data: Transactions) -> FloatArray:
        """Each row's finite encoded length, from that row alone, whatever its weight."""


@runtime_checkable
class SizedCode(Code, Protocol):
    """A code that knows its description length, for `oddone compress`."""

    @property
    def total_bits(self) -> float:
        """L(model) + L(training data | model)."""


@runtime_checkable
class CoveringCode(Code, Protocol):
    """A code that splits a row into patterns, which explanations then show."""

    def patterns(self) -> Sequence[Pattern]:
        """The code table in cover order, with a singleton for every item."""

    def cover(self, row: IntArray) -> Sequence[Pattern]:
        """Disjoint patterns that make up the row exactly. Their bits sum to the row's."""


class Compressor(Protocol):
    """Learns a code from weighted transactions."""

    def fit(self, data: Transactions, context: Context) -> Code: ...


class MembershipGenerator(Protocol):
    """Judges how normal each row is. It may also change labels."""

    def fit(self, features: Features, labels: Labels, context: Context) -> Labels: ...


class Boundary(Protocol):
    """A fitted boundary learner."""

    def distances(self, features: Features) -> FloatArray:
        """Each row's finite score, from that row alone; higher is odder."""


class BoundaryLearner(Protocol):
    """Learns a boundary from features and labels, of which at least one is normal."""

    def fit(self, features: Features, labels: Labels, context: Context) -> Boundary: ...
