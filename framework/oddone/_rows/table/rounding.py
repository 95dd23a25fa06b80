"""Takes a number that differs from a known one only in its last bits for that one."""

from functools import cached_property
from typing import Self

import numpy as np
from attrs import frozen

from oddone._saved import saved
from oddone.contracts import FloatArray

# The relative error of a float32, and of a float64 after some arithmetic.
_SINGLE, _DOUBLE = 2.0**-23, 1e-13
# More steps cover more of a column's repeated values, and take longer to look up.
_STEPS = 32
# With no more values than this, a column's whole range may be only rounding.
_FEW_VALUES = 8


@saved("rounding", "steps slacks")
@frozen
class Rounding:
    steps: tuple[float, ...]
    """The column's commonest numbers and its two ends, ascending. Rows tie at these."""
    slacks: tuple[float, ...]
    """How far from each step a number may lie: about the precision of a float32."""

    @classmethod
    def of(cls, values: FloatArray) -> Self | None:
        seen, counts = np.unique(values[np.abs(values) < 1e300], return_counts=True)
        if not len(seen):
            return None
        common = np.argsort(-counts, kind="stable")[: min(_STEPS, np.count_nonzero(counts > 1))]
        candidates = np.concatenate([seen[common], seen[[0, -1]]])
        # Two whole numbers always differ, and so do many values that all lie close together.
        most = 0.25 if len(seen) <= _FEW_VALUES else min(0.25, 1e-3 * np.ptp(seen))
        # A sum that should be 0 misses it by the last bits of the column's usual size.
        least = _DOUBLE * np.sort(np.abs(seen))[len(seen) // 2]
        slacks = np.minimum(np.maximum(_SINGLE * np.abs(candidates), least), most)
        # Of two steps within a slack of each other, only the commoner is kept.
        shadowed = np.tril(np.abs(candidates[:, None] - candidates) <= slacks, -1).any(axis=1)
        kept = np.flatnonzero(~shadowed)[np.argsort(candidates[~shadowed])]
        return cls(tuple(candidates[kept].tolist()), tuple(slacks[kept].tolist()))

    def apply(self, values: FloatArray) -> FloatArray:
        steps, slacks, borders = self._arrays
        nearest = borders.searchsorted(values)
        own, slack = steps[nearest], slacks[nearest]
        return np.where((own - slack <= values) & (values <= own + slack), own, values)

    @cached_property
    def _arrays(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        steps = np.array(self.steps)
        return steps, np.array(self.slacks), steps[:-1] / 2 + steps[1:] / 2
