"""Fits a recipe on each split, and scores the rows that the split holds out."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import frozen

from oddone._fitting.members import fit_member, fit_memberships, member_count
from oddone._fitting.scorer import Detector, Member
from oddone._fitting.splits import Split
from oddone._fitting.tasks import run_tasks
from oddone._recipes.recipe import Recipe, Step
from oddone._tables.rows import Rows
from oddone._tables.schema import Schema
from oddone.contracts import BoolArray, Context, FloatArray, IntArray, Labels


@frozen(eq=False)
class Fold:
    split: Split
    labels: Labels
    """Of the training rows, after the memberships."""
    detectors: tuple[Detector, ...]
    raw: FloatArray
    """The held-out rows' scores, one line for each detector."""
    notes: tuple[str, ...]


@frozen(eq=False)
class CrossFit:
    recipe: Recipe
    schema: Schema
    rows: Rows
    anomalous: BoolArray

    def run(self, splits: Sequence[Split], context: Context) -> list[Fold]:
        if self.recipe.memberships:
            tasks = [(partial(self.memberships, split.train), context.seed) for split in splits]
            weighed = run_tasks("Weighing the labels", tasks, context)
        else:
            weighed = [(Labels(self.anomalous[split.train]), []) for split in splits]
        # Every member of every fold is a task of its own, which keeps all workers busy.
        plan = [
            (split, labels, step, number)
            for split, (labels, _) in zip(splits, weighed, strict=True)
            for step in self.recipe.detectors
            for number in range(member_count(self.recipe, step))
        ]
        fits = [(partial(self._member, *one), _member_seed(context.seed, one[-1])) for one in plan]
        results = iter(run_tasks("Fitting and calibrating", fits, context))
        folds = []
        for split, (labels, notes) in zip(splits, weighed, strict=True):
            detectors, raw = [], []
            for step in self.recipe.detectors:
                done = [next(results) for _ in range(member_count(self.recipe, step))]
                detectors.append(Detector(step.use, tuple(member for (member, _), _ in done)))
                raw.append(sum(scores for (_, scores), _ in done) / len(done))
                notes += done[0][1]
            folds.append(Fold(split, labels, tuple(detectors), np.array(raw), tuple(notes)))
        return folds

    def memberships(self, train: IntArray, context: Context) -> Labels:
        rows, labels = self.rows.take(train), Labels(self.anomalous[train])
        return fit_memberships(self.recipe, self.schema, rows, labels, context)

    def _member(
        self, split: Split, labels: Labels, step: Step, number: int, context: Context
    ) -> tuple[Member, FloatArray]:
        rows = self.rows.take(split.train)
        member = fit_member(self.recipe, step, number, self.schema, rows, labels, context)
        return member, member.score(self.rows.take(split.held_out))


def _member_seed(seed: int, number: int) -> int:
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0]) if number else seed
