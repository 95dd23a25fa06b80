"""Searches for the fewest changes that lower a row's score, checking each by rescoring."""

import numpy as np
from attrs import frozen

from oddone._model.blend import Blend
from oddone._rows.edits import NO_PART, Edits
from oddone._rows.guide import Guide
from oddone._rows.protocols import Rows
from oddone.contracts import BoolArray, FloatArray

_BEAM = 3
_PER_PART = 3
_SHORTLIST = 60


@frozen(eq=False)
class Attempt:
    score: float
    edits: Edits
    row: Rows


def descend(blend: Blend, guide: Guide, row: Rows, blamed: Edits, limit: int) -> list[Attempt]:
    """The best attempt with at most 1, 2, ... `limit` changes.

    The first change mends the first `blamed` part, so that the repair tells the reason's story.
    It is searched in full. More are searched by a beam over the best single changes, and along
    routes to nearby normal rows, since a pattern may only return once all of it is mended.
    """
    start = Attempt(float(blend.score(row)[0]), Edits.join([]), row)
    singles = Edits.join([blamed, guide.all_edits(row)])
    scores = blend.score(row.edited(singles))
    shortlist = _shortlist(singles, scores)
    routes = [
        follow(blend, row, route)
        for route in guide.routes(row, limit)
        if _mends(route, blamed).any()
    ]
    first = _mends(singles, blamed)
    beam, best = _best(start, singles.take(first), scores[first]), [start]
    for changes in range(1, limit + 1):
        if changes > 1:
            beam = [step for attempt in beam for step in _extend(blend, attempt, shortlist)]
            beam += [route for route in routes if len(route.edits) == changes]
            beam = sorted(beam, key=_score)[:_BEAM]
        best.append(min([best[-1], *beam], key=_score))
    return best[1:]


def _mends(edits: Edits, blamed: Edits) -> BoolArray:
    """Which edits change the first blamed part, or add it if it is lacking; all, if none is."""
    if not len(blamed):
        return np.ones(len(edits), bool)
    lacking = blamed.part[0] == NO_PART
    return np.asarray(edits.value == blamed.value[0] if lacking else edits.part == blamed.part[0])


def _score(attempt: Attempt) -> float:
    # An infinity is no repair, whatever a detector makes of it.
    return np.inf if attempt.row.broken()[0] else attempt.score


def _shortlist(edits: Edits, scores: FloatArray) -> Edits:
    taken: dict[int, int] = {}
    kept = []
    for place in np.argsort(scores, kind="stable").tolist():
        part = int(edits.part[place])
        taken[part] = taken.get(part, 0) + 1
        if taken[part] <= _PER_PART:
            kept.append((taken[part], place))
    return edits.take(
        np.array([place for _, place in sorted(kept, key=lambda k: k[0])], int)[:_SHORTLIST]
    )


def _best(attempt: Attempt, edits: Edits, scores: FloatArray) -> list[Attempt]:
    """The attempt carried on by each of the best edits, no two of which change the same part."""
    order = np.argsort(scores, kind="stable")
    firsts = np.sort(np.unique(edits.part[order], return_index=True)[1])[:_BEAM]
    steps = ((edits.take(slice(place, place + 1)), scores[place]) for place in order[firsts])
    return [
        Attempt(float(score), Edits.join([attempt.edits, edit]), attempt.row.edited(edit))
        for edit, score in steps
    ]


def _extend(blend: Blend, attempt: Attempt, shortlist: Edits) -> list[Attempt]:
    done = attempt.edits
    edits = shortlist.take(~np.isin(shortlist.part, done.part[done.part != NO_PART]))
    return _best(attempt, edits, blend.score(attempt.row.edited(edits)))


def follow(blend: Blend, row: Rows, route: Edits) -> Attempt:
    for place in range(len(route)):
        row = row.edited(route.take(slice(place, place + 1)))
    return Attempt(float(blend.score(row)[0]), route, row)
