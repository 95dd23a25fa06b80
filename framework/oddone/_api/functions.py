"""The public functions."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from oddone._api import scanning
from oddone._api.model import Logged, Model
from oddone._api.training import DEFAULT_RECIPE, train
from oddone._explain import Explainer
from oddone._fitting.tasks import working
from oddone._recipes.plan import RecipeSource, make_plan
from oddone._recipes.registry import Kind, installed
from oddone._reports.scores_file import scores_table
from oddone._storage.model_file import read_model


def fit(
    data: Any,
    recipe: RecipeSource = DEFAULT_RECIPE,
    *,
    labels: Any = None,
    label: str | None = None,
    normal: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Model:
    """Fit and calibrate a recipe: a name, a path, a mapping or a Recipe.

    `data` is a DataFrame (pandas or polars), an Arrow table, an array, a sparse matrix, a list of
    baskets or a path. `labels` is true for each anomaly; or `label` names a column, and `normal`
    its normal values. `settings` change the recipe, as in `{"threshold.rate": 0.05}`. `jobs` is
    the number of threads, all cores by default.
    """
    named = {"data.label": label, "data.normal": normal, "data.ignore": ignore}
    settings = {**(settings or {}), **{k: v for k, v in named.items() if v is not None}}
    plan = make_plan(recipe, settings, installed())
    labels = _aligned(labels, data)
    with working(seed, jobs, Logged()) as context:
        fitted = train(data, plan, labels, context).fitted
        for note in fitted.notes:
            context.note(note)
    return Model(fitted)


def _aligned(labels: Any, data: Any) -> Any:
    """Labels go by position, unless they are a Series on the frame's own index in another order."""
    if isinstance(labels, pd.Series) and isinstance(data, pd.DataFrame):
        index = labels.index
        if index.is_unique and len(index) == len(data) and index.isin(data.index).all():
            return labels.reindex(data.index)
    return labels


def scan(
    data: Any,
    recipe: RecipeSource = DEFAULT_RECIPE,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Judge each row of unlabelled, possibly dirty data by the others.

    Returns `score`, `p_value`, `anomaly` and `reason` on the input's index, oddest first.
    """
    plan = scanning.scan_plan(recipe, settings or {})
    with working(seed, jobs, Logged()) as context:
        verdicts = scanning.scan(data, plan, context)
        for note in verdicts.fitted.notes:
            context.note(note)
        reasons = scores_table(verdicts, Explainer(verdicts.fitted))["reason"].to_numpy()
    frame = verdicts.frame().assign(reason=reasons)
    return frame.sort_values("score", ascending=False, kind="stable")


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. No code in it is run."""
    return Model(read_model(Path(path), installed()))


def register(name: str, component: type, *, kind: Kind) -> None:
    """Let recipes in this process name a component that is not packaged, as in a notebook."""
    installed().register(kind, name, component)
