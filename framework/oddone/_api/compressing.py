"""A file's code table and compressed size."""

import time
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import frozen

from oddone._api.training import read
from oddone._fitting.profile import profile_of
from oddone._recipes.plan import Plan
from oddone._tables.encoding import Variation, fit_items
from oddone.contracts import (
    Context,
    CoveringCode,
    InputError,
    Pattern,
    SizedCode,
    Transactions,
)


@frozen
class Compression:
    compressor: str
    rows: int
    standard_bits: float
    total_bits: float
    counts_model: bool
    """Whether the total includes the model's own size."""
    seconds: float
    patterns: list[dict[str, Any]]


def standard_bits(data: Transactions) -> float:
    """The size under the code table of single items: each code twice, and then the data."""
    supports = data.supports()
    supports = supports[supports > 0]
    return float(((supports + 2) * np.log2(supports.sum() / supports)).sum())


def compress(data: Any, plan: Plan, context: Context) -> Compression:
    training, notes = read(data, plan, None, context)
    recipe = plan.choose(profile_of(training))
    step = next((step for step in recipe.detectors if step.kind == "compressor"), None)
    if step is None:
        raise InputError("This recipe has no [compressor]. Try --recipe oc3.")
    rows = training.batch.rows.take(np.flatnonzero(~training.anomalous))
    if not len(rows):
        raise InputError("The data has no normal row to compress.")
    encoder = fit_items(training.schema, rows, recipe.encode, Variation())
    transactions = encoder.encode(rows).transactions
    # A toy fit loads the compiled code, which is no part of the time.
    with suppress(InputError):
        step.component.fit(Transactions.from_rows([[0, 1], [0, 1], [0, 1], [2]]), Context())
    for note in notes:
        context.note(note)
    start = time.perf_counter()
    code = step.component.fit(transactions, context)
    seconds = time.perf_counter() - start
    sized = isinstance(code, SizedCode)
    table = list(code.patterns()) if isinstance(code, CoveringCode) else []
    return Compression(
        step.use,
        len(rows),
        standard_bits(transactions),
        float(code.total_bits if sized else np.sum(code.bits(transactions))),
        sized,
        seconds,
        _named(table, encoder.names(training.schema)),
    )


def _named(table: list[Pattern], names: list[str]) -> list[dict[str, Any]]:
    total = sum(pattern.usage for pattern in table)
    return [
        {
            "items": [names[item] for item in p.items],
            "usage": _whole(p.usage),
            "support": _whole(p.support),
            # An unused entry has no code of its own, only the one that scoring gives it.
            "bits": float(np.log2(total / p.usage) if p.usage else p.bits),
        }
        for p in table
        if p.support > 0
    ]


def _whole(count: float) -> float:
    return int(count) if float(count).is_integer() else float(count)
