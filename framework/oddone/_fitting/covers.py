"""A row's cover, with the bits that the core adds for unseen values."""

import numpy as np
from attrs import evolve

from oddone._fitting.scorer import CodeMember, Detector
from oddone._tables.rows import Cells, Rows
from oddone.contracts import CoveringCode, FloatArray, Pattern


def covering_member(detector: Detector) -> CodeMember | None:
    """The member that saw all the data, if its code offers covers."""
    member = detector.members[0]
    covers = isinstance(member, CodeMember) and isinstance(member.code, CoveringCode)
    return member if covers and isinstance(member, CodeMember) else None


def cover_of(member: CodeMember, row: Rows) -> list[Pattern]:
    """The patterns of one row. A basket's unseen items are in none of them."""
    encoded = member.encoder.encode(row)
    items = encoded.transactions.items
    patterns = member.code.cover(items)
    if not isinstance(row, Cells):
        return list(patterns)
    extra = dict(zip(items.tolist(), encoded.surcharges[0].tolist(), strict=True))
    return [evolve(p, bits=p.bits + sum(extra[item] for item in p.items)) for p in patterns]


def bits_per_part(member: CodeMember, row: Rows) -> FloatArray:
    """OC3's l(i) for each cell or item: its pattern's bits over its pattern's length."""
    encoded = member.encoder.encode(row)
    cost = {item: p.bits / len(p.items) for p in cover_of(member, row) for item in p.items}
    costs = np.array([cost[item] for item in encoded.transactions.items.tolist()])
    if isinstance(row, Cells):
        return costs
    unseen = member.encoder.unseen(row.items)  # type: ignore[union-attr]
    parts = np.full(len(unseen), encoded.surcharges.sum() / max(unseen.sum(), 1))
    parts[~unseen] = costs
    return parts
