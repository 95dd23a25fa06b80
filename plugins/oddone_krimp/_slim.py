"""Slim's search: try the join of best estimated gain, and keep it if the total falls."""

import numpy as np

from oddone.contracts import Context
from oddone.jit import compiled
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database
from oddone_krimp._joins import JOIN, QUEUE, cover_of, estimate, holds, pop, propose, push
from oddone_krimp._native import Array, inlined
from oddone_krimp._state import Covers, Index, State, Table, Trial, has_room
from oddone_krimp._trials import ANY_LEVEL, NEW, TIE, find_rows, gain, items_of, order_key, usage
from oddone_krimp._updates import accept

_WORK_PER_CALL = 50_000_000
_STALE = 8
"""An entry's joins are estimated again once its usage has drifted by one part in so many."""


@inlined
def _union(table: Table, x: int, y: int, space: Array) -> int:
    first, second = items_of(table, x), items_of(table, y)
    i = j = 0
    while i + j < len(first) + len(second):
        if j == len(second) or (i < len(first) and first[i] < second[j]):
            space[i + j] = first[i]
            i += 1
        else:
            space[i + j] = second[j]
            j += 1
    return i + j


@compiled
def _search(
    index: Index,
    table: Table,
    covers: Covers,
    trial: Trial,
    spare: Trial,
    heap: Array,
    queue: Array,
    space: Array,
    allowance: int,
) -> bool:
    """Search until the work allowed is done or room runs out. True if no join is left."""
    counts, cursor, entries = trial.counts[0], queue[0], table.entries
    counts.work = 0
    while counts.work < allowance and has_room(table, len(space)):
        n_entries = table.totals[0].entries
        while cursor.scanned < n_entries:
            entry = entries[cursor.scanned]
            if (
                entry.drift
                and entry.usage
                and (cursor.thorough or _STALE * entry.drift >= entry.usage)
            ):
                if cursor.size + n_entries > len(heap) or counts.work >= allowance:
                    return False
                propose(index, table, covers, cursor.scanned, heap, queue, trial)
            cursor.scanned += 1
        if not cursor.size:
            if cursor.thorough:
                return True
            cursor.scanned, cursor.thorough = 0, 1
            continue
        x, y, made = pop(heap, queue)
        counts.work += 32
        if max(entries[x].estimated, entries[y].estimated) > made:
            continue
        if not (entries[x].usage and entries[y].usage):
            continue
        items = space[: _union(table, x, y, space)]
        n_rows = find_rows(index, items, len(items) - 1, trial)
        joint = 0
        for place in range(n_rows):
            cover = cover_of(index, table, covers, trial.rows[place])
            if holds(cover, x) and holds(cover, y):
                joint += table.rows[trial.rows[place]].weight
        counts.work += 16 * n_rows
        promise = estimate(table, x, y, joint) if joint else 0.0
        if promise <= 0:
            continue
        if cursor.size and promise < 0.99 * heap[0].gain:
            push(heap, queue, promise, x, y, made)
            continue
        support = 0
        for place in range(find_rows(index, items, ANY_LEVEL, spare)):
            support += table.rows[spare.rows[place]].weight
        count = usage(table, items, order_key(len(items), support), NEW, n_rows, trial)
        if gain(table, items, count, 1, trial) > TIE:
            accept(index, table, covers, items, support, count, trial, spare)
            cursor.scanned = cursor.thorough = 0
    return False


def slim(database: Database, budget: int, context: Context) -> CodeTable:
    state = State(database)
    heap, queue = np.empty(0, JOIN), np.zeros(1, QUEUE)
    space = np.empty(state.longest, np.uint32)
    with context.progress("Joining patterns") as advance:
        finished = False
        while budget > 0 and not finished:
            state.make_room(2)
            heap = _with_room(heap, queue, state.table)
            trial, spare = state.trials
            allowance = min(budget, _WORK_PER_CALL)
            finished = _search(
                state.index, state.table, state.covers, trial, spare, heap, queue, space, allowance
            )
            budget -= int(trial.counts[0]["work"])
            advance(1)
    return state.code_table()


def _with_room(heap: Array, queue: Array, table: Table) -> Array:
    """The heap or, when it is nearly full, a larger one without the superseded joins."""
    size, entries = queue[0]["size"], table.entries
    if size + len(entries) <= len(heap):
        return heap
    joins = heap[:size]
    latest = np.maximum(entries["estimated"][joins["x"]], entries["estimated"][joins["y"]])
    joins = joins[latest <= joins["made"]]
    larger = np.empty(4 * (len(joins) + len(entries)), JOIN)
    larger[: len(joins)] = joins[np.argsort(-joins["gain"], kind="stable")]
    queue[0]["size"] = len(joins)
    return larger
