"""Slim's search: try the join of best estimated gain, and keep it if the total falls."""

import numpy as np

from oddone.contracts import Context
from oddone.jit import compiled
from oddone_krimp._joins import (
    JOIN,
    QUEUE,
    best_gain,
    count_partners,
    estimate,
    next_stale,
    pop,
    propose,
    push,
    with_room,
)
from oddone_krimp._layout import WORK_PER_CALL, Index, Table, Trial, has_room
from oddone_krimp._native import Array, step
from oddone_krimp._state import State
from oddone_krimp._trials import ANY_LEVEL, NEW, TIE, find_rows, gain, items_of, order_key, usage
from oddone_krimp._updates import accept, doubt

_CLOSE_TO_BEST = 0.99
_REVIEWS = 16


@step
def _union(first: Array, second: Array, space: Array) -> int:
    """Merge two disjoint itemsets into `space`, and return the length."""
    i = j = 0
    while i + j < len(first) + len(second):
        if j == len(second) or (i < len(first) and first[i] < second[j]):
            space[i + j] = first[i]
            i += 1
        else:
            space[i + j] = second[j]
            j += 1
    return i + j


@step
def _review(table: Table, doubted: Array, queue: Array, n_items: int) -> None:
    """Doubt a few patterns in turn: later ones can make one needless without taking its rows."""
    n_patterns = table.totals[0].entries - n_items
    for _ in range(min(_REVIEWS, n_patterns // _REVIEWS)):
        queue[0].reviewed = (queue[0].reviewed + 1) % n_patterns
        doubt(table, doubted, n_items + queue[0].reviewed)


@compiled
def _search(
    index: Index,
    table: Table,
    doubted: Array,
    trial: Trial,
    second: Trial,
    heap: Array,
    queue: Array,
    space: Array,
    allowance: int,
) -> bool:
    """Search until the work allowed is done or room runs out. True if no join is left."""
    counts, cursor, entries = trial.counts[0], queue[0], table.entries
    counts.work = second.counts[0].work = 0
    while counts.work < allowance and has_room(table, len(space)):
        n_entries = table.totals[0].entries
        x = y = next_stale(entries, n_entries, queue)
        made = cursor.clock
        if x < n_entries:
            if cursor.joins + n_entries > len(heap):
                break
            items = items_of(table, x)
        elif best_gain(heap, queue, entries):
            x, y, made = pop(heap, queue)
            counts.work += 32
            if min(entries[x].usage, entries[y].usage) == 0:
                continue
            items = space[: _union(items_of(table, x), items_of(table, y), space)]
        elif cursor.thorough:
            return True
        else:
            cursor.scanned, cursor.thorough = 0, 1
            continue
        n_rows = find_rows(index, items, len(items) - 1, trial)
        count_partners(table, x, y, n_rows, trial)
        if x == y:
            propose(table, x, heap, queue, trial)
            continue
        # The join may have waited long, so its estimate is checked before it is tried.
        promise = estimate(table, x, y, trial.changes[y] >> 1)
        if 0 < promise < _CLOSE_TO_BEST * best_gain(heap, queue, entries):
            push(heap, queue, promise, x, y, made)
        elif promise > 0:
            support = 0
            for place in range(find_rows(index, items, ANY_LEVEL, second)):
                support += table.rows[second.rows[place]].weight
            count = usage(table, items, order_key(len(items), support), NEW, n_rows, trial)
            if gain(table, items, count, trial) > TIE:
                _review(table, doubted, queue, len(index.starts) - 1)
                accept(index, table, doubted, items, support, count, trial, second)
                cursor.scanned = cursor.thorough = 0
                counts.work += n_entries
    return False


def slim(state: State, budget: int, context: Context) -> bool:
    """Join entries until no join gains, or `budget` steps of work are spent. True if the former."""
    heap, queue = np.empty(0, JOIN), np.zeros(1, QUEUE)
    space = np.empty(state.longest, np.uint32)
    with context.progress("Joining patterns") as advance:
        finished = not len(state.index.items)
        while budget > 0 and not finished:
            state.make_room(2)
            heap = with_room(heap, queue, state.table.entries)
            trial, second = state.trials
            shared = state.index, state.table, state.doubted, trial, second
            finished = _search(*shared, heap, queue, space, min(budget, WORK_PER_CALL))
            budget -= int(trial.counts[0]["work"] + second.counts[0]["work"])
            advance(1)
    return finished
