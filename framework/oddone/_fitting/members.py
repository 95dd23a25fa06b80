"""Fits one membership chain, or one member of a detector, on the rows that it may see."""

import numpy as np
from attrs import evolve

from oddone._fitting.scorer import BoundaryMember, CodeMember, LengthTrend, Member
from oddone._recipes.recipe import Recipe, Step
from oddone._tables.encoding import Variation, fit_features, fit_items
from oddone._tables.rows import Baskets, Rows
from oddone._tables.schema import Schema
from oddone.contracts import Context, InputError, IntArray, Labels

_SIXTEENTHS = 16


def fit_memberships(
    recipe: Recipe, schema: Schema, rows: Rows, labels: Labels, context: Context
) -> Labels:
    features = fit_features(schema, rows, ~labels.anomalous, recipe.encode).encode(rows)
    for step in recipe.memberships:
        labels = step.component.fit(features, labels, context)
    if not (labels.normality[~labels.anomalous] > 0).any():
        raise InputError("The memberships leave no normal row. Remove [membership].")
    return labels


def member_count(recipe: Recipe, step: Step) -> int:
    return recipe.ensemble.members if step.kind == "compressor" else 1


def fit_member(
    recipe: Recipe,
    step: Step,
    number: int,
    schema: Schema,
    rows: Rows,
    labels: Labels,
    context: Context,
) -> Member:
    if step.kind == "compressor":
        return _fit_code(recipe, step, number, schema, rows, labels, context)
    encoder = fit_features(schema, rows, ~labels.anomalous, recipe.encode)
    kept = _subset(step, np.arange(len(rows)), labels, context)
    labels = Labels(labels.anomalous[kept], labels.normality[kept])
    return BoundaryMember(
        encoder, step.component.fit(encoder.encode(rows.take(kept)), labels, context)
    )


def _fit_code(
    recipe: Recipe,
    step: Step,
    number: int,
    schema: Schema,
    rows: Rows,
    labels: Labels,
    context: Context,
) -> CodeMember:
    weights = np.round(labels.normality * _SIXTEENTHS) / _SIXTEENTHS
    kept: IntArray = np.flatnonzero(weights)
    if not len(kept):
        raise InputError("The memberships leave no row normal enough to compress.")
    variation = Variation()
    # Ranges come from all the normal rows, so that a resample makes no usual value look unseen.
    trusted = kept[weights[kept] >= min(0.5, weights.max())]
    if number:
        ensemble = recipe.ensemble
        variation = Variation(context.seed, ensemble.columns, ensemble.shift_bins)
        kept = np.sort(context.rng().permutation(kept)[: max(2, round(ensemble.rows * len(kept)))])
    encoder = fit_items(schema, rows.take(trusted), recipe.encode, variation)
    kept = _subset(step, kept, labels, context)
    rows = rows.take(kept)
    data = evolve(encoder.encode(rows).transactions, weights=weights[kept])
    member = CodeMember(encoder, step.component.fit(data, context))
    if recipe.encode.adjust_length and isinstance(rows, Baskets):
        return evolve(member, trend=LengthTrend.fit(rows.lengths(), member.score(rows)))
    return member


def _subset(step: Step, rows: IntArray, labels: Labels, context: Context) -> IntArray:
    """At most `max_rows` of the rows. Labelled anomalies are scarce, so they get up to half."""
    limit = getattr(step.component, "max_rows", None)
    if not isinstance(limit, int) or not 0 < limit < len(rows):
        return rows
    context.note(f"{step.use} was trained on {limit:,} of {len(rows):,} rows (max_rows).")
    shuffled = context.rng().permutation(rows)
    anomalous = labels.anomalous[shuffled]
    room = max(limit // 2, limit - np.count_nonzero(~anomalous))
    anomalies = shuffled[anomalous][:room]
    return np.sort(np.concatenate([anomalies, shuffled[~anomalous][: limit - len(anomalies)]]))
