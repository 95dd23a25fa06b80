"""Krimp's selection: try each candidate once, and keep it if the total falls.

Nearly all are rejected, and a rejection changes nothing. So threads scout ahead together until one
meets a candidate that would be accepted; all that was tried beyond it is then tried again.
"""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from oddone.contracts import Context
from oddone.jit import compiled
from oddone_krimp._candidates import Block, Candidates
from oddone_krimp._database import Database
from oddone_krimp._layout import WORK_PER_CALL, Index, Table, Trial, has_room
from oddone_krimp._native import Array, take_ticket
from oddone_krimp._state import State
from oddone_krimp._trials import NEW, TIE, find_rows, gain, order_key, usage
from oddone_krimp._updates import accept

_QUIET_WORK = 30_000
"""Scouting pays for waking the threads only after this much work without an acceptance."""
_PER_TICKET = 8


@compiled
def _select(
    index: Index,
    table: Table,
    doubted: Array,
    trial: Trial,
    second: Trial,
    block: Block,
    first: int,
    patience: int,
    tickets: Array,
    least_gain: float,
) -> int:
    """Try candidates from `first` on, and return the first one that is not settled.

    Without `tickets`, accept those that gain, until `patience` runs out between two of them. With
    them, scout: try the runs that this thread draws, and only stop at a candidate that gains.
    To gain is to save more than `least_gain` bits.
    """
    counts, scouting = trial.counts[0], len(tickets) > 0
    counts.work = second.counts[0].work = accepted_at = 0
    candidate = first
    while True:
        if scouting and (candidate - first) % _PER_TICKET == 0:
            candidate = first + _PER_TICKET * take_ticket(tickets)
        if candidate >= len(block.supports):
            return len(block.supports)
        items = block.items[block.indptr[candidate] : block.indptr[candidate + 1]]
        tired = (counts.work > WORK_PER_CALL) | (counts.work - accepted_at > patience)
        if tired or not has_room(table, len(items)):
            break
        # Every entry as long as the candidate came earlier, so it precedes it in cover order too.
        n_rows = find_rows(index, items, len(items) - 2, trial)
        if n_rows:
            support = block.supports[candidate]
            count = usage(table, items, order_key(len(items), support), NEW, n_rows, trial)
            if gain(table, items, count, trial) > least_gain:
                if scouting:
                    break
                accept(index, table, doubted, items, support, count, trial, second)
                accepted_at = counts.work
        candidate += 1
    if scouting:
        tickets[0] = len(block.supports)
    return candidate


def _run(
    state: State,
    block: Block,
    first: int,
    patience: int,
    tickets: Array,
    thread: int,
    least_gain: float = TIE,
) -> int:
    trial = state.trials[thread]
    second = trial if len(tickets) else state.trials[1]
    shared = state.index, state.table, state.doubted, trial, second
    return _select(*shared, block, first, patience, tickets, least_gain)


def _scout(state: State, block: Block, first: int, pool: Executor, threads: int) -> int:
    """The first candidate from `first` on that the table as it stands is not known to reject."""
    shared = state, block, first, WORK_PER_CALL, np.zeros(1, np.int64)
    others = [pool.submit(_run, *shared, thread) for thread in range(1, threads)]
    reached = _run(*shared, 0)
    return min([reached, *(other.result() for other in others if not other.cancel())])


def krimp(database: Database, candidates: Candidates, context: Context) -> State:
    """Select from the candidates. The database needs only the items that they hold."""
    state, threads = State(database), context.jobs
    patience = _QUIET_WORK if threads > 1 else WORK_PER_CALL
    with (
        context.progress("Selecting patterns", len(candidates.order)) as advance,
        ThreadPoolExecutor(threads) as pool,
    ):
        for block in candidates.blocks():
            done = 0
            while done < len(block.supports):
                state.make_room(max(2, threads))
                reached = _run(state, block, done, patience, np.zeros(0, np.int64), 0)
                if threads > 1 and reached < len(block.supports):
                    reached = _scout(state, block, reached, pool, threads)
                advance(reached - done)
                done = reached
    return state


def carry_over(patterns: Block, database: Database, context: Context) -> State:
    """Rebuild a code table on a database with more items, for a search that needs the rare ones.

    The patterns come in cover order, so none takes rows from an earlier one, and none is pruned.
    """
    state, done, no_tickets = State(database), 0, np.zeros(0, np.int64)
    with context.progress("Covering rows", len(patterns.supports)) as advance:
        while done < len(patterns.supports):
            state.make_room(2)
            reached = _run(state, patterns, done, WORK_PER_CALL, no_tickets, 0, least_gain=-np.inf)
            advance(reached - done)
            done = reached
    return state
