"""The training rows as symbols, and which of them are held out to choose contexts."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from oddone.contracts import FloatArray, IntArray, Table
from oddone_cells._arrays import joint_keys

Given = tuple[int, ...]
"""A context: the numbers of its aspects."""

# More rows and probes choose contexts more surely, and more slowly. All rows are counted after.
_ROWS, _PROBES = 60_000, 3_000
# Rows in the order of time fall into blocks. Those of the later half are coded by the earlier ones.
_BLOCKS, _FEWEST_ORDERED = 6, 200


def merged(table: Table) -> Table:
    """Copies within a group become one row of their summed weight, and groups count from 0."""
    bits = [column.values.view(np.int64) for column in table.columns]
    # A float's low bits are often all zero, and a product would push its high ones out.
    keys = joint_keys([table.groups, *(line ^ (line >> 32) for line in bits)])
    firsts, rows = _by_first_row(keys)
    columns = tuple(evolve(column, values=column.values[firsts]) for column in table.columns)
    groups = _by_first_row(table.groups[firsts])[1]
    return evolve(table, columns=columns, weights=np.bincount(rows, table.weights), groups=groups)


def _by_first_row(keys: IntArray) -> tuple[IntArray, IntArray]:
    """The first row of each distinct key, ascending, and each row's place among those."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[places]


@frozen(eq=False)
class Sample:
    rows: IntArray
    """Its rows' places in the table, sorted by unit."""
    symbols: Sequence[IntArray]
    weights: FloatArray
    units: IntArray
    """Rows that are held out together: a group, or a block of time."""
    forward: bool
    probes: IntArray
    slots: IntArray
    """Each row's place among the probes, or -1."""
    _sorted: dict[Given, tuple[IntArray, IntArray, int]] = field(factory=dict)

    def walk(self, given: Given) -> tuple[IntArray, IntArray, IntArray, bool, IntArray]:
        """The first arguments of a held-out loop."""
        order, keys, _ = self._sort(given)
        return order, keys, self.units, self.forward, self.slots

    def levels(self, given: Given) -> int:
        """How many contexts these aspects make."""
        return self._sort(given)[2]

    def for_one_code(self) -> "Sample":
        """Shares the sorted single aspects. The pairs that it sorts are freed with it."""
        return evolve(self, sorted=dict(self._sorted))

    def prepare(self, contexts: Sequence[Given]) -> None:
        for given in contexts:
            self._sort(given)

    def _sort(self, given: Given) -> tuple[IntArray, IntArray, int]:
        """The order that brings each context's rows together, the rows' keys, and the levels."""
        if not given:
            return np.arange(len(self.rows)), np.zeros(len(self.rows), np.int64), 1
        if given not in self._sorted:
            order, keys, _ = self._sort(given[:-1])
            keys = joint_keys([keys, self.symbols[given[-1]]])
            symbols = self.symbols[given[-1]][order]
            # NumPy sorts 16-bit numbers by radix, in linear time.
            small = symbols.astype(np.uint16) if symbols.max() < 2**16 else symbols
            order = order[small.argsort(kind="stable")]
            line = keys[order]
            self._sorted[given] = order, keys, 1 + int(np.count_nonzero(line[1:] != line[:-1]))
        return self._sorted[given]


def draw_sample(table: Table, symbols: Sequence[IntArray], rng: np.random.Generator) -> Sample:
    """`table` is `merged`."""
    groups = table.groups
    if groups.max() < 2:
        groups = np.arange(len(table))  # So few groups would leave nothing to learn from.
    forward = table.ordered and groups.max() >= _FEWEST_ORDERED
    units = groups if forward else rng.permutation(groups.max() + 1)[groups]
    rows = np.argsort(units, kind="stable")[-_ROWS:]
    units, eligible = units[rows], np.arange(len(rows))
    if forward:
        units = np.searchsorted(units, units) * _BLOCKS // len(rows)
        eligible = eligible[units >= min(_BLOCKS // 2, units[-1])]
    probes = np.sort(rng.permutation(eligible)[:_PROBES])
    slots = np.full(len(rows), -1)
    slots[probes] = np.arange(len(probes))
    lines = [line[rows] for line in symbols]
    return Sample(rows, lines, table.weights[rows], units, bool(forward), probes, slots)
