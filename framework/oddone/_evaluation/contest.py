"""Fits every recipe on every trial, each as a task of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from attrs import field, frozen

from oddone._evaluation.measures import Outcome, measure
from oddone._evaluation.results import Result
from oddone._evaluation.trials import Trial
from oddone._fitting.fit import fit_model
from oddone._fitting.profile import profile_of
from oddone._fitting.tasks import run_tasks
from oddone._fitting.verdicts import Verdicts, judge
from oddone._recipes.plan import Plan
from oddone._recipes.recipe import Recipe
from oddone._tables.batch import Batch, Training
from oddone.contracts import Context, InputError, IntArray, Profile


@frozen(eq=False)
class Entrant:
    """A recipe, with the file as that recipe reads it."""

    recipe: str
    plan: Plan
    data: Training
    settings: Mapping[str, Any] = field(factory=dict)
    """Its values of the swept options."""

    @property
    def name(self) -> str:
        return name_of(self.recipe, self.settings)

    def recipe_for(self, trial: Trial) -> Recipe:
        if not self.plan.adaptive:
            return self.plan.choose(Profile(rows=len(trial.train)))
        return self.plan.choose(profile_of(_training(self.data, trial)))


def name_of(recipe: str, settings: Mapping[str, Any]) -> str:
    return " ".join([recipe, *(f"{key}={value}" for key, value in settings.items())])


def _part(batch: Batch, rows: IntArray) -> Batch:
    return Batch(batch.rows.take(rows), batch.identifiers.iloc[rows])


def _training(data: Training, trial: Trial) -> Training:
    return Training(data.schema, _part(data.batch, trial.train), trial.labels)


def attempt(data: Training, recipe: Recipe, trial: Trial, context: Context) -> Verdicts:
    """Fit and calibrate on the trial's training rows alone, and judge its test rows."""
    fitted = fit_model(_training(data, trial), recipe, context).fitted
    return judge(fitted, _part(data.batch, trial.test), context)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _outcome(name: str, data: Training, recipe: Recipe, trial: Trial, context: Context) -> Outcome:
    with _blaming(name):
        verdicts = attempt(data, recipe, trial, context)
    for note in verdicts.fitted.notes:
        context.note(note)
    return measure(trial.truth, verdicts.scores, verdicts.flags, verdicts.fitted.threshold.rate)


def contest(entrants: Sequence[Entrant], trials: Sequence[Trial], context: Context) -> list[Result]:
    """A result for each entrant and share of flipped labels."""
    # Trial by trial, so that a recipe which cannot fit this data fails at the start.
    pairs, tasks = [(entrant, trial) for trial in trials for entrant in entrants], []
    for entrant, trial in pairs:
        with _blaming(entrant.name):
            recipe = entrant.recipe_for(trial)
        tasks.append((partial(_outcome, entrant.name, entrant.data, recipe, trial), trial.seed))
    done = run_tasks("Cross-validating", tasks, context)

    outcomes: dict[tuple[Entrant, float], dict[str | None, list[Outcome]]] = defaultdict(dict)
    notes: dict[tuple[str, str], str] = {}
    for (entrant, trial), (outcome, said) in zip(pairs, done, strict=True):
        outcomes[entrant, trial.flip].setdefault(trial.normal, []).append(outcome)
        for note in said:
            # The folds say the same things, each with its own counts.
            notes.setdefault((entrant.name, re.sub(r"\d[\d,.]*", "", note)), note)
    for (name, _), note in notes.items():
        context.note(f"{name}, in one fold or more: {note}")
    flips = dict.fromkeys(trial.flip for trial in trials)
    return [_result(e, flip, outcomes[e, flip]) for e in entrants for flip in flips]


def _result(entrant: Entrant, flip: float, outcomes: Mapping[str | None, list[Outcome]]) -> Result:
    result = partial(Result, entrant.name, entrant.recipe, entrant.settings, flip)
    classes = tuple(result(normal, tuple(folds)) for normal, folds in outcomes.items())
    if None in outcomes:
        return classes[0]
    return result(None, tuple(own.mean for own in classes), classes)
