"""The odd rows within one unlabelled, possibly dirty file."""

from typing import Any

import numpy as np
from attrs import evolve

from oddone._api.training import read
from oddone._fitting.fit import fit_model
from oddone._fitting.gross import gross_rows
from oddone._fitting.profile import profile_of
from oddone._fitting.verdicts import Verdicts
from oddone._recipes.plan import Plan, RecipeSource, make_plan
from oddone._recipes.recipe import CalibrateOptions
from oddone._recipes.registry import installed
from oddone._recipes.settings import Settings
from oddone.contracts import Context

SCAN_THRESHOLD = "tail"
_FOLDS_WHEN_LARGE = 3


def scan_plan(recipe: RecipeSource, settings: Settings) -> Plan:
    return make_plan(recipe, {"threshold.use": SCAN_THRESHOLD, **settings}, installed())


def scan(data: Any, plan: Plan, context: Context) -> Verdicts:
    training, notes = read(data, plan, None, context)
    rows = training.batch.rows
    training = evolve(training, anomalous=np.zeros(len(rows), bool))
    gross = gross_rows(training.schema, rows)
    rest = evolve(training.batch, rows=rows.take(np.flatnonzero(~gross)))
    recipe = plan.choose(evolve(profile_of(evolve(training, batch=rest)), dirty=True))
    if recipe.calibrate.holdout:
        # Every row needs a judge that never saw it, which one split cannot give.
        recipe = evolve(recipe, calibrate=CalibrateOptions(folds=_FOLDS_WHEN_LARGE))
    return fit_model(training, recipe, context, notes, aside=gross).out_of_fold(context)
