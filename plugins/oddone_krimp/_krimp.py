"""Krimp's selection: try each candidate once, and keep it if the total falls."""

from oddone.contracts import Context
from oddone.jit import compiled
from oddone_krimp._candidates import Candidates
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database
from oddone_krimp._native import Array
from oddone_krimp._state import Covers, Index, State, Table, Trial, has_room
from oddone_krimp._trials import NEW, TIE, find_rows, gain, order_key, usage
from oddone_krimp._updates import accept

_WORK_PER_CALL = 50_000_000


@compiled
def _select(
    index: Index,
    table: Table,
    covers: Covers,
    trial: Trial,
    spare: Trial,
    indptr: Array,
    members: Array,
    supports: Array,
    first: int,
) -> int:
    trial.counts[0].work = 0
    for candidate in range(first, len(supports)):
        items = members[indptr[candidate] : indptr[candidate + 1]]
        if trial.counts[0].work > _WORK_PER_CALL or not has_room(table, len(items)):
            return candidate
        # Every entry as long as the candidate came earlier, so it precedes it in cover order too.
        n_rows = find_rows(index, items, len(items) - 2, trial)
        if n_rows:
            key = order_key(len(items), supports[candidate])
            count = usage(table, items, key, NEW, n_rows, trial)
            if gain(table, items, count, 1, trial) > TIE:
                accept(index, table, covers, items, supports[candidate], count, trial, spare)
    return len(supports)


def krimp(database: Database, candidates: Candidates, context: Context) -> CodeTable:
    state = State(database)
    with context.progress("Selecting patterns", len(candidates.order)) as advance:
        for block in candidates.blocks():
            done = 0
            while done < len(block[2]):
                state.make_room(2)
                reached = _select(
                    state.index, state.table, state.covers, *state.trials[:2], *block, done
                )
                advance(reached - done)
                done = reached
    return state.code_table()
