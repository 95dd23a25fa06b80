"""The normal baskets, as a guide to changes and reasons."""

from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from attrs import field, frozen

from oddone._explain.cell_reasons import short, usual_range
from oddone._explain.conditions import Bits, rarest_under, rarity, to_bits
from oddone._explain.guide import POOL, listed, nearest
from oddone._explain.records import Change
from oddone._fitting.model import Usual
from oddone._tables.batch import Batch
from oddone._tables.edits import NO_ITEM, Edits, item_choices
from oddone._tables.rows import Baskets, Rows
from oddone._tables.schema import Schema
from oddone.contracts import FloatArray, IntArray

_REMOVALS = 30
_ADDITIONS = 5
_SWAPS = 1500
_NAMED = 5
_BATCH = 512


def _baskets(rows: Rows) -> Baskets:
    assert isinstance(rows, Baskets)
    return rows


@frozen(eq=False)
class BasketGuide:
    schema: Schema
    usual: Usual
    _sets: dict[int, Bits] = field(factory=dict, init=False)

    @cached_property
    def _normal(self) -> Baskets:
        return _baskets(self.usual.rows)

    @cached_property
    def _supports(self) -> IntArray:
        return np.bincount(self._normal.items, minlength=len(self.schema.items) + 1)

    @cached_property
    def _lengths(self) -> tuple[float, float]:
        return usual_range(self._normal.lengths().astype(float))

    @cached_property
    def _by_item(self) -> Any:
        return self._matrix(self._normal).T.tocsr()

    def _matrix(self, baskets: Baskets) -> Any:
        from scipy.sparse import csr_array

        known = len(self.schema.items)
        parts = (np.ones(len(baskets.items)), baskets.items.clip(max=known), baskets.indptr)
        return csr_array(parts, shape=(len(baskets), known + 1))

    def _distances(self, baskets: Baskets, pool: int | None = None) -> FloatArray:
        shared = (self._matrix(baskets) @ self._by_item[:, :pool]).toarray()
        return np.asarray(self._normal.lengths()[:pool] + baskets.lengths()[:, None] - 2 * shared)

    def _holders(self, item: int) -> Bits:
        if item not in self._sets:
            mask = np.zeros(len(self._normal), bool)
            mask[self._by_item[[min(item, len(self.schema.items))]].indices] = True
            self._sets[item] = to_bits(mask)
        return self._sets[item]

    def _rarest(self, items: IntArray) -> IntArray:
        return items[np.argsort(self._supports.take(items, mode="clip"), kind="stable")[:_REMOVALS]]

    def _lacking(self, items: IntArray, near: IntArray) -> IntArray:
        """The items that the nearest baskets have and this one has not, commonest first."""
        theirs, counts = np.unique(self._normal.take(near[:8]).items, return_counts=True)
        theirs = theirs[np.argsort(-counts, kind="stable")]
        return theirs[~np.isin(theirs, items)]

    def likely_edits(self, rows: Rows) -> Edits:
        baskets, found = _baskets(rows), []
        for start in range(0, len(baskets), _BATCH):
            places = np.arange(start, min(start + _BATCH, len(baskets)))
            neighbours = nearest(self._distances(baskets.take(places), POOL))
            for row, near in zip(places.tolist(), neighbours, strict=True):
                rarest, lacking = self._rarest(baskets[row]), self._lacking(baskets[row], near)
                found.append(Edits.of(row, rarest, NO_ITEM))
                found.append(Edits.of(row, NO_ITEM, lacking[:_ADDITIONS]))
        return Edits.join(found)

    def all_edits(self, row: Rows) -> Edits:
        items = _baskets(row).items
        near = nearest(self._distances(_baskets(row)))[0]
        offered = np.concatenate([self._lacking(items, near), item_choices(self._normal)])
        offered = offered[np.sort(np.unique(offered, return_index=True)[1])]
        outs = np.append(self._rarest(items), NO_ITEM)
        ins = np.append(NO_ITEM, offered[~np.isin(offered, items)][: _SWAPS // len(outs)])
        edits = Edits.of(0, outs[None, :], ins[:, None])
        return edits.take((edits.part != NO_ITEM) | (edits.value != NO_ITEM))

    def routes(self, row: Rows, limit: int) -> list[Edits]:
        items, found = _baskets(row).items, []
        for near in nearest(self._distances(_baskets(row)))[0]:
            outs = np.setdiff1d(items, self._normal[near]).tolist()
            ins = np.setdiff1d(self._normal[near], items).tolist()
            if 1 < max(len(outs), len(ins)) <= limit:
                found.append(
                    Edits.of(0, *zip(*zip_longest(outs, ins, fillvalue=NO_ITEM), strict=True))
                )
        return found

    def reason(self, batch: Batch, row: int, edits: Edits) -> str:
        items, (low, high) = _baskets(batch.rows)[row], self._lengths
        clauses = []
        if len(new := items[items >= len(self.schema.items)]):
            names = [short(item_name(self.schema, batch, item)) for item in new[:_NAMED]]
            names += [f"{len(new) - _NAMED} more"] * (len(new) > _NAMED)
            clauses.append(
                f"{listed(names)} {'were' if new[1:].size else 'was'} never seen in training"
            )
        if not low <= len(items) <= high:
            usual = " to ".join(dict.fromkeys([f"{low:g}", f"{high:g}"]))
            size = f"{len(items) or 'no'} item{'s' * (len(items) != 1)}"
            clauses.append(f"the basket holds {size}, against the usual {usual}")
        if len(edits) and len(items) and not len(new):
            clauses.append(self._oddest(items, int(edits.part[0]), int(edits.value[0])))
        return "; ".join(clauses) or "the basket is empty"

    def _oddest(self, items: IntArray, out: int, lacking: int) -> str:
        everyone = to_bits(np.ones(len(self._normal), bool))
        others = [item for item in items[:200].tolist() if item != out]
        target = self._holders(out) if out != NO_ITEM else everyone & ~self._holders(lacking)
        found = rarest_under(target, np.array([self._holders(o) for o in others]), everyone)
        company = listed([short(self.schema.items[others[place]]) for place in found.chosen])
        company = company and f"with {company}"
        if out == NO_ITEM:
            share = f"{1 - found.hits / found.total:.0%} of normal baskets {company}".rstrip()
            return f"it lacks {short(self.schema.items[lacking])}, which is in {share}"
        name = short(self.schema.items[out])
        if found.rare:
            return f"{name} {rarity(found, company, self.usual.complete, 'baskets')}"
        return f"{name} does not fit the rest of the basket"

    def unheard_of(self, row: Rows) -> bool:
        return bool((_baskets(row).items >= len(self.schema.items)).any())

    def change(self, batch: Batch, row: int, part: int, value: float) -> Change:
        old, new = (
            None if item == NO_ITEM else item_name(self.schema, batch, item)
            for item in (part, int(value))
        )
        return Change(None, old, new)


def item_name(schema: Schema, batch: Batch, item: int) -> str:
    known = len(schema.items)
    return schema.items[item] if item < known else batch.new_items[item - known]
