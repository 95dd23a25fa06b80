"""Cross-validates recipes on one file."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import attrs
from attrs import evolve

from oddone._api.training import read
from oddone._evaluation.contest import Entrant, contest, name_of
from oddone._evaluation.results import Evaluation
from oddone._evaluation.trials import Design, trials_of
from oddone._fitting.tasks import Relay
from oddone._recipes.plan import Plan, make_plan
from oddone._recipes.registry import installed
from oddone._recipes.settings import Settings
from oddone._tables.batch import Training
from oddone._tables.options import DataOptions
from oddone.contracts import Context, InputError

_CLASSES_SHOWN = 8
# Every other key of [data] bears on the rows or their labels, which all recipes must share.
_OWN_KEYS = ("train", "test", "ignore")


class Variant(NamedTuple):
    recipe: str
    settings: Settings
    plan: Plan


def variants_of(
    recipes: Sequence[str], settings: Settings, sweeps: Mapping[str, Sequence[Any]]
) -> list[Variant]:
    """Each recipe at each combination of the swept values, or the faults of them all."""
    variants: list[Variant] = []
    faults: dict[tuple[str, str], str] = {}
    for recipe, values in product(dict.fromkeys(recipes), product(*sweeps.values())):
        swept = dict(zip(sweeps, values, strict=True))
        try:
            plan = make_plan(recipe, {**settings, **swept}, installed())
            variants.append(Variant(recipe, swept, plan))
        except InputError as error:
            faults.setdefault((recipe, str(error)), f"{name_of(recipe, swept)}: {error}")
    if faults:
        raise InputError("\n".join(faults.values()))
    shared = _shared_reading(variants)
    return [v._replace(plan=evolve(v.plan, data=evolve(v.plan.data, **shared))) for v in variants]


def _shared_reading(variants: Sequence[Variant]) -> dict[str, Any]:
    """What any recipe says of how the file is written and labelled holds for all."""
    unset, shared, sources = DataOptions(), dict[str, Any](), dict[str, str]()
    for recipe, swept, plan in variants:
        for key, value in attrs.asdict(plan.data, recurse=False).items():
            if key in _OWN_KEYS or value == getattr(unset, key):
                continue
            source = sources.setdefault(key, name_of(recipe, swept))
            if shared.setdefault(key, value) != value:
                raise InputError(
                    f"{source} and {name_of(recipe, swept)} differ in data.{key}, but must meet "
                    f"the same rows and labels. Settle it with --set data.{key}=VALUE."
                )
    return shared


def evaluate(
    data: Any, variants: Sequence[Variant], design: Design, context: Context
) -> Evaluation:
    relay = Relay(context.monitor)
    context = evolve(context, monitor=relay)
    entrants = _entrants(data, variants, context)
    training, normal = entrants[0].data, entrants[0].plan.data.normal
    if training.classes is not None and not normal and not design.each_class:
        classes = ", ".join(map(str, training.classes.value_counts().index[:_CLASSES_SHOWN]))
        raise InputError(
            "Say which labels are normal, with --normal, or take each in turn with --each-class. "
            f"The labels are: {classes}."
        )
    results = contest(entrants, trials_of(training, design, context), context)
    anomalies = None if design.each_class else int(training.anomalous.sum())
    return Evaluation(design, len(training.batch), anomalies, tuple(results), tuple(relay.notes))


def _entrants(data: Any, variants: Sequence[Variant], context: Context) -> list[Entrant]:
    """The file is read once for each choice of columns."""
    readings: dict[object, Training] = {}
    entrants = []
    for recipe, swept, plan in variants:
        columns = (frozenset(plan.data.ignore), frozenset(plan.columns.items()))
        if columns not in readings:
            readings[columns], notes = read(data, plan, None, context)
            for note in notes:
                context.note(note)
        entrants.append(Entrant(recipe, plan, readings[columns], swept))
    return entrants
