"""The two components and their options."""

import math
import sys
from typing import Literal

import attrs
from attrs import frozen

from oddone.contracts import Context, Transactions, at_least, option
from oddone_krimp._code_table import CodeTable
from oddone_krimp._database import Database

_MAX_ROWS = "Train on a seeded subset of at most this many rows."
_JOIN_BUDGET = 5_000
"""Slim's steps of work for each item in the rows, by default and when it goes on after Krimp."""
_HIGH_SHARE = 0.1
"""Above this share of the rows, an automatic minsup leaves Krimp only the commonest items.

Krimp builds long patterns from them, which joins cannot split, so joins do better starting from
single items. With a lower minsup they only add detail, so Krimp's table is kept.
"""
_HIGH_COUNT = 100
"""Each of Krimp's candidates is in at least minsup rows, so above this many, trying them all costs
more than joins that start from single items."""


def _count_or_share(_: object, __: "attrs.Attribute[object]", minsup: object) -> None:
    bad_count = isinstance(minsup, int) and minsup < 1
    bad_share = isinstance(minsup, float) and not 0 < minsup <= 1
    if bad_count or bad_share:
        raise ValueError(
            "minsup must be a whole number of rows from 1 up, a share above 0.0 and at most 1.0, "
            f'or "auto", not {minsup}'
        )


@frozen(kw_only=True)
class Krimp:
    """Mines frequent itemsets, and keeps those that shorten the description of the rows.

    Vreeken, van Leeuwen and Siebes (2011), "Krimp: mining itemsets that compress".
    """

    minsup: int | float | Literal["auto"] = option(
        "auto",
        "The least support of a candidate: a number of rows, a share of them such as 0.05, or "
        '"auto" for the lowest number that gives at most max_candidates. If that is above 1, '
        "Slim's joins find the rarer patterns; above 100 rows or a tenth of them, all patterns.",
        _count_or_share,
    )
    candidates: Literal["closed", "all"] = option(
        "closed", "Try only the closed frequent itemsets, or all of them."
    )
    max_candidates: int = option(
        500_000,
        'The most candidates that minsup = "auto" allows, each counted once per 64 items.',
        at_least(1),
    )
    max_rows: int | None = option(None, _MAX_ROWS, at_least(1))

    def fit(self, data: Transactions, context: Context) -> CodeTable:
        from oddone_krimp._candidates import mine_candidates
        from oddone_krimp._krimp import carry_over, krimp
        from oddone_krimp._slim import slim
        from oddone_krimp._state import State

        database = Database.of(data)
        automatic = self.minsup == "auto"
        candidates = mine_candidates(
            database,
            self._least_support(database),
            self.candidates == "closed",
            self.max_candidates if automatic else None,
            context,
        )
        if not automatic or candidates.minsup <= database.units(1):
            return krimp(database.frequent(candidates.minsup), candidates, context).code_table()

        minsup = math.floor(candidates.minsup * database.unit)
        if minsup > min(_HIGH_SHARE * data.weights.sum(), _HIGH_COUNT):
            state = State(database)
            course = "That is too high, so Slim's joins built the code table"
        else:
            selected = krimp(database.frequent(candidates.minsup), candidates, context)
            state = carry_over(selected.patterns(), database, context)
            course = "Slim's joins went on from Krimp's code table to find rarer patterns"
        finished = slim(state, _JOIN_BUDGET * len(data.items), context)
        context.note(
            f"Krimp stopped at minsup = {minsup}, the lowest that keeps to max_candidates = "
            f"{self.max_candidates}. {course}{'' if finished else ', until their budget ran out'}."
        )
        return state.code_table()

    def _least_support(self, database: Database) -> int:
        if isinstance(self.minsup, float):
            # Rounded first, so that 0.07 of 100 rows is 7 and not a hair more.
            return max(1, math.ceil(round(self.minsup * int(database.weights.sum()), 6)))
        return min(database.units(1 if self.minsup == "auto" else self.minsup), sys.maxsize)


@frozen(kw_only=True)
class Slim:
    """Grows a code table by joining the patterns that are used together; needs no minsup.

    Smets and Vreeken (2012), "Slim: directly mining descriptive patterns".
    """

    budget: int = option(
        _JOIN_BUDGET,
        "Stop the search after this many steps of work for each item in the rows, so that time "
        "grows no faster than the data. Most data needs under 2,000.",
        at_least(1),
    )
    max_rows: int | None = option(None, _MAX_ROWS, at_least(1))

    def fit(self, data: Transactions, context: Context) -> CodeTable:
        from oddone_krimp._slim import slim
        from oddone_krimp._state import State

        state = State(Database.of(data))
        if not slim(state, self.budget * len(data.items), context):
            context.note(
                "Slim stopped at its budget; a higher compressor.budget may compress better."
            )
        return state.code_table()
