"""Which rows each model trains on, and which it is calibrated on."""

import numpy as np
from attrs import frozen

from oddone._recipes.recipe import CalibrateOptions
from oddone.contracts import BoolArray, InputError, IntArray

# Fewer labelled anomalies than this all stay on the training side of a holdout.
_ANOMALIES_TO_SPARE = 8


@frozen(eq=False)
class Split:
    train: IntArray
    held_out: IntArray


def cross_splits(rows: IntArray, anomalous: BoolArray, folds: int, seed: int) -> list[Split]:
    from sklearn.model_selection import StratifiedKFold

    labels = anomalous[rows]
    splitter = StratifiedKFold(
        min(folds, np.count_nonzero(~labels)), shuffle=True, random_state=seed
    )
    # Anomalies too few to reach every fold are dealt out with the normal rows.
    strata = labels if labels.sum() >= splitter.n_splits else np.zeros(len(rows))
    return [Split(rows[train], rows[test]) for train, test in splitter.split(rows, strata)]


def calibration_splits(
    rows: IntArray, anomalous: BoolArray, options: CalibrateOptions, seed: int
) -> list[Split]:
    """The first split gives the model that is kept."""
    if options.holdout:
        return [_holdout(rows, anomalous, options.holdout, seed)]
    if options.folds == 0:
        return [Split(rows, rows)]
    return [Split(rows, rows[:0]), *cross_splits(rows, anomalous, options.folds, seed)]


def _holdout(rows: IntArray, anomalous: BoolArray, share: float, seed: int) -> Split:
    from sklearn.model_selection import train_test_split

    normal, anomalies = rows[~anomalous[rows]], rows[anomalous[rows]]
    if len(normal) * (1 - share) < 2:
        raise InputError(
            f"calibrate.holdout = {share} leaves under 2 of {len(normal)} normal rows to train on."
        )
    _, held_out = train_test_split(normal, test_size=share, random_state=seed)
    if len(anomalies) >= _ANOMALIES_TO_SPARE:
        _, spared = train_test_split(anomalies, test_size=min(share, 0.5), random_state=seed)
        held_out = np.concatenate([held_out, spared])
    return Split(np.setdiff1d(rows, held_out), np.sort(held_out))
