"""The loops over events. Importing this loads numba."""

import numpy as np

from oddone._rows.sequences.steps import Action
from oddone.contracts import BoolArray, IntArray
from oddone.jit import compiled

_DROP, _INSERT, _MOVE, _SWAP = map(int, Action)


@compiled
def apply_edits(
    indptr: IntArray,
    events: IntArray,
    origins: IntArray,
    rows: IntArray,
    places: IntArray,
    actions: IntArray,
    arguments: IntArray,
    out_indptr: IntArray,
    out: IntArray,
) -> None:
    """Copy a row for each edit into `out`, which has a line of events and one of their origins.

    An edit finds its place by the events' origins, as `Traces.origins` defines them, because
    earlier edits may have shifted the events.
    """
    size = 0
    for edit in range(len(rows)):
        first, stop = indptr[rows[edit]], indptr[rows[edit] + 1]
        action, own = actions[edit], 2 * places[edit] + 1
        # `event` is put in before the first event whose origin is above `origin`.
        event, origin = arguments[edit], own if action == _SWAP else own - 1
        if action == _MOVE:
            event, origin = -1, 2 * arguments[edit]
            for at in range(first, stop):
                event = events[at] if origins[at] == own else event
        pending = action != _DROP and event >= 0
        for at in range(first, stop + 1):
            if pending and (at == stop or origins[at] > origin):
                out[0, size], out[1, size] = event, origin
                size, pending = size + 1, False
            if at < stop and (action == _INSERT or origins[at] != own):
                out[0, size], out[1, size] = events[at], origins[at]
                size += 1
        out_indptr[edit + 1] = size


@compiled
def count_holders(
    indptr: IntArray, events: IntArray, slots: IntArray, novel: BoolArray
) -> IntArray:
    """How many rows hold the events of each slot; and last, how many hold a `novel` pair of slots.

    `slots` gives each event's slot, and `novel` tells which slot never followed which in training.
    The last slot stands for a row's start and for its end.
    """
    edge = len(novel) - 1
    counts, latest = np.zeros(edge + 1, np.int64), np.full(edge, -1)
    for row in range(len(indptr) - 1):
        before, strange = edge, False
        for at in range(indptr[row], indptr[row + 1]):
            slot = slots[min(events[at], len(slots) - 1)]
            counts[slot] += latest[slot] != row
            strange |= novel[before, slot]
            latest[slot], before = row, slot
        counts[edge] += strange | novel[before, edge]
    return counts
