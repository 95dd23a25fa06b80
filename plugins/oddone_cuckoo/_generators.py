"""A row's normality is the share of its cluster that is labelled normal."""

from functools import partial

import numpy as np
from attrs import frozen

from oddone.contracts import (
    BoolArray,
    Context,
    Features,
    FloatArray,
    IntArray,
    Labels,
    at_least,
    option,
    within,
)
from oddone.kernels import Kernel, KernelOptions, distinct_rows, label_votes, normal_share
from oddone_cuckoo._kernel_kmeans import kernel_kmeans

_K_HELP = "How many clusters."
_MAX_ROWS_HELP = "Find the clusters in a seeded subset of this many rows, then place every row."


@frozen(kw_only=True)
class KernelKMeans(KernelOptions):
    """A row is as normal as the labels in its cluster, by k-means in kernel space."""

    k: int = option(10, _K_HELP, at_least(1))
    max_rows: int = option(2000, _MAX_ROWS_HELP, at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> Labels:
        if not labels.anomalous.any():
            return labels
        kernel = self.choose_kernel(features, labels, context, partial(self._held_out, context))
        clusters = self._clusters(kernel, features.values, context)
        return Labels(labels.anomalous, normal_share(_poll(clusters, labels), labels.normality))

    def _clusters(self, kernel: Kernel, values: FloatArray, context: Context) -> IntArray:
        sample, k = _sample("kernel-kmeans", values, self.k, self.max_rows, context)
        return kernel_kmeans(kernel, sample, k, values, context)

    def _held_out(
        self, context: Context, kernel: Kernel, values: FloatArray, labels: Labels
    ) -> FloatArray:
        clusters = self._clusters(kernel, values, Context(context.seed))
        return 1 - normal_share(_poll(clusters, labels) - label_votes(labels))


@frozen(kw_only=True)
class CuckooKMeans:
    """A row is as normal as the labels in its cluster, by k-means with cuckoo search."""

    k: int = option(10, _K_HELP, at_least(1))
    nests: int = option(8, "How many sets of centres the search keeps.", within(2, 1000))
    generations: int = option(30, "How many times each nest lays an egg.", at_least(0))
    mark: float = option(
        0.0,
        "Relabel as anomalies this share of the normal rows: those farthest from their centres.",
        within(0, 1, "[)"),
    )
    max_rows: int = option(10_000, _MAX_ROWS_HELP, at_least(2))

    def fit(self, features: Features, labels: Labels, context: Context) -> Labels:
        if not (labels.anomalous.any() or self.mark):
            return labels
        from oddone_cuckoo._lloyd import Rows
        from oddone_cuckoo._search import cuckoo_search

        sample, k = _sample("cuckoo-kmeans", features.values, self.k, self.max_rows, context)
        centres = cuckoo_search(sample, k, self.nests, self.generations, context)
        clusters, squares = Rows(features.values).nearest(centres)
        normality = normal_share(_poll(clusters, labels), labels.normality)
        marked = _farthest(squares, ~labels.anomalous, self.mark)
        return Labels(labels.anomalous | marked, normality * ~marked)


def _sample(
    name: str, values: FloatArray, k: int, max_rows: int, context: Context
) -> tuple[FloatArray, int]:
    """The rows to cluster, and as many clusters as they allow."""
    if len(values) > max_rows:
        context.note(f"{name} found its clusters in {max_rows:,} of the rows.")
        values = values[context.rng().choice(len(values), max_rows, replace=False)]
    distinct = len(distinct_rows(values)[0])
    if distinct <= k:
        context.note(
            f"{name} has no more distinct rows than k = {k}, so each is a cluster of its own. "
            "A smaller k lets rows weigh each other's labels."
        )
    return values, min(k, distinct)


def _poll(clusters: IntArray, labels: Labels) -> FloatArray:
    """For each row, the summed votes of its cluster."""
    totals = [np.bincount(clusters, votes) for votes in label_votes(labels).T]
    return np.column_stack(totals).astype(np.float64)[clusters]


def _farthest(squares: FloatArray, among: BoolArray, share: float) -> BoolArray:
    """At most that share of the rows. Rows tied at the cut, rounding apart, all stay unmarked."""
    if not (share and among.any()):
        return np.zeros(len(among), np.bool_)
    cut = np.quantile(squares[among], 1 - share, method="higher")
    farthest: BoolArray = among & (squares > cut * (1 + 1e-9) + 1e-20)
    return farthest
