"""What `ppm` learns: a machine whose states are the contexts that training had."""

from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen

from oddone.contracts import FloatArray, IntArray, Sequences

Score: TypeAlias = Literal["total", "mean", "costliest"]


@frozen(eq=False)
class Contexts:
    """`shorter` and `escapes` go by context, and `lengths` and `targets` by entry of `pairs`."""

    symbols: int
    """How many symbols there are: the events, and last one for the end of a sequence."""
    start: int
    """The context of a sequence's first event."""
    shorter: IntArray
    """Each context without its oldest event; -1 for the empty one."""
    escapes: FloatArray
    """The bits of falling back on that, for a symbol that never followed the context."""
    pairs: IntArray
    """`context * symbols + symbol`, for each symbol that followed a context in training."""
    lengths: FloatArray
    """The bits of that symbol in that context."""
    targets: IntArray
    """The context of the symbol after it."""
    score: Score

    def __attrs_post_init__(self) -> None:
        # The compiled loops check no bounds.
        count = len(self.shorter)
        if not (
            len(self.escapes) == count
            and len(self.pairs) == len(self.lengths) == len(self.targets)
            and ((self.shorter >= -1) & (self.shorter < np.arange(count))).all()
            and ((self.targets >= 0) & (self.targets < count)).all()
            and 0 <= self.start < count
        ):
            raise ValueError("the contexts' arrays do not fit together")

    def bits(self, data: Sequences) -> FloatArray:
        _, totals, costliest = self._walk(data)
        if self.score == "total":
            return totals
        steps = np.diff(data.indptr) + 1
        # Among n events that follow the code, one is expected to cost about log2 n bits.
        return np.asarray(totals / steps if self.score == "mean" else costliest - np.log2(steps))

    def shares(self, data: Sequences) -> FloatArray:
        """Each event's bits. The last event's include those of ending there."""
        return self._walk(data)[0]

    @cached_property
    def _slots(self) -> IntArray:
        from oddone_ppm._walk import hash_table

        return hash_table(self.pairs)

    def _walk(self, data: Sequences) -> tuple[FloatArray, FloatArray, FloatArray]:
        from oddone_ppm._walk import walk

        contexts = self.symbols, self.start, self.shorter, self.escapes
        return walk(
            data.indptr, data.events, *contexts, self._slots, self.pairs, self.lengths, self.targets
        )
