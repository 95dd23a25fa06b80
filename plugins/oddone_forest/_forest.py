"""The boundary `forest`, and its fitted record.

Half of the trees are a random forest's (Breiman, 2001), and half are extremely randomised (Geurts,
Ernst and Wehenkel, 2006). Their leaves are smoothed by hierarchical shrinkage (Agarwal et al.,
2022), so that wrong labels count for less and no leaf is certain.
"""

from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oddone.contracts import Context, Features, FloatArray, IntArray, Labels, at_least, option

# This share of the anomaly rate is added to each leaf's chance. More keeps noise among the lowest
# chances out of the logarithm, but flattens real differences there too.
_FLOOR = 0.5
# The charge for each deviation beyond the normal rows' range. More catches remote rows sooner, but
# lets them outrank rows that look like the labelled anomalies.
_PER_DEVIATION = 0.25
_LARGEST = 1e30  # Keeps features finite in single precision.


@frozen(eq=False)
class Trees:
    """All nodes, depth first, so that a node's left child is the next node."""

    roots: IntArray
    features: IntArray
    """The feature that each node tests, or -1 at a leaf."""
    rights: IntArray
    values: FloatArray
    """A node's greatest value that goes left, or a leaf's chance of an anomaly."""
    centre: FloatArray
    """Trees compare in single precision, so the features are first moved near zero."""
    low: FloatArray
    high: FloatArray
    """The range of each feature among the normal rows."""
    per_deviation: float = 0.25
    """The default is for files saved before this field existed."""

    def __attrs_post_init__(self) -> None:
        nodes = len(self.values)
        if not (
            self.features.shape == self.rights.shape == self.values.shape == (nodes,)
            and self.centre.shape == self.low.shape == self.high.shape == (len(self.centre),)
            and self.roots.ndim == 1
            and self.roots.dtype == self.features.dtype == self.rights.dtype == np.int32
        ):
            raise ValueError("the forest's arrays do not fit together")
        inner = np.flatnonzero(self.features >= 0)
        if not (
            len(self.roots)
            and ((self.roots >= 0) & (self.roots < nodes)).all()
            and ((self.rights[inner] > inner) & (self.rights[inner] < nodes)).all()
            and (self.features < len(self.centre)).all()
            and (self.values[self.features < 0] > 0).all()
        ):
            raise ValueError("the forest's nodes do not form trees")
        if not 0 <= self.per_deviation < np.inf:
            raise ValueError("the forest's charge per deviation must be finite and not negative")

    def distances(self, features: Features) -> FloatArray:
        """The log of the chance of an anomaly, plus a charge for leaving the normal rows' range.

        Trees are flat beyond their last cut, so without the charge a remote row could pass.
        """
        from oddone_forest._walk import add_leaves

        rows = features.values
        if rows.shape[1] != len(self.centre):
            raise ValueError("the rows have other features than the training rows")
        sums = np.zeros(len(rows))
        tree = self.roots, self.features, self.rights, self.values
        add_leaves(_singles(rows, self.centre), *tree, sums)
        beyond = np.linalg.norm(rows - np.clip(rows, self.low, self.high), axis=1)
        return np.asarray(np.log(sums / len(self.roots)) + self.per_deviation * beyond)


@frozen(kw_only=True)
class Forest:
    """Decision trees that tell the labelled anomalies from the normal rows."""

    trees: int = option(100, "How many trees.", at_least(1))
    min_leaf: int = option(5, "The fewest rows in a leaf.", at_least(1))
    max_rows: int = option(20_000, "Train on a seeded subset of this many rows.", at_least(2))
    shrinkage: float = option(
        20.0,
        "A node of this many rows passes on half of each step to its children. More resists "
        "wrong labels, but blurs small groups of anomalies.",
        at_least(0),
    )

    def fit(self, features: Features, labels: Labels, context: Context) -> Trees:
        if not labels.anomalous.any():
            context.note("forest has no labelled anomaly, so it only checks each column's range.")
        normal = features.values[~labels.anomalous]
        centre = np.median(normal, axis=0)
        rows, oddness = _singles(features.values, centre), 1 - labels.normality
        seeds = context.rng().integers(2**31, size=self.trees).tolist()
        with context.progress("Growing trees", self.trees) as advance:

            def grow(number: int) -> Any:
                advance(1)
                return self._grow(rows, oddness, seeds[number], randomised=number % 2 == 1)

            trees = context.map(grow, range(self.trees))
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)

        def joined(name: str) -> Any:
            return np.concatenate([getattr(tree, name) for tree in trees])

        tested = np.maximum(joined("feature"), -1)
        rights = np.where(tested < 0, 0, joined("children_right") + roots.repeat(sizes))
        damping = 1 + self.shrinkage / joined("weighted_n_node_samples")
        chances = _shrunk(roots, tested, rights, joined("value").ravel(), damping)
        floor = _FLOOR * max(oddness.mean(), 1 / len(rows))
        return Trees(
            roots,
            tested.astype(np.int32),
            rights.astype(np.int32),
            np.where(tested < 0, chances + floor, joined("threshold")),
            centre,
            normal.min(axis=0),
            normal.max(axis=0),
            _PER_DEVIATION,
        )

    def _grow(
        self, rows: NDArray[np.float32], oddness: FloatArray, seed: int, *, randomised: bool
    ) -> Any:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        root, rng = np.sqrt(rows.shape[1]), np.random.default_rng(seed)
        tree = DecisionTreeRegressor(
            splitter="random" if randomised else "best",
            min_samples_leaf=self.min_leaf,
            # A random cut is cheap and weak, so more of them compete.
            max_features=min(rows.shape[1], round(3 * root if randomised else root)),
            random_state=np.random.RandomState(rng.bit_generator),
        )
        drawn = rng.integers(len(rows), size=len(rows))
        weights = None if randomised else np.bincount(drawn, minlength=len(rows)) * 1.0
        # On small data the checks would take longer than the tree.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            return tree.fit(rows, oddness, weights, check_input=False).tree_


def _singles(rows: FloatArray, centre: FloatArray) -> NDArray[np.float32]:
    return np.clip(rows - centre, -_LARGEST, _LARGEST).astype(np.float32)


def _shrunk(
    roots: IntArray, features: IntArray, rights: IntArray, means: FloatArray, damping: FloatArray
) -> FloatArray:
    """Each step down a tree changes the mean by less, the fewer rows its node holds."""
    chances, level = means.copy(), roots
    while len(parents := level[features[level] >= 0]):
        level, parents = np.concatenate([parents + 1, rights[parents]]), np.tile(parents, 2)
        step = (means[level] - means[parents]) / damping[parents]
        chances[level] = chances[parents] + step
    return np.maximum(chances, 0)
