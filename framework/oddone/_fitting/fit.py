"""From training rows and a recipe to a calibrated model."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from oddone._fitting.crossfit import CrossFit, Fold
from oddone._fitting.model import Fitted, State, Usual, decide
from oddone._fitting.scorer import Scorer
from oddone._fitting.splits import calibration_splits, cross_splits
from oddone._fitting.suspects import suspect_labels
from oddone._fitting.verdicts import Judge, Verdicts
from oddone._recipes.recipe import Recipe
from oddone._tables.batch import Training
from oddone._tables.rows import Cells, Rows
from oddone.contracts import BoolArray, Context, FloatArray, InputError, IntArray

MIN_NORMAL_ROWS = 3
_MAX_USUAL_ROWS = 20_000
_MAX_USUAL_CELLS = 1_000_000
_MAX_KNOWN = 50


@frozen(eq=False)
class Fit:
    """A model, with the folds that calibrated it."""

    fitted: Fitted
    training: Training
    folds: Sequence[Fold]

    def out_of_fold(self, context: Context) -> Verdicts:
        """Judge each training row by a model that never saw it, unless `folds` is 0."""
        fitted, batch, folds = self.fitted, self.training.batch, self.folds
        if holdout := fitted.recipe.calibrate.holdout:
            # One split leaves most rows unjudged, so fit folds of about its size.
            rows, count = np.union1d(folds[0].split.train, folds[0].split.held_out), 1 / holdout
            count = int(np.clip(round(count), 2, 5))
            splits = cross_splits(rows, self.training.anomalous, count, context.seed)
            folds = _crossfit(self.training, fitted.recipe).run(splits, context)
        judges = tuple(
            Judge(_blend_like(fitted.state.scorer, fold), _usual(batch.rows, fold, context))
            for fold in folds
        )
        shares, judge_of = _shares(batch.rows, folds, fitted.state.scorer, context)
        return Verdicts(fitted, batch, shares, judges, judge_of)


def fit_model(
    training: Training,
    recipe: Recipe,
    context: Context,
    notes: Sequence[str] = (),
    aside: BoolArray | None = None,
) -> Fit:
    """Rows set `aside` are neither trained nor calibrated on."""
    rows, anomalous = training.batch.rows, training.anomalous
    broken = rows.broken()
    usable = np.flatnonzero(~broken if aside is None else ~broken & ~aside)
    _require_normal_rows(anomalous, usable)
    crossfit = _crossfit(training, recipe)
    folds = crossfit.run(
        calibration_splits(usable, anomalous, recipe.calibrate, context.seed), context
    )
    kept = folds[0]
    held_out = np.concatenate([fold.split.held_out for fold in folds])
    raw, odd = np.hstack([fold.raw for fold in folds]), anomalous[held_out]
    scorer = _blend(recipe, kept, raw[:, ~odd])
    scores = np.sum([d.share(r) for d, r in zip(scorer.detectors, raw, strict=True)], axis=0)
    suspects, known, known_scores = usable[:0], usable[:0], np.empty(0)
    if anomalous[usable].any():
        shares = _shares(rows, folds, scorer, context)[0]
        normality = None
        if recipe.memberships:
            whole = len(kept.labels) == len(usable)
            normality = (kept.labels if whole else crossfit.memberships(usable, context)).normality
        suspects = usable[suspect_labels(anomalous[usable], shares[:, usable], normality)]
        known = usable[anomalous[usable]]
        # Only memberships may strike a known anomaly off: one that merely scores low is a warning.
        if recipe.memberships and len(trusted := np.setdiff1d(known, suspects)):
            known = trusted
        known = context.rng().permutation(known)[:_MAX_KNOWN]
        known_scores = shares[:, known].sum(axis=0)
    doubted = anomalous[suspects].sum() / max(anomalous.sum(), 1)
    state = State(
        schema=training.schema,
        scorer=scorer,
        usual=_usual(rows, kept, context),
        normal_scores=np.sort(scores[~odd]),
        anomaly_scores=scores[odd],
        known=rows.take(known),
        known_scores=known_scores,
        rows=len(rows),
        anomalies=int(anomalous.sum()),
        suspect_labels=tuple((suspects + 1).tolist()),
        seed=context.seed,
        notes=tuple(dict.fromkeys([*notes, *_cautions(recipe, broken, doubted), *kept.notes])),
    )
    return Fit(decide(recipe, state), training, folds)


def _crossfit(training: Training, recipe: Recipe) -> CrossFit:
    return CrossFit(recipe, training.schema, training.batch.rows, training.anomalous)


def _require_normal_rows(anomalous: BoolArray, usable: IntArray) -> None:
    normal = np.count_nonzero(~anomalous[usable])
    if normal >= MIN_NORMAL_ROWS:
        return
    if len(anomalous) < MIN_NORMAL_ROWS:
        found = f"only {len(anomalous)} training row{'s' * (len(anomalous) != 1)}"
    elif anomalous.all():
        found = "no normal row: every row is labelled an anomaly"
    else:
        found = f"only {normal} usable normal row{'s' * (normal != 1)}"
    raise InputError(f"The data has {found}. A fit needs {MIN_NORMAL_ROWS} normal rows or more.")


def _cautions(recipe: Recipe, broken: BoolArray, doubted: float) -> list[str]:
    cautions = []
    if doubted > 0.5:
        cautions.append(
            f"{doubted:.0%} of the labelled anomalies look like normal rows: either those labels "
            "are wrong, or this recipe cannot see what sets them apart."
        )
    if broken.any():
        cautions.append(
            f"Rows with an infinity or a stray word were left out of training: {broken.sum():,}, "
            f"the first being row {broken.argmax() + 1}."
        )
    if recipe.calibrate.folds == 0 and not recipe.calibrate.holdout:
        cautions.append("With folds = 0 the threshold comes from training scores: no rate holds.")
    return cautions


def _blend(recipe: Recipe, fold: Fold, normal: FloatArray) -> Scorer:
    if len(fold.detectors) == 1:
        return Scorer(fold.detectors)
    parts = zip(fold.detectors, normal, recipe.detectors, strict=True)
    return Scorer(tuple(detector.standardised(raw, step.weight) for detector, raw, step in parts))


def _blend_like(scorer: Scorer, fold: Fold) -> Scorer:
    pairs = zip(scorer.detectors, fold.detectors, strict=True)
    return Scorer(tuple(evolve(blended, members=own.members) for blended, own in pairs))


def _shares(
    rows: Rows, folds: Sequence[Fold], scorer: Scorer, context: Context
) -> tuple[FloatArray, IntArray]:
    """Every row's shares and its fold. The first fold scores the rows that none held out."""
    shares = np.empty((len(scorer.detectors), len(rows)))
    fold_of = np.full(len(rows), -1)
    for number, fold in enumerate(folds):
        fold_of[fold.split.held_out] = number
        for line, detector in enumerate(scorer.detectors):
            shares[line, fold.split.held_out] = detector.share(fold.raw[line])
    rest = np.flatnonzero(fold_of < 0)
    shares[:, rest] = _blend_like(scorer, folds[0]).shares(rows.take(rest), context)
    return shares, fold_of.clip(0)


def _usual(rows: Rows, fold: Fold, context: Context) -> Usual:
    labels = fold.labels
    believed = labels.normality >= min(0.5, labels.normality.max())
    normal = fold.split.train[believed]
    width = rows.values.shape[1] if isinstance(rows, Cells) else 1 + len(rows.items) // len(rows)
    limit = min(_MAX_USUAL_ROWS, max(500, _MAX_USUAL_CELLS // width))
    return Usual(rows.take(context.rng().permutation(normal)[:limit]), len(normal) <= limit)
