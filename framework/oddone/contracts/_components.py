"""The Protocols of detectors and membership generators.

A component is a frozen attrs class whose fields are its recipe options. Its `fit` returns a frozen
attrs record of arrays, plain values, tuples and other such records. The core saves that record, and
finds its class again from the return annotation of `fit`.

The annotation of the first argument of `fit` names the view in which the component and its record
are given rows. Without one, a compressor gets `Transactions`, and the others `Features`.
"""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from attrs import frozen

from oddone.contracts._context import Context
from oddone.contracts._data import FloatArray, IntArray, Labels


@frozen
class Pattern:
    """An entry of a code table: an itemset, its length when scoring, and its weighted counts."""

    items: tuple[int, ...]
    bits: float
    usage: float
    support: float


class Code(Protocol):
    """A fitted compressor."""

    def bits(self, data: Any, /) -> FloatArray:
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


@runtime_checkable
class SharingRecord(Protocol):
    """A code or boundary that says which parts of a row make it odd. Reasons then name those."""

    def shares(self, data: Any, /) -> FloatArray:
        """Each part's share of its row's score; higher is odder.

        For a `Table`, a line for each row and a column for each column. For `Transactions`, one
        value for each entry of `items`, and for `Sequences` of `events`. Shares of `Features` are
        not used.
        """


@runtime_checkable
class RowLimited(Protocol):
    """A detector that grows faster than its input. The core fits it on a subset, and says so."""

    @property
    def max_rows(self) -> int | None:
        """The size of the seeded subset, or None for all rows."""


class Compressor(Protocol):
    """Learns a code from weighted rows."""

    def fit(self, data: Any, context: Context, /) -> Code: ...


class MembershipGenerator(Protocol):
    """Judges how normal each row is. It may also change labels."""

    def fit(self, data: Any, labels: Labels, context: Context, /) -> Labels: ...


class Boundary(Protocol):
    """A fitted boundary learner."""

    def distances(self, data: Any, /) -> FloatArray:
        """Each row's finite score, from that row alone; higher is odder."""


class BoundaryLearner(Protocol):
    """Learns a boundary from rows and labels, of which at least one is normal."""

    def fit(self, data: Any, labels: Labels, context: Context, /) -> Boundary: ...
