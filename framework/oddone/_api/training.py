"""Reads training data and fits a recipe to it."""

from typing import Any

from attrs import evolve

from oddone._fitting.fit import Fit, fit_model
from oddone._fitting.profile import profile_of
from oddone._fitting.tasks import Relay
from oddone._recipes.plan import Plan
from oddone._tables.batch import Training
from oddone._tables.reading import read_training
from oddone.contracts import Context, InputError

DEFAULT_RECIPE = "auto"
_CLASSES_SHOWN = 8


def read(data: Any, plan: Plan, labels: Any, context: Context) -> tuple[Training, list[str]]:
    """The training rows, and what the user should hear of how they were read."""
    relay = Relay(context.monitor)
    training = read_training(data, plan.data, plan.columns, labels, evolve(context, monitor=relay))
    return training, relay.notes


def train(data: Any, plan: Plan, labels: Any, context: Context) -> Fit:
    training, notes = read(data, plan, labels, context)
    if labels is None and training.classes is not None and not plan.data.normal:
        classes = ", ".join(map(str, training.classes.value_counts().index[:_CLASSES_SHOWN]))
        raise InputError(f"Say which labels are normal, with --normal. The labels are: {classes}.")
    return fit_model(training, plan.choose(profile_of(training)), context, notes)
