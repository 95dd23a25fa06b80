"""A fitted Pack code."""

from functools import cached_property

import numpy as np
from attrs import frozen

from oddone.contracts import FloatArray, IntArray, Transactions

LEAF = -1


@frozen(eq=False)
class Trees:
    """One decision tree for each item, as arrays over the nodes. Node `i` is item `i`'s root."""

    tests: IntArray
    """The item that each node asks about, or LEAF."""
    children: IntArray
    """Where a row without that item goes; a row with it goes to the node after."""
    counts: FloatArray
    """For each node, the weight of its training rows without and with the tree's own item."""
    smoothing: float = 0.5
    """Added to each count. The default is for files saved before this field existed."""

    def __attrs_post_init__(self) -> None:
        nodes = self.tests.size
        if not (
            self.tests.shape == self.children.shape == (nodes,)
            and self.counts.shape == (nodes, 2)
            and self.tests.dtype.kind == self.children.dtype.kind == "i"
        ):
            raise ValueError("each node needs a test, a child and two counts")
        if not (np.isfinite(self.counts) & (self.counts >= 0)).all():
            raise ValueError("counts must be finite and not negative")
        if not 0 < self.smoothing < np.inf:
            raise ValueError("the smoothing must be finite and positive")
        if ((self.tests < LEAF) | (self.tests >= self._n_items)).any():
            raise ValueError("a node tests an item that has no tree")
        splits = np.flatnonzero(self.tests != LEAF)
        if ((self.children[splits] <= splits) | (self.children[splits] >= nodes - 1)).any():
            raise ValueError("a node's children must be among the nodes after it")

    def bits(self, data: Transactions) -> FloatArray:
        from oddone_pack._kernels import walk

        roots = self._lengths[: self._n_items]
        grown = self.tests[: self._n_items] != LEAF
        # Most trees of sparse data are bare roots: charge them as absent, then mend the few held.
        bare = roots[~grown, 0].sum() + data.total(np.where(grown, 0, roots[:, 1] - roots[:, 0]))
        trees = np.flatnonzero(grown)
        bits: FloatArray = bare + walk(
            data.indptr, data.items, len(roots), trees, self.tests, self.children, self._lengths
        )
        return bits

    @property
    def total_bits(self) -> float:
        from oddone_pack._kernels import leaf_bits, split_bits

        # Items that no training row holds are no part of the data's alphabet.
        unseen = self.counts[: self._n_items, 1] == 0
        leaves = self.tests == LEAF
        splits = int((~leaves).sum())
        leaves[: self._n_items] &= ~unseen
        tree_bits = splits * split_bits(max(int((~unseen).sum()), 1))
        return float(tree_bits + sum(leaf_bits(*pair) for pair in self.counts[leaves].tolist()))

    @cached_property
    def _n_items(self) -> int:
        return len(self.tests) - 2 * int((self.tests != LEAF).sum())

    @cached_property
    def _lengths(self) -> FloatArray:
        """Each node's bits for absent and present. The smoothing keeps them finite."""
        smoothed = self.counts + self.smoothing
        lengths: FloatArray = -np.log2(smoothed / smoothed.sum(axis=1, keepdims=True))
        # An unseen item has the longest code of all. But a seen one also steers other trees, each
        # by less than that length, so it is paid again for each node that tests the rarest item.
        supports = self.counts[: self._n_items, 1]
        rarest = supports == supports.min(where=supports > 0, initial=np.inf)
        tested = np.bincount(self.tests[self.tests != LEAF], minlength=self._n_items)
        lengths[np.flatnonzero(supports == 0), 1] *= 1 + tested[rarest].max(initial=0)
        return lengths
