"""All that a fit leaves behind. The fields of `State` and of what it holds are the file format."""

import numpy as np
from attrs import evolve, frozen

from oddone._fitting.known import Known, Swapper
from oddone._fitting.scorer import Scorer
from oddone._fitting.tasks import Relay
from oddone._recipes.recipe import Recipe, Step
from oddone._tables.rows import Rows
from oddone._tables.schema import Schema
from oddone.contracts import Calibration, Context, FloatArray, InputError, Threshold


@frozen(eq=False)
class Usual:
    """Normal training rows, from which reasons take their ranges and repairs their values."""

    rows: Rows
    complete: bool
    """Whether they are all of them, so that a reason may say "never"."""


@frozen(eq=False)
class State:
    schema: Schema
    scorer: Scorer
    usual: Usual
    normal_scores: FloatArray
    anomaly_scores: FloatArray
    """Held-out scores, like `normal_scores`."""
    known: Rows
    known_scores: FloatArray
    """Some labelled anomalies, kept so that a landscape can be drawn later."""
    rows: int
    anomalies: int
    suspect_labels: tuple[int, ...]
    seed: int
    notes: tuple[str, ...]


@frozen(eq=False)
class Decision:
    threshold: Threshold
    notes: tuple[str, ...]


@frozen(eq=False)
class Fitted:
    recipe: Recipe
    state: State
    decision: Decision

    @property
    def threshold(self) -> Threshold:
        return self.decision.threshold

    @property
    def notes(self) -> tuple[str, ...]:
        return self.state.notes + self.decision.notes

    @property
    def held_out_rate(self) -> float:
        """The share of the held-out normal rows above the threshold: the rate reached."""
        return float(self.threshold.flags(self.state.normal_scores).mean())


def decide(recipe: Recipe, state: State) -> Fitted:
    """Set the recipe's threshold from what the state keeps, with no refit."""
    swapper = Swapper(state.schema, state.scorer, state.usual.rows)
    known = [
        Known(swapper, state.known.take(np.array([place])), score)
        for place, score in enumerate(state.known_scores)
    ]
    calibration = Calibration(
        state.normal_scores, state.anomaly_scores, known, state.scorer.in_bits
    )
    relay, step = Relay(), recipe.threshold
    threshold = step.component.fit(calibration, Context(state.seed, 1, relay))
    if np.isnan(threshold.value):
        raise InputError(f"The threshold {step.use} found no value.")
    if getattr(step.component, "rate", None) == "auto":
        step = Step(step.kind, step.use, evolve(step.component, rate=threshold.rate))
    return Fitted(evolve(recipe, threshold=step), state, Decision(threshold, tuple(relay.notes)))
