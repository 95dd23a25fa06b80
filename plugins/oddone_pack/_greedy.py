"""GreedyPack: make the split that saves the most bits, in any tree, until none saves any.

A split changes no other leaf's gains; it can only bar tests that would now close a cycle. So the
leaves wait in a heap, and one is weighed again only if its test is barred when its turn comes.
"""

from heapq import heappop, heappush

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oddone.contracts import BoolArray, Context, FloatArray, IntArray, Transactions
from oddone_pack._kernels import best_split, split_bits, tally
from oddone_pack._trees import LEAF, Trees

# The Krichevsky-Trofimov estimate: half a row is added to each count. Less would charge more for
# what a leaf never saw, however few its rows.
_SMOOTHING = 0.5


def greedy_pack(data: Transactions, max_items: int, max_splits: int, context: Context) -> Trees:
    supports, weight = data.supports(), data.weights.sum()
    varying = np.flatnonzero((supports > 0) & (supports < weight))
    chosen = np.sort(varying[np.argsort(-supports[varying], kind="stable")[:max_items]])
    if max_splits and len(chosen) < len(varying):
        context.note(
            f"pack related the {len(chosen):,} most frequent of {len(varying):,} items; "
            "raise max_items to relate more."
        )
    tests, children = [LEAF] * data.n_items, [LEAF] * data.n_items
    counts = [np.column_stack([weight - supports, supports])]

    database = _Database(data, chosen)
    search = _Search(len(chosen), split_bits(max(int((supports > 0).sum()), 1)))
    with context.progress("Growing Pack's trees") as advance:
        for target, root in enumerate(chosen.tolist() if max_splits else []):
            search.offer(_Leaf(root, target, (), (), database.root_table(target)))
            advance(1)
        for _ in range(max_splits):
            if (best := search.take()) is None:
                break
            leaf, test = best
            tests[leaf.node], children[leaf.node] = chosen[test], len(tests)
            for child in database.split(leaf, test, len(tests)):
                tests.append(LEAF)
                children.append(LEAF)
                counts.append(child.table[None, :, -1].copy())
                search.offer(child)
            advance(1)
    if search.take() is not None:
        context.note(f"pack stopped at {max_splits:,} splits; raise max_splits to compress more.")
    return Trees(
        np.array(tests, np.int32), np.array(children, np.int32), np.concatenate(counts), _SMOOTHING
    )


@frozen(eq=False)
class _Leaf:
    """A leaf of the tree for `target`, reached by rows with all of `held` and none of `lacked`."""

    node: int
    target: int
    held: tuple[int, ...]
    lacked: tuple[int, ...]
    table: FloatArray


class _Search:
    """The leaves worth splitting, and the dependencies that must stay acyclic."""

    def __init__(self, n_items: int, price: float) -> None:
        self._price = price
        self._heap: list[tuple[float, int, int, _Leaf]] = []
        # [a, b]: b is a, or cannot be decoded before a.
        self._after: BoolArray = np.eye(n_items, dtype=np.bool_)

    def offer(self, leaf: _Leaf) -> None:
        gain, test = best_split(leaf.table, self._after[leaf.target], self._price)
        if gain > 0:
            heappush(self._heap, (-gain, leaf.node, test, leaf))

    def take(self) -> tuple[_Leaf, int] | None:
        """The best leaf and its test. From now on, its item is decoded after the tested one."""
        after = self._after
        while self._heap:
            _, _, test, leaf = heappop(self._heap)
            if after[leaf.target, test]:
                self.offer(leaf)
                continue
            after[after[:, test] & ~after[:, leaf.target]] |= after[leaf.target]
            return leaf, test
        return None


class _Database:
    """The rows over the chosen items, renumbered from 0, with a bit set of rows for each item."""

    def __init__(self, data: Transactions, chosen: IntArray) -> None:
        numbers = np.full(data.n_items, -1, np.int32)
        numbers[chosen] = np.arange(len(chosen))
        kept = numbers[data.items] >= 0
        self._data = Transactions(
            np.append(0, np.cumsum(kept))[data.indptr],
            numbers[data.items[kept]],
            len(chosen),
            data.weights,
        )
        rows = np.repeat(np.arange(len(data)), np.diff(self._data.indptr))
        self._holders = np.zeros((len(chosen), -(-len(data) // 8)), np.uint8)
        np.bitwise_or.at(
            self._holders, (self._data.items, rows // 8), (128 >> rows % 8).astype(np.uint8)
        )
        self._supports = np.append(self._data.supports(), data.weights.sum())

    def root_table(self, target: int) -> FloatArray:
        present = self._tally(self._holders[target])
        return np.stack([self._supports - present, present])

    def split(self, leaf: _Leaf, test: int, node: int) -> tuple[_Leaf, _Leaf]:
        """The leaf's children, without and with the tested item.

        Only the lighter one's rows are read. Weights are sixteenths, so the difference is exact.
        """
        paths = [(leaf.held, (*leaf.lacked, test)), ((*leaf.held, test), leaf.lacked)]
        lighter = int(2 * leaf.table[:, test].sum() < leaf.table[:, -1].sum())
        held, lacked = paths[lighter]
        rows = np.bitwise_and.reduce(self._holders[list(held)])
        rows &= ~np.bitwise_or.reduce(self._holders[list(lacked)])
        own = self._holders[leaf.target]
        table = np.stack([self._tally(rows & ~own), self._tally(rows & own)])
        tables = (leaf.table - table, table) if lighter else (table, leaf.table - table)
        return (
            _Leaf(node, leaf.target, *paths[0], tables[0]),
            _Leaf(node + 1, leaf.target, *paths[1], tables[1]),
        )

    def _tally(self, row_set: NDArray[np.uint8]) -> FloatArray:
        data = self._data
        rows = np.flatnonzero(np.unpackbits(row_set, count=len(data)).view(np.bool_))
        return tally(data.indptr, data.items, data.weights, rows, data.n_items)
