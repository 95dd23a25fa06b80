"""From training rows and a recipe to a calibrated model."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np
from attrs import evolve, frozen

from oddone._model.blend import Blend
from oddone._model.deciding import decide
from oddone._model.fitted import Fitted, HeldOut, Origin, sources_of
from oddone._model.verdicts import Verdicts
from oddone._notes import keeping_notes
from oddone._recipes.recipe import Recipe
from oddone._rows.protocols import Rows, Training, Usual
from oddone._text import counted
from oddone._training.crossfit import CrossFit, Fold
from oddone._training.splits import calibration_splits, cross_splits
from oddone._training.suspects import suspect_labels
from oddone.contracts import BoolArray, Context, FloatArray, InputError, IntArray, Labels

MIN_NORMAL_ROWS = 3
# More stored rows give truer counts in reasons, and a larger model file.
_MAX_USUAL_ROWS = 20_000
_MAX_USUAL_PARTS = 1_000_000
_MAX_KNOWN = 50


@frozen(eq=False)
class TrainingRun:
    """A model, with the rows and the folds that calibrated it."""

    fitted: Fitted
    training: Training
    folds: Sequence[Fold]

    def out_of_fold(self, context: Context) -> Verdicts:
        """Judge each training row by a model that never saw it, unless `folds` is 0."""
        fitted, batch, folds = self.fitted, self.training.batch, self.folds
        if holdout := fitted.recipe.calibrate.holdout:
            # One split leaves most rows unjudged, so fit folds of about its size.
            rows = np.union1d(folds[0].split.train, folds[0].split.held_out)
            count = int(np.clip(round(1 / holdout), 2, 5))
            splits = cross_splits(rows, self.training.anomalous, count, context.seed)
            folds = CrossFit(fitted.recipe, self.training).run(splits, context, quiet=True)
        judges = tuple(
            evolve(
                fitted,
                blend=_blend_like(fitted.blend, fold),
                usual=_usual(batch.rows, fold, context),
            )
            for fold in folds
        )
        shares, judge_of = _shares(batch.rows, folds, fitted.blend, context)
        return Verdicts(fitted, batch, shares, judges, judge_of)


def fit_model(
    training: Training, recipe: Recipe, context: Context, aside: BoolArray | None = None
) -> TrainingRun:
    """Rows set `aside` are neither trained nor calibrated on."""
    for step in recipe.memberships + recipe.detectors:
        step.view_of(training.schema)  # Refuses, before any work, what cannot see these rows.
    rows, anomalous = training.batch.rows, training.anomalous
    broken = rows.broken()
    usable: IntArray = np.flatnonzero(~broken if aside is None else ~broken & ~aside)
    _require_normal_rows(anomalous, usable)
    noting, notes = keeping_notes(context)
    _caution(recipe, broken, noting)
    crossfit = CrossFit(recipe, training)
    folds = crossfit.run(
        calibration_splits(usable, anomalous, recipe.calibrate, context.seed), noting
    )
    odd = anomalous[np.concatenate([fold.split.held_out for fold in folds])]
    raw = np.hstack([fold.raw for fold in folds])
    blend = _blend(recipe, folds[0], raw[:, ~odd])
    scores = np.sum([d.share(r) for d, r in zip(blend.detectors, raw, strict=True)], axis=0)
    suspects, known, known_scores = usable[:0], usable[:0], np.empty(0)
    if anomalous[usable].any():
        shares = _shares(rows, folds, blend, context)[0]
        suspects, known = _judge_labels(crossfit, usable, folds[0].labels, shares, noting)
        known_scores = shares[:, known].sum(axis=0)
    today = datetime.now(UTC).date().isoformat()
    fitted = Fitted(
        recipe=recipe,
        origin=Origin(today, training.file, version("oddone"), sources_of(recipe)),
        schema=training.schema,
        blend=blend,
        usual=_usual(rows, folds[0], context),
        held_out=HeldOut(np.sort(scores[~odd]), scores[odd], rows.take(known), known_scores),
        rows=len(rows),
        anomalies=int(anomalous.sum()),
        suspect_labels=tuple((suspects + 1).tolist()),
        seed=context.seed,
        fit_notes=(*training.notes, *notes),
    )
    return TrainingRun(decide(fitted, context), training, folds)


def _judge_labels(
    crossfit: CrossFit, usable: IntArray, weighed: Labels, shares: FloatArray, context: Context
) -> tuple[IntArray, IntArray]:
    """The rows whose labels look wrong, and some anomalies to keep for a landscape."""
    anomalous, normality = crossfit.training.anomalous, None
    if crossfit.recipe.memberships:
        whole = len(weighed) == len(usable)
        normality = (weighed if whole else crossfit.memberships(usable, context)).normality
    suspects = usable[suspect_labels(anomalous[usable], shares[:, usable], normality)]
    if (doubted := anomalous[suspects].sum() / anomalous.sum()) > 0.5:
        context.note(
            f"{doubted:.0%} of the labelled anomalies look like normal rows: either those labels "
            "are wrong, or this recipe cannot see what sets them apart."
        )
    known = usable[anomalous[usable]]
    # Only memberships may strike a known anomaly off: one that merely scores low is a warning.
    if crossfit.recipe.memberships and len(trusted := np.setdiff1d(known, suspects)):
        known = trusted
    return suspects, context.rng().permutation(known)[:_MAX_KNOWN]


def _require_normal_rows(anomalous: BoolArray, usable: IntArray) -> None:
    normal = np.count_nonzero(~anomalous[usable])
    if normal >= MIN_NORMAL_ROWS:
        return
    if len(anomalous) < MIN_NORMAL_ROWS:
        found = f"only {counted(len(anomalous), 'training row')}"
    elif anomalous.all():
        found = "no normal row: every row is labelled an anomaly"
    else:
        found = f"only {counted(int(normal), 'usable normal row')}"
    raise InputError(f"The data has {found}. A fit needs {MIN_NORMAL_ROWS} normal rows or more.")


def _caution(recipe: Recipe, broken: BoolArray, context: Context) -> None:
    if broken.any():
        context.note(
            f"Rows with an infinity or a stray word were left out of training: {broken.sum():,}, "
            f"the first being row {broken.argmax() + 1}."
        )
    if recipe.calibrate.folds == 0 and not recipe.calibrate.holdout:
        context.note("With folds = 0 the threshold comes from training scores: no rate holds.")


def _blend(recipe: Recipe, fold: Fold, normal: FloatArray) -> Blend:
    if len(fold.detectors) == 1:
        return Blend(fold.detectors)
    parts = zip(fold.detectors, normal, recipe.detectors, strict=True)
    return Blend(tuple(detector.standardised(raw, step.weight) for detector, raw, step in parts))


def _blend_like(blend: Blend, fold: Fold) -> Blend:
    pairs = zip(blend.detectors, fold.detectors, strict=True)
    return Blend(tuple(evolve(blended, members=own.members) for blended, own in pairs))


def _shares(
    rows: Rows, folds: Sequence[Fold], blend: Blend, context: Context
) -> tuple[FloatArray, IntArray]:
    """Every row's shares and its fold. The first fold scores the rows that none held out."""
    shares = np.empty((len(blend.detectors), len(rows)))
    fold_of = np.full(len(rows), -1)
    for number, fold in enumerate(folds):
        fold_of[fold.split.held_out] = number
        for line, detector in enumerate(blend.detectors):
            shares[line, fold.split.held_out] = detector.share(fold.raw[line])
    rest = np.flatnonzero(fold_of < 0)
    shares[:, rest] = _blend_like(blend, folds[0]).shares(rows.take(rest), context)
    return shares, fold_of.clip(0)


def _usual(rows: Rows, fold: Fold, context: Context) -> Usual:
    normal = fold.split.train[fold.labels.believed_normal()]
    limit = min(_MAX_USUAL_ROWS, max(500, int(_MAX_USUAL_PARTS / max(rows.lengths().mean(), 1))))
    return Usual(rows.take(context.rng().permutation(normal)[:limit]), len(normal) <= limit)
