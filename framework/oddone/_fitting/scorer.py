"""Fitted detectors, and the blend that turns rows into scores."""

from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from attrs import evolve, frozen

from oddone._tables.encoding import FeatureEncoder, ItemEncoder
from oddone._tables.rows import Baskets, Cells, Rows
from oddone.contracts import Context, FloatArray, IntArray

_CHUNK_ROWS = 16_384
_CHUNK_CELLS = 2_000_000


@frozen
class LengthTrend:
    """The bits expected of a basket at its length."""

    base: float
    per_item: float

    @classmethod
    def fit(cls, lengths: IntArray, bits: FloatArray) -> Self:
        if np.ptp(lengths) == 0:
            return cls(0.0, float(bits.mean() / max(lengths[0], 1)))
        per_item, base = np.polyfit(lengths, bits, 1, w=1 / np.sqrt(np.maximum(lengths, 1)))
        return cls(float(base), float(per_item))

    def excess(self, lengths: IntArray, bits: FloatArray) -> FloatArray:
        """Divided by the root of the length, as the spread of a sum grows."""
        beyond = bits - self.base - self.per_item * lengths
        return np.asarray(beyond / np.sqrt(np.maximum(lengths, 1)))


@frozen(eq=False)
class CodeMember:
    encoder: ItemEncoder
    code: Any
    trend: LengthTrend | None = None

    def score(self, rows: Rows) -> FloatArray:
        width = rows.values.shape[1] if isinstance(rows, Cells) else 1
        bits = _in_chunks(self._bits, rows, width)
        if self.trend and isinstance(rows, Baskets):
            return self.trend.excess(rows.lengths(), bits)
        return bits

    def _bits(self, rows: Rows) -> FloatArray:
        encoded = self.encoder.encode(rows)
        bits = _checked(self.code.bits(encoded.transactions), rows, self.code)
        return np.asarray(bits + encoded.surcharges.sum(axis=1))


@frozen(eq=False)
class BoundaryMember:
    encoder: FeatureEncoder
    boundary: Any

    def score(self, rows: Rows) -> FloatArray:
        return _in_chunks(self._distances, rows, self.encoder.width)

    def _distances(self, rows: Rows) -> FloatArray:
        return _checked(self.boundary.distances(self.encoder.encode(rows)), rows, self.boundary)


Member: TypeAlias = CodeMember | BoundaryMember


def _checked(scores: Any, rows: Rows, record: object) -> FloatArray:
    values = np.asarray(scores, np.float64)
    if values.shape != (len(rows),) or not np.isfinite(values).all():
        raise ValueError(f"{type(record).__name__} must give one finite score for each row.")
    return values


def _in_chunks(score: Callable[[Rows], FloatArray], rows: Rows, width: int) -> FloatArray:
    size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // width))
    if 0 < len(rows) <= size:
        return score(rows)
    chunks = (np.arange(at, min(at + size, len(rows))) for at in range(0, len(rows), size))
    return np.concatenate([np.empty(0), *(score(rows.take(chunk)) for chunk in chunks)])


@frozen(eq=False)
class Detector:
    """A fitted compressor or boundary: the mean of its members, and its place in a blend."""

    use: str
    members: tuple[Member, ...]
    weight: float = 1.0
    centre: float = 0.0
    spread: float = 1.0

    def raw(self, rows: Rows) -> FloatArray:
        return np.asarray(sum(member.score(rows) for member in self.members) / len(self.members))

    def share(self, raw: FloatArray) -> FloatArray:
        """What raw scores add to the blend."""
        return self.weight * (raw - self.centre) / self.spread

    def standardised(self, normal: FloatArray, weight: float) -> "Detector":
        """Put the median of the held-out normal scores at 0, and their 90% quantile at 1."""
        median, high = np.quantile(normal, [0.5, 0.9])
        # Where most scores tie, the quantiles say nothing of the scale.
        spread = max(
            high - median, np.mean(np.minimum(normal, np.quantile(normal, 0.999)) - median)
        )
        if spread <= (noise := 1e-6 * abs(median) + 1e-12):
            spread = normal.std() if normal.std() > noise else 1.0
        return evolve(self, weight=weight, centre=float(median), spread=float(spread))


@frozen(eq=False)
class Scorer:
    detectors: tuple[Detector, ...]

    @property
    def in_bits(self) -> bool:
        first = self.detectors[0].members[0]
        return len(self.detectors) == 1 and isinstance(first, CodeMember) and not first.trend

    def shares(self, rows: Rows, context: Context | None = None) -> FloatArray:
        """Each detector's share of each row's score, one line for each detector."""
        if context is None or context.jobs == 1 or len(rows) < 2_000:
            return np.array([d.share(d.raw(rows)) for d in self.detectors])
        parts = np.array_split(np.arange(len(rows)), max(context.jobs, len(rows) // _CHUNK_ROWS))
        return np.hstack(context.map(lambda part: self.shares(rows.take(part)), parts))

    def score(self, rows: Rows) -> FloatArray:
        return np.asarray(self.shares(rows).sum(axis=0))
