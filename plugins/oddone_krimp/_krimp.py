"""Krimp's selection: try each candidate once, and keep it if the total falls.

Nearly all are rejected, and a rejection changes nothing. So threads scout ahead together until one
meets a candidate that would be accepted; all that was tried beyond it is then tried again.
"""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from oddone.contracts import Context
from oddone_krimp._candidates import Block, Candidates
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database
from oddone_krimp._layout import WORK_PER_CALL, Index, Table, Trial, has_room
from oddone_krimp._native import Array, kernel, take_ticket
from oddone_krimp._state import State
from oddone_krimp._trials import NEW, TIE, find_rows, gain, order_key, usage
from oddone_krimp._updates import accept

_QUIET_WORK = 30_000
"""Scouting pays for waking the threads only after this much work without an acceptance."""
_PER_TICKET = 8


@kernel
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
) -> int:
    """Try candidates from `first` on, and return the first one that is not settled.

    Without `tickets`, accept those that gain, until `patience` runs out between two of them. With
    them, scout: try the runs that this thread draws, and only stop at a candidate that gains.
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
            if gain(table, items, count, trial) > TIE:
                if scouting:
                    break
                accept(index, table, doubted, items, support, count, trial, second)
                accepted_at = counts.work
        candidate += 1
    if scouting:
        tickets[0] = len(block.supports)
    return candidate


def _run(state: State, block: Block, first: int, patience: int, tickets: Array, thread: int) -> int:
    trial = state.trials[thread]
    second = trial if len(tickets) else state.trials[1]
    return _select(
        state.index, state.table, state.doubted, trial, second, block, first, patience, tickets
    )


def _scout(state: State, block: Block, first: int, pool: Executor, threads: int) -> int:
    """The first candidate from `first` on that the table as it stands is not known to reject."""
    shared = state, block, first, WORK_PER_CALL, np.zeros(1, np.int64)
    others = [pool.submit(_run, *shared, thread) for thread in range(1, threads)]
    reached = _run(*shared, 0)
    return min([reached, *(other.result() for other in others if not other.cancel())])


def krimp(database: Database, candidates: Candidates, context: Context) -> CodeTable:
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
    return state.code_table()
