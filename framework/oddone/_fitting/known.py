"""The narrow view of labelled anomalies that a threshold strategy gets."""

from functools import cached_property

import numpy as np
from attrs import frozen

from oddone._fitting.covers import bits_per_part, covering_member
from oddone._fitting.scorer import Scorer
from oddone._tables.edits import Edits, column_choices, differs, item_choices
from oddone._tables.rows import Baskets, Cells, Rows
from oddone._tables.schema import Schema
from oddone.contracts import FloatArray, IntArray


@frozen(eq=False)
class Swapper:
    """Scores a row with one part replaced by each value that normal rows offer."""

    schema: Schema
    scorer: Scorer
    usual: Rows

    @cached_property
    def _choices(self) -> list[FloatArray] | IntArray:
        if isinstance(self.usual, Baskets):
            return item_choices(self.usual)
        return list(map(column_choices, self.schema.modelled, self.usual.values.T))

    def swaps(self, row: Rows, part: int) -> FloatArray:
        if isinstance(row, Cells):
            values = np.asarray(self._choices[part])
            edits = Edits.of(0, part, values[differs(values, row.values[0, part])])
        else:
            edits = Edits.of(0, row.items[part], self._rivals(row, int(row.items[part])))
        return self.scorer.score(edits.apply(row))

    def _rivals(self, row: Baskets, item: int) -> IntArray:
        usual, taken = self.usual, row.items
        if isinstance(usual, Baskets) and np.ptp(usual.lengths()) == 0:
            # A table saved as transactions: the items of one column are those that never meet.
            taken = np.union1d(taken, usual.take(usual.owners()[usual.items == item]).items)
        return np.setdiff1d(np.asarray(self._choices, np.intp), taken)


@frozen(eq=False)
class Known:
    swapper: Swapper
    row: Rows
    held_out: float
    """Its score from a model that had not seen it."""

    @cached_property
    def _score(self) -> float:
        return float(self.swapper.scorer.score(self.row)[0])

    @cached_property
    def _swaps(self) -> list[FloatArray]:
        parts = self.row.values.shape[1] if isinstance(self.row, Cells) else len(self.row.items)
        return [self.swapper.swaps(self.row, part) for part in range(parts)]

    def costs(self) -> FloatArray:
        scorer = self.swapper.scorer
        if scorer.in_bits and (member := covering_member(scorer.detectors[0])):
            return bits_per_part(member, self.row)
        return np.array([self._score - swaps.min(initial=self._score) for swaps in self._swaps])

    def swaps(self, part: int) -> FloatArray:
        # A boundary has pushed the anomalies that it trained on outward; new ones get no such push.
        push = 0.0 if self.swapper.scorer.in_bits else max(0.0, self._score - self.held_out)
        return self._swaps[part] - push
