"""Kernel LOF memberships: equations 4 to 8 of Dhiviya and Jayanthi."""

from functools import partial

import numpy as np
from attrs import frozen

from oddone.contracts import Context, Features, FloatArray, IntArray, Labels, at_least, option
from oddone.kernels import Kernel, KernelOptions, label_votes, normal_share, stratified_subset

_PAIRS = 1 << 21
_TIE = 1e-9


@frozen(kw_only=True)
class KernelLof(KernelOptions):
    """A row is as normal as the labels within its local reachability distance."""

    k: int = option(10, "How many neighbours set a row's reachability distance.", at_least(1))
    max_rows: int = option(
        5000, "Seek every row's neighbours in a seeded subset of this many rows.", at_least(2)
    )

    def fit(self, features: Features, labels: Labels, context: Context) -> Labels:
        if len(labels) < 2 or not labels.anomalous.any():
            return labels
        if len(labels) > self.max_rows:
            context.note(f"kernel-lof sought neighbours among {self.max_rows:,} of the rows.")
        if self.k >= min(len(labels), self.max_rows):
            context.note(f"kernel-lof has too few rows for k = {self.k}, so it uses them all.")
        kernel = self.choose_kernel(features, labels, context, partial(self._held_out, context))
        votes = self._neighbours_votes(kernel, features.values, labels, context) + label_votes(
            labels
        )
        return Labels(labels.anomalous, normal_share(votes, labels.normality))

    def _held_out(
        self, context: Context, kernel: Kernel, values: FloatArray, labels: Labels
    ) -> FloatArray:
        votes = self._neighbours_votes(kernel, values, labels, Context(context.seed))
        return 1 - normal_share(votes)

    def _neighbours_votes(
        self, kernel: Kernel, values: FloatArray, labels: Labels, context: Context
    ) -> FloatArray:
        """For each row, the votes of the other rows within its local reachability distance."""
        members = stratified_subset(labels.anomalous, self.max_rows, context.rng())
        space = _Space(kernel, values, members)
        k = min(self.k, len(members) - 1)
        # A member of the subset votes for all the rows of its label that it stands for.
        kept = np.bincount(labels.anomalous[members], minlength=2)
        stands_for = np.bincount(labels.anomalous, minlength=2) / np.maximum(kept, 1)
        votes = label_votes(labels)[members] * stands_for

        with context.progress("Weighing labels", len(members) + len(values)) as advance:

            def k_distance(rows: IntArray) -> FloatArray:
                advance(len(rows))
                return np.partition(space.separations(rows), k - 1, axis=1)[:, k - 1].copy()

            k_distances = np.concatenate(context.map(k_distance, space.blocks(members)))

            def poll(rows: IntArray) -> FloatArray:
                advance(len(rows))
                separations = space.separations(rows)
                nearest = np.argpartition(separations, k - 1, axis=1)[:, :k]
                reach = np.maximum(
                    np.take_along_axis(separations, nearest, 1), k_distances[nearest]
                )
                return (separations <= space.mean(reach, rows)[:, None]) @ votes

            return np.concatenate(context.map(poll, space.blocks(np.arange(len(values)))))


class _Space:
    """Separations from the members of a subset, which rise with the distance in kernel space.

    They are squared distances. For the RBF kernel they are taken before the kernel, which keeps
    the order and cannot saturate for remote rows.
    """

    def __init__(self, kernel: Kernel, values: FloatArray, members: IntArray) -> None:
        self._kernel, self._values = kernel, values
        self._inner = kernel if kernel.name == "poly" else Kernel("linear")
        self._middle = 0.0 if kernel.name == "poly" else np.median(values[members], axis=0)
        self._members = values[members] - self._middle
        self._places = np.full(len(values), -1)
        self._places[members] = np.arange(len(members))

    def blocks(self, rows: IntArray) -> list[IntArray]:
        return np.array_split(rows, min(len(rows), 1 + len(rows) * len(self._members) // _PAIRS))

    def separations(self, rows: IntArray) -> FloatArray:
        """From the rows to the members. A row is no neighbour of itself."""
        squares = self._inner.squared_distances(self._values[rows] - self._middle, self._members)
        inside = np.flatnonzero(self._places[rows] >= 0)
        squares[inside, self._places[rows[inside]]] = np.inf
        return squares

    def mean(self, separations: FloatArray, rows: IntArray) -> FloatArray:
        """The separation at each row's mean distance in kernel space, raised to take in ties."""
        if self._kernel.name == "rbf":
            mean = _rbf_mean(self._kernel.gamma * separations) / self._kernel.gamma
        else:
            mean = np.sqrt(separations).mean(axis=1) ** 2
        rounding = 1e-13 * self._inner.diagonal(self._values[rows] - self._middle)
        raised: FloatArray = mean * (1 + _TIE) + rounding
        return raised


def _rbf_mean(exponents: FloatArray) -> FloatArray:
    """The t at which sqrt(1 - e^-t), the RBF distance over sqrt(2), takes its mean for each row.

    It works with the logarithm of the shortfall from 1, as the distances of remote rows round to 1.
    """
    distances = np.sqrt(-np.expm1(-exponents))
    shortfalls = -exponents - np.log1p(distances)
    mean_shortfall = np.logaddexp.reduce(shortfalls, axis=1) - np.log(exponents.shape[1])
    mean = distances.mean(axis=1)
    near = -np.log1p(-(np.minimum(mean, 0.5) ** 2))
    exponent: FloatArray = np.where(mean < 0.5, near, -mean_shortfall - np.log1p(mean))
    return exponent
