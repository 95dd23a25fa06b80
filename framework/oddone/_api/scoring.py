"""Judges data with a fitted model, one batch at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from oddone._explain import Explainer, Explanation
from oddone._fitting.model import Fitted, decide
from oddone._fitting.verdicts import Verdicts, judge
from oddone._recipes.registry import installed
from oddone._recipes.settings import Settings, apply_settings
from oddone._recipes.validation import Validator
from oddone._tables.batch import Batch
from oddone._tables.reading import read_batches
from oddone.contracts import Context, InputError

_BATCH_ROWS = 100_000
_BATCH_CELLS = 3_000_000


def adjusted(fitted: Fitted, settings: Settings) -> Fitted:
    """The model under another threshold, or reading files another way."""
    for key in settings:
        if not key.startswith(("threshold.", "data.")):
            raise InputError(
                f"{key} needs a new fit. A saved model takes settings of threshold and data only."
            )
    tables = apply_settings(fitted.recipe.to_dict(), settings, installed())
    recipe = Validator(installed()).recipe(tables)
    if recipe.threshold == fitted.recipe.threshold:
        return evolve(fitted, recipe=recipe)
    return decide(recipe, fitted.state)


def batches(fitted: Fitted, data: Any, context: Context) -> Iterator[Batch]:
    schema = fitted.state.schema
    size = min(_BATCH_ROWS, _BATCH_CELLS // max(len(schema.columns), 1) + 1)
    with context.progress("Scoring") as advance:
        for batch in read_batches(data, schema, fitted.recipe.data, context, size):
            yield batch
            advance(len(batch))


def verdicts_of(fitted: Fitted, data: Any, context: Context) -> Iterator[Verdicts]:
    return (judge(fitted, batch, context) for batch in batches(fitted, data, context))


def explanations(
    fitted: Fitted,
    data: Any,
    context: Context,
    rows: Sequence[int] | None = None,
    flagged_only: bool = False,
    delta: int | None = None,
) -> Iterator[Explanation]:
    """In input order. `rows` count from 1."""
    explainer, total = Explainer(fitted), 0
    for batch in batches(fitted, data, context):
        total += len(batch)
        wanted = np.arange(len(batch))
        if rows is not None:
            wanted = np.intersect1d(wanted, np.array(rows) - 1 - batch.start).astype(np.intp)
        if not len(wanted):
            continue
        verdicts = judge(fitted, batch, context)
        wanted = wanted[verdicts.flags[wanted]] if flagged_only else wanted
        with context.progress("Explaining", len(wanted)) as advance:
            for explanation in explainer.explain(verdicts, wanted, delta):
                yield explanation
                advance(1)
    for row in rows or ():
        if not 1 <= row <= total:
            raise InputError(f"There is no row {row}: the data has {total:,}, numbered from 1.")
