"""The normal rows of a table, as a guide to changes and reasons."""

from functools import cached_property

import numpy as np
from attrs import frozen

from oddone._explain.cell_reasons import CellReasons
from oddone._explain.guide import POOL, nearest
from oddone._explain.records import Change, Value
from oddone._fitting.model import Usual
from oddone._tables.batch import Batch
from oddone._tables.edits import Edits, column_choices, differs
from oddone._tables.encoding import EncodeOptions, FeatureEncoder, fit_features
from oddone._tables.encoding.columns import Span, finite
from oddone._tables.rows import Cells, Rows
from oddone._tables.schema import Schema
from oddone._tables.words import show
from oddone.contracts import BoolArray, FloatArray, IntArray

_FROM_NEIGHBOURS = 10
_FROM_TYPICAL = 6
_ROUTES = 20
# Keeps the gaps to one batch's neighbours within a few tens of megabytes.
_BATCH_CELLS = 50_000


def _values(rows: Rows) -> FloatArray:
    assert isinstance(rows, Cells)
    return rows.values


@frozen(eq=False)
class CellGuide:
    schema: Schema
    usual: Usual

    @cached_property
    def _normal(self) -> FloatArray:
        return _values(self.usual.rows)

    @cached_property
    def _numeric(self) -> BoolArray:
        return np.array([column.role != "category" for column in self.schema.modelled])

    @cached_property
    def _spans(self) -> FloatArray:
        """Three lines: each column's low, high and spread."""
        spans = [Span.of(finite(values), dated=False) for values in self._normal.T]
        return np.array([(span.low, span.high, span.spread) for span in spans]).T

    @cached_property
    def _choices(self) -> list[FloatArray]:
        return list(map(column_choices, self.schema.modelled, self._normal.T))

    @cached_property
    def _pool(self) -> tuple[FeatureEncoder, FloatArray]:
        pool = Cells(self._normal[:POOL])
        encoder = fit_features(self.schema, pool, np.ones(len(pool), bool), EncodeOptions())
        return encoder, encoder.encode(pool).values

    @cached_property
    def _reasons(self) -> CellReasons:
        return CellReasons(self.schema.modelled, self._normal, self.usual.complete)

    def _gaps(self, first: FloatArray, second: FloatArray) -> FloatArray:
        """Squared distances, cell by cell. Two categories, or a number and a blank, are 2 apart."""
        with np.errstate(over="ignore"):
            scaled = np.minimum(((first - second) / self._spans[2]) ** 2, 1e6)
        return np.where(self._numeric & ~np.isnan(scaled), scaled, 2.0 * differs(first, second))

    def _donors(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The nearby normal rows; and for each cell, its value in the nearest but for that cell."""
        # One wild number must not choose the neighbours.
        tamed = np.where(self._numeric, np.clip(values, self._spans[0], self._spans[1]), values)
        encoder, points = self._pool
        distances = (points**2).sum(axis=1) - 2 * encoder.encode(Cells(tamed)).values @ points.T
        near = self._normal[nearest(distances)]
        gaps = self._gaps(near, tamed[:, None])
        best = (gaps.sum(axis=2, keepdims=True) - 1.001 * gaps).argmin(axis=1)
        return near, np.take_along_axis(near, best[:, None], axis=1)[:, 0]

    def likely_edits(self, rows: Rows) -> Edits:
        typical = np.array([choices[0] for choices in self._choices])
        size = int(np.clip(_BATCH_CELLS // len(typical), 1, 512))
        found = []
        for start in range(0, len(rows), size):
            values = _values(rows)[start : start + size]
            donors = self._donors(values)[1]
            plain = np.where(differs(donors, typical), typical, values)
            for source, limit in ((donors, _FROM_NEIGHBOURS), (plain, _FROM_TYPICAL)):
                gaps = np.where(differs(source, values), self._gaps(source, values), 0.0)
                columns = np.argsort(-gaps, axis=1, kind="stable")[:, :limit]
                lines = np.arange(len(values))[:, None]
                edits = Edits.of(start + lines, columns, source[lines, columns])
                found.append(edits.take(gaps[lines, columns].ravel() > 0))
        edits = Edits.join(found)
        return edits.take(np.argsort(edits.row, kind="stable"))

    def all_edits(self, row: Rows) -> Edits:
        near, donors = self._donors(_values(row))
        found = []
        for column, (own, choices) in enumerate(zip(_values(row)[0], self._choices, strict=True)):
            values = np.concatenate([choices, donors[:, column], near[0, :3, column]])
            values = values[np.sort(np.unique(values, return_index=True)[1])]
            found.append(Edits.of(0, column, values[differs(values, own)]))
        return Edits.join(found)

    def routes(self, row: Rows, limit: int) -> list[Edits]:
        apart = differs(self._normal, _values(row)[0])
        counts: IntArray = apart.sum(axis=1)
        close = [r for r in np.argsort(counts, kind="stable")[:_ROUTES] if 1 < counts[r] <= limit]
        return [Edits.of(0, np.flatnonzero(apart[r]), self._normal[r, apart[r]]) for r in close]

    def reason(self, batch: Batch, row: int, edits: Edits) -> str:
        return self._reasons.reason(
            _values(batch.rows)[row], lambda column: batch.words.get((row, column)), edits
        )

    def unheard_of(self, row: Rows) -> bool:
        return any(self._reasons.unheard_of(*cell) for cell in enumerate(_values(row)[0]))

    def change(self, batch: Batch, row: int, part: int, value: float) -> Change:
        old = batch.words.get((row, part)) or self._plain(part, _values(batch.rows)[row, part])
        return Change(self.schema.modelled[part].name, old, self._plain(part, value))

    def _plain(self, part: int, value: float) -> Value:
        column = self.schema.modelled[part]
        if np.isnan(value):
            return None
        exact = column.role == "number" and np.isfinite(value)
        return float(value) if exact else show(column, value)
