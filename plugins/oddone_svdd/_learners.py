"""The four SVDDs. They differ only in how much each row counts as normal and as anomalous.

Tax and Duin, "Support vector data description", 2004; Dhiviya and Jayanthi, "An experimental
approach for outlier detection with imperfect data labels", equation 9.
"""

from functools import partial
from typing import Literal

import numpy as np
from attrs import evolve, fields, frozen

from oddone.contracts import (
    Context,
    Features,
    FloatArray,
    InputError,
    Labels,
    at_least,
    option,
    within,
)
from oddone.kernels import Kernel, KernelOptions, distinct_rows, label_votes
from oddone_svdd._sphere import Sphere

_CV_FOLDS = 3
_CV_TOLERANCE = 1e-4
_SAMPLE_ROWS = 300
_QUANTILE_ROWS = 1000
# Below this kernel sum the score leaves -log, which has a pole at 0. A lower floor follows -log
# further, but makes the score steeper where labelled anomalies cancel the sum.
_FLOOR = 1e-3


@frozen(kw_only=True)
class Svdd(KernelOptions):
    """A sphere in kernel space around the normal rows, with labelled anomalies outside."""

    nu: float = option(
        0.2, "About this share of the normal rows may lie outside the sphere.", within(0, 1, "(]")
    )
    anomaly_cost: float = option(
        4.0,
        "What an anomaly inside the sphere costs, against a normal row outside it (C2 / C1).",
        within(0, 1e6),
    )
    margin: bool | float = option(
        False,
        "Keep labelled anomalies a margin away from the sphere. A number scales the usual margin.",
        within(0, 1e6),
    )
    tolerance: float = option(
        1e-7,
        "The solver stops at this error in squared distances, relative to their usual size.",
        within(0, 1, "()"),
    )
    max_rows: int = option(10_000, "Train on a seeded subset of this many rows.", at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> Sphere:
        kernel = self.choose_kernel(features, labels, context, partial(self._held_out, context))
        sphere = self._enclose(kernel, features.values, labels, context)
        if "cv" not in (self.sigma, self.degree if self.kernel == "poly" else None):
            return sphere
        # Each calibration fold may choose another kernel, yet their scores share one threshold.
        normal = features.values[~labels.anomalous]
        places = distinct_rows(normal)[1]
        rows = context.rng().permutation(len(normal))[:_QUANTILE_ROWS]
        return sphere.standardised(normal[rows], np.bincount(places)[places[rows]])

    def _likelihoods(self, labels: Labels) -> tuple[FloatArray, FloatArray]:
        """How much each row counts as normal (m^t) and as anomalous (m^n)."""
        anomalous = labels.anomalous.astype(np.float64)
        return 1 - anomalous, anomalous

    def _enclose(
        self, kernel: Kernel, values: FloatArray, labels: Labels, context: Context
    ) -> Sphere:
        from oddone_svdd._solver import Dual, solve

        normal, anomalous = self._likelihoods(labels)
        if not normal.any():
            raise InputError("The memberships leave no normal row to draw a boundary around.")
        sample = values[context.rng().permutation(np.flatnonzero(normal))[:_SAMPLE_ROWS]]
        spread = _spread(kernel, sample)
        margin = self.margin * _usual_margin(kernel, sample, spread) if self.margin else 0.0

        # Equal rows share one multiplier, with the sum of their bounds.
        first, places = distinct_rows(values)
        c1 = 1 / (self.nu * normal.sum())
        upper = c1 * np.bincount(places, normal)
        lower = -c1 * self.anomaly_cost * np.bincount(places, anomalous)
        dual = Dual.of(kernel, values[first], lower, upper, margin)
        weights = solve(dual, self.tolerance * spread, context)
        return Sphere(kernel, dual.points[weights != 0], weights[weights != 0], floor=_FLOOR)

    def _held_out(
        self, context: Context, kernel: Kernel, values: FloatArray, labels: Labels
    ) -> FloatArray:
        """Each row's rank among the rows of its fold, by a sphere fitted on the other folds."""
        from scipy.stats import rankdata
        from sklearn.model_selection import StratifiedKFold

        rough = evolve(self, tolerance=max(self.tolerance, _CV_TOLERANCE))
        n_folds = min(_CV_FOLDS, *np.bincount(labels.anomalous))
        folds = StratifiedKFold(n_folds, shuffle=True, random_state=context.rng().integers(2**32))
        ranks = np.zeros(len(values))
        for train, test in folds.split(values, labels.anomalous):
            known = Labels(labels.anomalous[train], labels.normality[train])
            if self._likelihoods(known)[0].any():
                sphere = rough._enclose(kernel, values[train], known, Context(context.seed))
                ranks[test] = (rankdata(sphere.distances(Features(values[test]))) - 0.5) / len(test)
        return ranks


@frozen(kw_only=True)
class SoftSvdd(Svdd):
    """SVDD in which each row counts for its label only as far as its membership bears it out."""

    def _likelihoods(self, labels: Labels) -> tuple[FloatArray, FloatArray]:
        normal, anomalous = label_votes(labels).T
        return normal, anomalous


@frozen(kw_only=True)
class BiSoftSvdd(Svdd):
    """SVDD in which each row counts as both normal and anomalous, by its membership."""

    def _likelihoods(self, labels: Labels) -> tuple[FloatArray, FloatArray]:
        return labels.normality, 1 - labels.normality


_SHARED = fields(KernelOptions)


@frozen(kw_only=True)
class CuckooSvdd(Svdd):
    """Soft SVDD with a constant added to its kernel, and sigma cross-validated."""

    sigma: float | Literal["auto", "cv"] = option(
        "cv", _SHARED.sigma.metadata["help"], _SHARED.sigma.validator
    )
    offset: float = option(0.4, _SHARED.offset.metadata["help"], _SHARED.offset.validator)
    likelihood: Literal["single", "bi"] = option(
        "single", "Whether a row counts only for its own label, or for both by its membership."
    )

    def _likelihoods(self, labels: Labels) -> tuple[FloatArray, FloatArray]:
        return (BiSoftSvdd() if self.likelihood == "bi" else SoftSvdd())._likelihoods(labels)


def _spread(kernel: Kernel, sample: FloatArray) -> float:
    """The usual squared distance from the centre: half the median one between rows that differ."""
    sample = sample[distinct_rows(sample)[0]]
    if len(sample) == 1:
        return 1.0
    return (
        float(np.median(kernel.squared_distances(sample, sample)[np.triu_indices(len(sample), 1)]))
        / 2
    )


def _usual_margin(kernel: Kernel, sample: FloatArray, spread: float) -> float:
    """The mean RBF value. At the default sigma that is about a quarter of the spread."""
    return float(kernel.matrix(sample, sample).mean()) if kernel.name == "rbf" else spread / 4
