"""The member of a detector that covers rows with a code table."""

from typing import Self, cast

import numpy as np
from attrs import frozen

from oddone._model.blend import Detector
from oddone._rows.protocols import ItemEncoder, Rows
from oddone.contracts import CoveringCode, FloatArray


@frozen(eq=False)
class Coverer:
    """A member whose code splits rows into patterns."""

    encoder: ItemEncoder
    code: CoveringCode

    @classmethod
    def of(cls, detector: Detector) -> Self | None:
        """The detector's first member, which saw all the data, if its code offers covers."""
        member = detector.members[0]
        covers = isinstance(member.record, CoveringCode) and isinstance(member.encoder, ItemEncoder)
        return cls(cast(ItemEncoder, member.encoder), member.record) if covers else None

    def bits_per_part(self, row: Rows) -> FloatArray:
        """OC3's l(i) for each part: its pattern's bits over its pattern's length."""
        items = self.encoder.encode(row).view.items
        cost = {item: p.bits / len(p.items) for p in self.code.cover(items) for item in p.items}
        return self.encoder.by_part(row, np.array([cost[item] for item in items.tolist()]))
