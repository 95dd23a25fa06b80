"""The model that users hold."""

import logging
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import pandas as pd

from oddone._api.results import deliver
from oddone._api.scoring import adjusted, explanations, verdicts_of
from oddone._explain import Explanation
from oddone._explain.records import Explanations
from oddone._fitting.model import Fitted
from oddone._fitting.tasks import working
from oddone._recipes.recipe import Recipe
from oddone._recipes.registry import installed
from oddone._storage.model_file import write_model
from oddone._storage.outputs import Outputs
from oddone.contracts import Context, Monitor, Threshold


class Logged(Monitor):
    """Notes go to the logger "oddone"."""

    def note(self, message: str) -> None:
        logging.getLogger("oddone").warning(message)


class Model:
    """A calibrated detector, from `oddone.fit` or `oddone.load`."""

    def __init__(self, _fitted: Fitted) -> None:
        self._fitted = _fitted

    @property
    def recipe(self) -> Recipe:
        """The recipe that was fitted, with every default filled in."""
        return self._fitted.recipe

    @property
    def threshold(self) -> Threshold:
        """The threshold's `value`, the `rate` and `miss_rate` it expects, and its `landscape`."""
        return self._fitted.threshold

    @property
    def columns(self) -> dict[str, str]:
        """Each training column's role."""
        return {column.name: column.role for column in self._fitted.state.schema.columns}

    @property
    def suspect_labels(self) -> list[int]:
        """The training rows, from 1, whose labels look wrong, most doubtful first."""
        return list(self._fitted.state.suspect_labels)

    @property
    def notes(self) -> list[str]:
        """What the fit had to say."""
        return list(self._fitted.notes)

    def score(self, data: Any, *, jobs: int | None = None) -> pd.DataFrame:
        """Each row's `score`, `p_value` and `anomaly`, on the input's index."""
        with self._working(jobs) as context:
            return pd.concat([v.frame() for v in verdicts_of(self._fitted, data, context)])

    def explain(
        self, data: Any, *, rows: Sequence[int] | None = None, delta: int | None = None
    ) -> list[Explanation]:
        """One explanation for each row, or for `rows` (from 1), with at most `delta` changes."""
        with self._working(None) as context:
            return Explanations(explanations(self._fitted, data, context, rows, delta=delta))

    def report(self, data: Any, path: str | os.PathLike[str]) -> None:
        """Score the data and write the HTML report."""
        source = data if isinstance(data, str | os.PathLike) else None
        with Outputs([source]) as outputs, self._working(None) as context:
            stream, title = verdicts_of(self._fitted, data, context), Path(source or "").name
            deliver(self._fitted, stream, context, report=outputs.draft(path), title=title)

    def with_threshold(self, use: str | None = None, **options: Any) -> "Model":
        """A copy with another threshold, as in `with_threshold(rate=0.05)`, and no refit."""
        options = options if use is None else {"use": use, **options}
        fitted = adjusted(self._fitted, {f"threshold.{k}": v for k, v in options.items()})
        for note in fitted.decision.notes:
            Logged().note(note)
        return Model(fitted)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all."""
        with Outputs() as outputs:
            write_model(self._fitted, outputs.draft(path), installed())

    def _working(self, jobs: int | None) -> AbstractContextManager[Context]:
        return working(self._fitted.state.seed, jobs, Logged())

    def __repr__(self) -> str:
        detectors = " + ".join(step.use for step in self.recipe.detectors)
        return (
            f"<oddone.Model: {detectors} on {self._fitted.state.rows:,} rows, "
            f"threshold {self.threshold.value:.4g} at a rate of {self.threshold.rate:.2g}>"
        )
